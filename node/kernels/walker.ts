import type { Address } from "./heap.js";
import { kernelExports } from "./loader.js";

/** With its decoded block, and room for the block's positions. */
export const WALKER_BYTES = 2464;

/**
 * A walker finds documents in one term's postings, in any order but best in ascending order. `start` is a window's
 * first document, `mask` its bitset, and `bits` room for another.
 */
interface WalkerKernels {
  /** `source` is from `byteSources`, and `skips` is the term's skip table. */
  readonly walkerOpen: (
    walker: Address,
    source: number,
    offset: number,
    bytes: number,
    docFrequency: number,
    isText: boolean,
    skips: Address,
  ) => void;
  /** Moves to the first document that is at least `target`, and returns it or `NO_MORE_DOCS`. */
  readonly walkerSeek: (walker: Address, target: number) => number;
  /** Of the document that it stands on, in a text field. */
  readonly walkerFrequency: (walker: Address) => number;
  /** Sets the documents from `from` up to `to` in a bitset of the segment. */
  readonly walkerMark: (walker: Address, from: number, to: number, bitset: Address) => void;
  /** Clears the documents that lack the term, and returns how many are left. Blocks without a candidate stay unread. */
  readonly walkerMatch: (walker: Address, start: number, mask: Address, bits: Address) => number;
  /** The highest BM25 score that the impacts of the window's blocks allow. */
  readonly walkerBound: (walker: Address, start: number, inverseNorms: Address, weight: number) => number;
  /** Like `walkerMatch`, but keeps only documents whose BM25 score reaches `floor`, and writes those as f32s by offset. */
  readonly walkerScore: (
    walker: Address,
    start: number,
    mask: Address,
    hasFrequencies: boolean,
    norms: Address,
    inverseNorms: Address,
    weight: number,
    floor: number,
    bits: Address,
    scores: Address,
  ) => number;
}

export const { walkerOpen, walkerSeek, walkerFrequency, walkerMark, walkerMatch, walkerBound, walkerScore } =
  kernelExports as WalkerKernels;
