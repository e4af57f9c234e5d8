import { isDeepStrictEqual } from "node:util";
import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isObject, own, stringifyJson, type Json, type JsonObject } from "../../base/json.js";
import { dateFormat } from "../dates/date-format.js";
import { mapperError } from "../mapping-errors.js";
import { withoutAbsent } from "./definitions.js";
import { mergeObjectBody, type MergeMode } from "./merge-object.js";
import { mergeRuntimeFields } from "./runtime-fields.js";

const ROOT_KEYS = new Set([
  "dynamic",
  "enabled",
  "subobjects",
  "properties",
  "runtime",
  "_meta",
  "_data_stream_timestamp",
  "_routing",
  "_source",
  "dynamic_date_formats",
  "dynamic_templates",
  "date_detection",
  "numeric_detection",
]);
const MAX_META_DEPTH = 100;

/** The normal form of a whole mapping. Only its shape is checked here; compiling it checks the rest. */
export function mergeRoot(current: JsonObject, addition: JsonObject, mode: MergeMode): JsonObject {
  const keys = Object.keys(addition);
  const fields = new JsonFields(
    keys.length === 1 && keys[0] === "_doc" ? addition._doc : addition,
    "_doc",
    mapperError,
  );
  const unknown = Object.entries(fields.source).filter(([key]) => !ROOT_KEYS.has(key));
  if (unknown.length > 0) {
    const list = unknown.map(([key, value]) => ` [${key} : ${stringifyJson(value ?? null).slice(0, 200)}]`).join("");
    throw mapperError(`Root mapping definition has unsupported parameters: ${list}`);
  }
  // An empty mapping has promised nothing yet.
  const established = Object.keys(current).length > 0 ? current : undefined;
  const { properties, ...flags } = mergeObjectBody(established, fields, "", mode);
  const fixed = (name: string, read: (fields: JsonFields) => JsonObject): Json | undefined =>
    mergeMetadataField(name, read, established, fields, mode);
  const dateFormats = fields.strings("dynamic_date_formats");
  dateFormats?.forEach(checkDetectionFormat);
  return withoutAbsent({
    ...flags,
    _meta: mergeMeta(current._meta, fields.object("_meta"), mode === "template" ? MAX_META_DEPTH : 0),
    _data_stream_timestamp: fixed("_data_stream_timestamp", (rule) => ({
      enabled: rule.boolean("enabled") || undefined,
    })),
    _routing: fixed("_routing", (routing) => ({ required: routing.boolean("required") || undefined })),
    _source: fixed("_source", readSource),
    dynamic_date_formats: dateFormats ?? current.dynamic_date_formats,
    dynamic_templates: mergeTemplates(current.dynamic_templates as JsonObject[] | undefined, fields, mode),
    date_detection: fields.boolean("date_detection") ?? current.date_detection,
    numeric_detection: fields.boolean("numeric_detection") ?? current.numeric_detection,
    runtime: mergeRuntimeFields(current.runtime, fields.object("runtime")),
    properties,
  });
}

function readSource(fields: JsonFields): JsonObject {
  const patterns = (key: string): string[] | undefined => {
    const list = fields.strings(key);
    return list?.length ? list : undefined;
  };
  const enabled = fields.boolean("enabled") === false ? false : undefined;
  return { enabled, includes: patterns("includes"), excludes: patterns("excludes") };
}

function mergeMetadataField(
  name: string,
  read: (fields: JsonFields) => JsonObject,
  current: JsonObject | undefined,
  root: JsonFields,
  mode: MergeMode,
): Json | undefined {
  const addition = root.object(name);
  if (addition === undefined) return current?.[name];
  const fields = new JsonFields(addition, name, mapperError);
  const value = withoutAbsent(read(fields));
  fields.finish();
  const before = current?.[name] ?? {};
  if (current && mode === "update" && !isDeepStrictEqual(before, value)) {
    const change = `from [${stringifyJson(before)}] to [${stringifyJson(value)}]`;
    throw illegalArgument(`Mapper for [${name}] conflicts with existing mapper:\n\tCannot update parameters ${change}`);
  }
  return Object.keys(value).length > 0 ? value : undefined;
}

function mergeMeta(current: Json | undefined, addition: Json | undefined, depth: number): Json | undefined {
  if (addition === undefined) return current;
  if (depth === 0 || !isObject(current) || !isObject(addition)) return addition;
  const keys = Object.keys({ ...current, ...addition });
  return Object.fromEntries(keys.map((key) => [key, mergeMeta(own(current, key), own(addition, key), depth - 1)]));
}

function checkDetectionFormat(pattern: string): void {
  if (pattern.startsWith("epoch_")) throw mapperError(`Epoch [${pattern}] is not supported as dynamic date format`);
  dateFormat(pattern);
}

function mergeTemplates(
  current: JsonObject[] | undefined,
  root: JsonFields,
  mode: MergeMode,
): JsonObject[] | undefined {
  const additions = root.list("dynamic_templates")?.map((entry) => {
    if (isObject(entry) && Object.keys(entry).length === 1) return entry;
    throw mapperError("A dynamic template must be defined with a name");
  });
  if (!additions || !current || mode === "update") return additions ?? current;
  return [...new Map([...current, ...additions].map((entry) => [Object.keys(entry)[0], entry])).values()];
}
