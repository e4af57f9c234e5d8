import { DEAD, type Automaton } from "../../../analysis/automata/automaton.js";
import type { TermCursor } from "../../../engine/segment/segment.js";
import { u8 } from "../../../kernels/heap.js";
import type { Deadline } from "../../deadline.js";
import { letterAt, letterBytes } from "./term-bytes.js";

const TERMS_PER_CHECK = 256;
/** How far a seek's target follows the automaton's least path, which in a loop has no end. */
const LOOKAHEAD = 32;

let target = new Uint8Array(256);
/** Views of `target` by length, so that a seek allocates nothing. */
let targetViews: Uint8Array[] = [];

/**
 * Moves a fresh cursor over the terms that an automaton accepts, ascending. At a term that the automaton rejects, it
 * seeks to the least text that could still be accepted, so the two leap over one another. `visit` gets the accepting
 * state and the term's length in code points.
 */
export function walkDictionary(
  automaton: Automaton,
  cursor: TermCursor,
  deadline: Deadline,
  visit: (state: number, depth: number) => void,
): void {
  // The path of the previous term or target, whose first `known` steps the next term will mostly share.
  const letters: number[] = [];
  const states = [automaton.start];
  let known = 0;
  let onTerm = cursor.next();
  for (let count = 0; onTerm; count++) {
    if (count % TERMS_PER_CHECK === 0) deadline.check();
    let depth = 0;
    let state = automaton.start;
    for (let at = cursor.termAddress, end = at + cursor.termLength; at < end; depth++) {
      const letter = letterAt(u8, at);
      at += letterBytes(u8[at]);
      if (depth < known && letters[depth] === letter) {
        state = states[depth + 1];
        continue;
      }
      known = depth;
      letters[depth] = letter;
      state = automaton.step(state, letter, depth);
      if (state === DEAD) break;
      states[++known] = state;
    }
    if (state !== DEAD) {
      if (automaton.accepts(state, depth)) visit(state, depth);
      onTerm = cursor.next();
      continue;
    }
    known = advancePath(automaton, letters, states, depth);
    if (known === 0) return;
    cursor.seek(encodeTarget(letters, known));
    onTerm = !cursor.exhausted;
  }
}

/** Turns a path that died at `depth` into the next one that lives, and returns its length, or 0 if there is none. */
function advancePath(automaton: Automaton, letters: number[], states: number[], depth: number): number {
  let letter: number;
  while ((letter = automaton.nextLive(states[depth], letters[depth] + 1, depth)) === DEAD) {
    if (--depth < 0) return 0;
  }
  const limit = depth + LOOKAHEAD;
  // A least letter of 0 means that any will do, and then a longer target would skip nothing.
  do {
    letters[depth] = letter;
    states[depth + 1] = automaton.step(states[depth], letter, depth);
    depth++;
  } while (
    depth < limit &&
    !automaton.accepts(states[depth], depth) &&
    (letter = automaton.nextLive(states[depth], 0, depth)) > 0
  );
  return depth;
}

function encodeTarget(letters: readonly number[], count: number): Uint8Array {
  if (4 * count > target.length) [target, targetViews] = [new Uint8Array(8 * count), []];
  let length = 0;
  for (let i = 0; i < count; i++) {
    const letter = letters[i];
    if (letter < 0x80) {
      target[length++] = letter;
      continue;
    }
    const following = letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
    target[length++] = (0xff80 >> following) | (letter >> (6 * following));
    for (let shift = 6 * (following - 1); shift >= 0; shift -= 6) target[length++] = 0x80 | ((letter >> shift) & 0x3f);
  }
  return (targetViews[length] ??= target.subarray(0, length));
}
