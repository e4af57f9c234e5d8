import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { localDisk } from "../../../../node/base/local-disk.js";
import { lexiconCompressor, lexiconReader, trainLexicon } from "../../../../node/engine/segment/lexicon.js";
import { mergeSegments } from "../../../../node/engine/segment/segment-merger.js";
import { openSegment } from "../../../../node/engine/segment/segment-reader.js";
import { WINDOW_BYTES } from "../../../../node/engine/segment/segment.js";
import { writeRecord } from "../../../../node/engine/segment/stored-record.js";
import { ByteVector } from "../../../../node/kernels/byte-vector.js";
import { scratch, u8, withScratch } from "../../../../node/kernels/heap.js";
import { lexiconKernels } from "../../../../node/kernels/lexicon.js";
import { Random } from "../../../support/random.js";
import { logSources, proseSources, writeSources } from "./sources.js";

const directory = mkdtempSync(join(tmpdir(), "trawl-compression-"));
afterAll(() => rmSync(directory, { recursive: true }));

function inHeap(bytes) {
  const address = scratch(bytes.length);
  u8.set(bytes, address);
  return address;
}

const noise = (r, length) => Buffer.from(Array.from({ length }, () => r.int(0, 255)));
const drawn = (r, symbols, length) => Array.from({ length }, () => r.pick([...symbols])).join("");

/** Sources with every sort of id, routing and number, and with nested documents between them. */
function recordsOf(r, sources) {
  let head = { id: "7", routing: undefined, version: 1, seqNo: 0, primaryTerm: 1 };
  const changes = [
    () => ({ id: drawn(r, r.pick(["0123456789", "09af", "09AF", "0f-", "az/", "aZ_", "é😀~\x7f"]), r.int(0, 70)) }),
    () => ({ id: head.id + r.pick(["", "0"]) }),
    () => ({ routing: r.pick([undefined, "", "north", "n".repeat(r.pick([1, 200, 40_000]))]) }),
    () => ({ version: r.pick([1, 300, 2 ** 53 - 1]), primaryTerm: r.pick([1, 200]) }),
    () => ({ seqNo: r.pick([0, 5000, 2 ** 52]) }),
  ];
  return sources.flatMap((source) => {
    head = { ...head, id: head.id.replace(/[0-8]$/, (digit) => `${Number(digit) + 1}`), seqNo: head.seqNo + 1 };
    if (r.chance(0.5)) head = { ...head, ...r.pick(changes)() };
    const record = ByteVector.scratch();
    writeRecord({ ...head, source: Buffer.from(source) }, (size) => record.append(size));
    return [...(r.chance(0.1) ? [Buffer.of(0)] : []), Buffer.from(record.view())];
  });
}

function stretchOf(records) {
  const bytes = Buffer.concat(records);
  return { records: inHeap(bytes), length: bytes.length };
}

function oddSource(r, sample) {
  const part = r.pick([
    () => noise(r, r.int(0, 40)),
    () => drawn(r, '{}[],:"\\ \n01aA\0', r.int(0, 30)),
    () =>
      drawn(
        r,
        r.pick(["0123456789", "09af", "09AF", "0z", "0zZ", "ab", "жя", "語文", " "]),
        r.pick([r.int(0, 150), r.int(0, 2500)]),
      ),
    () => Array.from({ length: 90 }, () => r.pick("wW") + drawn(r, "xyzq", 3)).join(" "),
    () => Buffer.from(r.pick(sample)).subarray(r.int(0, 99), r.int(0, 400)),
  ]);
  return Buffer.concat([
    Buffer.from(r.pick(sample)).subarray(0, r.int(0, 200)),
    Buffer.from(part()),
    Buffer.from(r.pick(sample)),
  ]);
}

const SAMPLES = {
  prose: (r) => proseSources(r, 200),
  logs: (r) => logSources(r, 400),
  noise: (r) => Array.from({ length: 100 }, () => noise(r, 300)),
  "one byte": () => Array(3).fill(Buffer.alloc(30_000)),
  "too many fields": () => Array(5).fill(`{${Array.from({ length: 1200 }, (_, i) => `"f${i}":${i}`).join()}}`),
  "many counters": (r) =>
    Array.from({ length: 60 }, () =>
      JSON.stringify({ ...Array.from({ length: 20 }, (_, i) => `${7 ** i}${r.int(0, 999)}`) }),
    ),
  nothing: () => [""],
};

test.each(Object.keys(SAMPLES))("a lexicon made from %s carries any records", (name) => {
  const r = new Random(1);
  const sample = SAMPLES[name](r);
  withScratch(() => {
    const dictionary = trainLexicon([stretchOf(recordsOf(r, sample))]);
    const compress = lexiconCompressor(dictionary);
    const read = lexiconReader({ id: name, sizeBytes: dictionary.length, read: (end) => dictionary.subarray(0, end) });
    for (let trial = 0; trial < 25; trial++) {
      const sources = Array.from({ length: r.int(1, 8) }, () =>
        r.chance(0.4) ? r.pick(sample) : oddSource(r, sample),
      );
      const records = recordsOf(r, sources);
      const stretch = stretchOf(records);
      const block = Buffer.from(compress(stretch.records, stretch.length));
      const stored = { offset: 0, length: block.length, read: () => inHeap(block) };
      expect(records.map((_, nth) => read(stored, nth).toString("hex"))).toEqual(
        records.map((each) => each.toString("hex")),
      );
    }
  });
});

/** What each of `sources` takes under a lexicon that was made from `sample`. */
function bytesEach(sample, sources) {
  const stretch = (texts) => {
    const records = ByteVector.scratch();
    texts.forEach((text, seqNo) => {
      const document = { id: `${seqNo}`, version: 1, seqNo, primaryTerm: 1, source: Buffer.from(text) };
      writeRecord(document, (size) => records.append(size));
    });
    return { records: records.data, length: records.length };
  };
  return withScratch(() => {
    const { records, length } = stretch(sources);
    return lexiconCompressor(trainLexicon([stretch(sample)]))(records, length).length / sources.length;
  });
}

test("a log that a lexicon has not seen takes little more than what is random in it", () => {
  const r = new Random(4);
  // Its trace, time, address and duration hold 23 random bytes.
  expect(bytesEach(logSources(r, 500), logSources(r, 100))).toBeLessThan(35);
});

test("a source that is foreign to a lexicon is stored as it is", () => {
  const r = new Random(5);
  expect(bytesEach(logSources(r, 100), [noise(r, 50_000)])).toBeLessThan(50_020);
});

test("a counter stays small once it has more digits than any in the sample", () => {
  const counted = (first) => Array.from({ length: 100 }, (_, i) => JSON.stringify({ offset: first + i }));
  expect(bytesEach(counted(50_000), counted(7_000_000))).toBeLessThan(5);
});

test("code lengths form a complete code within the limit, however skewed the counts", () => {
  const codeLengths = (weights) =>
    withScratch(() => {
      const lengths = scratch(weights.length);
      lexiconKernels.huffmanLengths(inHeap(new Uint8Array(Uint32Array.from(weights).buffer)), weights.length, lengths);
      return [...u8.subarray(lengths, lengths + weights.length)];
    });
  const lengths = codeLengths(Array.from({ length: 300 }, (_, i) => (i < 32 ? 2 ** i : 0)));
  expect(Math.max(...lengths)).toBeLessThanOrEqual(20);
  expect(lengths.reduce((sum, bits) => sum + 2 ** -bits, 0)).toBe(1);
  expect(codeLengths([5, 1, 1, 2])).toEqual([1, 3, 3, 2]);
  expect(codeLengths([0])).toEqual([1]);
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
  const others = [add(proseSources(r, 1500), first), add(repeats), add(proseSources(r, 100), first)];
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

test.each([300_000, 2_200_000])("one document of %i bytes is too few to sample, and is kept all the same", (size) => {
  const [path, source] = [join(directory, `${size}.seg`), JSON.stringify({ text: "word ".repeat(size / 5) })];
  writeSources(localDisk, path, [source], "default");
  expect(sourcesIn(openSegment(localDisk, path))[0] === source).toBe(true);
});

test("the sample of a segment with a lexicon still opens whole", () => {
  const segment = openSegment(
    localDisk,
    fileURLToPath(new URL("../../../fixtures/segment-v2-lexicon.seg", import.meta.url)),
  );
  expect(segment.stored.contents.method).toBe("lexicon");
  expect(sourcesIn(segment).join("\n") === proseSources(new Random(3), 60, 6500, 4).join("\n")).toBe(true);
});
