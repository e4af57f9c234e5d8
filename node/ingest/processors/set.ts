import { deepCopy } from "../ingest-document.js";
import type { Options, Processor } from "../options.js";
import { MEDIA_TYPE_NAMES, valueTemplate, type Template } from "../templates.js";
import type { Value } from "../../script/values.js";

/** Reads `value` and `media_type`, or `copy_from`. */
export function valueOption(options: Options, ignoreMissing: boolean): Template<Value> {
  const from = options.string("copy_from");
  const value = options.any("value");
  const mediaType = options.choice("media_type", MEDIA_TYPE_NAMES);
  if (from === undefined) {
    return options.building("value", () => valueTemplate(value ?? options.missing("value"), mediaType));
  }
  if (value !== undefined)
    throw options.fail("copy_from", "cannot set both `copy_from` and `value` in the same processor");
  return (document) => deepCopy(ignoreMissing ? (document.find(from) ?? null) : document.get(from));
}

export function set(options: Options): Processor {
  const field = options.template("field");
  const override = options.boolean("override", true);
  const ignoreEmpty = options.boolean("ignore_empty_value");
  const valueFor = valueOption(options, ignoreEmpty);
  return (document) => {
    const path = field(document);
    if (!override && (document.find(path) ?? null) !== null) return;
    const value = valueFor(document);
    if (!ignoreEmpty || (value !== null && value !== "")) document.set(path, value);
  };
}
