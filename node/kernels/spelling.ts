import type { Address } from "./heap.js";
import { kernelExports } from "./loader.js";

/** A word's signature is a u32: its length in the low bits, and above them one bit for each class of letters in it. */
export const SIGNATURE_LENGTH_BITS = 6;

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
}

export const { similarSignatures } = kernelExports as SpellingKernels;
