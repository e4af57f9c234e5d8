import type { Matcher } from "../../base/regex/matcher.js";
import { Pattern, withoutTrailingEmpty } from "../../base/regex/pattern.js";
import type { Anchor } from "../../base/regex/search.js";
import { asInt, asString, illegal } from "../casts.js";
import { made, meter, METERED, Thrown } from "../meter.js";
import { JavaList, JavaObject, type Value } from "../values.js";
import { javaClass } from "./java-class.js";

const MATCHER_BYTES = 512;

export class JavaPattern extends JavaObject {
  readonly className = "Pattern";

  constructor(
    readonly compiled: Pattern,
    private readonly source: string,
  ) {
    super();
  }

  matcher(text: string): JavaMatcher {
    return new JavaMatcher(this.compiled, text);
  }

  split(text: string, limit: number): JavaList {
    const parts = this.compiled.split(text, limit > 0 ? limit : Infinity);
    return new JavaList(limit === 0 ? withoutTrailingEmpty(parts) : parts, "String[]");
  }

  override text(): string {
    return this.source;
  }
}

/** Case is always folded by Unicode's rules, so the flag `u` changes nothing. With `l` the source is plain text. */
export function compileRegex(source: string, letters: string): JavaPattern {
  const unknown = /[^imsul]/.exec(letters);
  if (unknown) throw new Error(`the flag [${unknown[0]}] is not supported`);
  const pattern = letters.includes("l") ? source.replace(/[!-/:-@[-`{-~]/g, "\\$&") : source;
  const flags = letters.replace(/[ul]/g, "");
  return new JavaPattern(new Pattern(pattern, { flags, costs: METERED }), source);
}

class JavaMatcher extends JavaObject {
  readonly className = "Matcher";
  #matcher!: Matcher;
  #found = false;

  constructor(
    readonly compiled: Pattern,
    private readonly input: string,
  ) {
    super();
    this.reset();
  }

  find(from?: number, anchor?: Anchor): boolean {
    if (from !== undefined && (from < 0 || from > this.input.length)) {
      throw new Thrown("IndexOutOfBoundsException", "Illegal start index");
    }
    return (this.#found = this.#matcher.find(from, anchor));
  }

  matches(): boolean {
    return this.find(0, "both");
  }

  reset(): this {
    meter.allocate(MATCHER_BYTES + 8 * this.compiled.groupCount);
    this.#matcher = this.compiled.matcher(this.input);
    this.#found = false;
    return this;
  }

  /** Reads a group of the last match, by its number or name. */
  read(part: "start" | "end" | "group", group: Value): Value {
    if (!this.#found) throw new Thrown("IllegalStateException", "No match found");
    const index = typeof group === "string" ? this.compiled.groupNames.indexOf(group) : asInt(group);
    if (index >= 0 && index <= this.compiled.groupCount) return this.#matcher[part](index);
    throw typeof group === "string"
      ? illegal(`No group with name <${group}>`)
      : new Thrown("IndexOutOfBoundsException", `No group ${index}`);
  }

  /** While `replacement` runs, this holds the match that is being replaced. */
  replace(most: number, replacement: (match: Matcher) => string): string {
    const replaced = this.compiled.replace(
      this.input,
      (match) => {
        [this.#matcher, this.#found] = [match, true];
        return made(replacement(match));
      },
      most,
    );
    return made(replaced);
  }

  replaceWith(most: number, template: Value): string {
    return this.replace(most, this.compiled.replacement(made(asString(template)), illegal));
  }
}

const part = (name: "start" | "end" | "group"): ((self: JavaMatcher, group: Value) => Value)[] => [
  (self) => self.read(name, 0),
  (self, group) => self.read(name, group),
];

export const REGEX_CLASSES = [
  javaClass<JavaPattern>({
    name: "Pattern",
    statics: { quote: (text) => made(`\\Q${asString(text)}\\E`) },
    methods: {
      matcher: (self, text) => self.matcher(asString(text)),
      pattern: (self) => self.text(),
      split: [
        (self, text) => self.split(asString(text), 0),
        (self, text, limit) => self.split(asString(text), asInt(limit)),
      ],
    },
  }),
  javaClass<JavaMatcher>({
    name: "Matcher",
    statics: { quoteReplacement: (text) => made(asString(text).replace(/[\\$]/g, "\\$&")) },
    methods: {
      find: [(self) => self.find(), (self, from) => self.find(asInt(from))],
      matches: (self) => self.matches(),
      lookingAt: (self) => self.find(0, "start"),
      reset: (self) => self.reset(),
      group: part("group"),
      start: part("start"),
      end: part("end"),
      namedGroup: (self, name) => self.read("group", asString(name)),
      groupCount: (self) => self.compiled.groupCount,
      replaceAll: (self, template) => self.replaceWith(Infinity, template),
      replaceFirst: (self, template) => self.replaceWith(1, template),
    },
  }),
];
