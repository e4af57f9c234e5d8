import { windowOffsets } from "../../../node/kernels/bitsets.js";
import { f32, f64, i32, scratch, u8 } from "../../../node/kernels/heap.js";
import * as kernels from "../../../node/kernels/scoring.js";
import type { Random } from "../../support/random.js";
import { forSeeds, fromBitset, OFFSETS, randomOffsets, read, store, toBitset } from "./window-fixtures.js";

const { fround } = Math;
const INVERSE_NORMS = OFFSETS.slice(0, 256).map((length) => fround(1 / (0.3 + length / 20)));
const WEIGHT = 3.25;

const bm25 = (frequency: number, length: number): number =>
  fround(WEIGHT - fround(WEIGHT / fround(1 + fround(frequency * INVERSE_NORMS[length]))));
const randomScores = (random: Random): number[] => OFFSETS.map(() => fround(10 * random.float()));

/** A window of a column: dense, or with none to three values a document. */
function randomColumn(random: Random): { lists: number[][]; starts: number; values: number } {
  const dense = random.chance(0.5);
  const lists = OFFSETS.map(() =>
    Array.from({ length: dense ? 1 : random.int(0, 3) }, () => random.int(-90, 90) + 0.5).sort((a, b) => a - b),
  );
  const starts = [0];
  for (const list of lists) starts.push(starts.at(-1)! + list.length);
  return { lists, starts: dense ? 0 : store(i32, starts), values: store(f64, lists.flat()) };
}

test("the scores of clauses are summed, blended and filtered", () => {
  forSeeds((random) => {
    const [seen, sums, maxes, rounded] = [
      toBitset([]),
      store(f64, randomScores(random)),
      scratch(16384),
      scratch(16384),
    ];
    const lists = OFFSETS.map((): number[] => []);
    const sumOf = (offset: number): number => lists[offset].reduce((a, b) => a + b, 0);
    for (let clause = 0; clause < 3; clause++) {
      const [offsets, values] = [randomOffsets(random), randomScores(random)];
      const [bitset, scores] = [toBitset(offsets), store(f32, values)];
      for (const offset of offsets) lists[offset].push(values[offset]);
      expect(kernels.bestScore(bitset, scores)).toBe(Math.max(0, ...offsets.map((offset) => values[offset])));
      kernels.raiseScores(bitset, scores, seen, maxes);
      expect(kernels.addScores(bitset, scores, seen, sums)).toBe(Math.max(0, ...offsets.map(sumOf)));
      expect(kernels.keepScores(bitset, scores, 4)).toBe(fromBitset(bitset).length);
      expect(fromBitset(bitset)).toEqual(offsets.filter((offset) => values[offset] >= 4));
    }
    const kept = OFFSETS.filter((offset) => sumOf(offset) >= 6);
    expect(kernels.keepSums(seen, sums, 6)).toBe(kept.length);
    expect(kernels.roundSums(seen, sums, rounded)).toBe(kept.length);
    expect(read(f32, rounded, kept)).toEqual(kept.map((offset) => fround(sumOf(offset))));
    const blend = (offset: number, best = Math.max(...lists[offset])): number =>
      fround(best + (sumOf(offset) - best) / 4);
    expect(kernels.blendScores(seen, sums, 0.25, maxes)).toBe(kept.length);
    expect(read(f32, maxes, kept)).toEqual(kept.map((offset) => blend(offset)));
    kernels.fillScores(seen, rounded, 2);
    expect(read(f32, rounded, kept)).toEqual(kept.map(() => 2));
  });
});

test("a number set keeps the documents with one of its values", () => {
  forSeeds((random) => {
    const { lists, starts, values } = randomColumn(random);
    const wanted = new Set(Array.from({ length: 25 }, () => random.int(-90, 90) + 0.5));
    const set = store(f64, Array<number>(32).fill(NaN));
    for (const value of wanted) kernels.addToNumberSet(set, 5, value);
    const candidates = randomOffsets(random);
    const expected = candidates.filter((offset) => lists[offset].some((value) => wanted.has(value)));
    const mask = toBitset(candidates);
    expect(kernels.keepInNumberSet(mask, starts, values, set, 5)).toBe(expected.length);
    expect(fromBitset(mask)).toEqual(expected);
  });
});

test("ranks are gathered within bounds, and the kth is found", () => {
  forSeeds((random) => {
    const candidates = randomOffsets(random);
    const [mask, offsets, ranks] = [toBitset(candidates), scratch(4 * 4096), scratch(8 * 4096)];
    const sign = random.pick([1, -1]);
    const check = (count: number, rankOf: (offset: number) => number): void => {
      const expected = candidates.filter((offset) => rankOf(offset) >= -8 && rankOf(offset) <= 60);
      expect(read(i32, offsets, OFFSETS.slice(0, count))).toEqual(expected);
      expect(read(f64, ranks, OFFSETS.slice(0, count))).toEqual(expected.map(rankOf));
      const k = random.pick([1, 2, 10, 500]);
      const above = expected
        .map(rankOf)
        .filter((rank) => rank > -5)
        .sort((a, b) => a - b);
      if (count > 0) expect(kernels.kthRank(ranks, count, k, -5, scratch(8 * k))).toBe(above[k - 1] ?? Infinity);
    };
    const scores = randomScores(random);
    check(
      kernels.gatherScoreRanks(mask, store(f32, scores), sign, -8, 60, offsets, ranks),
      (offset) => sign * scores[offset],
    );

    const { lists, starts, values } = randomColumn(random);
    const greatest = random.chance(0.5);
    check(
      kernels.gatherValueRanks(windowOffsets(mask, offsets), starts, values, greatest, sign, 7, -8, 60, offsets, ranks),
      (offset) => (lists[offset].length === 0 ? 7 : sign * lists[offset].at(greatest ? -1 : 0)!),
    );
  });
});

test("frequencies become scores where they lie", () => {
  forSeeds((random) => {
    const [offsets, frequencies] = [randomOffsets(random), randomScores(random)];
    const lengths = OFFSETS.map(() => random.int(0, 254));
    const scores = store(f32, frequencies);
    kernels.scoreFrequencies(toBitset(offsets), scores, store(u8, lengths), store(f32, INVERSE_NORMS), WEIGHT);
    expect(read(f32, scores, offsets)).toEqual(offsets.map((offset) => bm25(frequencies[offset], lengths[offset])));
  });
});
