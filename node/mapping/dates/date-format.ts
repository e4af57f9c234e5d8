import { illegalArgument } from "../../base/errors.js";
import { localTime, NANOS_PER_MILLI, resolveFields, type Instant, type ParsedFields } from "./date-fields.js";
import { ISO_DATE_BYTES, parseIsoDate, writeIsoDate } from "./iso-date.js";
import { compilePattern } from "./java-pattern.js";
import { namedFormat, type PatternPair } from "./named-formats.js";
import { UTC, type TimeZone } from "./time-zone.js";

export const DEFAULT_DATE_FORMAT = "strict_date_optional_time||epoch_millis";

export interface DateFormat {
  readonly pattern: string;
  /** Whether a full ISO 8601 date is sure to be read as one, so that `parseIsoDate` may stand in. */
  readonly readsIso: boolean;
  /** Whether `writeIsoDate` may stand in for `print`. */
  readonly printsIso: boolean;
  /** `zone` is for a text that names none. `roundUp` gives the parts of the time that it omits their last value. */
  tryParse(text: string, zone?: TimeZone, roundUp?: boolean): Instant | undefined;
  print(instant: Instant, zone?: TimeZone): string;
}

const MAX_PATTERN_LENGTH = 2048;
const MAX_CACHED_FORMATS = 256;
const formats = new Map<string, DateFormat>();

/** Named formats and Java patterns, joined by `||`. Each is tried in turn, and the first one prints. */
export function dateFormat(pattern: string, locale?: string): DateFormat {
  const key = locale === undefined ? pattern : `${locale}\0${pattern}`;
  let format = formats.get(key);
  if (format) return format;
  if (pattern.length > MAX_PATTERN_LENGTH) {
    throw illegalArgument(`Invalid format: it is longer than ${MAX_PATTERN_LENGTH} characters`);
  }
  format = firstOf(
    pattern,
    pattern.split("||").map((each) => singleFormat(each, locale)),
  );
  if (formats.size === MAX_CACHED_FORMATS) formats.clear();
  formats.set(key, format);
  return format;
}

export function instantToNanos({ millis, nanos }: Instant): bigint {
  return BigInt(millis) * BigInt(NANOS_PER_MILLI) + BigInt(nanos);
}

export function instantFromNanos(total: bigint): Instant {
  const perMilli = BigInt(NANOS_PER_MILLI);
  const nanos = ((total % perMilli) + perMilli) % perMilli;
  return { millis: Number((total - nanos) / perMilli), nanos: Number(nanos) };
}

function firstOf(pattern: string, alternatives: readonly DateFormat[]): DateFormat {
  return {
    pattern,
    readsIso: alternatives.find((format) => !format.pattern.startsWith("epoch_"))?.readsIso ?? false,
    printsIso: alternatives[0].printsIso,
    tryParse(text, zone, roundUp) {
      for (const format of alternatives) {
        const instant = format.tryParse(text, zone, roundUp);
        if (instant) return instant;
      }
      return undefined;
    },
    print: (instant, zone) => alternatives[0].print(instant, zone),
  };
}

function singleFormat(spelling: string, locale: string | undefined): DateFormat {
  // A leading 8 once chose Java's patterns over Joda's.
  const pattern = spelling.replace(/^8/, "");
  if (pattern.trim() === "") throw illegalArgument("Cannot have empty element in multi date format pattern");
  if (pattern === "epoch_millis") return epochFormat(pattern, 6);
  if (pattern === "epoch_second") return epochFormat(pattern, 9);
  const { reader, printer, readsIso, printsIso } = namedFormat(pattern) ?? javaFormat(pattern, locale);
  return {
    pattern,
    readsIso,
    printsIso,
    tryParse(text, zone = UTC, roundUp = false) {
      const millis = readsIso ? parseFullUtcDate(text) : NaN;
      if (!Number.isNaN(millis)) return { millis, nanos: 0 };
      const fields: ParsedFields = {};
      return reader.parse(text, 0, fields, 0) === text.length ? resolveFields(fields, zone, roundUp) : undefined;
    },
    print(instant, zone = UTC) {
      const end = printsIso ? writeIsoDate(isoBytes, 0, instant.millis, zone.offsetAt(instant.millis)) : -1;
      return end < 0 ? printer.print(localTime(instant, zone)) : isoBytes.toString("latin1", 0, end);
    },
  };
}

const isoBytes = Buffer.alloc(ISO_DATE_BYTES);
const FULL_UTC_LENGTH = "1970-01-01T00:00:00.000Z".length;

/** The form that nearly all clients send leaves nothing to a zone or to rounding. NaN for any other. */
function parseFullUtcDate(text: string): number {
  if (text.length !== FULL_UTC_LENGTH || !text.endsWith("Z")) return NaN;
  for (let i = 0; i < FULL_UTC_LENGTH; i++) isoBytes[i] = Math.min(text.charCodeAt(i), 0xff);
  return parseIsoDate(isoBytes, 0, FULL_UTC_LENGTH);
}

function javaFormat(pattern: string, locale: string | undefined): PatternPair {
  const part = compilePattern(pattern, "java", locale);
  return { reader: part, printer: part, readsIso: false, printsIso: false };
}

/** A count of units since 1970, each of 10^`scale` nanoseconds. */
function epochFormat(pattern: string, scale: number): DateFormat {
  const form = new RegExp(`^(-?\\d{1,19})(?:\\.(\\d{0,${scale}}))?$`);
  const unit = 10n ** BigInt(scale);
  return {
    pattern,
    readsIso: false,
    printsIso: false,
    tryParse(text, _zone, roundUp) {
      const [, whole, fraction = ""] = form.exec(text) ?? [];
      if (whole === undefined) return undefined;
      const nanos = BigInt(whole + fraction.padEnd(scale, "0"));
      return instantFromNanos(roundUp && fraction === "" ? nanos + unit - 1n : nanos);
    },
    print(instant) {
      const nanos = instantToNanos(instant);
      const size = nanos < 0n ? -nanos : nanos;
      const fraction = String(size % unit)
        .padStart(scale, "0")
        .replace(/0+$/, "");
      return `${nanos < 0n ? "-" : ""}${size / unit}${fraction && "."}${fraction}`;
    },
  };
}
