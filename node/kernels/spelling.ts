import type { Address } from "./heap.js";
import { kernelExports } from "./loader.js";

/** A word's signature is a u32: its length in the low bits, and above them one bit for each class of letters in it. */
export const SIGNATURE_LENGTH_BITS = 6;
/** A word's head is a u32: the low bits of each of its first letters, the first of them lowest. */
export const HEAD_LETTERS = 6;
export const HEAD_LETTER_BITS = 5;

interface SpellingKernels {
  /**
   * Lists as ascending i32s the indexes in `from..end` of the signatures whose words may be within `maxEdits` (at most
   * 2) of `word`'s, and returns how many there are. It never leaves out a word that is.
   */
  readonly similarSignatures: (
    signatures: Address,
    from: number,
    end: number,
    word: number,
    maxEdits: number,
    found: Address,
  ) => number;
  /**
   * Narrows what that found by the words' heads, as safely. `places` has a u32 for each value of a head's letter, in
   * which bit `i + 1` is set if `word` has such a letter at `i`.
   */
  readonly keepSimilarHeads: (
    signatures: Address,
    heads: Address,
    word: number,
    places: Address,
    maxEdits: number,
    found: Address,
    count: number,
  ) => number;
}

export const { similarSignatures, keepSimilarHeads } = kernelExports as SpellingKernels;
