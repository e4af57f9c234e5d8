import { illegalArgument } from "../../base/errors.js";
import { made } from "../../script/meter.js";
import { withText } from "../fields.js";
import { ordinaryPath } from "../ingest-document.js";
import { meteredPattern } from "../limits.js";
import type { Options, Processor } from "../options.js";
import { withoutTrailingEmpty } from "../../base/regex/pattern.js";

/** `characters` is the inside of a character class. */
function trimmer(characters: string | undefined): (text: string) => string {
  if (!characters) return (text) => text;
  const pattern = meteredPattern(`(?s)^[${characters}]*(.*?)[${characters}]*$`);
  return (text) => pattern.matches(text).next().value?.group(1) ?? text;
}

export function kv(options: Options): Processor {
  options.required("field");
  const valueSplit = options.required("value_split");
  const [pairs, halves] = [meteredPattern(options.required("field_split")), meteredPattern(valueSplit)];
  const target = options.template("target_field", "");
  const prefix = options.string("prefix") ?? "";
  const [included, excluded] = [options.strings("include_keys"), options.strings("exclude_keys")];
  const [trimKey, trimValue] = [trimmer(options.string("trim_key")), trimmer(options.string("trim_value"))];
  const stripsBrackets = options.boolean("strip_brackets");
  return withText(options, "cannot extract key-value pairs.", (text, document, field) => {
    const parent = target(document);
    for (const pair of withoutTrailingEmpty(pairs.split(text))) {
      const [rawKey, rawValue] = halves.split(pair, 2);
      if (rawValue === undefined)
        throw illegalArgument(`field [${field}] does not contain value_split [${valueSplit}]`);
      const key = trimKey(rawKey);
      if (included?.includes(key) === false || excluded?.includes(key)) continue;
      const path = `${parent && `${parent}.`}${prefix}${key}`;
      if (!included) ordinaryPath(path);
      const value = made(trimValue(stripsBrackets ? rawValue.replace(/^[(<["']|[)>\]"']$/g, "") : rawValue));
      if (document.find(path) === undefined) document.set(path, value);
      else document.append(path, [value]);
    }
  });
}
