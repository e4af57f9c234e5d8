import { derived } from "../../../engine/segment/derived-cache.js";
import { NO_MORE_DOCS, WINDOW_BYTES, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import type { Segment, TermDictionary, TermEntry } from "../../../engine/segment/segment.js";
import { andWindow, orWindows } from "../../../kernels/bitsets.js";
import { u8, type Address } from "../../../kernels/heap.js";
import { walkerMark, walkerMatch, walkerSeek } from "../../../kernels/walker.js";
import type { SegmentScope } from "../segment-scope.js";
import type { Workspace } from "../workspace.js";
import { nextWindowOf } from "./bitset-matcher.js";
import { Effort, Matcher, NO_MORE_WINDOWS } from "./matcher.js";

const DENSE_ONE_IN = 64;
const DENSE_LEAST_DOCS = 256;

/** By ordinal. Kept, because a new string would have to be joined and hashed for every search. */
const bitsetKeys = new WeakMap<TermDictionary, Map<number, string>>();

/** A dense term's documents are decoded once into a cached bitset, which is hardly larger than their list. */
export function isDense(segment: Segment, docFrequency: number): boolean {
  return docFrequency >= DENSE_LEAST_DOCS && docFrequency * DENSE_ONE_IN >= segment.docCount;
}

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

  /** A dense term's documents in the whole segment. */
  get bitset(): Address {
    return this.#bitset || this.#decodeBitset();
  }

  protected findWindow(from: number): number {
    const { segment } = this.scope;
    if (from >= segment.windowCount) return NO_MORE_WINDOWS;
    if (this.dense) return nextWindowOf(segment, this.bitset, from);
    const doc = walkerSeek(this.walker, from << WINDOW_SHIFT);
    return doc === NO_MORE_DOCS ? NO_MORE_WINDOWS : doc >> WINDOW_SHIFT;
  }

  match(window: number, mask: Address, work: Workspace): number {
    if (this.dense) return andWindow(mask, this.bitset + window * WINDOW_BYTES);
    return walkerMatch(this.walker, window << WINDOW_SHIFT, mask, work.bits);
  }

  override markIn(bitset: Address): void {
    const { docCount, windowCount } = this.scope.segment;
    if (this.dense) orWindows(bitset, this.bitset, windowCount);
    else walkerMark(this.walker, 0, docCount, bitset);
  }

  #decodeBitset(): Address {
    const { field, entry } = this;
    const { segment } = this.scope;
    const dictionary = segment.terms(field)!;
    let keys = bitsetKeys.get(dictionary);
    if (!keys) bitsetKeys.set(dictionary, (keys = new Map<number, string>()));
    let key = keys.get(entry.ordinal);
    if (!key) keys.set(entry.ordinal, (key = `postings ${entry.ordinal} ${segment.path} ${field}`));
    const size = segment.windowCount * WINDOW_BYTES;
    return (this.#bitset = derived(key, size, (bitset) => {
      u8.fill(0, bitset, bitset + size);
      walkerMark(dictionary.walker(entry), 0, segment.docCount, bitset);
    }));
  }
}

export function termMatcher(scope: SegmentScope, field: string, term: Uint8Array): TermMatcher | undefined {
  const entry = scope.findTerm(field, term);
  return entry && new TermMatcher(scope, field, entry);
}
