import { createRequire } from "node:module";
import type * as Re2 from "re2js";
import { illegalArgument } from "../base/errors.js";
import { noteProgress } from "../base/progress.js";
import { made, meter } from "../script/meter.js";
import { quoted } from "./limits.js";
import { translatePattern, type Dialect } from "./translate-pattern.js";

export interface Match {
  readonly start: number;
  readonly end: number;
  /** By its place among `captures`. Null if it took no part. Valid until the next match is asked for. */
  capture(index: number): string | null;
}

const MAX_PROGRAM_SIZE = 30_000;
const BYTES_PER_INSTRUCTION = 200;
/** Characters times instructions: a search takes at most this many steps, and cannot be interrupted. */
const MAX_WORK = 2e8;
const WORK_PER_METER_STEP = 64;
/** Each search is linear, but one for every match of a text need not be. */
const MAX_SEARCH_MILLIS = 5000;

/** A user's regular expression, which never backtracks. */
export class Pattern {
  /** With the group of the compiled expression that each is. */
  readonly captures: { readonly name: string | undefined; readonly group: number }[] = [];
  readonly #guards: { readonly group: number; readonly characters: Re2.RE2JS }[] = [];
  readonly #endGroups: number[] = [];
  readonly #compiled: Re2.RE2JS;

  constructor(pattern: string, dialect: Dialect = "java", shownAs = pattern) {
    const { RE2JS } = createRequire(import.meta.url)("re2js") as typeof Re2;
    try {
      const { source, groups, looksBehind } = translatePattern(pattern, dialect);
      const flags = (dialect === "grok" ? RE2JS.MULTILINE : 0) | (looksBehind ? RE2JS.LOOKBEHINDS : 0);
      this.#compiled = RE2JS.compile(source, flags);
      if (this.#compiled.programSize() > MAX_PROGRAM_SIZE) throw new Error("it is too complex");
      groups.forEach((each, i) => {
        if (each.kind === "capture") this.captures.push({ name: each.name, group: i + 1 });
        else if (each.kind === "end") this.#endGroups.push(i + 1);
        else this.#guards.push({ group: i + 1, characters: RE2JS.compile(each.characters) });
      });
    } catch (error) {
      throw illegalArgument(`Invalid regex pattern [${quoted(shownAs)}]: ${quoted((error as Error).message)}`);
    }
    meter.allocate(BYTES_PER_INSTRUCTION * this.#compiled.programSize());
  }

  *matches(text: string): Generator<Match, undefined> {
    const work = text.length * this.#compiled.programSize();
    if (work > MAX_WORK) throw illegalArgument(`a text of [${text.length}] characters is too long for this pattern`);
    meter.spend(work / WORK_PER_METER_STEP);
    const matcher = this.#compiled.matcher(text);
    const capture = (index: number): string | null => matcher.group(this.captures[index].group);
    const deadline = performance.now() + MAX_SEARCH_MILLIS;
    // Left to itself, the matcher goes on from the end of its last match.
    let from: number | undefined;
    while (from === undefined ? matcher.find() : from <= text.length && matcher.find(from)) {
      const start = matcher.start();
      if (this.#guards.some(({ group, characters }) => startsWith(characters, text, matcher.start(group)))) {
        from = start + 1;
      } else {
        const cut = this.#endGroups.map((group) => matcher.start(group)).find((at) => at >= 0);
        yield { start, end: cut ?? matcher.end(), capture };
        from = cut === undefined ? undefined : Math.max(cut, start + 1);
      }
      noteProgress();
      if (performance.now() > deadline) {
        throw illegalArgument(`pattern matching was interrupted after [${MAX_SEARCH_MILLIS}] ms`);
      }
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

function startsWith(characters: Re2.RE2JS, text: string, at: number): boolean {
  return at >= 0 && at < text.length && characters.matches(String.fromCodePoint(text.codePointAt(at)!));
}

export function withoutTrailingEmpty(parts: string[]): string[] {
  if (parts.length > 1) while (parts.at(-1) === "") parts.pop();
  return parts;
}
