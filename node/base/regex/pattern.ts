import { illegalArgument, quoted, TrawlError } from "../errors.js";
import { UNMETERED, type Costs } from "./costs.js";
import { Matcher, type Match } from "./matcher.js";
import { Program } from "./program.js";
import { translatePattern, type Dialect } from "./translate.js";

export interface PatternOptions {
  readonly dialect?: Dialect;
  /** Any of `i`, `m` and `s`, as in `(?i)`. */
  readonly flags?: string;
  /** What errors quote, if not the source. */
  readonly shownAs?: string;
  readonly costs?: Costs;
}

const MAX_LENGTH = 100_000;
const STRING_HEAD_BYTES = 16;

/** A user's regular expression, for pipelines, scripts, analyzers and mappings. See docs/patterns.md. */
export class Pattern {
  /** By group. The first is the whole match, which has no name. */
  readonly groupNames: readonly (string | undefined)[];
  readonly #groupSlots: readonly number[];
  readonly #program: Program;
  readonly #costs: Costs;

  constructor(source: string, { dialect = "java", flags, shownAs = source, costs = UNMETERED }: PatternOptions = {}) {
    try {
      if (source.length > MAX_LENGTH) throw illegalArgument("it is too long");
      const translation = translatePattern(flags ? `(?${flags})${source}` : source, dialect);
      this.#program = new Program(translation, costs);
      const captures = translation.groups.flatMap((group, i) =>
        group.kind === "capture" ? { name: group.name, slot: 2 * (i + 1) } : [],
      );
      this.groupNames = [undefined, ...captures.map(({ name }) => name)];
      this.#groupSlots = [0, ...captures.map(({ slot }) => slot)];
    } catch (error) {
      const isFaulty = error instanceof TrawlError && error.type === "illegal_argument_exception";
      throw isFaulty ? illegalArgument(`Invalid regex pattern [${quoted(shownAs)}]: ${quoted(error.message)}`) : error;
    }
    this.#costs = costs;
  }

  get groupCount(): number {
    return this.groupNames.length - 1;
  }

  matcher(text: string): Matcher {
    return new Matcher(this.#program, this.#groupSlots, text, this.#costs);
  }

  matchesWhole(text: string): boolean {
    return this.matcher(text).find(0, "both");
  }

  /** Each match is valid until the next is asked for. */
  *matches(text: string): Generator<Match, undefined> {
    for (const matcher = this.matcher(text); matcher.find();) yield matcher;
  }

  /** As in Java, an empty match at the start makes no empty part. */
  split(text: string, limit = Infinity): string[] {
    const parts: string[] = [];
    let from = 0;
    for (const matcher = this.matcher(text); parts.length + 1 < limit && matcher.find();) {
      if (matcher.end() === 0) continue;
      parts.push(this.#made(text.slice(from, matcher.start())));
      from = matcher.end();
    }
    parts.push(text.slice(from));
    return parts;
  }

  /** Replaces the first `most` matches. */
  replace(text: string, replacement: (match: Matcher) => string, most = Infinity): string {
    let [result, from] = ["", 0];
    for (const matcher = this.matcher(text); most-- > 0 && matcher.find();) {
      result += text.slice(from, matcher.start());
      from = matcher.end();
      result += replacement(matcher);
    }
    return result + text.slice(from);
  }

  /** Reads a replacement in which `$1` and `${name}` stand for groups, and a backslash escapes. */
  replacement(template: string, fail: (problem: string) => Error = illegalArgument): (match: Match) => string {
    const tokens = template.matchAll(/\\([^])|\$(\d{1,5})|\$\{(\w+)\}|[^\\$]+|[^]/g);
    const parts = [...tokens].flatMap(([text, escaped, digits, name]) => {
      if (name !== undefined) {
        if (!this.groupNames.includes(name)) throw fail(`No group with name {${name}}`);
        return this.groupNames.indexOf(name);
      }
      if (digits === undefined) return escaped ?? text;
      // As many digits as still name a group.
      let length = digits.length;
      while (length > 1 && Number(digits.slice(0, length)) > this.groupCount) length--;
      const group = Number(digits.slice(0, length));
      if (group > this.groupCount) throw fail(`No group ${group}`);
      return [group, digits.slice(length)];
    });
    return (match) =>
      parts.reduce<string>(
        (text, part) => text + this.#made(typeof part === "string" ? part : (match.group(part) ?? "")),
        "",
      );
  }

  #made(text: string): string {
    this.#costs.allocate(STRING_HEAD_BYTES + text.length);
    return text;
  }
}

export function withoutTrailingEmpty(parts: string[]): string[] {
  if (parts.length > 1) while (parts.at(-1) === "") parts.pop();
  return parts;
}
