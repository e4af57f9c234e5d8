import type { Address } from "./heap.js";
import { kernelExports } from "./loader.js";

/** The doubles of a summary. A sum's error is what rounding has taken from it. */
export const Summary = {
  MIN: 0,
  NEGATED_MAX: 1,
  SUM: 2,
  SQUARES: 3,
  SUM_ERROR: 4,
  SQUARES_ERROR: 5,
  COUNT: 6,
} as const;
export const SUMMARY_BYTES = 64;
/** `sortRoughly` keeps at most 2048 counters for every 11 bits of a double. */
export const SORT_BINS_BYTES = 8 * 2048 * 4;

/** A hash here is a double in [1, 2), whose mantissa is 52 random bits. */
interface MetricKernels {
  /** Adds each value to every part of its bucket's summary. */
  readonly summarizeBuckets: (values: Address, buckets: Address, count: number, summaries: Address) => void;
  /** These two add at least one value to one part of one summary. */
  readonly summarizeExtremes: (values: Address, count: number, summary: Address) => void;
  readonly summarizeSum: (values: Address, count: number, squares: boolean, summary: Address) => void;

  readonly distinctWordHashes: (words: Address, count: number, out: Address) => void;
  readonly distinctBytesHash: (address: Address, length: number) => number;
  /**
   * Adds the hashes in `from..count` to their buckets' counters, or all to the first if `buckets` is 0. Stops at a
   * hash whose counter has no room for it and returns its index, or else returns `count`.
   */
  readonly addDistinct: (
    hashes: Address,
    buckets: Address,
    from: number,
    count: number,
    counters: Address,
    registerMask: number,
  ) => number;
  /** Copies the doubles whose byte in `marks` is 1, and returns how many there are. */
  readonly gatherMarked: (marks: Address, values: Address, count: number, out: Address) => number;

  /**
   * Sorts doubles, except within runs of at most `slack * sqrt(values before * values after)`: exactly at both ends
   * and loosely in the middle, as a t-digest needs them. `spare` is as large as `values`.
   */
  readonly sortRoughly: (values: Address, count: number, slack: number, spare: Address, bins: Address) => void;
}

export const {
  summarizeBuckets,
  summarizeExtremes,
  summarizeSum,
  distinctWordHashes,
  distinctBytesHash,
  addDistinct,
  gatherMarked,
  sortRoughly,
} = kernelExports as MetricKernels;
