import { illegalArgument, parsingError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isArray, isObject, type Json } from "../../base/json.js";
import { metersPerUnit } from "../../mapping/geo/distance.js";
import { parsePoints } from "../../mapping/geo/parse-point.js";
import { parseScript } from "../../script/script.js";
import { geoFieldName, pointValidation } from "../query/geo/geo-options.js";
import { parseQuery } from "../query/parse-query.js";
import type { NestedSort, SortKey } from "../sort.js";

const MAX_NESTED_DEPTH = 30;
const MAX_KEYS = 1000;
const BUILT_IN = ["_score", "_doc", "_shard_doc"];

/** Reads a request's `sort`. The best score first, with no other key, is the default order and so gives no keys. */
export function parseSort(json: Json | undefined): SortKey[] {
  if (json === undefined || json === null) return [];
  const keys = (isArray(json) ? json : [json]).flatMap(parseItem);
  if (keys.length > MAX_KEYS)
    throw illegalArgument(`a sort may have at most [${MAX_KEYS}] keys, but has [${keys.length}]`);
  return keys.length === 1 && keys[0].field === "_score" && keys[0].descending ? [] : keys;
}

function parseItem(item: Json): SortKey[] {
  if (typeof item === "string") return [parseKey(item, {})];
  if (isObject(item)) return Object.entries(item).map(([field, options]) => parseKey(field, options));
  throw illegalArgument("malformed sort format, within the sort array, an object, or an actual string are allowed");
}

function parseKey(field: string, json: Json | undefined): SortKey {
  if (field === "_script") return parseScriptKey(new JsonFields(json, field));
  if (field === "_geo_distance") return parseDistanceKey(new JsonFields(json, field));
  const options = new JsonFields(typeof json === "string" ? { order: json } : json, "field_sort");
  const order = options.choice("order", ["asc", "desc"]);
  const descending = order === undefined ? field === "_score" : order === "desc";
  const key = { field, descending, ...(field === "_score" ? {} : fieldOptions(options)) };
  options.finish();
  return BUILT_IN.includes(field) ? { field, descending } : key;
}

function parseDistanceKey(options: JsonFields): SortKey {
  const field = geoFieldName(options, ["order", "unit", "distance_type", "mode", "nested"]);
  const origins = parsePoints(options.any(field)).map(pointValidation(options));
  if (origins.length === 0) throw illegalArgument("Geo distance sorting needs at least one point.");
  const key: SortKey = {
    field,
    descending: options.choice("order", ["asc", "desc"]) === "desc",
    mode: options.choice("mode", ["min", "max", "avg", "median"]),
    nested: parseNested(options.object("nested"), 1),
    distance: {
      origins,
      metersPerUnit: metersPerUnit(options.string("unit") ?? "m"),
      onPlane: options.choice("distance_type", ["arc", "plane"]) === "plane",
      ignoreUnmapped: options.boolean("ignore_unmapped") ?? false,
    },
  };
  options.finish();
  return key;
}

function parseScriptKey(options: JsonFields): SortKey {
  const type = options.choice("type", ["number", "string"]) ?? options.missing("type");
  const key: SortKey = {
    field: options.owner,
    descending: options.choice("order", ["asc", "desc"]) === "desc",
    mode: options.choice("mode", type === "number" ? ["min", "max", "sum", "avg", "median"] : ["min", "max"]),
    nested: parseNested(options.object("nested"), 1),
    script: { type, script: parseScript(options.any("script") ?? options.missing("script")) },
  };
  options.finish();
  return key;
}

function fieldOptions(options: JsonFields): Omit<SortKey, "field" | "descending"> {
  const missing = options.any("missing");
  if (typeof missing === "object") throw parsingError("[field_sort] field [missing] must be a single value");
  return {
    missing,
    mode: options.choice("mode", ["min", "max", "sum", "avg", "median"]),
    unmappedType: options.string("unmapped_type"),
    numericType: options.choice("numeric_type", ["long", "double", "date", "date_nanos"]),
    format: options.string("format"),
    nested: parseNested(options.object("nested") ?? oldNested(options), 1),
  };
}

/** The form of Elasticsearch 7. */
function oldNested(options: JsonFields): Json | undefined {
  const path = options.string("nested_path");
  return path === undefined ? undefined : { path, filter: options.object("nested_filter") };
}

function parseNested(json: Json | undefined, depth: number): NestedSort | undefined {
  if (json === undefined) return undefined;
  if (depth > MAX_NESTED_DEPTH) throw illegalArgument(`a sort may have at most [${MAX_NESTED_DEPTH}] [nested] levels`);
  const fields = new JsonFields(json, "nested");
  const filter = fields.object("filter");
  const nested = {
    path: fields.string("path") ?? fields.missing("path"),
    filter: filter && parseQuery(filter),
    maxChildren: fields.integer("max_children"),
    nested: parseNested(fields.object("nested"), depth + 1),
  };
  fields.finish();
  if (nested.nested && nested.maxChildren !== undefined) {
    throw illegalArgument("max_children is only supported on last level of nested sort");
  }
  return nested;
}
