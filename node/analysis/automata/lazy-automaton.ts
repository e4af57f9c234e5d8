import { DEAD, type Automaton } from "./automaton.js";
import { MAX_CODE_POINT, type Expression } from "./expression.js";
import { Languages, tooComplex, type Language } from "./languages.js";

export const DEFAULT_MAX_STATES = 10_000;
const MAX_TRANSITIONS = 2 ** 22;
const UNKNOWN = -2;
const ASCII = 128;

/** An expression's automaton, whose states are made when a text first reaches them. */
export class LazyAutomaton implements Automaton {
  readonly start = 0;
  readonly #maxStates: number;
  readonly #languages: Languages;
  /** The first code point of each class: a run of code points that the expression cannot tell apart. */
  readonly #classStarts: readonly number[];
  readonly #asciiClasses = new Uint8Array(ASCII);
  readonly #states: Language[] = [];
  readonly #stateOf = new Map<Language, number>();
  /** By state, then class. */
  #transitions = new Int32Array(0);

  constructor(
    expression: Expression,
    maxStates = DEFAULT_MAX_STATES,
    private readonly onGrowth?: (bytes: number) => void,
  ) {
    this.#languages = new Languages(onGrowth);
    const language = this.#languages.of(expression);
    this.#classStarts = this.#languages.boundaries();
    this.#maxStates = Math.min(maxStates, Math.floor(MAX_TRANSITIONS / this.#classStarts.length));
    this.#classStarts.forEach((first, index) => this.#asciiClasses.fill(index, first));
    this.#addState(language);
  }

  step(state: number, codePoint: number): number {
    return this.#follow(state, this.#classOf(codePoint));
  }

  accepts(state: number): boolean {
    return this.#states[state].nullable;
  }

  nextLive(state: number, from: number): number {
    if (from > MAX_CODE_POINT) return DEAD;
    for (let index = this.#classOf(from); index < this.#classStarts.length; index++) {
      if (this.#follow(state, index) !== DEAD) return Math.max(from, this.#classStarts[index]);
    }
    return DEAD;
  }

  /** For a pattern in settings, which should be refused when it is defined and not when some text meets its limit. */
  makeAllStates(): void {
    for (let state = 0; state < this.#states.length; state++) {
      this.#classStarts.forEach((_, index) => this.#follow(state, index));
    }
  }

  #follow(state: number, classIndex: number): number {
    const slot = state * this.#classStarts.length + classIndex;
    if (this.#transitions[slot] === UNKNOWN) {
      const rest = this.#languages.derive(this.#states[state], this.#classStarts[classIndex]);
      const next = rest === this.#languages.nothing ? DEAD : (this.#stateOf.get(rest) ?? this.#addState(rest));
      this.#transitions[slot] = next;
    }
    return this.#transitions[slot];
  }

  #addState(language: Language): number {
    const state = this.#states.length;
    if (state >= this.#maxStates) throw tooComplex(`more than ${this.#maxStates} states`);
    this.#states.push(language);
    this.#stateOf.set(language, state);
    const slots = this.#states.length * this.#classStarts.length;
    if (slots > this.#transitions.length) {
      this.onGrowth?.(4 * (2 * slots - this.#transitions.length));
      const larger = new Int32Array(2 * slots).fill(UNKNOWN);
      larger.set(this.#transitions);
      this.#transitions = larger;
    }
    return state;
  }

  #classOf(codePoint: number): number {
    if (codePoint < ASCII) return this.#asciiClasses[codePoint];
    let [low, high] = [0, this.#classStarts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.#classStarts[middle] <= codePoint) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
