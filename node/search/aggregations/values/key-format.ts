/** How a field's values are written in requests and responses. It travels with partials, as the coordinator has no mapping. */
import { illegalArgument } from "../../../base/errors.js";
import type { Json } from "../../../base/json.js";
import { dateFormat, DEFAULT_DATE_FORMAT } from "../../../mapping/dates/date-format.js";
import { parseDateMath } from "../../../mapping/dates/date-math.js";
import { timeZone, UTC } from "../../../mapping/dates/time-zone.js";
import type { Numeric, Scalar } from "../../../mapping/field-type.js";
import { decimalFormat } from "../../../mapping/types/decimal-format.js";
import { formatAddress, parseAddress } from "../../../mapping/types/ip-address.js";
import { versionTerm, versionText } from "../../../mapping/types/version-term.js";

export type Family = "string" | "ip" | "version" | "integer" | "float" | "date" | "boolean";

export interface KeyFormat {
  readonly family: Family;
  /** Whether the family is only a default, for a shard that does not map the field. */
  readonly unmapped: boolean;
  readonly pattern: string | undefined;
  readonly timeZone: string | undefined;
}

/** A number, or a term's bytes spelt as Latin-1, so that `<` orders both and a Map tells them apart. */
export type BucketKey = Numeric | string;

const WHOLE_NUMBER = /^[+-]?\d+$/;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

export function holdsTerms({ family }: KeyFormat): boolean {
  return family === "string" || family === "ip" || family === "version";
}

export function compareKeys(a: BucketKey, b: BucketKey): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The one form of a whole number: a bigint past 2^53, and a number otherwise. */
export function canonicalInteger(value: Numeric): Numeric {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? BigInt(value) : value;
}

export function termBytes(key: string): Buffer {
  return Buffer.from(key, "latin1");
}

export function spelt(term: Uint8Array): string {
  return Buffer.from(term.buffer, term.byteOffset, term.length).toString("latin1");
}

export function termText(key: string): string {
  return /[\x80-\xff]/.test(key) ? termBytes(key).toString() : key;
}

/** Reads a value that a user wrote. */
export function parseKey(format: KeyFormat, value: Scalar, now: number): BucketKey {
  if (!holdsTerms(format)) return parseNumber(format, value, now);
  if (format.family === "version") return spelt(versionTerm(String(value)));
  return spelt(format.family === "ip" ? parseAddress(String(value)) : Buffer.from(String(value)));
}

/** A date is in milliseconds, and so is a number given for one, unless the format counts seconds. */
export function parseNumber(format: KeyFormat, value: Scalar, now: number): Numeric {
  const text = String(value);
  if (format.family === "date" && (typeof value === "string" || format.pattern?.includes("epoch_second"))) {
    const zone = format.timeZone === undefined ? UTC : timeZone(format.timeZone);
    return parseDateMath(text, { format: dateFormat(format.pattern ?? DEFAULT_DATE_FORMAT), now, zone }).millis;
  }
  if (format.family === "boolean" && (text === "true" || text === "false")) return Number(text === "true");
  if (format.family === "integer" && WHOLE_NUMBER.test(text)) return canonicalInteger(BigInt(text));
  if (!DECIMAL.test(text) || !Number.isFinite(Number(text))) throw illegalArgument(`For input string: "${text}"`);
  return Number(text);
}

/** Writes a `key_as_string` or `value_as_string`. Nothing for plain numbers, which have none. */
export function numberPrinter(format: KeyFormat): ((value: Numeric) => string) | undefined {
  if (format.family === "boolean") return (value) => String(Number(value) !== 0);
  if (format.family !== "date") return format.pattern === undefined ? undefined : decimalFormat(format.pattern).print;
  const printer = dateFormat(format.pattern ?? DEFAULT_DATE_FORMAT);
  const zone = format.timeZone === undefined ? UTC : timeZone(format.timeZone);
  return (value) => printer.print({ millis: Math.trunc(Number(value)), nanos: 0 }, zone);
}

/** A bucket's `key`. */
export function keyJson({ family }: KeyFormat, key: BucketKey): Json {
  if (typeof key !== "string") return key;
  if (family === "version") return versionText(termBytes(key));
  return family === "ip" ? formatAddress(termBytes(key)) : termText(key);
}

/** A double as Java writes it, which is how Elasticsearch spells the keys of ranges and percentiles. */
export function doubleText(value: Numeric): string {
  const number = Number(value);
  const size = Math.abs(number);
  if (size === 0 || (size >= 1e-3 && size < 1e7)) return Number.isInteger(number) ? `${number}.0` : String(number);
  const [digits, exponent] = number.toExponential().split("e");
  return `${digits.includes(".") ? digits : `${digits}.0`}E${Number(exponent)}`;
}

/** The format for the joined values of several shards, whose indices may map a field differently. */
export function commonFormat(parts: readonly { readonly format: KeyFormat }[]): KeyFormat {
  const mapped = parts.map(({ format }) => format).filter(({ unmapped }) => !unmapped);
  if (mapped.length === 0) return parts[0].format;
  const [first] = mapped;
  return first.family === "integer" ? (mapped.find(({ family }) => family === "float") ?? first) : first;
}

/** Refuses to join buckets whose keys cannot be compared. */
export function checkComparable(name: string, formats: readonly KeyFormat[]): void {
  const kinds = new Set(formats.map((format) => (holdsTerms(format) ? format.family : "number")));
  if (kinds.size <= 1) return;
  throw illegalArgument(
    `Merging/Reducing the aggregations failed when computing the agg [${name}] because the field has different ` +
      `types in different indices: [${[...kinds].join(", ")}]`,
  );
}
