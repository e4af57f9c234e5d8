import { illegalArgument } from "../../base/errors.js";
import type { Pattern } from "../../base/regex/pattern.js";
import { made } from "../../script/meter.js";
import { JavaList, type Value } from "../../script/values.js";
import { meteredPattern } from "../limits.js";
import { convertText, type ValueType } from "../processors/convert.js";

/** `%{NAME}`, `%{NAME:field}` or `%{NAME:field:type}`. */
const REFERENCE = /%\{(\w+)(?::([^{}<>=\s]{1,400}))?\}/g;
const MAX_EXPANDED_LENGTH = 100_000;
const MAX_DEPTH = 100;
const TYPES = new Map<string | undefined, ValueType>([
  ["int", "integer"],
  ...(["long", "float", "double", "boolean"] as const).map((type) => [type, type] as const),
]);

function expand(pattern: string, define: (name: string) => string | undefined): string {
  let length = 0;
  const visit = (text: string, path: readonly string[]): string => {
    if ((length += text.length) > MAX_EXPANDED_LENGTH || path.length > MAX_DEPTH) {
      throw illegalArgument("the grok pattern is too large once its references are expanded");
    }
    return text.replace(REFERENCE, (_, name: string, field?: string) => {
      const definition = define(name);
      if (definition === undefined)
        throw illegalArgument(`Unable to find pattern [${name}] in Grok's pattern dictionary`);
      if (path.includes(name))
        throw illegalArgument(`circular reference in pattern [${name}]: ${[...path, name].join("->")}`);
      return `(?${field === undefined ? ":" : `<${field}>`}${visit(definition, [...path, name])})`;
    });
  };
  return visit(pattern, []);
}

/** A regular expression with references to named ones. */
export class Grok {
  readonly #pattern: Pattern;
  readonly #fields: { readonly path: string; readonly type: ValueType }[];

  constructor(pattern: string, define: (name: string) => string | undefined) {
    this.#pattern = meteredPattern(expand(pattern, define), { dialect: "grok", shownAs: pattern });
    this.#fields = this.#pattern.groupNames.slice(1).map((name) => {
      const [field, type] = name!.split(":");
      // Logstash writes `a.b` as `[a][b]`.
      const path = /^\[.*\]$/.test(field) ? field.slice(1, -1).replaceAll("][", ".") : field;
      return { path, type: TYPES.get(type) ?? "string" };
    });
  }

  /** A field that is captured more than once gets a list. */
  match(text: string): Map<string, Value> | undefined {
    const match = this.#pattern.matcher(text);
    if (!match.find()) return undefined;
    const captures = new Map<string, Value>();
    this.#fields.forEach(({ path, type }, i) => {
      const captured = match.group(i + 1);
      if (captured === null) return;
      const value = type === "string" ? made(captured) : convertText(captured, type);
      const earlier = captures.get(path);
      if (earlier instanceof JavaList) earlier.add(value);
      else captures.set(path, earlier === undefined ? value : new JavaList([earlier, value]));
    });
    return captures;
  }
}
