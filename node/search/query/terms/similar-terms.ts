/**
 * Finds the terms near a word. With edits to spend at the start, an automaton lives on after any first letters, and
 * a walk needs thousands of seeks. So a dictionary keeps a signature and a head of each term in the derived cache, and
 * one pass over those leaves only a few terms for the automaton to read.
 */
import { DEAD } from "../../../analysis/automata/automaton.js";
import type { LevenshteinAutomaton } from "../../../analysis/automata/levenshtein-automaton.js";
import { derived } from "../../../engine/segment/derived-cache.js";
import type { TermDictionary } from "../../../engine/segment/segment.js";
import { i32, scratch, u8, zeroedScratch, type Address } from "../../../kernels/heap.js";
import { HEAD_LETTER_BITS, HEAD_LETTERS, keepSimilarHeads } from "../../../kernels/spelling.js";
import { SIGNATURE_LENGTH_BITS, similarSignatures } from "../../../kernels/spelling.js";
import type { Deadline } from "../../deadline.js";
import type { OpenDictionary } from "./expansions.js";
import { letterAt, letterBytes, termBytes } from "./term-bytes.js";

/** A walk's cost hardly grows with the dictionary, so it wins on larger ones, and needs no memory. */
export const MOST_SIGNED_TERMS = 2 ** 20;
const LONGEST = 2 ** SIGNATURE_LENGTH_BITS - 1;
const LETTER_CLASSES = 32 - SIGNATURE_LENGTH_BITS;
const HEAD_LETTER_VALUES = 2 ** HEAD_LETTER_BITS;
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
  const signatures = derived(`signatures ${key}`, 8 * termCount, (address) => signAll(dictionary, address, deadline));
  const heads = signatures + 4 * termCount;
  const bytes = termBytes(text);
  const word = signature(bytes, 0, bytes.length);
  const places = placesOf(bytes);
  const found = scratch(4 * TERMS_PER_PASS);
  for (let from = 0; from < termCount; from += TERMS_PER_PASS) {
    deadline.check();
    const end = Math.min(from + TERMS_PER_PASS, termCount);
    const similar = similarSignatures(signatures, from, end, word, automaton.maxEdits, found);
    const count = keepSimilarHeads(signatures, heads, word, places, automaton.maxEdits, found, similar);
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
    const end = cursor.termAddress + cursor.termLength;
    i32[(signatures >> 2) + cursor.ordinal] = signature(u8, cursor.termAddress, end);
    i32[(signatures >> 2) + dictionary.termCount + cursor.ordinal] = headOf(cursor.termAddress, end);
  }
}

function signature(bytes: Uint8Array, start: number, end: number): number {
  let letters = 0;
  let length = 0;
  for (let at = start; at < end; at += letterBytes(bytes[at]), length++)
    letters |= 1 << (letterAt(bytes, at) % LETTER_CLASSES);
  return (letters << SIGNATURE_LENGTH_BITS) | Math.min(length, LONGEST);
}

function headOf(start: Address, end: Address): number {
  let head = 0;
  for (let at = start, i = 0; at < end && i < HEAD_LETTERS; at += letterBytes(u8[at]), i++) {
    head |= (letterAt(u8, at) % HEAD_LETTER_VALUES) << (i * HEAD_LETTER_BITS);
  }
  return head;
}

/** Only as far as two edits can move a head's letters. */
function placesOf(word: Uint8Array): Address {
  const places = zeroedScratch(4 * HEAD_LETTER_VALUES);
  for (let at = 0, i = 0; at < word.length && i < HEAD_LETTERS + 3; at += letterBytes(word[at]), i++) {
    i32[(places >> 2) + (letterAt(word, at) % HEAD_LETTER_VALUES)] |= 2 << i;
  }
  return places;
}
