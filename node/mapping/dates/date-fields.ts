import {
  civilDate,
  DAY,
  daysInMonth,
  epochDay,
  firstWeekStart,
  HOUR,
  isoWeek,
  MINUTE,
  modulo,
  SECOND,
  weekday,
  type CivilDate,
} from "./calendar.js";
import { toUtc, type TimeZone } from "./time-zone.js";

export const NANOS_PER_MILLI = 1_000_000;

export interface Instant {
  readonly millis: number;
  /** The nanoseconds past `millis`, under a million. */
  readonly nanos: number;
}

/** An instant as the clocks and calendars of one zone show it. */
export interface LocalTime extends CivilDate {
  readonly days: number;
  readonly millisOfDay: number;
  readonly nanoOfSecond: number;
  readonly offset: number;
  readonly zone: TimeZone;
}

export function localTime({ millis, nanos }: Instant, zone: TimeZone): LocalTime {
  const offset = zone.offsetAt(millis);
  const days = Math.floor((millis + offset) / DAY);
  const millisOfDay = modulo(millis + offset, DAY);
  const { year, month, day } = civilDate(days);
  const nanoOfSecond = (millisOfDay % SECOND) * NANOS_PER_MILLI + nanos;
  return { year, month, day, days, millisOfDay, nanoOfSecond, offset, zone };
}

interface DateField {
  readonly min: number;
  readonly max: number;
  of(time: LocalTime): number;
}

const MAX_YEAR = 292_278_994;
const hourOf = (time: LocalTime): number => Math.floor(time.millisOfDay / HOUR);

/** The numbers that a date can be written with. */
export const DATE_FIELDS = {
  year: { min: -MAX_YEAR, max: MAX_YEAR, of: (time) => time.year },
  quarter: { min: 1, max: 4, of: (time) => Math.ceil(time.month / 3) },
  month: { min: 1, max: 12, of: (time) => time.month },
  day: { min: 1, max: 31, of: (time) => time.day },
  dayOfYear: { min: 1, max: 366, of: (time) => time.days - epochDay(time.year, 1, 0) },
  weekYear: { min: -MAX_YEAR, max: MAX_YEAR, of: (time) => isoWeek(time.days).weekYear },
  week: { min: 1, max: 53, of: (time) => isoWeek(time.days).week },
  weekday: { min: 1, max: 7, of: (time) => weekday(time.days) },
  halfOfDay: { min: 0, max: 1, of: (time) => Math.floor(hourOf(time) / 12) },
  hour: { min: 0, max: 23, of: hourOf },
  clockHour: { min: 1, max: 24, of: (time) => hourOf(time) || 24 },
  hourOfHalf: { min: 0, max: 11, of: (time) => hourOf(time) % 12 },
  clockHourOfHalf: { min: 1, max: 12, of: (time) => hourOf(time) % 12 || 12 },
  minute: { min: 0, max: 59, of: (time) => Math.floor(time.millisOfDay / MINUTE) % 60 },
  second: { min: 0, max: 59, of: (time) => Math.floor(time.millisOfDay / SECOND) % 60 },
  nano: { min: 0, max: 999_999_999, of: (time) => time.nanoOfSecond },
} satisfies Record<string, DateField>;

export type DateFieldName = keyof typeof DATE_FIELDS;

/** What a text said about a date. */
export type ParsedFields = { [name in DateFieldName]?: number } & { zone?: TimeZone };

/** Nothing if there is no such day. With `roundUp`, the parts of the time that are missing take their last value. */
export function resolveFields(fields: ParsedFields, zone: TimeZone, roundUp: boolean): Instant | undefined {
  const days = resolveDay(fields);
  if (days === undefined) return undefined;
  const missing = (name: DateFieldName): number => (roundUp ? DATE_FIELDS[name].max : 0);
  const { minute = missing("minute"), second = missing("second"), nano = missing("nano") } = fields;
  const hour = resolveHour(fields) ?? missing("hour");
  const local = days * DAY + hour * HOUR + minute * MINUTE + second * SECOND + Math.floor(nano / NANOS_PER_MILLI);
  return { millis: toUtc(fields.zone ?? zone, local), nanos: nano % NANOS_PER_MILLI };
}

function resolveHour({
  hour,
  clockHour,
  hourOfHalf,
  clockHourOfHalf,
  halfOfDay = 0,
}: ParsedFields): number | undefined {
  if (hour !== undefined) return hour;
  if (clockHour !== undefined) return clockHour % 24;
  const ofHalf = hourOfHalf ?? clockHourOfHalf;
  return ofHalf === undefined ? undefined : (ofHalf % 12) + 12 * halfOfDay;
}

function resolveDay(fields: ParsedFields): number | undefined {
  const { year = fields.weekYear ?? 1970, quarter = 1, month = 3 * quarter - 2, day = 1, dayOfYear, week } = fields;
  if (fields.month === undefined && (week !== undefined || fields.weekYear !== undefined)) {
    const days = firstWeekStart(year) + 7 * ((week ?? 1) - 1) + (fields.weekday ?? 1) - 1;
    return days < firstWeekStart(year + 1) ? days : undefined;
  }
  if (dayOfYear !== undefined) {
    const days = epochDay(year, 1, dayOfYear);
    return days < epochDay(year + 1, 1, 1) ? days : undefined;
  }
  if (day > daysInMonth(year, month)) return undefined;
  const days = epochDay(year, month, day);
  const namesWeekday = fields.weekday !== undefined && fields.year !== undefined && fields.day !== undefined;
  return namesWeekday && fields.weekday !== weekday(days) ? undefined : days;
}
