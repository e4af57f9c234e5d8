import type { Address } from "./heap.js";
import { kernelExports } from "./loader.js";

/**
 * A term at some position implies where its phrase starts. Such a start is one f64 that orders by document and then by
 * position: the document's offset in its window times this, plus half of this, plus the position (which may be negative).
 */
export const STARTS_PER_DOC = 2 ** 33;

/** `selected` lists `count` indexes, as bytes, into a decoded block's `docs` and `frequencies`. */
interface PhraseKernels {
  readonly countOccurrences: (selected: Address, count: number, frequencies: Address) => number;
  /** Adds the frequencies to `totals`, which are f32s by offset in the window. */
  readonly addOccurrences: (
    selected: Address,
    count: number,
    docs: Address,
    frequencies: Address,
    totals: Address,
  ) => void;
  /** `positions` are those of the selected documents, one after another, for a term at `slotOffset` in the phrase. */
  readonly listStarts: (
    selected: Address,
    count: number,
    docs: Address,
    frequencies: Address,
    positions: Address,
    slotOffset: number,
    starts: Address,
  ) => void;
  /** Keeps the starts that are also among `others`, and returns their number. Both lists are ascending. */
  readonly intersectStarts: (starts: Address, count: number, others: Address, otherCount: number) => number;
  /** Sets the bit of each document with a start, writes how many it has as an f32, and returns the number of documents. */
  readonly tallyStarts: (starts: Address, count: number, bitset: Address, frequencies: Address) => number;
}

export const { countOccurrences, addOccurrences, listStarts, intersectStarts, tallyStarts } =
  kernelExports as PhraseKernels;
