import type { Address } from "../../../kernels/heap.js";
import type { ShardHit } from "../../sort.js";

/** What comes first among hits: the best scores, the first documents, or neither. */
export type Lead = "score" | "doc" | "other";

/** Picks the hits of one search from the matches of its windows. */
export interface Ranking {
  readonly lead: Lead;
  /** Whether it looks at scores. */
  readonly needsScores: boolean;
  /** Most promising first. */
  segments(): Iterable<number>;
  /** Nothing if the segment can hold no hit. What it takes from scratch memory is let go by `leave`. */
  enter(segment: number): WindowRanker | undefined;
  leave(): void;
  hits(): ShardHit[];
}

/** Takes one segment's windows, and says which windows and scores can no longer matter. */
export interface WindowRanker {
  /** Whether a window may hold a hit. */
  wants(window: number): boolean;
  /** The best rank that a window may have under the first key. */
  promise(window: number): number;
  /** Whether windows with this promise, or a worse one, hold no hit. */
  isHopeless(promise: number): boolean;
  /** The least score with which a document of the window can become a hit. */
  floor(window: number): number;
  /** `scores` is 0 if there are none. */
  collect(window: number, mask: Address, scores: Address): void;
}
