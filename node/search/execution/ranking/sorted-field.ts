import { illegalArgument, TrawlError } from "../../../base/errors.js";
import type { KeywordFieldType, NumberFieldType, Numeric, Scalar } from "../../../mapping/field-type.js";
import { toNumeric } from "../../../mapping/types/numbers.js";
import type { ShardContext } from "../../shard-context.js";
import type { SortKey, SortValue } from "../../sort.js";
import { shortestFloat } from "../shortest-float.js";

type NumberKind = "long" | "unsigned_long" | "float" | "double" | "date" | "date_nanos";

const LONG_MAX = 2n ** 63n - 1n;
const NANOS_PER_MILLI = 1_000_000n;
const WHOLE_NUMBER = /^[+-]?\d+$/;
const EXTREMES: Record<NumberKind, readonly [Numeric, Numeric]> = {
  long: [-LONG_MAX - 1n, LONG_MAX],
  unsigned_long: [0, 2n ** 64n - 1n],
  float: [-Infinity, Infinity],
  double: [-Infinity, Infinity],
  date: [-LONG_MAX - 1n, LONG_MAX],
  date_nanos: [0, LONG_MAX],
};
const KINDS = new Map<string, NumberKind>([
  ...["long", "integer", "short", "byte", "boolean"].map((type) => [type, "long"] as const),
  ...["float", "half_float"].map((type) => [type, "float"] as const),
  ...["double", "scaled_float"].map((type) => [type, "double"] as const),
  ...(["unsigned_long", "date", "date_nanos"] as const).map((type) => [type, type] as const),
]);

/** What a sort key's field means on one shard. An unmapped field has no `type`, and so no values. */
export type SortedField = SortedNumbers | SortedTerms;

export function sortedField(context: ShardContext, key: SortKey): SortedField {
  const { mapping, indexName } = context.reader;
  const type = mapping.field(key.field);
  const refuse = (reason: string): TrawlError => shardRefusal(context, reason);
  if (type?.storage === "text") {
    throw illegalArgument(
      `Fielddata is disabled on [${key.field}] in [${indexName}]. Text fields are not optimised for operations that ` +
        "require per-document field data like aggregations and sorting. Please use a keyword field instead.",
    );
  }
  if (type?.type === "geo_point") {
    throw illegalArgument("can't sort on geo_point field without using specific sorting feature, like geo_distance");
  }
  if (type?.family === "opaque") throw illegalArgument(`Field [${key.field}] of type [${type.type}] cannot be sorted`);
  if (type && !type.aggregatable) {
    throw illegalArgument(`Can't load fielddata on [${key.field}] because it has no doc values`);
  }
  const typeName = type?.type ?? key.unmappedType;
  if (typeName === undefined) throw refuse(`No mapping found for [${key.field}] in order to sort on`);
  if (type?.storage === "number") return new SortedNumbers(context, key, type, KINDS.get(typeName) ?? "long");
  const kind = type ? undefined : KINDS.get(typeName);
  if (kind) return new SortedNumbers(context, key, undefined, kind);
  if (!type && !["keyword", "ip", "wildcard", "constant_keyword", "version"].includes(typeName))
    throw illegalArgument(`No mapper found for type [${typeName}]`);
  if (key.numericType) throw refuse(`[numeric_type] option cannot be set on a non-numeric field, got ${typeName}`);
  if (key.mode && key.mode !== "min" && key.mode !== "max") {
    throw refuse("we only support AVG, MEDIAN and SUM on number based fields");
  }
  return new SortedTerms(context, key, type);
}

export function shardRefusal({ reader }: ShardContext, reason: string): TrawlError {
  return new TrawlError(400, "query_shard_exception", reason, {
    index_uuid: reader.indexUuid,
    index: reader.indexName,
  });
}

function hasOwnMissing(key: SortKey): key is SortKey & { missing: Scalar } {
  return key.missing !== undefined && key.missing !== "_first" && key.missing !== "_last";
}

export class SortedTerms {
  readonly storage = "keyword";
  readonly missing: Uint8Array | null;

  constructor(
    private readonly context: ShardContext,
    private readonly key: SortKey,
    readonly type: KeywordFieldType | undefined,
  ) {
    this.missing = this.parse(type?.constant ?? (hasOwnMissing(key) ? key.missing : null));
  }

  parse(value: Scalar | null): Uint8Array | null {
    if (value === null) return null;
    return this.type?.valueFormat({ now: this.context.now }).parse(value) ?? Buffer.from(String(value));
  }

  formatter(): (value: SortValue) => Scalar | null {
    const format = this.type?.valueFormat({ now: this.context.now, format: this.key.format });
    return (value) => {
      if (!(typeof value === "object" && value)) return null;
      return format ? (format.format(value) as Scalar) : Buffer.from(value).toString();
    };
  }
}

export class SortedNumbers {
  readonly storage = "number";
  readonly missing: Numeric;
  /** From a stored value to the `numeric_type`, if they differ. It keeps their order. */
  readonly cast: ((stored: Numeric) => Numeric) | undefined;
  readonly kind: NumberKind;

  constructor(
    private readonly context: ShardContext,
    private readonly key: SortKey,
    readonly type: NumberFieldType | undefined,
    readonly storedKind: NumberKind,
  ) {
    this.kind = key.numericType ?? storedKind;
    this.cast = castBetween(storedKind, this.kind);
    const greatest = (key.missing === "_first") === key.descending;
    this.missing = hasOwnMissing(key) ? this.parse(key.missing) : EXTREMES[this.kind][Number(greatest)];
  }

  /** A number is taken as a sort value was shown; text is read in the field's format. */
  parse(value: Scalar | null): Numeric {
    const { type, key, kind } = this;
    if (value === null) return this.missing;
    if (typeof value === "string" && (type?.family === "date" || type?.family === "boolean")) {
      if (WHOLE_NUMBER.test(value) && EXTREMES.long.includes(BigInt(value))) return BigInt(value);
      const stored = type.valueFormat({ now: this.context.now, format: key.format }).parse(value);
      return this.cast?.(stored) ?? stored;
    }
    const number =
      typeof value === "bigint" || WHOLE_NUMBER.test(String(value)) ? toNumeric(BigInt(value)) : Number(value);
    if (Number.isNaN(number) || value === "") {
      throw illegalArgument(`Failed to parse [${value}] as a sort value of field [${key.field}]`);
    }
    return kind === "float" ? Math.fround(Number(number)) : kind === "double" ? Number(number) : number;
  }

  formatter(): (value: SortValue) => Scalar | null {
    const { type, key, kind, storedKind } = this;
    const options = { now: this.context.now, format: key.format };
    const format = key.format === undefined ? undefined : type?.valueFormat(options);
    const uncast = castBetween(kind, storedKind);
    return (value) => {
      if (typeof value === "object") return null;
      if (typeof value === "number" && !Number.isFinite(value)) return String(value);
      if (format && !EXTREMES.long.includes(value)) return format.format(uncast?.(value) ?? value) as Scalar;
      return kind === "float" ? shortestFloat(Number(value)) : value;
    };
  }
}

function castBetween(from: NumberKind, to: NumberKind): ((value: Numeric) => Numeric) | undefined {
  if (from === "date" && to === "date_nanos") return (millis) => toNumeric(BigInt(millis) * NANOS_PER_MILLI);
  if (from === "date_nanos" && to === "date") return (nanos) => Number(BigInt(nanos) / NANOS_PER_MILLI);
  const fractional = from === "float" || from === "double";
  if (to === "double") return fractional ? undefined : Number;
  return fractional && to !== "float" ? (value) => Math.trunc(Number(value)) : undefined;
}
