import type * as Re2 from "re2js";
import { checkpoint } from "../base/checkpoint.js";
import type { JsonFields } from "../base/json-fields.js";
import { loadRe2 } from "../base/re2.js";

/** Where a match and its groups lie. A group that took no part has -1 for both. */
export interface PatternMatch {
  start(group?: number | string): number;
  end(group?: number | string): number;
  group(group?: number | string): string | null;
}

/** A user's regular expression. It runs in linear time, so it has no back references and no lookaround. */
export class JavaPattern {
  readonly #compiled: Re2.RE2JS;

  /** Reads the option `flags` as well. */
  constructor(
    source: string,
    private readonly options: JsonFields,
  ) {
    const RE2JS = loadRe2();
    const known = new Map([
      ["CASE_INSENSITIVE", RE2JS.CASE_INSENSITIVE],
      ["MULTILINE", RE2JS.MULTILINE],
      ["DOTALL", RE2JS.DOTALL],
      ["UNICODE_CASE", 0],
      ["", 0],
    ]);
    let flags = 0;
    for (const name of (options.string("flags") ?? "").toUpperCase().split("|")) {
      flags |= known.get(name.trim()) ?? this.#fail(`the regex flag [${name}] is not supported`);
    }
    try {
      this.#compiled = RE2JS.compile(RE2JS.translateRegExp(source), flags);
    } catch (error) {
      this.#fail(`cannot use the pattern [${source}]: ${(error as Error).message}`);
    }
  }

  get groupCount(): number {
    return this.#compiled.groupCount();
  }

  /** Each match is valid until the next is asked for. */
  *matches(text: string): Generator<PatternMatch> {
    const matcher = this.#compiled.matcher(text);
    for (; matcher.find(); checkpoint()) yield matcher;
  }

  /** Reads a replacement in which `$1` and `${name}` stand for groups, and a backslash escapes. */
  replacer(template: string): (match: PatternMatch) => string {
    const parts = [...template.matchAll(/\\([^])|\$(\d+)|\$\{(\w+)\}|[^]/g)].flatMap(
      ([text, escaped, digits, name]) => {
        if (name !== undefined) return [this.#namedGroup(name)];
        if (digits === undefined) return [escaped ?? text];
        // As many digits as still name a group.
        let length = digits.length;
        while (length > 1 && Number(digits.slice(0, length)) > this.groupCount) length--;
        const group = Number(digits.slice(0, length));
        if (group > this.groupCount) this.#fail(`the pattern has no group ${group}`);
        return [group, digits.slice(length)];
      },
    );
    return (match) => parts.map((part) => (typeof part === "string" ? part : (match.group(part) ?? ""))).join("");
  }

  #namedGroup(name: string): number {
    const groups = new Map(Object.entries(this.#compiled.namedGroups()));
    return groups.get(name) ?? this.#fail(`the pattern has no group [${name}]`);
  }

  #fail(problem: string): never {
    throw this.options.fail(`[${this.options.owner}] ${problem}`);
  }
}
