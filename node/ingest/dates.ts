/** The formats of the `date` and `date_index_name` processors. */
import { LRUCache } from "lru-cache";
import { illegalArgument, quoted } from "../base/errors.js";
import { DAY, weekday } from "../mapping/dates/calendar.js";
import { localTime, resolveFields, type Instant, type ParsedFields } from "../mapping/dates/date-fields.js";
import { dateFormat } from "../mapping/dates/date-format.js";
import { compilePattern } from "../mapping/dates/java-pattern.js";
import { isEnglish } from "../mapping/dates/locale-names.js";
import { namedFormat } from "../mapping/dates/named-formats.js";
import { timeZone, UTC, type TimeZone } from "../mapping/dates/time-zone.js";
import type { IngestDocument } from "./ingest-document.js";
import type { Options } from "./options.js";

interface Reading {
  readonly zone: TimeZone;
  readonly now: number;
  readonly weeksStartOnSunday: boolean;
}

type Parser = (text: string, reading: Reading) => Instant | undefined;

const MAX_MILLIS = 8.6e15;
const CACHED_LOCALES = 16;
const MAX_TEXT_LENGTH = 256;

const FIXED_FORMATS = new Map<string, Parser>([
  [
    "ISO8601",
    (text, { zone }) =>
      dateFormat("strict_date_optional_time").tryParse(
        text.replace(/(?<=^\d{4}-\d\d-\d\d) /, "T").replace(",", "."),
        zone,
      ),
  ],
  [
    "UNIX",
    (text) =>
      dateFormat("epoch_second").tryParse(text) ??
      (/^-?\d+(\.\d*)?(e[+-]?\d+)?$/i.test(text) ? { millis: Math.round(Number(text) * 1000), nanos: 0 } : undefined),
  ],
  ["UNIX_MS", (text) => dateFormat("epoch_millis").tryParse(text)],
  [
    "TAI64N",
    (text) => {
      const [, seconds, nanos] = /^@?4([\da-f]{15})([\da-f]{8})$/i.exec(text) ?? [];
      if (!seconds) return undefined;
      // TAI was ten seconds ahead of UTC when leap seconds began.
      return { millis: (parseInt(seconds, 16) - 10) * 1000 + Math.floor(parseInt(nanos, 16) / 1e6), nanos: 0 };
    },
  ],
]);

function parserFor(format: string, locale: string): Parser {
  const fixed = FIXED_FORMATS.get(format);
  if (fixed) return fixed;
  const whole = dateFormat(format, locale);
  if (/^8|^epoch_|\|\|/.test(format) || namedFormat(format)) return (text, { zone }) => whole.tryParse(text, zone);
  const pattern = compilePattern(format, "java", locale);
  return (text, { zone, now, weeksStartOnSunday }) => {
    const fields: ParsedFields = {};
    if (pattern.parse(text, 0, fields, 0) !== text.length) return undefined;
    if (fields.weekYear === undefined) fields.year ??= localTime({ millis: now, nanos: 0 }, UTC).year;
    else if (weeksStartOnSunday && fields.week !== undefined) return resolveSundayWeek(fields, zone);
    return resolveFields(fields, zone, false);
  };
}

/** The first week is the one with the first of January. */
function resolveSundayWeek(
  { weekYear, week, weekday: day = 7, ...time }: ParsedFields,
  zone: TimeZone,
): Instant | undefined {
  const newYear = resolveFields({ year: weekYear }, UTC, false)!.millis / DAY;
  const days = newYear - (weekday(newYear) % 7) + 7 * (week! - 1) + (day % 7);
  const date = localTime({ millis: days * DAY, nanos: 0 }, UTC);
  return resolveFields({ ...time, year: date.year, month: date.month, day: date.day }, zone, false);
}

/** The locale, or none if no format has a use for it. Only English weeks and halves of the day are known. */
function checkLocale(locale: string, formats: readonly string[]): string {
  const letters = formats
    .flatMap((format) =>
      FIXED_FORMATS.has(format) || namedFormat(format) ? [] : format.replace(/'[^']*'|epoch_\w+/g, ""),
    )
    .join(" ");
  if (isEnglish(locale) || !/[eaw]/.test(letters)) return /MMM|LLL|E/.test(letters) ? locale : "";
  throw illegalArgument(`the locale [${locale}] is not supported with the pattern letters [a], [e] and [w]`);
}

/** Reads the options `timezone` and `locale`. */
export function dateReader(
  options: Options,
  formats: readonly string[],
): (text: string, document: IngestDocument) => { instant: Instant; zone: TimeZone } {
  const byLocale = new LRUCache<string, Parser[]>({
    max: CACHED_LOCALES,
    memoMethod: (locale) => formats.map((format) => parserFor(format, checkLocale(locale, formats))),
  });
  const [zoneId, locale] = [options.template("timezone", "UTC"), options.template("locale", "")];
  const [fixedZone, fixedLocale] = ["timezone", "locale"].map((key) => options.string(key));
  if (fixedZone?.includes("{{") === false) timeZone(fixedZone);
  byLocale.memo(fixedLocale?.includes("{{") === false ? fixedLocale : "");
  return (text, document) => {
    const zone = timeZone(zoneId(document) || "UTC");
    const tag = locale(document);
    const parsers = byLocale.memo(tag);
    const reading = { zone, now: document.now, weeksStartOnSunday: /^en[-_](us|ca)$/i.test(tag) };
    for (const parse of text.length > MAX_TEXT_LENGTH ? [] : parsers) {
      const instant = parse(text, reading);
      if (instant && Math.abs(instant.millis) <= MAX_MILLIS) return { instant, zone };
    }
    throw illegalArgument(`unable to parse date [${quoted(text)}]`);
  };
}
