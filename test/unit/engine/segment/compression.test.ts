import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { localDisk } from "../../../../node/base/local-disk.js";
import { codeLengths } from "../../../../node/engine/segment/huffman.js";
import { trainLexicon } from "../../../../node/engine/segment/lexicon-trainer.js";
import { lexiconCompressor, lexiconDecompressor } from "../../../../node/engine/segment/lexicon.js";
import { mergeSegments } from "../../../../node/engine/segment/segment-merger.js";
import { openSegment } from "../../../../node/engine/segment/segment-reader.js";
import { WINDOW_BYTES } from "../../../../node/engine/segment/segment.js";
import { scratch, u8, withScratch } from "../../../../node/kernels/heap.js";
import { Random } from "../../../support/random.js";
import { proseSources, writeSources } from "./sources.js";

const directory = mkdtempSync(join(tmpdir(), "trawl-compression-"));
afterAll(() => rmSync(directory, { recursive: true }));

function inHeap(bytes) {
  const address = scratch(bytes.length);
  u8.set(bytes, address);
  return address;
}

/** The format, spelt out: the longest entry at each position, as a string of bits. */
function slowEncode(lexicon, text) {
  const counts = Array.from({ length: 16 }, (_, i) => lexicon.readUInt16LE(2 * i));
  const codes = new Map();
  let [code, offset] = [0, 32 + counts.reduce((a, b) => a + b)];
  counts.forEach((count, i) => {
    for (let k = 0; k < count; k++) {
      codes.set(
        lexicon.toString("latin1", offset, (offset += lexicon[32 + codes.size])),
        (code++).toString(2).padStart(i + 1, "0"),
      );
    }
    code *= 2;
  });
  let bits = "";
  for (let rest = text.toString("latin1"); rest;) {
    let entry = rest.slice(0, 32);
    while (!codes.has(entry)) entry = entry.slice(0, -1);
    bits += codes.get(entry);
    rest = rest.slice(entry.length);
  }
  const length = text.length < 128 ? [text.length] : [(text.length & 127) | 128, text.length >> 7];
  return Buffer.from([...length, ...(bits.match(/.{1,8}/g) ?? []).map((byte) => parseInt(byte.padEnd(8, "0"), 2))]);
}

const noise = (r, length) => Buffer.from(Array.from({ length }, () => r.int(0, 255)));

test.each([
  ["prose", (r) => Buffer.from(proseSources(r, 400).join(""))],
  ["noise", (r) => noise(r, 100_000)],
  ["one byte", () => Buffer.alloc(50_000)],
])("a lexicon made from %s carries any bytes", (name, makeSample) => {
  const r = new Random(1);
  const sample = makeSample(r);
  withScratch(() => {
    const lexicon = trainLexicon(inHeap(sample), sample.length);
    const compress = lexiconCompressor(lexicon);
    const decompress = lexiconDecompressor(name, lexicon.length, () => lexicon);
    for (let trial = 0; trial < 60; trial++) {
      const piece = () =>
        r.chance(0.3) ? noise(r, r.int(0, 40)) : sample.subarray(r.int(0, sample.length)).subarray(0, r.int(0, 300));
      const text = Buffer.concat(Array.from({ length: r.int(0, 4) }, piece));
      const block = Buffer.from(compress(inHeap(text), text.length));
      expect(decompress(inHeap(block)).toString("hex")).toBe(text.toString("hex"));
      if (trial % 6 === 0) expect(block.toString("hex")).toBe(slowEncode(lexicon, text).toString("hex"));
    }
  });
});

test("code lengths form a complete code within the limit, however skewed the counts", () => {
  const lengths = codeLengths(
    Array.from({ length: 300 }, (_, i) => (i < 40 ? 2 ** i : 0)),
    16,
  );
  expect(Math.max(...lengths)).toBe(16);
  expect(lengths.reduce((sum, bits) => sum + 2 ** -bits, 0)).toBe(1);
  expect(codeLengths([5, 1, 1, 2], 16)).toEqual([1, 3, 3, 2]);
});

function sourcesIn(segment) {
  return Array.from({ length: segment.docCount }, (_, doc) => Buffer.from(segment.document(doc).source).toString());
}

test("a trial picks the method, later segments inherit it, and a merge of mixed ones keeps every source", () => {
  const r = new Random(2);
  const segments = [];
  const add = (sources, previous) => {
    const path = join(directory, `${segments.length}.seg`);
    writeSources(localDisk, path, sources, "default", previous);
    segments.push({ segment: openSegment(localDisk, path), sources });
    return segments.at(-1).segment;
  };
  const repeats = Array.from({ length: 250 }, () => JSON.stringify({ pod: noise(r, 200).toString("hex") })).flatMap(
    (source) => Array(25).fill(source),
  );
  const first = add(proseSources(r, 6000));
  const others = [add(proseSources(r, 5500), first), add(repeats), add(proseSources(r, 700), first)];
  expect([first, ...others].map(({ stored }) => stored.contents.method)).toEqual([
    "lexicon",
    "lexicon",
    "zstd",
    "zstd",
  ]);
  expect(others[0].stored.contents.dictionaryId).toBe(first.stored.contents.dictionaryId);

  const deleted = new Uint8Array(first.windowCount * WINDOW_BYTES).fill(0b100, 0, 1);
  const path = join(directory, "merged.seg");
  const inputs = segments.map(({ segment }) => ({ segment, deleted: segment === first ? deleted : undefined }));
  mergeSegments(localDisk, path, inputs, { codec: "default", sort: [] });
  const expected = segments.flatMap(({ sources }) => sources).toSpliced(2, 1);
  expect(sourcesIn(openSegment(localDisk, path)).join("\n") === expected.join("\n")).toBe(true);
});

test("the sample of a segment with a lexicon still opens whole", () => {
  const segment = openSegment(
    localDisk,
    fileURLToPath(new URL("../../../fixtures/segment-v1-lexicon.seg", import.meta.url)),
  );
  expect(segment.stored.contents.method).toBe("lexicon");
  expect(sourcesIn(segment).join("\n") === proseSources(new Random(3), 60, 6500, 4).join("\n")).toBe(true);
});
