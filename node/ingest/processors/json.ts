import { illegalArgument, TrawlError } from "../../base/errors.js";
import { meter } from "../../script/meter.js";
import { JavaMap, toText, within, type Value } from "../../script/values.js";
import { METADATA_FIELDS } from "../ingest-document.js";
import { parsedBytes, readJson } from "../limits.js";
import type { Options, Processor } from "../options.js";

/** A first value that is a whole number, a decimal, a word or a string. */
const LEADING_SCALAR = /^\s*(?:-?\d[\d.eE+-]*|true|false|null|"[^"\\]*(?:\\.[^"\\]*)*")(?=\s)/;

export function parseJsonText(text: string): Value {
  const bytes = Buffer.from(text);
  meter.allocate(parsedBytes(bytes));
  try {
    return readJson(bytes);
  } catch (error) {
    throw error instanceof TrawlError && error.status === 400 ? illegalArgument(error.message) : error;
  }
}

export function addToMap(target: JavaMap, added: Value, merges: boolean): void {
  if (!(added instanceof JavaMap)) throw illegalArgument("cannot add non-map fields to root of document");
  for (const [key, value] of added.entries()) {
    const present = target.get(key);
    if (merges && present instanceof JavaMap && value instanceof JavaMap)
      within(0, () => addToMap(present, value, true));
    else target.set(key, value);
  }
}

export function json(options: Options): Processor {
  const field = options.required("field");
  const target = options.string("target_field");
  const addToRoot = options.boolean("add_to_root");
  const strategy = options.choice("add_to_root_conflict_strategy", ["replace", "merge"]);
  const isStrict = options.boolean("strict_json_parsing", true);
  // Of a repeated key the last always counts.
  options.boolean("allow_duplicate_keys");
  if (addToRoot && target !== undefined) {
    throw options.fail("target_field", "Cannot set a target field while also setting `add_to_root` to true");
  }
  if (!addToRoot && strategy) {
    throw options.fail(
      "add_to_root_conflict_strategy",
      "Cannot set `add_to_root_conflict_strategy` if `add_to_root` is false",
    );
  }
  return (document) => {
    const text = toText(document.get(field));
    const value = parseJsonText(isStrict ? text : (LEADING_SCALAR.exec(text)?.[0] ?? text));
    if (!addToRoot) return document.set(target ?? field, value);
    // Whoever wrote the logged text must not choose where it goes, or what it overwrites.
    const metadata = value instanceof JavaMap ? METADATA_FIELDS.find((key) => value.has(key)) : undefined;
    if (metadata) throw illegalArgument(`cannot add the metadata field [${metadata}] to root of document`);
    addToMap(document.ctx, value, strategy === "merge");
  };
}
