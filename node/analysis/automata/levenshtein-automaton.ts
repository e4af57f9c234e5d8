import { DEAD, type Automaton } from "./automaton.js";
import { MAX_CODE_POINT } from "./expression.js";

const MAX_EDITS = 2;
const BAND = 2 * MAX_EDITS + 1;
const BAND_MASK = (1 << BAND) - 1;
const NO_LETTER = -1;

/**
 * Accepts the texts within two edits or fewer of a word. It needs no construction: a state is five rows of five bits,
 * the diagonal band of the edit distance table. Bit `j` of a row stands for the word's first `depth + j - 2` letters.
 *
 *   row 0, 1, 2   those letters are within that many edits of the text so far
 *   row 3, 4      the text's last letter may be the first half of a swap that makes 1 or 2 edits
 */
export class LevenshteinAutomaton implements Automaton {
  readonly start: number;
  /** The word, with two blanks before it and enough after it that the band never leaves the array. */
  readonly #padded: Int32Array;
  readonly #length: number;
  readonly #prefixLength: number;
  readonly #swapMask: number;

  /** The first `prefixLength` letters must be exact. With `transpositions`, a swap of neighbours is one edit. */
  constructor(
    word: readonly number[],
    readonly maxEdits: number,
    prefixLength: number,
    transpositions: boolean,
  ) {
    this.#length = word.length;
    this.#prefixLength = Math.min(prefixLength, word.length);
    this.#swapMask = transpositions ? BAND_MASK : 0;
    this.#padded = new Int32Array(word.length + 2 * BAND).fill(NO_LETTER);
    this.#padded.set(word, MAX_EDITS);
    this.start = 0b00100 | (0b01100 << BAND) | (0b11100 << (2 * BAND));
  }

  step(state: number, codePoint: number, depth: number): number {
    const word = this.#padded;
    if (depth < this.#prefixLength) return codePoint === word[depth + MAX_EDITS] ? state : DEAD;
    const same =
      Number(word[depth] === codePoint) |
      (Number(word[depth + 1] === codePoint) << 1) |
      (Number(word[depth + 2] === codePoint) << 2) |
      (Number(word[depth + 3] === codePoint) << 3) |
      (Number(word[depth + 4] === codePoint) << 4);
    const inWord = this.#inWord(depth + 1);
    const old0 = row(state, 0);
    const old1 = row(state, 1);
    // A match, a substitution, an insertion, a deletion, or the second half of a swap.
    const new0 = old0 & same;
    const new1 = ((old1 & same) | old0 | (old0 >> 1) | (new0 << 1) | (row(state, 3) & (same << 1))) & inWord;
    const new2 = ((row(state, 2) & same) | old1 | (old1 >> 1) | (new1 << 1) | (row(state, 4) & (same << 1))) & inWord;
    const swapped = (same >> 1) & this.#swapMask;
    const next =
      new0 |
      (new1 << BAND) |
      (new2 << (2 * BAND)) |
      ((old0 & swapped) << (3 * BAND)) |
      ((old1 & swapped) << (4 * BAND));
    return row(next, this.maxEdits) === 0 ? DEAD : next;
  }

  accepts(state: number, depth: number): boolean {
    return this.edits(state, depth) <= this.maxEdits;
  }

  /** The distance between the word and the text that led to `state`, or more than `MAX_EDITS`. */
  edits(state: number, depth: number): number {
    const end = this.#length - depth + MAX_EDITS;
    if (depth < this.#prefixLength || end >= BAND) return MAX_EDITS + 1;
    let edits = 0;
    while (edits <= MAX_EDITS && ((row(state, edits) >> end) & 1) === 0) edits++;
    return edits;
  }

  nextLive(state: number, from: number, depth: number): number {
    const { maxEdits } = this;
    let letters = 1 << MAX_EDITS;
    if (depth >= this.#prefixLength && maxEdits > 0) {
      if (row(state, maxEdits - 1) !== 0) return from <= MAX_CODE_POINT ? from : DEAD;
      letters = row(state, maxEdits) | (row(state, MAX_EDITS + maxEdits) >> 1);
    }
    let least = DEAD;
    for (let j = 0; j < BAND; j++) {
      const letter = this.#padded[depth + j];
      if ((letters >> j) & 1 && letter >= from && (least === DEAD || letter < least)) least = letter;
    }
    return least;
  }

  /** The bits of a row at `depth` that do not lie past the word's end. */
  #inWord(depth: number): number {
    const bits = this.#length - depth + MAX_EDITS + 1;
    return bits >= BAND ? BAND_MASK : (1 << bits) - 1;
  }
}

function row(state: number, index: number): number {
  return (state >> (index * BAND)) & BAND_MASK;
}
