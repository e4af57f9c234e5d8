import type { Address } from "./heap.js";
import { kernelExports } from "./loader.js";

/**
 * A `mask`, `bitset` or `seen` is one window's bitset. `scores` and `maxes` are f32s, and `sums` f64s, by offset in the
 * window; only the entries of set bits mean anything. Kernels named `keep` clear bits, and return how many are left.
 */
interface ScoringKernels {
  /** For each of 256 `lengths`, writes `1 / (k1 * (1 - b + b * length / averageLength))`. All are f32s. */
  readonly fillInverseNorms: (lengths: Address, k1: number, b: number, averageLength: number, out: Address) => void;
  /** Turns frequencies into BM25 scores where they lie. `norms` starts at the window's first document. */
  readonly scoreFrequencies: (
    mask: Address,
    scores: Address,
    norms: Address,
    inverseNorms: Address,
    weight: number,
  ) => void;

  readonly fillScores: (mask: Address, scores: Address, score: number) => void;
  /** Adds scores to sums, which start at 0 for documents not yet seen. Marks them seen, and returns their best sum. */
  readonly addScores: (bitset: Address, scores: Address, seen: Address, sums: Address) => number;
  /** Keeps each document's highest score. It leaves `seen` alone. */
  readonly raiseScores: (bitset: Address, scores: Address, seen: Address, maxes: Address) => void;
  readonly keepSums: (mask: Address, sums: Address, least: number) => number;
  readonly keepScores: (mask: Address, scores: Address, least: number) => number;
  /** Turns sums into scores, and returns how many there are. */
  readonly roundSums: (mask: Address, sums: Address, scores: Address) => number;
  /** Adds `tieBreaker` times the rest of its sum to each maximum, and returns how many there are. */
  readonly blendScores: (mask: Address, sums: Address, tieBreaker: number, maxes: Address) => number;
  readonly bestScore: (mask: Address, scores: Address) => number;

  /** A set is `2 ** bits` f64s, at first all NaN, and never full. `starts` and `values` are a column cursor's. */
  readonly addToNumberSet: (set: Address, bits: number, value: number) => void;
  readonly keepInNumberSet: (mask: Address, starts: Address, values: Address, set: Address, bits: number) => number;

  /** These two list the offsets (i32s) and ranks (f64s: `sign` times the value) that are within `low..high`. */
  readonly gatherScoreRanks: (
    mask: Address,
    scores: Address,
    sign: number,
    low: number,
    high: number,
    offsets: Address,
    ranks: Address,
  ) => number;
  /** It narrows the `listed` offsets that are there already. */
  readonly gatherValueRanks: (
    listed: number,
    starts: Address,
    values: Address,
    greatest: boolean,
    sign: number,
    missingRank: number,
    low: number,
    high: number,
    offsets: Address,
    ranks: Address,
  ) => number;
  /** The `k`th lowest of the ranks greater than `above`, or Infinity. `heap` has room for `k` f64s. */
  readonly kthRank: (ranks: Address, count: number, k: number, above: number, heap: Address) => number;
}

export const {
  fillInverseNorms,
  scoreFrequencies,
  fillScores,
  addScores,
  raiseScores,
  keepSums,
  keepScores,
  roundSums,
  blendScores,
  bestScore,
  addToNumberSet,
  keepInNumberSet,
  gatherScoreRanks,
  gatherValueRanks,
  kthRank,
} = kernelExports as ScoringKernels;
