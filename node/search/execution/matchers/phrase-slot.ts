import { POSTINGS_BLOCK_DOCS, WINDOW_SHIFT, type PostingsCursor } from "../../../engine/segment/segment.js";
import { allocate, f64, scratch, u8, type Address } from "../../../kernels/heap.js";
import { addOccurrences, countOccurrences, listStarts } from "../../../kernels/phrases.js";
import { selectPostings } from "../../../kernels/scoring.js";
import type { TermMatcher } from "./term-matcher.js";

const SELECTED = allocate(POSTINGS_BLOCK_DOCS);
const LEAST_CAPACITY = 256;

/** One place of a phrase, and what its terms say about where the phrase starts. */
export class PhraseSlot {
  /** After `read`: `count` ascending starts, as `kernels/phrases.ts` describes them. */
  starts: Address = 0;
  count = 0;
  #capacity = 0;

  constructor(
    /** Its position in the phrase. */
    readonly offset: number,
    readonly terms: readonly TermMatcher[],
  ) {}

  /** Reads the positions of the documents in `mask`. */
  read(window: number, mask: Address): void {
    this.count = 0;
    this.#eachBlock(window, mask, (postings, selected) => {
      const frequencies = postings.frequencies();
      const out = this.#extend(countOccurrences(SELECTED, selected, frequencies));
      const positions = postings.selectedPositions(SELECTED, selected);
      listStarts(SELECTED, selected, postings.docs, frequencies, positions, this.offset, out);
    });
    if (this.terms.length > 1) this.#sortDistinct();
  }

  /** Adds how often its terms occur to each document's f32 in `totals`. It reads no positions. */
  addFrequencies(window: number, mask: Address, totals: Address): void {
    this.#eachBlock(window, mask, (postings, selected) => {
      addOccurrences(SELECTED, selected, postings.docs, postings.frequencies(), totals);
    });
  }

  #eachBlock(window: number, mask: Address, visit: (postings: PostingsCursor, selected: number) => void): void {
    const start = window << WINDOW_SHIFT;
    for (const term of this.terms) {
      const { postings } = term;
      for (let block = -1; (block = term.nextBlock(start, mask, block)) >= 0;) {
        const selected = selectPostings(postings.docs, term.load(block), start, mask, SELECTED);
        if (selected > 0) visit(postings, selected);
      }
    }
  }

  /** Makes room for more starts, and returns where they go. */
  #extend(more: number): Address {
    const { starts, count } = this;
    this.count += more;
    if (this.count > this.#capacity) {
      this.#capacity = Math.max(LEAST_CAPACITY, 2 * this.count);
      this.starts = scratch(8 * this.#capacity);
      if (count > 0) u8.copyWithin(this.starts, starts, starts + 8 * count);
    }
    return this.starts + 8 * count;
  }

  #sortDistinct(): void {
    const starts = f64.subarray(this.starts >> 3, (this.starts >> 3) + this.count).sort();
    this.count = 0;
    for (const start of starts) if (this.count === 0 || start !== starts[this.count - 1]) starts[this.count++] = start;
  }
}
