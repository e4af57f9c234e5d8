import { WINDOW_DOCS } from "../../engine/segment/segment.js";
import { clearWindow, fillWindow, windowOffsets } from "../../kernels/bitsets.js";
import { scratch, type Address } from "../../kernels/heap.js";
import type { Matches } from "../collector.js";
import type { Plan } from "../plan.js";
import type { ShardContext } from "../shard-context.js";
import { matcherFor } from "./matchers/matcher-for.js";
import { docsInWindow, SegmentScope } from "./segment-scope.js";
import { WORKSPACE } from "./workspace.js";

export interface WindowFilter {
  /** Writes the bitset of the window's documents that match, deleted and nested ones too. Windows come in any order. */
  fill(window: number, bitset: Address): void;
  /** Clears the bits of the documents that do not match, and returns how many are left. Cheaper than `fill`. */
  narrow(window: number, bitset: Address): number;
}

/** Matches a plan in one segment. It takes scratch memory as it goes, so it is not used inside a further `withScratch`. */
export function windowFilter(context: ShardContext, plan: Plan, segment: number): WindowFilter {
  const scope = new SegmentScope(context, segment);
  const matcher = matcherFor(plan, scope);
  const narrow = (window: number, bitset: Address): number => {
    const count = matcher?.nextWindow(window) === window ? matcher.match(window, bitset, WORKSPACE) : 0;
    if (count === 0) clearWindow(bitset);
    return count;
  };
  return {
    narrow,
    fill(window, bitset) {
      fillWindow(bitset, docsInWindow(scope.segment, window));
      narrow(window, bitset);
    },
  };
}

/** `Matches` over a bitset that its owner fills again for each window. */
export class WindowMatches implements Matches {
  window = 0;
  count = 0;
  whole = false;
  scores: Address = 0;
  readonly #offsets = scratch(4 * WINDOW_DOCS);
  #listed = false;

  constructor(readonly bitset: Address = scratch(WINDOW_DOCS / 8)) {}

  /** Says what the bitset now holds. */
  reset(window: number, count: number, whole: boolean, scores: Address = 0): this {
    this.window = window;
    this.count = count;
    this.whole = whole;
    this.scores = scores;
    this.#listed = false;
    return this;
  }

  offsets(): Address {
    if (!this.#listed) windowOffsets(this.bitset, this.#offsets);
    this.#listed = true;
    return this.#offsets;
  }
}
