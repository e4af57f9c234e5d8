import { compilePattern } from "./java-pattern.js";
import type { PatternPart } from "./pattern-parts.js";

const ISO_PRINTED = "yyyy-MM-dd'T'HH:mm:ss.SSSXXX";
const ISO_READ = "yyyy[-MM[-dd]]['T'[HH[:mm[:ss[.SSS][,SSS]]][XXX]]]";

/** The pattern that prints each format, and the one that reads it if that differs. Each has a `strict_` twin. */
const PATTERNS = new Map<string, readonly [printed: string, read?: string]>([
  ["date_optional_time", [ISO_PRINTED, ISO_READ]],
  ["date_optional_time_nanos", ["yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSSXXX", ISO_READ]],
  ["iso8601", [ISO_PRINTED, ISO_READ]],
  ["basic_date", ["yyyyMMdd"]],
  ["basic_date_time", ["yyyyMMdd'T'HHmmss.SSSXXX"]],
  ["basic_date_time_no_millis", ["yyyyMMdd'T'HHmmssXXX"]],
  ["basic_ordinal_date", ["yyyyDDD"]],
  ["basic_ordinal_date_time", ["yyyyDDD'T'HHmmss.SSSXXX"]],
  ["basic_ordinal_date_time_no_millis", ["yyyyDDD'T'HHmmssXXX"]],
  ["basic_time", ["HHmmss.SSSXXX"]],
  ["basic_time_no_millis", ["HHmmssXXX"]],
  ["basic_t_time", ["'T'HHmmss.SSSXXX"]],
  ["basic_t_time_no_millis", ["'T'HHmmssXXX"]],
  ["basic_week_date", ["YYYY'W'wwe"]],
  ["basic_week_date_time", ["YYYY'W'wwe'T'HHmmss.SSSXXX"]],
  ["basic_week_date_time_no_millis", ["YYYY'W'wwe'T'HHmmssXXX"]],
  ["date", ["yyyy-MM-dd"]],
  ["date_hour", ["yyyy-MM-dd'T'HH"]],
  ["date_hour_minute", ["yyyy-MM-dd'T'HH:mm"]],
  ["date_hour_minute_second", ["yyyy-MM-dd'T'HH:mm:ss"]],
  ["date_hour_minute_second_fraction", ["yyyy-MM-dd'T'HH:mm:ss.SSS"]],
  ["date_hour_minute_second_millis", ["yyyy-MM-dd'T'HH:mm:ss.SSS"]],
  ["date_time", [ISO_PRINTED, "yyyy-MM-dd'T'HH:mm:ss[.SSS]XXX"]],
  ["date_time_no_millis", ["yyyy-MM-dd'T'HH:mm:ssXXX"]],
  ["hour", ["HH"]],
  ["hour_minute", ["HH:mm"]],
  ["hour_minute_second", ["HH:mm:ss"]],
  ["hour_minute_second_fraction", ["HH:mm:ss.SSS"]],
  ["hour_minute_second_millis", ["HH:mm:ss.SSS"]],
  ["ordinal_date", ["yyyy-DDD"]],
  ["ordinal_date_time", ["yyyy-DDD'T'HH:mm:ss.SSSXXX"]],
  ["ordinal_date_time_no_millis", ["yyyy-DDD'T'HH:mm:ssXXX"]],
  ["time", ["HH:mm:ss.SSSXXX"]],
  ["time_no_millis", ["HH:mm:ssXXX"]],
  ["t_time", ["'T'HH:mm:ss.SSSXXX"]],
  ["t_time_no_millis", ["'T'HH:mm:ssXXX"]],
  ["week_date", ["YYYY-'W'ww-e"]],
  ["week_date_time", ["YYYY-'W'ww-e'T'HH:mm:ss.SSSXXX"]],
  ["week_date_time_no_millis", ["YYYY-'W'ww-e'T'HH:mm:ssXXX"]],
  ["weekyear", ["YYYY"]],
  ["weekyear_week", ["YYYY-'W'ww"]],
  ["weekyear_week_day", ["YYYY-'W'ww-e"]],
  ["year", ["yyyy"]],
  ["year_month", ["yyyy-MM"]],
  ["year_month_day", ["yyyy-MM-dd", "yyyy[-MM[-dd]]"]],
]);

export interface PatternPair {
  readonly printer: PatternPart;
  readonly reader: PatternPart;
  /** Whether it reads ISO 8601 dates with an optional time. */
  readonly readsIso: boolean;
  /** Whether it prints them to the millisecond, with an offset. */
  readonly printsIso: boolean;
}

/** One of Elasticsearch's built-in formats. */
export function namedFormat(name: string): PatternPair | undefined {
  const patterns = PATTERNS.get(name.replace(/^strict_/, ""));
  if (!patterns) return undefined;
  const [printed, read = printed] = patterns;
  // Without separators, only their widths tell the numbers apart.
  const dialect = /^(strict_|basic_|iso)/.test(name) ? "strict" : "lenient";
  return {
    printer: compilePattern(printed, dialect),
    reader: compilePattern(read, dialect),
    readsIso: read === ISO_READ,
    printsIso: printed === ISO_PRINTED,
  };
}
