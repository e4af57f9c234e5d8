/** Reading numbers from text without losing the digits of 64-bit integers. */
import { illegalArgument, TrawlError } from "../../base/errors.js";
import type { FormatOptions, Numeric, Scalar, ValueFormat } from "../field-type.js";
import { decimalFormat } from "./decimal-format.js";
import type { FieldContext, SourceValue } from "./field-kind.js";
import { COERCE, COLUMN_PARAMETERS, IGNORE_MALFORMED, metricKind, NULL_VALUE, type Parameters } from "./parameters.js";

export const NUMBER_PARAMETERS: Parameters = {
  ...COLUMN_PARAMETERS,
  ignore_malformed: IGNORE_MALFORMED,
  coerce: COERCE,
  null_value: NULL_VALUE,
  time_series_metric: metricKind("gauge", "counter"),
};

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const INFINITE = /^[+-]?Infinity$/;
/** Past any 64-bit integer. */
const HUGE = 2 ** 65;

/** A bigint only where a number would not do. */
export function toNumeric(value: bigint): Numeric {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function parseDouble(value: Scalar): number {
  if (typeof value === "number") return value;
  const text = String(value).trim();
  if (DECIMAL.test(text) || INFINITE.test(text)) return Number(text);
  throw new TrawlError(400, "number_format_exception", `For input string: "${value}"`);
}

/** The nearest whole numbers at or below and at or above a value. They are exact within 64 bits. */
export function wholeNeighbours(value: Scalar): readonly [floor: Numeric, ceiling: Numeric] {
  const rounded = parseDouble(value);
  const text = String(value).trim();
  if (text.length <= 15 && Math.abs(rounded) <= Number.MAX_SAFE_INTEGER) {
    return [Math.floor(rounded) + 0, Math.ceil(rounded) + 0];
  }
  if (rounded === 0 || Math.abs(rounded) > HUGE) return [rounded + 0, rounded + 0];
  const [, sign, whole, fraction = "", exponent = "0"] = DECIMAL.exec(text) ?? [];
  const point = Math.max(0, whole.length + Number(exponent));
  const digits = (whole + fraction).padEnd(point, "0");
  const towardZero = BigInt(digits.slice(0, point));
  const awayFromZero = /[1-9]/.test(digits.slice(point)) ? towardZero + 1n : towardZero;
  return sign === "-"
    ? [toNumeric(-awayFromZero), toNumeric(-towardZero)]
    : [toNumeric(towardZero), toNumeric(awayFromZero)];
}

export function step(value: Numeric, by: 1 | -1): Numeric {
  return typeof value === "number" && !Number.isFinite(value) ? value : toNumeric(BigInt(value) + BigInt(by));
}

export function coerces({ definition, settings }: FieldContext): boolean {
  return (definition.coerce as boolean | undefined) ?? settings.coerce;
}

/** The text of a value that may stand for a number, or nothing for an empty string, which counts as null. */
export function numberText({ json, text }: SourceValue, coerce: boolean): string | undefined {
  if (typeof json === "number" || typeof json === "bigint") return text;
  if (typeof json !== "string") throw illegalArgument(`Value [${text}] is not a number`);
  if (!coerce) throw illegalArgument(`Number [${text}] is passed as a string, and [coerce] is off`);
  return text === "" ? undefined : text;
}

export function numberFormat({ format }: FormatOptions, parse: (value: Scalar) => Numeric): ValueFormat<Numeric> {
  if (format === undefined) return { parse, format: (stored) => stored };
  const { print, strip } = decimalFormat(format);
  return { parse: (value) => parse(typeof value === "string" ? strip(value) : value), format: print };
}
