/** A range is one term: its least and then its greatest value, both included, as bytes that keep their order. */
import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isObject, type Json } from "../../base/json.js";
import { DEFAULT_DATE_FORMAT } from "../dates/date-format.js";
import type { FormatOptions, KeywordFieldType, NumberFieldType, Numeric, RangeBounds } from "../field-type.js";
import { opaqueTermMapper } from "./column-mappers.js";
import { date, LOCALE } from "./date.js";
import type { FieldKind } from "./field-kind.js";
import { double, float } from "./float.js";
import { integer, long } from "./integer.js";
import { ADDRESS_BYTES, parseBlock } from "./ip-address.js";
import { ip } from "./ip.js";
import { COERCE, COLUMN_PARAMETERS, word, type Parameters } from "./parameters.js";

type BoundType = NumberFieldType | KeywordFieldType;
/** As ranks: unsigned integers that order as the values do, and whose neighbours are the next values. */
type Interval = readonly [least: bigint, greatest: bigint];

const SIGN = 1n << 63n;
const doubleBits = new DataView(new ArrayBuffer(8));

export const integerRange = rangeKind(integer);
export const longRange = rangeKind(long);
export const floatRange = rangeKind(float);
export const doubleRange = rangeKind(double);
export const dateRange = rangeKind(date, { format: word(DEFAULT_DATE_FORMAT), locale: LOCALE });
export const ipRange = rangeKind(ip);

/** An object of `gte`, `gt`, `lte` and `lt`, whose values are those of `bound`. */
function rangeKind(bound: FieldKind, parameters: Parameters = {}): FieldKind {
  return {
    parameters: { ...COLUMN_PARAMETERS, coerce: COERCE, ...parameters },
    takes: "objects",
    build(context) {
      const type = bound.build(context).type as BoundType;
      return opaqueTermMapper(context, ({ json }) => Buffer.concat(toBytes(sourceInterval(json, type), type)), {
        presenter: (format) => presenter(type, format),
        datePattern: type.storage === "number" ? type.datePattern : undefined,
        ends: type.storage === "number" ? (term) => [valueAt(term, 0, type), valueAt(term, 8, type)] : undefined,
        interval(bounds, options) {
          const interval = queryInterval(bounds, type, options);
          return interval && interval[0] <= interval[1] ? toBytes(interval, type) : undefined;
        },
      });
    },
  };
}

function widthOf(type: BoundType): number {
  return type.storage === "keyword" ? ADDRESS_BYTES : 8;
}

function rankOf(value: Numeric | Uint8Array, type: BoundType): bigint {
  if (typeof value === "object") return BigInt(`0x${Buffer.from(value).toString("hex")}`);
  if (value === -Infinity) return 0n;
  if (value === Infinity) return (1n << BigInt(8 * widthOf(type))) - 1n;
  if (type.family !== "float") return BigInt(value) + SIGN;
  doubleBits.setFloat64(0, Math.abs(Number(value)));
  return SIGN + (value < 0 ? -1n : 1n) * doubleBits.getBigInt64(0);
}

function valueAt(term: Uint8Array, at: number, type: NumberFieldType): number {
  const rank = new DataView(term.buffer, term.byteOffset).getBigUint64(at);
  if (rank === 0n || rank === 2n * SIGN - 1n) return rank === 0n ? -Infinity : Infinity;
  if (type.family !== "float") return Number(rank - SIGN);
  doubleBits.setBigInt64(0, rank < SIGN ? SIGN - rank : rank - SIGN);
  return (rank < SIGN ? -1 : 1) * doubleBits.getFloat64(0);
}

function toBytes([least, greatest]: Interval, type: BoundType): [Uint8Array, Uint8Array] {
  const bytes = (rank: bigint): Uint8Array => Buffer.from(rank.toString(16).padStart(2 * widthOf(type), "0"), "hex");
  return [bytes(least), bytes(greatest)];
}

function sourceInterval(json: Json, type: BoundType): Interval {
  if (type.family === "ip" && typeof json === "string") {
    const [first, last] = parseBlock(json);
    return [rankOf(first, type), rankOf(last, type)];
  }
  const fields = new JsonFields(json, type.path, illegalArgument);
  const [gte, gt, lte, lt] = ["gte", "gt", "lte", "lt"].map((key) => {
    const value = fields.any(key);
    const stored = value === undefined ? undefined : storedBound(key, value, type);
    if (value !== undefined && stored === undefined)
      throw illegalArgument(`[${key}] is not a valid bound for [${type.type}]`);
    return stored === undefined ? undefined : rankOf(stored, type);
  });
  fields.finish();
  const least = gt === undefined ? (gte ?? 0n) : gt + 1n;
  const greatest = lt === undefined ? (lte ?? rankOf(Infinity, type)) : lt - 1n;
  if (least > greatest) throw illegalArgument("min value is greater than max value");
  return [least, greatest];
}

/** Date math rounds as it does in a query. `now` is refused, for it would differ between the copies of a shard. */
function storedBound(key: string, value: Json, type: BoundType): Numeric | Uint8Array | undefined {
  if (type.family !== "date" || typeof value !== "string" || !value.includes("||") || value.startsWith("now")) {
    return type.fromSource(value);
  }
  return type.valueFormat({ now: 0 }).parse(value, key === "gt" || key === "lte");
}

function queryInterval(bounds: RangeBounds, type: BoundType, options: FormatOptions): Interval | undefined {
  if (type.storage === "number") {
    const range = type.range(bounds, options);
    return range && [rankOf(range[0], type), rankOf(range[1], type)];
  }
  const { from, to, includeFrom, includeTo } = bounds;
  return [
    from === undefined ? 0n : rankOf(type.term(from), type) + BigInt(!includeFrom),
    to === undefined ? rankOf(Infinity, type) : rankOf(type.term(to), type) - BigInt(!includeTo),
  ];
}

function presenter(type: BoundType, format: string | undefined): (value: Json) => Json | undefined {
  const options = { format, now: 0 };
  const show = (key: string, bound: Json): Json | undefined => {
    if (type.family === "float") return bound === null ? undefined : Number(bound);
    if (type.storage === "keyword") {
      const address = type.fromSource(bound);
      return address && type.valueFormat(options).format(address);
    }
    const stored = storedBound(key, bound, type) as Numeric | undefined;
    return stored === undefined ? undefined : type.valueFormat(options).format(stored);
  };
  return (value) =>
    isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, bound]) => [key, show(key, bound ?? null) ?? null]))
      : (value ?? undefined);
}
