import { addUnits, isWithinDay, modulo, startOfUnit, UNIT_MILLIS, type CalendarUnit } from "./calendar.js";
import { findTransition, timeZone, toUtc, UTC, type TimeZone } from "./time-zone.js";

/** Give either `calendarUnit` or `fixedMillis`. */
export interface RoundingOptions {
  readonly calendarUnit?: CalendarUnit;
  readonly fixedMillis?: number;
  readonly timeZone?: string;
  /** Milliseconds by which every bucket starts later. */
  readonly offset?: number;
}

/** Buckets of time whose edges lie on round local times. All values are UTC milliseconds. */
export interface DateRounding {
  /** The start of the bucket that holds `millis`. */
  round(millis: number): number;
  /** The start of the following bucket. */
  next(bucketStart: number): number;
}

export function dateRounding(options: RoundingOptions): DateRounding {
  const { calendarUnit: unit, fixedMillis = 1, offset = 0 } = options;
  const zone = options.timeZone === undefined ? UTC : timeZone(options.timeZone);
  let rounding: DateRounding;
  if (unit === undefined) rounding = intervalRounding(fixedMillis, zone, true);
  else if (isWithinDay(unit)) rounding = intervalRounding(UNIT_MILLIS[unit], zone, false);
  else rounding = midnightRounding(unit, zone);
  if (offset === 0) return rounding;
  return {
    round: (millis) => rounding.round(millis - offset) + offset,
    next: (bucketStart) => rounding.next(bucketStart - offset) + offset,
  };
}

/** A day or longer starts the first time that clocks show its midnight. */
function midnightRounding(unit: CalendarUnit, zone: TimeZone): DateRounding {
  const localStart = (millis: number): number => startOfUnit(millis + zone.offsetAt(millis), unit);
  return {
    round: (millis) => toUtc(zone, localStart(millis)),
    next: (bucketStart) => toUtc(zone, addUnits(localStart(bucketStart), unit, 1)),
  };
}

/**
 * A bucket starts each time that clocks show a multiple of the interval, so a repeated hour makes two. Where they skip
 * one, a fixed interval starts at the jump (`startsInGaps`), while a calendar unit lets the bucket before run on.
 */
function intervalRounding(interval: number, zone: TimeZone, startsInGaps: boolean): DateRounding {
  const { fixedOffset } = zone;
  if (fixedOffset !== undefined) {
    const round = (millis: number): number => millis - modulo(millis + fixedOffset, interval);
    return { round, next: (bucketStart) => round(bucketStart) + interval };
  }
  const offsetAt = (millis: number): number => zone.offsetAt(millis);
  const round = (millis: number): number => {
    for (;;) {
      const offset = offsetAt(millis);
      const start = millis - modulo(millis + offset, interval);
      if (offsetAt(start) === offset) return start;
      const transition = findTransition(offsetAt, start, millis);
      if (startsInGaps && start + offset >= transition + offsetAt(transition - 1)) return transition;
      millis = transition - 1;
    }
  };
  const next = (bucketStart: number): number => {
    let probe = bucketStart + interval;
    while (round(probe) <= bucketStart) probe += interval;
    let start = round(probe);
    // A transition can make a bucket so short that the probe passes over it.
    for (let earlier = round(start - 1); earlier > bucketStart && earlier < start; earlier = round(start - 1)) {
      start = earlier;
    }
    return start;
  };
  return { round, next };
}
