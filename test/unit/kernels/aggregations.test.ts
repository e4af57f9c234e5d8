import * as kernels from "../../../node/kernels/aggregations.js";
import { f64, i32, scratch, u8, withScratch, zeroedScratch } from "../../../node/kernels/heap.js";
import * as metrics from "../../../node/kernels/metrics.js";
import { Random } from "../../support/random.js";

const { Summary, SUMMARY_BYTES } = metrics;
const list = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
const readInts = (address, count) => [...i32.subarray(address >> 2, (address >> 2) + count)];
const readDoubles = (address, count) => [...f64.subarray(address >> 3, (address >> 3) + count)];

function put(view, values) {
  const address = scratch(view.BYTES_PER_ELEMENT * values.length);
  view.set(values, address / view.BYTES_PER_ELEMENT);
  return address;
}

/** Runs a check for lengths on both sides of every vector width. */
function property(name, check) {
  test(name, () => {
    const random = new Random(name.length);
    for (const count of [1, 2, 3, 4, 5, 15, 16, 17, 33, 100, 777, 4096]) withScratch(() => check(random, count));
  });
}

property("gathers values, ordinals and marks by index", (random, count) => {
  const values = list(count, () => random.float());
  const ordinals = list(count, () => random.int(0, 9));
  const map = list(10, () => random.int(0, 99));
  const indexes = list(count, () => random.int(-1, count - 1));
  const out = scratch(8 * count);
  kernels.gatherDoubles(put(f64, values), put(i32, indexes), count, 7, out);
  expect(readDoubles(out, count)).toEqual(indexes.map((i) => values[i] ?? 7));
  kernels.gatherOrdinals(put(i32, ordinals), put(i32, indexes), count, put(i32, map), 100, out);
  expect(readInts(out, count)).toEqual(indexes.map((i) => map[ordinals[i]] ?? 100));
  kernels.gatherOrdinals(put(i32, ordinals), 0, count, put(i32, map), 100, out);
  expect(readInts(out, count)).toEqual(ordinals.map((ordinal) => map[ordinal]));

  const present = indexes.filter((i) => i >= 0);
  for (const [address, picked] of [
    [0, ordinals],
    [put(i32, present), present.map((i) => ordinals[i])],
  ]) {
    const marks = zeroedScratch(10);
    kernels.markOrdinals(put(i32, ordinals), address, picked.length, marks);
    const marked = scratch(80);
    const size = metrics.gatherMarked(marks, put(f64, map), 10, marked);
    expect(readDoubles(marked, size)).toEqual(map.filter((_, ordinal) => picked.includes(ordinal)));
  }
});

property("selects the entries of a bitset", (random, count) => {
  const bitset = list(512, () => random.int(0, 255));
  const offsets = list(count, () => random.int(0, 4095));
  const [keptOffsets, keptBuckets] = [scratch(4 * count), scratch(4 * count)];
  const buckets = list(count, (i) => i);
  const kept = kernels.selectEntries(
    put(u8, bitset),
    put(i32, offsets),
    put(i32, buckets),
    count,
    keptOffsets,
    keptBuckets,
  );
  const expected = buckets.filter((i) => (bitset[offsets[i] >> 3] >> (offsets[i] & 7)) & 1);
  expect(readInts(keptBuckets, kept)).toEqual(expected);
  expect(readInts(keptOffsets, kept)).toEqual(expected.map((i) => offsets[i]));
});

property("finds keys on a grid and between edges", (random, count) => {
  const values = list(count, () => random.int(-500, 500) / 10);
  const out = scratch(4 * count);
  for (const interval of [0.1, 1, 7.3]) {
    kernels.gridKeys(put(f64, values), count, 0.25, interval, -600, out);
    expect(readInts(out, count)).toEqual(values.map((value) => Math.floor((value - 0.25) / interval) + 600));
  }
  const edges = [-50, ...new Set(list(random.int(0, 20), () => random.int(-49, 50))), 51].sort((a, b) => a - b);
  kernels.edgeKeys(put(f64, values), count, put(f64, edges), edges.length, out);
  expect(readInts(out, count)).toEqual(values.map((value) => edges.findLastIndex((edge) => edge <= value)));
});

property("numbers pairs of parent and key", (random, count) => {
  const [parents, keys] = [30, 9].map((most) => list(count, () => random.int(0, most)));
  const out = scratch(4 * count);
  kernels.denseBuckets(put(i32, parents), 10, put(i32, keys), 3, count, out);
  expect(readInts(out, count)).toEqual(keys.map((key, i) => parents[i] * 10 + key + 3));

  const words = scratch(8 * count + 16);
  kernels.pairKeys(0, 5, 0, 6, count, words);
  expect(readInts(words, 2 * count)).toEqual(keys.flatMap(() => [6, 5]));
  kernels.pairKeys(put(i32, parents), 0, put(i32, keys), 0, count, words);
  const size = kernels.numberWords(zeroedScratch(4 << 9), 9, scratch(8 * count), 0, words, count, out);
  const pairs = keys.map((key, i) => `${parents[i]} ${key}`);
  const distinct = [...new Set(pairs)];
  expect([size, readInts(out, count)]).toEqual([distinct.length, pairs.map((pair) => distinct.indexOf(pair))]);
});

property("counts buckets, in runs or not, few or many", (random, count) => {
  for (const [limit, run] of [
    [3, 1],
    [128, 1],
    [500, 1],
    [5, 40],
    [500, 40],
  ]) {
    const runs = list(count, () => random.int(0, limit - 1));
    const buckets = list(count, (i) => runs[Math.floor(i / run)]);
    const counts = zeroedScratch(4 * limit);
    kernels.countBuckets(put(i32, buckets), count, limit, counts);
    kernels.addToBuckets(
      put(i32, buckets),
      put(
        i32,
        list(count, () => 2),
      ),
      count,
      counts,
    );
    const expected = list(limit, () => 0);
    for (const bucket of buckets) expected[bucket] += 3;
    expect(readInts(counts, limit)).toEqual(expected);
    const out = scratch(4 * limit);
    const listed = readInts(out, kernels.listCounted(counts, 1, limit, out));
    expect(listed).toEqual(list(limit, (i) => i).filter((i) => i >= 1 && expected[i] > 0));
  }
});

property("summarises values into one bucket or several", (random, count) => {
  const values = list(count, () => random.int(-999, 999) / 4);
  const buckets = list(count, () => random.int(0, 1));
  const summaries = put(f64, list(3, () => [Infinity, Infinity, 0, 0, 0, 0, 0, 0]).flat());
  const single = summaries + 2 * SUMMARY_BYTES;
  metrics.summarizeBuckets(put(f64, values), put(i32, buckets), count, summaries);
  metrics.summarizeExtremes(put(f64, values), count, single);
  for (const squares of [false, true]) metrics.summarizeSum(put(f64, values), count, squares, single);
  for (const bucket of [0, 1, 2]) {
    const own = values.filter((_, i) => bucket === 2 || buckets[i] === bucket);
    const summary = readDoubles(summaries + bucket * SUMMARY_BYTES, 8);
    expect([summary[Summary.MIN], -summary[Summary.NEGATED_MAX]]).toEqual([Math.min(...own), Math.max(...own)]);
    expect([summary[Summary.SUM], summary[Summary.SQUARES]]).toEqual([total(own), total(own.map((x) => x * x))]);
    expect(summary[Summary.COUNT]).toBe(bucket === 2 ? 0 : own.length);
  }
});

property("keeps what rounding takes from a sum", (_, count) => {
  const values = put(f64, [2 ** 60, ...list(count, () => 1), -(2 ** 60)]);
  const summaries = zeroedScratch(2 * SUMMARY_BYTES);
  metrics.summarizeBuckets(values, zeroedScratch(4 * (count + 2)), count + 2, summaries);
  metrics.summarizeSum(values, count + 2, false, summaries + SUMMARY_BYTES);
  for (const at of [summaries >> 3, (summaries + SUMMARY_BYTES) >> 3]) {
    expect(f64[at + Summary.SUM] + f64[at + Summary.SUM_ERROR]).toBe(count);
  }
});

property("hashes equal inputs alike and others apart", (random, count) => {
  const values = list(count, () => random.int(0, count));
  const out = scratch(8 * count);
  metrics.distinctWordHashes(put(f64, values), count, out);
  const ofBytes = values.map((value) => {
    const term = Buffer.from("\0".repeat(value % 19) + value);
    return metrics.distinctBytesHash(put(u8, [...term, random.int(0, 255)]), term.length);
  });
  for (const hashes of [readDoubles(out, count), ofBytes]) {
    expect(hashes.map((hash) => hashes.indexOf(hash))).toEqual(values.map((value) => values.indexOf(value)));
    expect(hashes.every((hash) => hash >= 1 && hash < 2)).toBe(true);
  }
});

property("adds hashes to a set until it is full, or to registers", (random, count) => {
  const bits = list(count, () => random.int(0, 99) * 2 ** 45 + random.int(0, 3));
  const hashes = put(
    f64,
    bits.map((word) => 1 + word / 2 ** 52),
  );
  const set = put(i32, [zeroedScratch(8 * 16), 16, 0, 12]);
  const thirteenth = bits.indexOf([...new Set(bits)][12]);
  expect(metrics.addDistinct(hashes, 0, 0, count, set, 15)).toBe(thirteenth < 0 ? count : thirteenth);

  const registers = zeroedScratch(16);
  expect(metrics.addDistinct(hashes, 0, 0, count, put(i32, [registers, -1, 0, 0]), 15)).toBe(count);
  const ranksIn = (register) =>
    bits.filter((word) => word % 16 === register).map((word) => Math.clz32(word / 2 ** 20) + 1);
  expect([...u8.subarray(registers, registers + 16)]).toEqual(list(16, (i) => Math.max(0, ...ranksIn(i))));
});

property("sorts exactly without slack, and within it otherwise", (random, count) => {
  const shapes = [
    () => random.float() - 0.5,
    () => random.int(0, 3),
    () => 1.7e12 + random.int(0, 1e4),
    () => random.pick([-1, 1]) * 2 ** random.int(-1000, 1000),
  ];
  for (const shape of shapes) {
    const values = list(count, shape);
    const sorted = values.toSorted((a, b) => a - b);
    const sort = (slack) => {
      const address = put(f64, values);
      metrics.sortRoughly(address, count, slack, scratch(8 * count), scratch(metrics.SORT_BINS_BYTES));
      return readDoubles(address, count);
    };
    expect(sort(0)).toEqual(sorted);
    const rough = sort(0.05);
    const misplaced = rough.filter((value, rank) => {
      const room = Math.ceil(0.05 * Math.sqrt(rank * (count - rank)));
      return value < sorted[Math.max(0, rank - room)] || value > sorted[Math.min(count - 1, rank + room)];
    });
    expect(misplaced).toEqual([]);
    expect(rough.sort((a, b) => a - b)).toEqual(sorted);
  }
});
