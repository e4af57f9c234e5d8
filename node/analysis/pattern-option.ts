import type { JsonFields } from "../base/json-fields.js";
import { Pattern } from "../base/regex/pattern.js";

const FLAGS = new Map(Object.entries({ CASE_INSENSITIVE: "i", MULTILINE: "m", DOTALL: "s", UNICODE_CASE: "", "": "" }));

/** With the component's option `flags`. */
export function patternOption(source: string, options: JsonFields): Pattern {
  const flags = (options.string("flags") ?? "").split("|").map((name) => {
    const letter = FLAGS.get(name.trim().toUpperCase());
    if (letter === undefined) throw options.fail(`[${options.owner}] the regex flag [${name}] is not supported`);
    return letter;
  });
  return new Pattern(source, { flags: flags.join("") });
}
