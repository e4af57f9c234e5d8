import { parseError } from "../../base/errors.js";
import { addUnits, isWithinDay, startOfUnit, type CalendarUnit } from "./calendar.js";
import type { Instant } from "./date-fields.js";
import type { DateFormat } from "./date-format.js";
import { toUtc, UTC, type TimeZone } from "./time-zone.js";

export interface DateMathOptions {
  readonly format: DateFormat;
  readonly now: number;
  readonly zone?: TimeZone;
  /** Rounds to the last millisecond of a unit instead of its first, and likewise fills in a partial time. */
  readonly roundUp?: boolean;
}

const UNITS: Readonly<Record<string, CalendarUnit | undefined>> = {
  y: "year",
  M: "month",
  w: "week",
  d: "day",
  h: "hour",
  H: "hour",
  m: "minute",
  s: "second",
};

/** A date, `now-1d/d`, or a date followed by `||+1M/d`. */
export function parseDateMath(text: string, { format, now, zone = UTC, roundUp = false }: DateMathOptions): Instant {
  if (text.startsWith("now")) return applyMath({ millis: now, nanos: 0 }, text.slice("now".length), zone, roundUp);
  const split = text.indexOf("||");
  const date = split < 0 ? text : text.slice(0, split);
  const anchor = format.tryParse(date, zone, roundUp && split < 0);
  if (!anchor) throw parseError(`failed to parse date field [${date}] with format [${format.pattern}]`);
  return split < 0 ? anchor : applyMath(anchor, text.slice(split + "||".length), zone, roundUp);
}

function applyMath({ millis, nanos }: Instant, math: string, zone: TimeZone, roundUp: boolean): Instant {
  for (const [, operator, count, letter] of math.matchAll(/([^])(\d{0,9})([^]?)/g)) {
    if (!"+-/".includes(operator)) throw parseError(`operator not supported for date math [${math}]`);
    if (letter === "") throw parseError(`truncated date math [${math}]`);
    const unit = UNITS[letter];
    if (!unit) throw parseError(`unit [${letter}] not supported for date math [${math}]`);
    const amount = count === "" ? 1 : Number(count);
    if (operator === "/") {
      if (amount !== 1) throw parseError(`rounding \`/\` can only be used on single unit types [${math}]`);
      const offset = zone.offsetAt(millis);
      millis = toUtc(zone, startOfUnit(millis + offset, unit), offset);
      if (roundUp) millis = add(millis, unit, 1, zone) - 1;
      nanos = 0;
    } else {
      millis = add(millis, unit, operator === "+" ? amount : -amount, zone);
    }
    if (Math.abs(millis) > 2 ** 63) throw parseError(`date math [${math}] leaves the range of dates`);
  }
  return { millis, nanos };
}

/** Hours and less are spans of real time; days and more move the calendar and keep the time on the clock. */
function add(millis: number, unit: CalendarUnit, count: number, zone: TimeZone): number {
  if (isWithinDay(unit)) return addUnits(millis, unit, count);
  const offset = zone.offsetAt(millis);
  return toUtc(zone, addUnits(millis + offset, unit, count), offset);
}
