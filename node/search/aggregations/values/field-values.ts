import { illegalArgument } from "../../../base/errors.js";
import type { JsonFields } from "../../../base/json-fields.js";
import { own } from "../../../base/json.js";
import { timeZone } from "../../../mapping/dates/time-zone.js";
import type { FieldType, Scalar } from "../../../mapping/field-type.js";
import { parseScript, type Script } from "../../../script/script.js";
import { scalarOption } from "../../query/parse-options.js";
import { DocumentReader } from "../../fetch/fetched-document.js";
import type { ShardJob } from "../shard-job.js";
import { fielddata } from "./fielddata.js";
import { histogramValues } from "./histogram-values.js";
import { holdsTerms, numberPrinter, parseKey, spelt, type Family, type KeyFormat } from "./key-format.js";
import { scriptValues } from "./script-values.js";
import { computedValues, type FieldValues } from "./value-source.js";

/** The parameters that say which values an aggregation reads. */
export interface FieldParams {
  /** Nothing if a script alone gives the values. */
  readonly field: string | undefined;
  readonly script: Script | undefined;
  readonly missing: Scalar | undefined;
  readonly format: string | undefined;
  readonly timeZone: string | undefined;
  /** The family to assume where the field is not mapped. */
  readonly valueType: Family | undefined;
}

/** What an aggregation can work with. A `number` may be a date or a boolean, and a `date` any number. */
export type Accepted = "any" | "number" | "date" | "ip";

const VALUE_TYPES: Readonly<Record<string, Family>> = {
  string: "string",
  long: "integer",
  integer: "integer",
  short: "integer",
  byte: "integer",
  unsigned_long: "integer",
  double: "float",
  float: "float",
  number: "float",
  numeric: "float",
  date: "date",
  boolean: "boolean",
  ip: "ip",
};
/** These need not know what a value means, so they also take points and ranges. */
const COUNTING = ["cardinality", "missing", "value_count"];
const UNMAPPED_FAMILY = { any: "string", number: "float", date: "date", ip: "ip" } as const;

export function parseFieldParams(fields: JsonFields, defaultField?: string): FieldParams {
  const script = fields.any("script");
  const field = fields.string("field") ?? defaultField;
  if (field === undefined && script === undefined)
    throw illegalArgument("Required one of fields [field, script], but none were specified. ");
  const zone = fields.string("time_zone");
  if (zone !== undefined) timeZone(zone);
  const valueType = fields.choice("value_type", Object.keys(VALUE_TYPES));
  return {
    field,
    script: script === undefined ? undefined : parseScript(script),
    missing: scalarOption(fields, "missing"),
    format: fields.string("format"),
    timeZone: zone,
    valueType: valueType === undefined ? undefined : own(VALUE_TYPES, valueType),
  };
}

export function readsScore({ script }: Partial<FieldParams> = {}): boolean {
  return script?.source.includes("_score") ?? false;
}

export function resolveField(job: ShardJob, params: FieldParams, typeName: string, accepted: Accepted): FieldValues {
  const { script, missing } = params;
  const stored = resolveStored(job, params, typeName, accepted);
  if (!script) return stored;
  const field = params.field === undefined ? undefined : stored;
  if (field && !field.type && !field.compute) return field;
  const { family: given } = stored.format;
  // A script may make a fraction of a whole number.
  const family = !field ? given : (params.valueType ?? (given === "integer" || given === "boolean" ? "float" : given));
  const format = { ...stored.format, family, unmapped: false };
  if (accepted !== "any" && holdsTerms(format) !== (accepted === "ip")) {
    throw illegalArgument(`[value_type] of [${family}] is not supported for aggregation [${typeName}]`);
  }
  return {
    type: undefined,
    compute: scriptValues(job, script, format, field),
    format,
    missing: missing === undefined ? undefined : parseKey(format, missing, job.context.now),
  };
}

function resolveStored(job: ShardJob, params: FieldParams, typeName: string, accepted: Accepted): FieldValues {
  const { reader, now } = job.context;
  const mapped = params.field === undefined ? undefined : reader.mapping.field(params.field);
  // Its default metric would give a plausible answer, and a wrong one.
  if (mapped?.storage === "number" && mapped.parts && typeName !== "missing") {
    const what = params.script ? "a script in aggregation" : "aggregation";
    throw illegalArgument(
      `Field [${params.field}] of type [${mapped.type}] is not supported for ${what} [${typeName}]`,
    );
  }
  const counted = histogramValues(job, mapped, typeName);
  if (counted) return computedValues("float", counted);
  const compute =
    params.field === "_id"
      ? storedIds(job)
      : mapped?.storage === "text" && mapped.fielddata
        ? fielddata(job, mapped.path)
        : undefined;
  const type = compute ? undefined : readableType(mapped, params.field);
  // An index's name is a column in which every document is missing the same value.
  const isIndexName = params.field === "_index";
  const missing = isIndexName
    ? reader.indexName
    : ((type?.storage === "keyword" ? type.constant : undefined) ?? params.missing);
  const family = isIndexName || compute ? "string" : (type?.family ?? params.valueType ?? UNMAPPED_FAMILY[accepted]);
  if (family === "opaque") {
    if (type && COUNTING.includes(typeName) && !params.script) return opaqueValues(type, missing, now);
    throw illegalArgument(
      `Field [${params.field}] of type [${type?.type}] is not supported for aggregation [${typeName}]`,
    );
  }
  const format: KeyFormat = {
    family,
    unmapped: !type && !compute && missing === undefined,
    pattern: params.format ?? (type?.storage === "number" ? type.datePattern : undefined),
    timeZone: params.timeZone,
  };
  const field = `Field [${params.field}] of type [${mapped?.type ?? family}]`;
  if (accepted === "ip" ? family !== "ip" : accepted !== "any" && holdsTerms(format)) {
    throw illegalArgument(`${field} is not supported for aggregation [${typeName}]`);
  }
  if (type && params.format !== undefined && (holdsTerms(format) || family === "boolean")) {
    throw illegalArgument(`${field} does not support custom formats`);
  }
  // A bad pattern is refused even if there turns out to be nothing to print.
  if (type && params.format !== undefined) numberPrinter(format);
  return { type, compute, format, missing: missing === undefined ? undefined : parseKey(format, missing, now) };
}

/** Ids have no column, so each is read from its stored document. */
function storedIds({ context }: ShardJob): FieldValues["compute"] {
  const documents = new DocumentReader(context.reader);
  return (address) => [spelt(Buffer.from(documents.read(address).stored.id))];
}

function opaqueValues(type: NonNullable<FieldValues["type"]>, missing: Scalar | undefined, now: number): FieldValues {
  const stored = missing === undefined ? undefined : type.valueFormat({ now }).parse(missing);
  const family = type.storage === "number" ? "integer" : "string";
  const format = { family, unmapped: false, pattern: undefined, timeZone: undefined } as const;
  return { type, format, missing: typeof stored === "object" ? spelt(stored) : stored };
}

function readableType(type: FieldType | undefined, name: string | undefined): FieldValues["type"] {
  if (name === "_index" || type === undefined) return undefined;
  if (type.storage === "text") {
    throw illegalArgument(
      `Fielddata is disabled on [${name}]. Text fields are not optimised for operations that require per-document ` +
        "field data like aggregations and sorting. Please use a keyword field instead. " +
        `Alternatively, set fielddata=true on [${name}] in order to load field data by uninverting the inverted index.`,
    );
  }
  if (!type.aggregatable) {
    throw illegalArgument(
      `Can't load fielddata on [${name}] of type [${type.type}]: the field has no doc values to aggregate on`,
    );
  }
  return type;
}
