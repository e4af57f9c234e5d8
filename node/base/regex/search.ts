/**
 * Runs a program depth first, and remembers each choice that it has made at each place so as never to make it again.
 * The time is then linear in the text, apart from lookaheads. re2js does the same only for small programs without
 * lookaround, and its other engines take many times as long for a grok pattern and cannot be interrupted.
 */
import { illegalArgument } from "../errors.js";
import { KIB, MIB } from "../units.js";
import type { Costs } from "./costs.js";
import { ASCII, ASSERTION, CAPTURE, CHARACTER, CHOICE, JUMP, LOOK, MATCH, type Look, type Program } from "./program.js";

/** For one text: whichever allows more. */
const [MAX_STEPS, MAX_STEPS_PER_CHARACTER] = [100_000_000, 50];
const STEPS_PER_REPORT = 65_536;

const STEPS_PER_SEARCH = 16;
const MAX_WORDS = (32 * MIB) / 4;
const KEPT_WORDS = (64 * KIB) / 4;
const NEWLINE = 0x0a;
const ANYWHERE = -1;
const [LINE_START, LINE_END, TEXT_START, TEXT_END, WORD_EDGE, NO_WORD_EDGE] = [1, 2, 4, 8, 16, 32];
const IS_WORD = Uint8Array.from({ length: ASCII }, (_, code) => Number(/\w/.test(String.fromCharCode(code))));

interface Scratch {
  /** A row for each place from the start of the search, with a bit for each choice. */
  tried: Int32Array;
  /** Pairs of an instruction and a place to go on from, or of `~slot` and the value to put back there. */
  stack: Int32Array;
}

/** By how deep a lookaround lies. Searches are synchronous, so they can all share them. */
const scratches: Scratch[] = [];
const newScratch = (): Scratch => ({ tried: new Int32Array(KIB), stack: new Int32Array(KIB) });

function isWordAt(text: string, at: number): boolean {
  return at >= 0 && at < text.length && text.charCodeAt(at) < ASCII && IS_WORD[text.charCodeAt(at)] === 1;
}

function factsAt(text: string, at: number): number {
  const before = at === 0 ? TEXT_START | LINE_START : text.charCodeAt(at - 1) === NEWLINE ? LINE_START : 0;
  const after = at === text.length ? TEXT_END | LINE_END : text.charCodeAt(at) === NEWLINE ? LINE_END : 0;
  return before | after | (isWordAt(text, at - 1) === isWordAt(text, at) ? NO_WORD_EDGE : WORD_EDGE);
}

export function nextPlace(text: string, at: number): number {
  return at + (at < text.length && text.codePointAt(at)! > 0xffff ? 2 : 1);
}

/** Whether a match must start where the search does, or also reach the end of the text. */
export type Anchor = "none" | "start" | "both";

/** The searches of one text, which share a bound on their steps. */
export class Search {
  #steps = 0;
  #reportedSteps = 0;

  constructor(
    private readonly text: string,
    private readonly costs: Costs,
  ) {}

  /** Fills `slots` with the first match that starts at `from` or later. A group that took no part has -1. */
  find(program: Program, from: number, anchor: Anchor, slots: Int32Array): boolean {
    const { length } = this.text;
    try {
      return this.#run(
        program,
        from,
        anchor === "none" ? length : from,
        anchor === "both" ? length : ANYWHERE,
        0,
        slots.fill(-1),
      );
    } finally {
      scratches.forEach(({ tried, stack }, depth) => {
        if (tried.length + stack.length > KEPT_WORDS) scratches[depth] = newScratch();
      });
      this.#report();
    }
  }

  #run(program: Program, from: number, lastStart: number, end: number, depth: number, slots?: Int32Array): boolean {
    const { text } = this;
    const { ops, outs, args, choiceNumbers, takesAscii } = program;
    const scratch = (scratches[depth] ??= newScratch());
    const rowWords = (program.choiceCount + 31) >> 5;
    let { tried, stack } = scratch;
    let clearedWords = 0;
    let steps = STEPS_PER_SEARCH;
    let [start, at, next, top] = [from, from, program.start, 0];
    for (; ; steps++) {
      const op = ops[next];
      if (top + 2 > stack.length) stack = scratch.stack = this.#grown(stack, top + 2);
      if (op === CHARACTER) {
        const code = at < text.length ? text.charCodeAt(at) : -1;
        if (
          code < ASCII ? code >= 0 && takesAscii[ASCII * next + code] === 1 : program.takes(next, text.codePointAt(at)!)
        ) {
          at = code < ASCII ? at + 1 : nextPlace(text, at);
          next = outs[next];
          continue;
        }
      } else if (op === CHOICE) {
        const word = (at - from) * rowWords + (choiceNumbers[next] >> 5);
        if (word >= clearedWords) {
          if (word >= tried.length) tried = scratch.tried = this.#grown(tried, word + 1);
          const clearTo = Math.min(tried.length, 2 * word + 16);
          tried.fill(0, clearedWords, clearTo);
          steps += (clearTo - clearedWords) >> 4;
          clearedWords = clearTo;
        }
        const bit = 1 << choiceNumbers[next];
        if ((tried[word] & bit) === 0) {
          tried[word] |= bit;
          stack[top++] = args[next];
          stack[top++] = at;
          next = outs[next];
          continue;
        }
      } else if (op === CAPTURE) {
        stack[top++] = ~args[next];
        stack[top++] = slots![args[next]];
        slots![args[next]] = at;
        next = outs[next];
        continue;
      } else if (op === MATCH) {
        if (end === ANYWHERE || end === at) break;
      } else if (
        op === JUMP ||
        (op === ASSERTION && (args[next] & ~factsAt(text, at)) === 0) ||
        (op === LOOK && this.#holds(program.looks[args[next]], at, depth + 1))
      ) {
        next = outs[next];
        continue;
      }

      // This way has failed.
      if (steps >= STEPS_PER_REPORT) steps = this.#spend(steps);
      for (; top > 0 && stack[top - 2] < 0; top -= 2) slots![~stack[top - 2]] = stack[top - 1];
      if (top > 0) {
        at = stack[--top];
        next = stack[--top];
      } else {
        at = start = nextPlace(text, start);
        next = program.start;
        if (start > lastStart) break;
      }
    }
    this.#spend(steps);
    if (slots) [slots[0], slots[1]] = [start, at];
    return start <= lastStart;
  }

  #holds({ kind, isNegated, program }: Look, at: number, depth: number): boolean {
    if (kind === "ahead") return this.#run(program, at, at, ANYWHERE, depth) !== isNegated;
    let from = at;
    for (let count = program.characterCount; count > 0 && from > 0; count--) {
      from -= from > 1 && this.text.codePointAt(from - 2)! > 0xffff ? 2 : 1;
    }
    return this.#run(program, from, at, at, depth) !== isNegated;
  }

  /** Returns how many steps are left to count. */
  #spend(steps: number): 0 {
    const most = Math.max(MAX_STEPS, MAX_STEPS_PER_CHARACTER * this.text.length);
    if ((this.#steps += steps) > most) throw illegalArgument(`pattern matching was interrupted after [${most}] steps`);
    if (this.#steps - this.#reportedSteps >= STEPS_PER_REPORT) this.#report();
    return 0;
  }

  #report(): void {
    const steps = this.#steps - this.#reportedSteps;
    this.#reportedSteps = this.#steps;
    this.costs.spend(steps);
  }

  #grown(words: Int32Array, needed: number): Int32Array<ArrayBuffer> {
    if (needed > MAX_WORDS)
      throw illegalArgument(`a text of [${this.text.length}] characters is too long for this pattern`);
    const length = Math.min(2 * needed, MAX_WORDS);
    this.costs.borrow(3 * length * words.BYTES_PER_ELEMENT);
    const larger = new Int32Array(length);
    larger.set(words);
    return larger;
  }
}
