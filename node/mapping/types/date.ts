import { illegalArgument } from "../../base/errors.js";
import type { Instant } from "../dates/date-fields.js";
import {
  dateFormat,
  DEFAULT_DATE_FORMAT,
  instantFromNanos,
  instantToNanos,
  type DateFormat,
} from "../dates/date-format.js";
import { parseDateMath } from "../dates/date-math.js";
import { parseIsoDate } from "../dates/iso-date.js";
import { calendarNames } from "../dates/locale-names.js";
import { timeZone, UTC } from "../dates/time-zone.js";
import type { FormatOptions, Numeric, ValueFormat } from "../field-type.js";
import { unlessRefused } from "../mapping-errors.js";
import { Entry } from "../parsed-document.js";
import { numberMapper, type Shortcuts } from "./column-mappers.js";
import type { FieldKind, FieldMapper } from "./field-kind.js";
import { step, toNumeric } from "./numbers.js";
import { COLUMN_PARAMETERS, IGNORE_MALFORMED, word, type Parameter } from "./parameters.js";

interface Resolution {
  readonly defaultFormat: string;
  readonly min: Numeric;
  readonly max: Numeric;
  readonly limits: string;
  store(instant: Instant): Numeric;
  load(stored: Numeric): Instant;
}

const MILLISECONDS: Resolution = {
  defaultFormat: DEFAULT_DATE_FORMAT,
  min: Number.MIN_SAFE_INTEGER,
  max: Number.MAX_SAFE_INTEGER,
  limits: "within 285,000 years of 1970",
  store: ({ millis }) => millis,
  load: (stored) => ({ millis: Math.trunc(Number(stored)), nanos: 0 }),
};

const NANOSECONDS: Resolution = {
  defaultFormat: "strict_date_optional_time_nanos||epoch_millis",
  min: 0,
  max: 2n ** 63n - 1n,
  limits: "between 1970 and 2262-04-11T23:47:16.854775807 to be stored in nanosecond resolution",
  store: (instant) => toNumeric(instantToNanos(instant)),
  load: (stored) => instantFromNanos(typeof stored === "bigint" ? stored : BigInt(Math.trunc(stored))),
};

export const LOCALE: Parameter = {
  read(fields, name) {
    const locale = fields.string(name);
    if (locale === undefined || unlessRefused(() => calendarNames(locale))) return locale;
    throw fields.fail(`[locale: ${locale}] on field [${fields.owner}] is not supported`);
  },
};

export const date = dateKind(MILLISECONDS);
export const dateNanos = dateKind(NANOSECONDS);

function dateKind(resolution: Resolution): FieldKind {
  return {
    parameters: {
      ...COLUMN_PARAMETERS,
      format: word(resolution.defaultFormat),
      locale: LOCALE,
      ignore_malformed: IGNORE_MALFORMED,
      null_value: word(),
    },
    build(context) {
      const locale = context.definition.locale as string | undefined;
      const format = dateFormat((context.definition.format as string | undefined) ?? resolution.defaultFormat, locale);
      return numberMapper(
        context,
        {
          family: "date",
          datePattern: format.pattern,
          convert: ({ text }) => convert(text, format, resolution),
          range({ from, to, includeFrom, includeTo }, options) {
            const bounds = valueFormat(format, resolution, options, locale);
            let least: Numeric = -Infinity;
            let greatest: Numeric = Infinity;
            if (from !== undefined) least = includeFrom ? bounds.parse(from) : step(bounds.parse(from, true), 1);
            if (to !== undefined) greatest = includeTo ? bounds.parse(to, true) : step(bounds.parse(to), -1);
            if (least > greatest || least > resolution.max || greatest < resolution.min) return undefined;
            return [least < resolution.min ? -Infinity : least, greatest > resolution.max ? Infinity : greatest];
          },
          valueFormat: (options) => valueFormat(format, resolution, options, locale),
        },
        (type) => (resolution === MILLISECONDS ? shortcuts(type, format) : {}),
      );
    },
  };
}

function convert(text: string, format: DateFormat, resolution: Resolution): Numeric {
  if (text === "") throw illegalArgument("cannot parse empty datetime");
  const instant = format.tryParse(text);
  if (!instant) throw illegalArgument(`failed to parse date field [${text}] with format [${format.pattern}]`);
  const stored = resolution.store(instant);
  if (stored < resolution.min || stored > resolution.max) {
    throw illegalArgument(`date [${text}] must be ${resolution.limits}`);
  }
  return stored;
}

/** Shorter numbers can be years. */
const LEAST_PLAIN_EPOCH = 10_000;

function shortcuts(type: FieldMapper["type"], format: DateFormat): Shortcuts {
  const readsMillis = format.pattern === DEFAULT_DATE_FORMAT || format.pattern.startsWith("epoch_millis");
  const { readsIso } = format;
  return {
    plain: {
      strings: readsIso ? "date" : undefined,
      literals: readsMillis ? "integer" : undefined,
      min: LEAST_PLAIN_EPOCH,
    },
    indexAscii(start, end, into) {
      const millis = readsIso ? parseIsoDate(into.source, start, end) : NaN;
      if (Number.isNaN(millis)) return false;
      into.push(Entry.NUMBER, type, 0, 0, millis);
      return true;
    },
    indexNumber(value, into) {
      if (!readsMillis || value < LEAST_PLAIN_EPOCH || !Number.isInteger(value)) return false;
      into.push(Entry.NUMBER, type, 0, 0, value);
      return true;
    },
  };
}

function valueFormat(
  mapped: DateFormat,
  resolution: Resolution,
  options: FormatOptions,
  locale: string | undefined,
): ValueFormat<Numeric> {
  const format = options.format === undefined ? mapped : dateFormat(options.format, locale);
  const zone = options.timeZone === undefined ? UTC : timeZone(options.timeZone);
  // Unless the request names a format, its numbers are milliseconds, whatever the mapping says.
  const numberFormat = options.format === undefined ? dateFormat("epoch_millis") : format;
  return {
    parse(value, roundUp) {
      const reader = typeof value === "string" ? format : numberFormat;
      return resolution.store(parseDateMath(String(value), { format: reader, now: options.now, zone, roundUp }));
    },
    format: (stored) => format.print(resolution.load(stored), zone),
  };
}
