import type { Address } from "./heap.js";
import { kernelExports } from "./loader.js";

/** A ranking takes this much, and `RANKED_TERM_BYTES` for each term. */
export const RANKING_BYTES = 2128;
export const RANKED_TERM_BYTES = 48;
export const NO_FILTER = -1;

/**
 * A ranking keeps a shard's best documents for some terms, or for a phrase of them. A document must have `least` of the
 * terms. It scores the sum of its best group of them, plus `tieBreaker` times the other groups'.
 *
 * In each segment the terms take turns to lead, and a lead's documents are looked up in the terms after it. With the
 * weightiest first, the best hits are found early, and common terms seldom need a turn. Before anything is looked up, a
 * block of the lead is narrowed by its own scores and by the other terms' bitsets.
 */
interface RankingKernels {
  /** `heap` is `size` u64s, at first 0: a score's bits, then the complement of a document's number in the shard. */
  readonly rankingOpen: (
    ranking: Address,
    heap: Address,
    size: number,
    least: number,
    groupCount: number,
    tieBreaker: number,
  ) => void;
  /** Moves to the segment whose documents start at `base`. `phrase` may be 0; `filter` is from `maskSources`. */
  readonly rankingEnter: (ranking: Address, base: number, phrase: Address, filter: number) => void;
  readonly rankingAddTerm: (
    ranking: Address,
    walker: Address,
    hasFrequencies: boolean,
    norms: Address,
    inverseNorms: Address,
    weight: number,
    group: number,
  ) => void;
  /** Gives a term a bitset of its documents, which spares most look-ups. */
  readonly rankingSetPresence: (ranking: Address, term: number, bitset: Address) => void;
  /** Whether a document from `from` on can become a hit without the terms before `lead`. */
  readonly rankingWants: (ranking: Address, lead: number, from: number) => number;
  /** Ranks the lead's documents from `from` up to `to`. */
  readonly rankingRun: (ranking: Address, lead: number, from: number, to: number) => void;
}

export const { rankingOpen, rankingEnter, rankingAddTerm, rankingSetPresence, rankingWants, rankingRun } =
  kernelExports as RankingKernels;
