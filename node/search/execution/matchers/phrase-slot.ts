import { i32 } from "../../../kernels/heap.js";
import { findPosting } from "../../../kernels/scoring.js";
import type { TermMatcher } from "./term-matcher.js";

/** One place of a phrase, and where its terms stand in the document at hand. */
export class PhraseSlot {
  /** After `read`: ascending positions, from `positions[at]` up to `positions[end]`. Matching consumes them. */
  positions: Int32Array = i32;
  at = 0;
  end = 0;
  #copy = new Int32Array(16);

  constructor(
    /** Its position in the phrase. */
    readonly offset: number,
    readonly terms: readonly TermMatcher[],
  ) {}

  /** The positions are valid until any slot reads again, unless `keep` follows. `doc` has one of the terms. */
  read(doc: number): void {
    if (this.terms.length === 1) return this.#readTerm(this.terms[0], doc);
    const merged = new Set<number>();
    for (const term of this.terms) {
      this.#readTerm(term, doc);
      for (let i = this.at; i < this.end; i++) merged.add(i32[i]);
    }
    this.positions = Int32Array.from(merged).sort();
    this.at = 0;
    this.end = merged.size;
  }

  /** Moves the positions to a buffer of the slot's own. */
  keep(): void {
    const { positions, at, end } = this;
    if (this.#copy.length < end - at) this.#copy = new Int32Array(2 * (end - at));
    const copy = this.#copy;
    for (let i = at; i < end; i++) copy[i - at] = positions[i];
    this.positions = copy;
    this.at = 0;
    this.end = end - at;
  }

  /** How often its terms occur in `doc`. It reads no positions. */
  frequency(doc: number): number {
    let frequency = 0;
    for (const term of this.terms) {
      const index = indexOf(term, doc);
      if (index >= 0) frequency += i32[(term.postings.frequencies() >> 2) + index];
    }
    return frequency;
  }

  #readTerm(term: TermMatcher, doc: number): void {
    const index = indexOf(term, doc);
    const { postings } = term;
    this.positions = i32;
    this.at = index < 0 ? 0 : postings.positions(index) >> 2;
    this.end = index < 0 ? 0 : this.at + i32[(postings.frequencies() >> 2) + index];
  }
}

/** Loads the block that holds `doc`, and returns its index there, or -1. */
function indexOf(term: TermMatcher, doc: number): number {
  const { docs, blockCount } = term.postings;
  const block = term.findBlock(doc);
  if (block === blockCount) return -1;
  const index = findPosting(docs, term.load(block), doc);
  return i32[(docs >> 2) + index] === doc ? index : -1;
}
