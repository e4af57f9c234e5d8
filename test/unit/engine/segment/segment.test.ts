import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { localDisk } from "../../../../node/base/local-disk.js";
import { decodeLength, encodeLength } from "../../../../node/engine/segment/length-norm.js";
import { ordinalMap } from "../../../../node/engine/segment/ordinal-map.js";
import { pageCache } from "../../../../node/engine/segment/page-cache.js";
import { mergeSegments } from "../../../../node/engine/segment/segment-merger.js";
import { openSegment } from "../../../../node/engine/segment/segment-reader.js";
import { WINDOW_BYTES } from "../../../../node/engine/segment/segment.js";
import { allocatedBytes, i32, withScratch } from "../../../../node/kernels/heap.js";
import { Random } from "../../../support/random.js";
import { expectSegmentToHold, randomDocuments, sortDocuments, writeDocuments } from "./model.js";

const PLAIN = { codec: "default", sort: [] };
const directory = mkdtempSync(join(tmpdir(), "trawl-segment-"));
let files = 0;
const newPath = () => join(directory, `${files++}.seg`);

// A few pages, so that every test evicts and reloads all the time.
beforeAll(() => pageCache.resize(128 * 1024));
afterAll(() => rmSync(directory, { recursive: true }));

function write(documents, options = PLAIN, previous = undefined) {
  const path = newPath();
  writeDocuments(localDisk, path, documents, options, previous);
  return openSegment(localDisk, path);
}

function deleteSome(r, segment, documents) {
  const deleted = new Uint8Array(segment.windowCount * WINDOW_BYTES);
  const share = r.pick([0, 0.01, 0.6]);
  const kept = documents.filter(({ stored }, i) => {
    if (i === 0 || !r.chance(share)) return true;
    const [root] = segment.findId(stored.id);
    for (let doc = segment.firstNested(root); doc <= root; doc++) deleted[doc >> 3] |= 1 << (doc & 7);
    return false;
  });
  return { segment, deleted, kept };
}

test.each([1, 2, 3, 4, 5, 6, 7, 8])("written and merged segments hold what was put in (seed %i)", (seed) => {
  const r = new Random(seed);
  const heapBefore = allocatedBytes();
  const sortKey = () => ({
    field: r.pick(["stepped", "long", "few", "many"]),
    descending: r.chance(0.5),
    mode: r.pick(["min", "max"]),
    missing: r.pick(["first", "last"]),
  });
  const options = { codec: seed === 5 ? "best_compression" : "default", sort: seed % 2 ? [] : [sortKey(), sortKey()] };
  const sources = [];
  for (const size of [r.int(1, 130), seed <= 4 ? r.int(2000, 4300) : 128, seed === 1 ? 2500 : 256]) {
    const documents = randomDocuments(r, size, sources.length * 10_000, seed % 4 > 1);
    const segment = write(documents, options, sources.at(-1)?.segment);
    expectSegmentToHold(r, segment, sortDocuments(documents, options.sort));
    sources.push(deleteSome(r, segment, documents));
  }

  const path = newPath();
  const { docMaps } = mergeSegments(localDisk, path, sources, { ...options, renewDictionary: seed === 3 });
  const merged = openSegment(localDisk, path);
  expectSegmentToHold(
    r,
    merged,
    sortDocuments(
      sources.flatMap(({ kept }) => kept),
      options.sort,
    ),
  );
  sources.forEach(({ segment, kept }, i) => {
    const { id } = r.pick(kept).stored;
    expect(merged.findId(id)).toEqual([docMaps[i][segment.findId(id)[0]]]);
  });

  for (const segment of [merged, ...sources.map((source) => source.segment)]) segment.close();
  // Only the buffer for ranges that cross pages may have grown.
  expect(allocatedBytes() - heapBefore).toBeLessThan(100_000);
});

test("an ordinal map numbers the terms of all segments in order", () => {
  const r = new Random(9);
  const segments = [300, 1, 500].map((size) => write(randomDocuments(r, size, 0, true)));
  withScratch(() => {
    const terms = segments.map((segment) => {
      const own = [];
      for (const cursor = segment.terms("many")?.cursor(); cursor?.next();)
        own.push(Buffer.from(cursor.term()).toString());
      return own;
    });
    const all = [...new Set(terms.flat())].sort();
    const map = ordinalMap(segments, "many");
    expect(all.length).toBeGreaterThan(100);
    expect(map.size).toBe(all.length);
    expect(terms.map((own, s) => own.map((_, ordinal) => all[i32[(map.toGlobal[s] >> 2) + ordinal]]))).toEqual(terms);
    expect(all.map((_, global) => map.locate(global)).map(({ segment, ordinal }) => terms[segment][ordinal])).toEqual(
      all,
    );
  });
  for (const segment of segments) segment.close();
});

test("a damaged byte anywhere in the file is refused, never served", () => {
  const r = new Random(10);
  const original = write(randomDocuments(r, 400, 0, false));
  const intact = readFileSync(original.path);
  original.close();
  const offsets = Array.from({ length: 40 }, (_, i) => (i < 24 ? intact.length - 1 - i : r.int(0, intact.length - 1)));
  for (const offset of offsets) {
    const path = newPath();
    writeFileSync(path, intact.with(offset, intact[offset] ^ (1 << r.int(0, 7))));
    expect(() => {
      const segment = openSegment(localDisk, path);
      try {
        mergeSegments(localDisk, newPath(), [{ segment }], PLAIN);
      } finally {
        segment.close();
      }
    }).toThrow(expect.objectContaining({ type: "corrupt_index_exception" }));
  }
});

test("the sample of format version 2 still opens whole", () => {
  const segment = openSegment(localDisk, fileURLToPath(new URL("../../../fixtures/segment-v2.seg", import.meta.url)));
  expectSegmentToHold(new Random(1), segment, randomDocuments(new Random(11), 200, 0, true));
  segment.close();
});

test("a length byte rounds down, keeps order, and is exact below 40", () => {
  const lengths = Array.from({ length: 256 }, (_, byte) => decodeLength(byte));
  expect(lengths.slice(38, 43)).toEqual([38, 39, 40, 42, 44]);
  expect(lengths.map(encodeLength)).toEqual([...lengths.keys()]);
  expect(lengths.slice(1).map((length) => encodeLength(length - 1))).toEqual([...lengths.keys()].slice(0, -1));
});
