import {
  NO_MORE_DOCS,
  WINDOW_BYTES,
  WINDOW_DOCS,
  WINDOW_SHIFT,
  type TermEntry,
} from "../../../engine/segment/segment.js";
import { andWindow, nextSetBit, orWindows } from "../../../kernels/bitsets.js";
import type { Address } from "../../../kernels/heap.js";
import { walkerMark, walkerMatch, walkerSeek } from "../../../kernels/walker.js";
import type { SegmentScope } from "../segment-scope.js";
import type { Workspace } from "../workspace.js";
import { denseBitset, fillDense, isDense } from "./dense-postings.js";
import { Effort, Matcher, NO_MORE_WINDOWS } from "./matcher.js";

/** One term's documents. It reads nothing until it is asked for some, and lends its walker to scorers and phrases. */
export class TermMatcher extends Matcher {
  readonly dense: boolean;
  #bitset: Address = 0;
  #walker: Address = 0;

  constructor(
    private readonly scope: SegmentScope,
    private readonly field: string,
    private readonly entry: TermEntry,
  ) {
    const dense = isDense(scope.segment, entry.docFrequency);
    super(entry.docFrequency, dense ? Effort.BITSET : Effort.POSTINGS, true);
    this.dense = dense;
  }

  get walker(): Address {
    return (this.#walker ||= this.scope.segment.terms(this.field)!.walker(this.entry));
  }

  /** A dense term's bitset of the whole segment, of which only the windows from `from` up to `to` may be read. */
  bitset(from: number, to: number): Address {
    const { segment } = this.scope;
    const bitset = (this.#bitset ||= denseBitset(segment, this.field, this.entry.ordinal));
    fillDense(segment, bitset, from, to, this);
    return bitset;
  }

  protected findWindow(from: number): number {
    const { windowCount } = this.scope.segment;
    if (from >= windowCount) return NO_MORE_WINDOWS;
    if (this.dense && nextSetBit(this.#window(from), 0, WINDOW_DOCS) < WINDOW_DOCS) return from;
    const doc = walkerSeek(this.walker, from << WINDOW_SHIFT);
    return doc === NO_MORE_DOCS ? NO_MORE_WINDOWS : doc >> WINDOW_SHIFT;
  }

  match(window: number, mask: Address, work: Workspace): number {
    if (this.dense) return andWindow(mask, this.#window(window));
    return walkerMatch(this.walker, window << WINDOW_SHIFT, mask, work.bits);
  }

  override markIn(bitset: Address): void {
    const { docCount, windowCount } = this.scope.segment;
    if (this.dense) orWindows(bitset, this.bitset(0, windowCount), windowCount);
    else walkerMark(this.walker, 0, docCount, bitset);
  }

  #window(window: number): Address {
    return this.bitset(window, window + 1) + window * WINDOW_BYTES;
  }
}

export function termMatcher(scope: SegmentScope, field: string, term: Uint8Array): TermMatcher | undefined {
  const entry = scope.findTerm(field, term);
  return entry && new TermMatcher(scope, field, entry);
}
