import { derived } from "../../../engine/segment/derived-cache.js";
import { WINDOW_BYTES, WINDOW_DOCS, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import type { PostingsCursor, Segment, TermEntry } from "../../../engine/segment/segment.js";
import { andWindow, clearWindow, nextSetBit } from "../../../kernels/bitsets.js";
import { i32, u8, type Address } from "../../../kernels/heap.js";
import { findPosting, markPostings } from "../../../kernels/scoring.js";
import type { SegmentScope } from "../segment-scope.js";
import type { Workspace } from "../workspace.js";
import { nextWindowOf } from "./bitset-matcher.js";
import { Effort, Matcher, NO_MORE_WINDOWS } from "./matcher.js";

const DENSE_ONE_IN = 64;
const DENSE_LEAST_DOCS = 256;

/** A dense term's documents are decoded once into a cached bitset, which is hardly larger than their list. */
export function isDense(segment: Segment, docFrequency: number): boolean {
  return docFrequency >= DENSE_LEAST_DOCS && docFrequency * DENSE_ONE_IN >= segment.docCount;
}

/** One term's documents. It reads nothing until it is asked for some, and lends its postings to scorers and phrases. */
export class TermMatcher extends Matcher {
  readonly dense: boolean;
  #bitset: Address = 0;
  #postings: PostingsCursor | undefined;
  #lastFound = 0;
  #loadedDocs = 0;

  constructor(
    private readonly scope: SegmentScope,
    private readonly field: string,
    private readonly entry: TermEntry,
  ) {
    const dense = isDense(scope.segment, entry.docFrequency);
    super(entry.docFrequency, dense ? Effort.BITSET : Effort.POSTINGS, true);
    this.dense = dense;
  }

  get postings(): PostingsCursor {
    return this.#postings ?? this.#open();
  }

  /** A dense term's documents in the whole segment. */
  get bitset(): Address {
    return this.#bitset || this.#decodeBitset();
  }

  lastDoc(block: number): number {
    return i32[(this.postings.lastDocs >> 2) + block];
  }

  /** The first block that reaches `doc`, or the number of blocks. */
  findBlock(doc: number): number {
    const { postings } = this;
    const last = this.#lastFound;
    const from = last > 0 && this.lastDoc(last - 1) >= doc ? 0 : last;
    if (from === postings.blockCount || this.lastDoc(from) >= doc) return (this.#lastFound = from);
    return (this.#lastFound = postings.findBlock(doc, from));
  }

  /** Returns the block's number of documents. */
  load(block: number): number {
    const { postings } = this;
    if (postings.block !== block) this.#loadedDocs = postings.load(block);
    return this.#loadedDocs;
  }

  /** The next block after `block` (or -1) that may hold a document of `mask`, or -1. Blocks without one stay unread. */
  nextBlock(start: number, mask: Address, block: number): number {
    const from = block < 0 ? 0 : this.lastDoc(block) + 1 - start;
    const offset = nextSetBit(mask, from, WINDOW_DOCS);
    if (offset === WINDOW_DOCS) return -1;
    const next = this.findBlock(start + offset);
    return next < this.postings.blockCount ? next : -1;
  }

  protected findWindow(from: number): number {
    const { segment } = this.scope;
    if (from >= segment.windowCount) return NO_MORE_WINDOWS;
    if (this.dense) return nextWindowOf(segment, this.bitset, from);
    const { docs, blockCount } = this.postings;
    const start = from << WINDOW_SHIFT;
    const block = this.findBlock(start);
    if (block === blockCount) return NO_MORE_WINDOWS;
    if (this.lastDoc(block) >> WINDOW_SHIFT === from) return from;
    return i32[(docs >> 2) + findPosting(docs, this.load(block), start)] >> WINDOW_SHIFT;
  }

  match(window: number, mask: Address, work: Workspace): number {
    if (this.dense) return andWindow(mask, this.bitset + window * WINDOW_BYTES);
    const { docs } = this.postings;
    const start = window << WINDOW_SHIFT;
    clearWindow(work.bits);
    for (let block = -1; (block = this.nextBlock(start, mask, block)) >= 0;) {
      markPostings(docs, this.load(block), start, work.bits);
    }
    return andWindow(mask, work.bits);
  }

  #open(): PostingsCursor {
    const postings = (this.#postings = this.scope.cursor(this.field)!.postings(this.entry));
    // Only this makes a lone block's last document exact.
    if (postings.blockCount === 1) this.#loadedDocs = postings.load(0);
    return postings;
  }

  #decodeBitset(): Address {
    const { scope, field, entry } = this;
    const size = scope.segment.windowCount * WINDOW_BYTES;
    const cursor = scope.cursor(field)!;
    return (this.#bitset = derived(`postings ${entry.ordinal} ${scope.segment.path} ${field}`, size, (bitset) => {
      u8.fill(0, bitset, bitset + size);
      cursor.seekOrdinal(entry.ordinal);
      cursor.addDocsTo(bitset);
    }));
  }
}

export function termMatcher(scope: SegmentScope, field: string, term: Uint8Array): TermMatcher | undefined {
  const entry = scope.findTerm(field, term);
  return entry && new TermMatcher(scope, field, entry);
}
