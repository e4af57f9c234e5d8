import { illegalArgument, parsingError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { own, type Json, type JsonObject } from "../../../base/json.js";
import type { RoundingOptions } from "../../../mapping/dates/rounding.js";
import type { Scalar } from "../../../mapping/field-type.js";
import type { Position } from "../aggregation.js";
import { geotiles, parseGridParams, type GridParams } from "../geo/grids.js";
import { tooManyBuckets } from "../response-writer.js";
import { parseFieldParams, type FieldParams } from "../values/field-values.js";
import type { BucketKey, KeyFormat } from "../values/key-format.js";
import type { BucketList } from "./bucket-list.js";
import { dateScale } from "./date-histogram.js";
import { numberScale, type NumberInterval } from "./histogram.js";

/** No search's budget holds a full page of this size, so a client that asks for more hears of it on its first day. */
const MAX_PAGE_SIZE = 10_000_000;

type Grouping =
  | { readonly kind: "terms" }
  | ({ readonly kind: "geotile_grid" } & GridParams)
  | { readonly kind: "histogram"; readonly interval: NumberInterval }
  | { readonly kind: "date_histogram"; readonly interval: RoundingOptions };

export interface CompositeSource extends FieldParams {
  readonly name: string;
  readonly grouping: Grouping;
  readonly descending: boolean;
  /** Where the bucket of documents without a value comes, if there is one. */
  readonly missingBucket: "first" | "last" | undefined;
}

export interface CompositeParams {
  readonly sources: readonly CompositeSource[];
  readonly size: number;
  /** By source. */
  readonly after: readonly (Scalar | null)[] | undefined;
}

export type CompositeKey = readonly (BucketKey | null)[];

export interface CompositePart {
  /** By source. */
  readonly formats: readonly KeyFormat[];
  /** In order. */
  readonly buckets: BucketList<CompositeKey>;
}

const ALLOWED_PARENTS = ["filter", "nested", "reverse_nested"];
const MAX_SOURCES = 100;

export function parseCompositeParams(fields: JsonFields, { ancestors }: Position): CompositeParams {
  const parent = ancestors.findLast((typeName) => !ALLOWED_PARENTS.includes(typeName));
  if (parent)
    throw illegalArgument(`[composite] aggregation cannot be used with a parent aggregation of type: [${parent}]`);
  const sources = fields.list("sources")?.map(parseSource);
  if (!sources) throw illegalArgument("Required [sources]");
  if (sources.length === 0) throw illegalArgument("Composite [sources] cannot be null or empty");
  if (sources.length > MAX_SOURCES) throw illegalArgument(`Composite [sources] cannot be more than [${MAX_SOURCES}]`);
  const names = sources.map(({ name }) => name);
  const repeated = new Set(names.filter((name, i) => names.indexOf(name) < i));
  if (repeated.size > 0) {
    throw illegalArgument(`Composite source names must be unique, found duplicates: [${[...repeated].join(", ")}]`);
  }
  const size = fields.integer("size") ?? 10;
  if (size < 1) throw illegalArgument(`[size] must be greater than 0. Found [${size}]`);
  if (size > MAX_PAGE_SIZE) throw tooManyBuckets(MAX_PAGE_SIZE, size, "Lower [size], and page with [after].");
  const after = fields.object("after");
  return { sources, size, after: after && parseAfter(after, sources) };
}

function parseSource(json: Json): CompositeSource {
  const [name, definition] = soleEntry(json, "sources");
  const [kind, body] = soleEntry(definition, name);
  const fields = new JsonFields(body, kind);
  const descending = fields.choice("order", ["asc", "desc"]) === "desc";
  const missingOrder = fields.choice("missing_order", ["default", "first", "last"]) ?? "default";
  const withMissing = fields.boolean("missing_bucket") ?? false;
  if (!withMissing && missingOrder !== "default") throw illegalArgument("missing_order require missing_bucket is true");
  const naturalPlace = descending ? "last" : "first";
  const source: CompositeSource = {
    grouping: parseGrouping(kind, fields),
    ...parseFieldParams(fields),
    name,
    descending,
    missingBucket: !withMissing ? undefined : missingOrder === "default" ? naturalPlace : missingOrder,
  };
  if (source.missing !== undefined) throw fields.fail(`[${kind}] unknown field [missing]; use [missing_bucket]`);
  fields.finish();
  return source;
}

function parseGrouping(kind: string, fields: JsonFields): Grouping {
  if (kind === "terms") return { kind };
  if (kind === "histogram") return { kind, interval: numberScale.parse(fields) };
  if (kind === "date_histogram") return { kind, interval: dateScale.parse(fields) };
  if (kind === "geotile_grid") {
    if (fields.any("script") !== undefined) throw fields.fail("[geotile_grid] unknown field [script]");
    return { kind, ...parseGridParams(geotiles, fields) };
  }
  throw parsingError(`invalid source type: ${kind}`);
}

function soleEntry(json: Json | undefined, owner: string): [string, Json | undefined] {
  const entries = Object.entries(new JsonFields(json, owner).source);
  if (entries.length !== 1) throw parsingError(`each object in [${owner}] must have exactly one key`);
  return entries[0];
}

function parseAfter(after: JsonObject, sources: readonly CompositeSource[]): (Scalar | null)[] {
  const { length } = Object.keys(after);
  if (length !== sources.length)
    throw illegalArgument(`[after] has ${length} value(s) but [sources] has ${sources.length}`);
  return sources.map(({ name, missingBucket }) => {
    const value = own(after, name);
    if (value === undefined) throw illegalArgument(`Missing value for [after.${name}]`);
    if (typeof value !== "object" || (value === null && missingBucket)) return value;
    throw illegalArgument(`Invalid value for [after.${name}], expected a single value${value ? "" : ", got [null]"}`);
  });
}
