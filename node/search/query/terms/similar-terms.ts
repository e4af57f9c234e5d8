/**
 * Finds the terms near a word. With edits to spend at the start, an automaton lives on after any first letters, and
 * a walk needs thousands of seeks. So a dictionary keeps a signature of each term in the derived cache, and one SIMD
 * pass over those leaves only a few terms for the automaton to read.
 */
import { DEAD } from "../../../analysis/automata/automaton.js";
import type { LevenshteinAutomaton } from "../../../analysis/automata/levenshtein-automaton.js";
import { derived } from "../../../engine/segment/derived-cache.js";
import type { TermDictionary } from "../../../engine/segment/segment.js";
import { i32, scratch, u8, type Address } from "../../../kernels/heap.js";
import { SIGNATURE_LENGTH_BITS, similarSignatures } from "../../../kernels/spelling.js";
import type { Deadline } from "../../deadline.js";
import type { OpenDictionary } from "./expansions.js";
import { letterAt, letterBytes, termBytes } from "./term-bytes.js";

/** A walk's cost hardly grows with the dictionary, so it wins on larger ones, and needs no memory. */
export const MOST_SIGNED_TERMS = 2 ** 20;
const LONGEST = 2 ** SIGNATURE_LENGTH_BITS - 1;
const LETTER_CLASSES = 32 - SIGNATURE_LENGTH_BITS;
const TERMS_PER_PASS = 16_384;

/** Like `walkDictionary`, for the automaton of `text`. */
export function scanSignatures(
  text: string,
  automaton: LevenshteinAutomaton,
  { key, dictionary, cursor }: OpenDictionary,
  deadline: Deadline,
  visit: (state: number, depth: number) => void,
): void {
  const { termCount } = dictionary;
  const signatures = derived(`signatures ${key}`, 4 * termCount, (address) => signAll(dictionary, address, deadline));
  const bytes = termBytes(text);
  const word = signature(bytes, 0, bytes.length);
  const found = scratch(4 * TERMS_PER_PASS);
  for (let from = 0; from < termCount; from += TERMS_PER_PASS) {
    deadline.check();
    const end = Math.min(from + TERMS_PER_PASS, termCount);
    const count = similarSignatures(signatures, from, end, word, automaton.maxEdits, found);
    for (let i = 0; i < count; i++) {
      cursor.seekOrdinal(i32[(found >> 2) + i]);
      let state = automaton.start;
      let depth = 0;
      for (
        let at = cursor.termAddress, end = at + cursor.termLength;
        at < end && state !== DEAD;
        at += letterBytes(u8[at])
      ) {
        state = automaton.step(state, letterAt(u8, at), depth++);
      }
      if (state !== DEAD && automaton.accepts(state, depth)) visit(state, depth);
    }
  }
}

function signAll(dictionary: TermDictionary, signatures: Address, deadline: Deadline): void {
  for (const cursor = dictionary.cursor(); cursor.next();) {
    if (cursor.ordinal % TERMS_PER_PASS === 0) deadline.check();
    i32[(signatures >> 2) + cursor.ordinal] = signature(u8, cursor.termAddress, cursor.termAddress + cursor.termLength);
  }
}

function signature(bytes: Uint8Array, start: number, end: number): number {
  let letters = 0;
  let length = 0;
  for (let at = start; at < end; at += letterBytes(bytes[at]), length++)
    letters |= 1 << (letterAt(bytes, at) % LETTER_CLASSES);
  return (letters << SIGNATURE_LENGTH_BITS) | Math.min(length, LONGEST);
}
