/** The proleptic Gregorian calendar, on milliseconds of local time counted from 1970-01-01. */

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export type CalendarUnit = "second" | "minute" | "hour" | "day" | "week" | "month" | "quarter" | "year";

export interface CivilDate {
  readonly year: number;
  /** From 1. */
  readonly month: number;
  readonly day: number;
}

export const UNIT_MILLIS = { second: SECOND, minute: MINUTE, hour: HOUR, day: DAY, week: 7 * DAY } as const;
const UNIT_MONTHS = { month: 1, quarter: 3, year: 12 } as const;

// Counting years from March puts the leap day last; the calendar repeats every 400 years.
const DAYS_PER_ERA = 146_097;
const DAYS_FROM_MARCH_OF_YEAR_0 = 719_468;

export function epochDay(year: number, month: number, day: number): number {
  const marchYear = month > 2 ? year : year - 1;
  const era = Math.floor(marchYear / 400);
  const dayOfYear = (((153 * (month > 2 ? month - 3 : month + 9) + 2) / 5) | 0) + day - 1;
  return era * DAYS_PER_ERA + daysBeforeYear(marchYear - era * 400) + dayOfYear - DAYS_FROM_MARCH_OF_YEAR_0;
}

export function civilDate(days: number): CivilDate {
  const era = Math.floor((days + DAYS_FROM_MARCH_OF_YEAR_0) / DAYS_PER_ERA);
  const dayOfEra = days + DAYS_FROM_MARCH_OF_YEAR_0 - era * DAYS_PER_ERA;
  let yearOfEra = Math.min(399, (dayOfEra / 365) | 0);
  if (daysBeforeYear(yearOfEra) > dayOfEra) yearOfEra--;
  const dayOfYear = dayOfEra - daysBeforeYear(yearOfEra);
  const fromMarch = ((5 * dayOfYear + 2) / 153) | 0;
  return {
    year: era * 400 + yearOfEra + (fromMarch < 10 ? 0 : 1),
    month: fromMarch < 10 ? fromMarch + 3 : fromMarch - 9,
    day: dayOfYear - (((153 * fromMarch + 2) / 5) | 0) + 1,
  };
}

function daysBeforeYear(yearOfEra: number): number {
  return yearOfEra * 365 + (yearOfEra >> 2) - ((yearOfEra / 100) | 0);
}

export function daysInMonth(year: number, month: number): number {
  if (month !== 2) return 30 + ((month + (month >> 3)) & 1);
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
}

/** Monday is 1 and Sunday 7. */
export function weekday(days: number): number {
  return modulo(days + 3, 7) + 1;
}

/** The Monday of a year's first ISO week, which is the one with January 4 in it. */
export function firstWeekStart(weekYear: number): number {
  const fourth = epochDay(weekYear, 1, 4);
  return fourth - weekday(fourth) + 1;
}

export function isoWeek(days: number): { weekYear: number; week: number } {
  const weekYear = civilDate(days - weekday(days) + 4).year;
  return { weekYear, week: Math.floor((days - firstWeekStart(weekYear)) / 7) + 1 };
}

export function startOfUnit(local: number, unit: CalendarUnit): number {
  if (unit === "week") return local - modulo(local + 3 * DAY, UNIT_MILLIS.week);
  if (!countsMonths(unit)) return local - modulo(local, UNIT_MILLIS[unit]);
  const { year, month } = civilDate(Math.floor(local / DAY));
  return epochDay(year, month - ((month - 1) % UNIT_MONTHS[unit]), 1) * DAY;
}

/** A day that the resulting month lacks becomes its last. */
export function addUnits(local: number, unit: CalendarUnit, count: number): number {
  if (!countsMonths(unit)) return local + count * UNIT_MILLIS[unit];
  const from = civilDate(Math.floor(local / DAY));
  const months = from.year * 12 + from.month - 1 + count * UNIT_MONTHS[unit];
  const year = Math.floor(months / 12);
  const month = months - year * 12 + 1;
  return epochDay(year, month, Math.min(from.day, daysInMonth(year, month))) * DAY + modulo(local, DAY);
}

export function isWithinDay(unit: CalendarUnit): unit is "second" | "minute" | "hour" {
  return unit === "second" || unit === "minute" || unit === "hour";
}

function countsMonths(unit: CalendarUnit): unit is keyof typeof UNIT_MONTHS {
  return unit === "month" || unit === "quarter" || unit === "year";
}

export function modulo(value: number, divisor: number): number {
  return value - Math.floor(value / divisor) * divisor;
}
