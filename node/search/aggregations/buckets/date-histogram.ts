import { illegalArgument } from "../../../base/errors.js";
import type { JsonFields } from "../../../base/json-fields.js";
import { own } from "../../../base/json.js";
import { parseDuration } from "../../../base/units.js";
import { DAY, UNIT_MILLIS, type CalendarUnit } from "../../../mapping/dates/calendar.js";
import { dateRounding, type RoundingOptions } from "../../../mapping/dates/rounding.js";
import { timeZone } from "../../../mapping/dates/time-zone.js";
import type { Rounding } from "../values/rounding.js";
import { histogramType, type Scale } from "./histogram-type.js";

export const UNITS: Readonly<Record<string, CalendarUnit>> = {
  second: "second",
  "1s": "second",
  minute: "minute",
  "1m": "minute",
  hour: "hour",
  "1h": "hour",
  day: "day",
  "1d": "day",
  week: "week",
  "1w": "week",
  month: "month",
  "1M": "month",
  quarter: "quarter",
  "1q": "quarter",
  year: "year",
  "1y": "year",
};
/** Beyond this, arithmetic on milliseconds is not exact. */
const MAX_CALENDAR_MILLIS = 2 ** 52;
const MEAN_YEAR = 365.2425 * DAY;
export const MEAN_MILLIS = { ...UNIT_MILLIS, month: MEAN_YEAR / 12, quarter: MEAN_YEAR / 4, year: MEAN_YEAR };

export const dateScale: Scale<RoundingOptions> = {
  accepted: "date",
  parse: (fields) => {
    const { calendarUnit, fixedMillis } = parseInterval(fields);
    return { calendarUnit, fixedMillis, timeZone: fields.string("time_zone"), offset: parseOffset(fields) };
  },
  rounding,
  period: (interval, start) => ({ interval, start }),
  // As in Elasticsearch, bounds are rounded without the offset.
  extendedTo: (options, bound) => rounding({ ...options, offset: 0 }).round(bound) + (options.offset ?? 0),
  within(options, min, max) {
    const plain = rounding({ ...options, offset: 0 });
    const [first, end] = [min, max].map((bound) => (Number.isFinite(bound) ? plain.round(bound) : bound));
    return (start) => start >= first && start < end;
  },
};

export const dateHistogram = histogramType(dateScale);

function rounding(options: RoundingOptions): Rounding {
  const { calendarUnit: unit, fixedMillis, timeZone: zone } = options;
  const dates = dateRounding(options);
  const isEven =
    (unit === undefined || unit in UNIT_MILLIS) && (zone === undefined || timeZone(zone).fixedOffset !== undefined);
  return {
    round(millis) {
      if (!isEven && Math.abs(millis) > MAX_CALENDAR_MILLIS)
        throw illegalArgument(`[${millis}] is too far from 1970 for a calendar`);
      return dates.round(Math.floor(millis)) + 0;
    },
    next: (start) => dates.next(start),
    interval: unit === undefined ? fixedMillis! : MEAN_MILLIS[unit],
    origin: isEven ? dates.round(0) : undefined,
  };
}

function parseInterval(fields: JsonFields): Pick<RoundingOptions, "calendarUnit" | "fixedMillis"> {
  const [calendar, fixed, either] = ["calendar_interval", "fixed_interval", "interval"].map((key) =>
    fields.string(key),
  );
  if ([calendar, fixed, either].filter((text) => text !== undefined).length > 1) {
    throw illegalArgument("Cannot use [fixed_interval] with [calendar_interval] or [interval] configuration option.");
  }
  const text = calendar ?? fixed ?? either;
  if (text === undefined) throw illegalArgument("Required one of fields [fixed_interval, calendar_interval]");
  const calendarUnit = fixed === undefined ? own(UNITS, text) : undefined;
  if (calendarUnit) return { calendarUnit };
  if (calendar !== undefined) {
    throw illegalArgument(`The supplied interval [${text}] could not be parsed as a calendar interval.`);
  }
  // In a duration `M` would be taken for minutes.
  if (text.endsWith("M"))
    throw illegalArgument(`[fixed_interval] cannot be [${text}]; months need [calendar_interval]`);
  const fixedMillis =
    either !== undefined && /^\d+$/.test(text) ? Number(text) : parseDuration(text, "date_histogram.fixedInterval");
  if (fixedMillis < 1) throw illegalArgument("Zero or negative time interval not supported");
  return { fixedMillis: checkSpan(Math.floor(fixedMillis), text) };
}

function parseOffset(fields: JsonFields): number {
  const offset = fields.any("offset") ?? 0;
  if (typeof offset === "number") return checkSpan(Math.trunc(offset), String(offset));
  const text = fields.string("offset")!;
  const millis = checkSpan(Math.floor(parseDuration(text.replace(/^[+-]/, ""), "date_histogram.offset")), text);
  return text.startsWith("-") ? -millis : millis;
}

function checkSpan(millis: number, text: string): number {
  if (Math.abs(millis) > 2 ** 50) throw illegalArgument(`[${text}] is too long a time for a date histogram`);
  return millis;
}
