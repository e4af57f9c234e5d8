/** Regular expressions run in linear time, so they have no back references and no lookaround. */
import type * as Re2 from "re2js";
import { loadRe2 } from "../../base/re2.js";
import { asInt, asString, illegal } from "../casts.js";
import { made, meter, Thrown } from "../meter.js";
import { JavaList, JavaObject, joinTexts, type Value } from "../values.js";
import { javaClass } from "./java-class.js";

const MAX_PROGRAM_SIZE = 10_000;

export class JavaPattern extends JavaObject {
  readonly className = "Pattern";

  constructor(
    readonly compiled: Re2.RE2JS,
    private readonly source: string,
  ) {
    super();
  }

  matcher(text: string): JavaMatcher {
    return new JavaMatcher(this.compiled, text);
  }

  override text(): string {
    return this.source;
  }
}

export function compileRegex(source: string, letters: string): JavaPattern {
  const RE2JS = loadRe2();
  const known = new Map([
    ["i", RE2JS.CASE_INSENSITIVE],
    ["m", RE2JS.MULTILINE],
    ["s", RE2JS.DOTALL],
    ["u", 0],
    ["l", 0],
  ]);
  let flags = 0;
  for (const letter of letters) {
    if (!known.has(letter)) throw new Error(`the flag [${letter}] is not supported`);
    flags |= known.get(letter)!;
  }
  const compiled = RE2JS.compile(letters.includes("l") ? RE2JS.quote(source) : RE2JS.translateRegExp(source), flags);
  if (compiled.programSize() > MAX_PROGRAM_SIZE) throw new Error("it is too complex");
  return new JavaPattern(compiled, source);
}

class JavaMatcher extends JavaObject {
  readonly className = "Matcher";
  #matcher: Re2.Matcher;
  #found = false;

  constructor(
    readonly compiled: Re2.RE2JS,
    private readonly input: string,
  ) {
    super();
    meter.allocate(512);
    this.#matcher = compiled.matcher(input);
  }

  find(from?: number): boolean {
    if (from !== undefined && (from < 0 || from > this.input.length))
      throw new Thrown("IndexOutOfBoundsException", "Illegal start index");
    const start = from ?? (this.#found ? this.#matcher.end() : 0);
    this.#found = from === undefined ? this.#matcher.find() : this.#matcher.find(from);
    this.#charge((this.#found ? this.#matcher.end() : this.input.length) - start);
    return this.#found;
  }

  matches(): boolean {
    this.#charge(this.input.length);
    return (this.#found = this.#matcher.matches());
  }

  lookingAt(): boolean {
    this.#charge(this.input.length);
    return (this.#found = this.#matcher.lookingAt());
  }

  #charge(characters: number): void {
    meter.spend(32 + characters * (1 + this.compiled.programSize() / 8));
  }

  reset(): this {
    this.#matcher = this.compiled.matcher(this.input);
    this.#found = false;
    return this;
  }

  /** Reads a group of the last match, by its number or name. */
  read(part: "start" | "end" | "group", group: Value): Value {
    if (!this.#found) throw new Thrown("IllegalStateException", "No match found");
    const index =
      typeof group === "string" ? new Map(Object.entries(this.compiled.namedGroups())).get(group) : asInt(group);
    if (index === undefined) throw illegal(`No group with name <${group as string}>`);
    if (index < 0 || index > this.compiled.groupCount())
      throw new Thrown("IndexOutOfBoundsException", `No group ${index}`);
    return this.#matcher[part](index);
  }

  replace(most: number, replacement: () => string): string {
    const parts: string[] = [];
    let end = 0;
    for (this.reset(); parts.length < 2 * most && this.find();) {
      const [from, to] = [this.#matcher.start(), this.#matcher.end()];
      parts.push(this.input.slice(end, from), made(replacement()));
      end = to;
    }
    return joinTexts([...parts, this.input.slice(end)], "");
  }

  /** `$1` and `${name}` stand for groups, and a backslash escapes. */
  expand(template: string): string {
    return made(template).replace(/\\([^])|\$(\d+)|\$\{(\w+)\}/g, (_, escaped?: string, digits = "", name?: string) => {
      if (escaped !== undefined) return escaped;
      const all = digits as string;
      let length = Math.min(all.length, 5);
      while (length > 1 && Number(all.slice(0, length)) > this.compiled.groupCount()) length--;
      return (
        made((this.read("group", name ?? Number(all.slice(0, length))) as string | null) ?? "") + all.slice(length)
      );
    });
  }

  split(limit: number): JavaList {
    const parts: string[] = [];
    let end = 0;
    while ((limit <= 0 || parts.length < limit - 1) && this.find()) {
      if (this.#matcher.end() === 0) continue;
      parts.push(made(this.input.slice(end, this.#matcher.start())));
      end = this.#matcher.end();
    }
    parts.push(this.input.slice(end));
    if (limit === 0 && parts.length > 1) while (parts.at(-1) === "") parts.pop();
    return new JavaList(parts, "String[]");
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
        (self, text) => self.matcher(asString(text)).split(0),
        (self, text, limit) => self.matcher(asString(text)).split(asInt(limit)),
      ],
    },
  }),
  javaClass<JavaMatcher>({
    name: "Matcher",
    statics: { quoteReplacement: (text) => made(asString(text).replace(/[\\$]/g, "\\$&")) },
    methods: {
      find: [(self) => self.find(), (self, from) => self.find(asInt(from))],
      matches: (self) => self.matches(),
      lookingAt: (self) => self.lookingAt(),
      reset: (self) => self.reset(),
      group: part("group"),
      start: part("start"),
      end: part("end"),
      namedGroup: (self, name) => self.read("group", asString(name)),
      groupCount: (self) => self.compiled.groupCount(),
      replaceAll: (self, template) => self.replace(Infinity, () => self.expand(asString(template))),
      replaceFirst: (self, template) => self.replace(1, () => self.expand(asString(template))),
    },
  }),
];
