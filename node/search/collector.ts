import type { Address } from "../kernels/heap.js";

/** The live documents that match in one window of a segment. Valid only during the call that is given it. */
export interface Matches {
  /** Its documents start at `window << WINDOW_SHIFT`. */
  readonly window: number;
  /** At least 1. */
  readonly count: number;
  /** Whether every document of the window matches, so that a column's header can answer for it. */
  readonly whole: boolean;
  readonly bitset: Address;
  /** `count` ascending i32s: the matches as offsets within the window. Worked out on the first call. */
  offsets(): Address;
  /** 4096 f32s by offset, of which only the matches' are set. 0 unless the collector needs scores. */
  readonly scores: Address;
}

export interface SegmentCollector {
  /** Lets the search pass over a window without matching it, where neither a count nor other collectors need it. */
  wants?(window: number): boolean;
  /** Windows come in any order. */
  collect(matches: Matches): void;
  /** Called after the segment's last window, also when the search has timed out. */
  finish?(): void;
}

/** Sees every match of one search on one shard. Scratch memory taken in `forSegment` lasts until the search ends. */
export interface Collector {
  readonly needsScores: boolean;
  /** `segment` indexes the reader's segments. Nothing means that this collector has no use for the segment. */
  forSegment(segment: number): SegmentCollector | undefined;
}
