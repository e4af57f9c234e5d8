import type { Segment } from "../../../engine/segment/segment.js";
import { countWindow } from "../../../kernels/bitsets.js";
import type { Address } from "../../../kernels/heap.js";
import type { Workspace } from "../workspace.js";

export const NO_MORE_WINDOWS = 1 << 29;

/** What it takes to match one window. A conjunction asks its cheapest clauses first. */
export const Effort = { NONE: 0, BITSET: 1, POSTINGS: 2, COLUMN: 3, POSITIONS: 4 } as const;

/** Finds a plan's documents in one segment, a window at a time and in any order. It knows nothing of deletes. */
export abstract class Matcher {
  // Declared and then assigned: defining fields on instances of many classes is slow, and so are private names.
  /** Estimates the number of matches, and is that very number if `counted`. */
  declare readonly cost: number;
  declare readonly effort: number;
  declare readonly counted: boolean;
  declare private askedFrom: number;
  declare private found: number;

  constructor(cost: number, effort: number, counted = false) {
    this.cost = cost;
    this.effort = effort;
    this.counted = counted;
    this.askedFrom = NO_MORE_WINDOWS;
    this.found = 0;
  }

  /** The first window from `from` on that may hold a match, or `NO_MORE_WINDOWS`. */
  nextWindow(from: number): number {
    if (from < this.askedFrom || from > this.found) {
      this.askedFrom = from;
      this.found = this.findWindow(from);
    }
    return this.found;
  }

  /** `from` may be past the segment's end. */
  protected abstract findWindow(from: number): number;

  /**
   * Clears the documents of `mask` that do not match, and returns how many are left; the fewer it is given, the less it
   * reads. After a result of 0 the mask holds nothing of use.
   */
  abstract match(window: number, mask: Address, work: Workspace): number;

  /** Only for a matcher that lists its documents anyway: sets them in a bitset of the whole segment. */
  markIn?(bitset: Address): void;
  /** The number of its documents, if whole bitsets can tell that. It is far cheaper than matching every window. */
  countAll?(segment: Segment): number | undefined;
}

export class AllMatcher extends Matcher {
  readonly #windowCount: number;

  constructor({ docCount, windowCount }: { docCount: number; windowCount: number }) {
    super(docCount, Effort.NONE, true);
    this.#windowCount = windowCount;
  }

  protected findWindow(from: number): number {
    return from < this.#windowCount ? from : NO_MORE_WINDOWS;
  }

  match(_: number, mask: Address): number {
    return countWindow(mask);
  }
}

export function cheapestFirst(a: Matcher, b: Matcher): number {
  return a.effort - b.effort || a.cost - b.cost;
}
