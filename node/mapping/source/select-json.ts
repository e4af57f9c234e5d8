import { illegalArgument } from "../../base/errors.js";
import {
  asBuffer,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  copyBytes,
  MAX_DEPTH,
  OPEN_BRACE,
  OPEN_BRACKET,
  skipSeparator,
  skipSpace,
  skipString,
  skipValue,
  stringAt,
} from "./json-bytes.js";

/** What to keep of a value. The items of an array are judged as the array is. */
export type Selection = "all" | "none" | PartialSelection;

export interface PartialSelection {
  /** Whether the value itself is wanted: a scalar then stays, and so does a container with nothing left in it. */
  readonly included: boolean;
  member(key: string): Selection;
}

const REMEMBERED_KEYS = 4096;

/** The same selection, judging each path only once: hits, and the items of an array, mostly share their keys. */
export function remembered(selection: Selection, budget = { keys: REMEMBERED_KEYS }): Selection {
  if (typeof selection === "string") return selection;
  const members = new Map<string, Selection>();
  return {
    included: selection.included,
    member(key) {
      let member = members.get(key);
      if (member !== undefined) return member;
      if (budget.keys === 0) return selection.member(key);
      budget.keys--;
      member = remembered(selection.member(key), budget);
      members.set(key, member);
      return member;
    },
  };
}

class Selector {
  readonly output: Buffer;
  length = 0;
  #at: number;

  constructor(private readonly input: Buffer) {
    this.output = Buffer.allocUnsafe(input.length);
    this.#at = skipSpace(input, 0);
  }

  /** Copies what is selected of the next value. Returns whether that is worth keeping. */
  value(selection: Selection, depth: number): boolean {
    const start = this.#at;
    const first = this.input[start];
    if (typeof selection !== "string" && (first === OPEN_BRACE || first === OPEN_BRACKET)) {
      return this.#container(selection, first === OPEN_BRACE, depth) || selection.included;
    }
    this.#at = skipValue(this.input, start);
    if (selection === "none" || (selection !== "all" && !selection.included)) return false;
    this.length = copyBytes(this.input, start, this.#at, this.output, this.length);
    return true;
  }

  #container(selection: PartialSelection, isObject: boolean, depth: number): boolean {
    if (depth > MAX_DEPTH) throw illegalArgument(`cannot filter JSON that is nested more than [${MAX_DEPTH}] deep`);
    const { input, output } = this;
    const close = isObject ? CLOSE_BRACE : CLOSE_BRACKET;
    let keptAny = false;
    output[this.length++] = input[this.#at];
    this.#at = skipSpace(input, this.#at + 1);
    while (this.#at < input.length && input[this.#at] !== close) {
      const mark = this.length;
      if (keptAny) output[this.length++] = COMMA;
      if (this.value(isObject ? this.#key(selection) : selection, depth + 1)) keptAny = true;
      else this.length = mark;
      this.#at = skipSeparator(input, this.#at);
    }
    this.#at++;
    output[this.length++] = close;
    return keptAny;
  }

  #key(selection: PartialSelection): Selection {
    const end = skipString(this.input, this.#at);
    const member = selection.member(stringAt(this.input, this.#at, end));
    if (member !== "none") {
      this.length = copyBytes(this.input, this.#at, end, this.output, this.length);
      this.output[this.length++] = COLON;
    }
    this.#at = skipSeparator(this.input, end);
    return member;
  }
}

/** The selected part of well-formed JSON, with its order and spelling. The result may be a view of a pooled buffer. */
export function selectJson(json: Uint8Array, selection: Selection): Buffer {
  if (selection === "all") return asBuffer(json);
  const selector = new Selector(asBuffer(json));
  selector.value(selection, 0);
  return selector.length === 0 ? Buffer.from("{}") : selector.output.subarray(0, selector.length);
}
