import { illegalArgument } from "../../base/errors.js";
import { made } from "../../script/meter.js";
import { failureOf, quoted } from "../limits.js";
import { Program } from "./program.js";
import { nextPlace, Search } from "./search.js";
import { translatePattern, type Dialect } from "./translate.js";

export interface Match {
  readonly start: number;
  readonly end: number;
  /** By its place among `captures`. Null if it took no part. Valid until the pattern is used again. */
  capture(index: number): string | null;
}

const MAX_LENGTH = 100_000;

/** A user's regular expression. */
export class Pattern {
  /** With the slot in which each one's start is put. */
  readonly captures: readonly { readonly name: string | undefined; readonly slot: number }[];
  readonly #program: Program;
  readonly #slots: Int32Array;

  constructor(pattern: string, dialect: Dialect = "java", shownAs = pattern) {
    try {
      if (pattern.length > MAX_LENGTH) throw illegalArgument("it is too long");
      const translation = translatePattern(pattern, dialect);
      this.#program = new Program(translation);
      this.captures = translation.groups.flatMap((group, i) =>
        group.kind === "capture" ? { name: group.name, slot: 2 * (i + 1) } : [],
      );
    } catch (thrown) {
      const problem = failureOf(thrown)?.message;
      if (problem === undefined) throw thrown;
      throw illegalArgument(`Invalid regex pattern [${quoted(shownAs)}]: ${quoted(problem)}`);
    }
    this.#slots = new Int32Array(this.#program.slotCount);
  }

  *matches(text: string): Generator<Match, undefined> {
    const slots = this.#slots;
    const search = new Search(text);
    const capture = (index: number): string | null => {
      const { slot } = this.captures[index];
      return slots[slot] < 0 ? null : text.slice(slots[slot], slots[slot + 1]);
    };
    for (let from = 0; from <= text.length && search.find(this.#program, from, slots);) {
      const [start, end] = [slots[0], slots[1]];
      yield { start, end, capture };
      from = end > start ? end : nextPlace(text, end);
    }
  }

  /** As in Java, an empty match at the start makes no empty part. */
  split(text: string, limit = Infinity): string[] {
    const parts: string[] = [];
    let from = 0;
    for (const { start, end } of this.matches(text)) {
      if (end === 0) continue;
      parts.push(made(text.slice(from, start)));
      from = end;
      if (parts.length + 1 >= limit) break;
    }
    parts.push(text.slice(from));
    return parts;
  }
}

export function withoutTrailingEmpty(parts: string[]): string[] {
  if (parts.length > 1) while (parts.at(-1) === "") parts.pop();
  return parts;
}
