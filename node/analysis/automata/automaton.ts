export const DEAD = -1;

/** A deterministic automaton over code points. `depth` is the number of code points that led to `state`. */
export interface Automaton {
  readonly start: number;
  /** The next state, or `DEAD` if no text that goes on this way is accepted. */
  step(state: number, codePoint: number, depth: number): number;
  accepts(state: number, depth: number): boolean;
  /** The least code point from `from` on whose step is not `DEAD`, or `DEAD`. */
  nextLive(state: number, from: number, depth: number): number;
}

export function acceptsText(automaton: Automaton, text: string): boolean {
  let state = automaton.start;
  let depth = 0;
  for (const letter of text) {
    state = automaton.step(state, letter.codePointAt(0)!, depth++);
    if (state === DEAD) return false;
  }
  return automaton.accepts(state, depth);
}
