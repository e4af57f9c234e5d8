import { civilDate, DAY, daysInMonth, epochDay, HOUR, MINUTE, SECOND } from "./calendar.js";

const [PLUS, DASH, DOT, ZERO, COLON, T, Z] = Buffer.from("+-.0:TZ");
/** Below any valid number, even after it is scaled and added to another. */
const NOT_DIGITS = -100_000;

function twoDigits(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - ZERO;
  const ones = bytes[at + 1] - ZERO;
  return tens >>> 0 > 9 || ones >>> 0 > 9 ? NOT_DIGITS : 10 * tens + ones;
}

/**
 * The UTC milliseconds of `yyyy-MM-dd` or `yyyy-MM-ddTHH:mm:ss`, the latter with an optional fraction and `Z` or
 * `±HH:mm`. NaN for anything else, which leaves the verdict to the full parser.
 */
export function parseIsoDate(bytes: Uint8Array, start: number, end: number): number {
  if (end - start < 10 || bytes[start + 4] !== DASH || bytes[start + 7] !== DASH) return NaN;
  const year = 100 * twoDigits(bytes, start) + twoDigits(bytes, start + 2);
  const month = twoDigits(bytes, start + 5);
  const day = twoDigits(bytes, start + 8);
  if (year < 0 || month < 1 || month > 12 || day < 1 || day > daysInMonth(year, month)) return NaN;
  let millis = epochDay(year, month, day) * DAY;
  if (end - start === 10) return millis;

  if (end - start < 19 || bytes[start + 10] !== T || bytes[start + 13] !== COLON || bytes[start + 16] !== COLON)
    return NaN;
  const hour = twoDigits(bytes, start + 11);
  const minute = twoDigits(bytes, start + 14);
  const second = twoDigits(bytes, start + 17);
  if (hour >>> 0 > 23 || minute >>> 0 > 59 || second >>> 0 > 59) return NaN;
  millis += hour * HOUR + minute * MINUTE + second * SECOND;

  let at = start + 19;
  if (at < end && bytes[at] === DOT) {
    const first = ++at;
    for (let weight = 100; at < end && (bytes[at] - ZERO) >>> 0 <= 9; at++, weight = (weight / 10) | 0) {
      millis += weight * (bytes[at] - ZERO);
    }
    if (at === first || at - first > 9) return NaN;
  }
  if (at === end || (at + 1 === end && bytes[at] === Z)) return millis;

  if (at + 6 !== end || (bytes[at] !== PLUS && bytes[at] !== DASH) || bytes[at + 3] !== COLON) return NaN;
  const offsetHours = twoDigits(bytes, at + 1);
  const offsetMinutes = twoDigits(bytes, at + 4);
  if (offsetHours >>> 0 > 17 || offsetMinutes >>> 0 > 59) return NaN;
  const offset = offsetHours * HOUR + offsetMinutes * MINUTE;
  return bytes[at] === PLUS ? millis - offset : millis + offset;
}

/** The most that `writeIsoDate` writes. */
export const ISO_DATE_BYTES = 29;
const YEAR_0 = epochDay(0, 1, 1) * DAY;
const YEAR_10_000 = epochDay(10_000, 1, 1) * DAY;

/** Writes a number below 100 and then a separator. */
function writePair(bytes: Uint8Array, at: number, value: number, separator: number): void {
  const tens = (value / 10) | 0;
  bytes[at] = ZERO + tens;
  bytes[at + 1] = ZERO + value - 10 * tens;
  bytes[at + 2] = separator;
}

/**
 * Writes whole milliseconds as `yyyy-MM-ddTHH:mm:ss.SSS` and then `Z` or `±HH:mm`, and returns the end. It returns -1
 * for a year or an offset that has no such form, which leaves them to the full printer.
 */
export function writeIsoDate(bytes: Uint8Array, at: number, millis: number, offset: number): number {
  const local = millis + offset;
  if (!(local >= YEAR_0 && local < YEAR_10_000) || offset % MINUTE !== 0) return -1;
  const days = Math.floor(local / DAY) | 0;
  const { year, month, day } = civilDate(days);
  const time = (local - days * DAY) | 0;
  writePair(bytes, at, (year / 100) | 0, 0);
  writePair(bytes, at + 2, year % 100, DASH);
  writePair(bytes, at + 5, month, DASH);
  writePair(bytes, at + 8, day, T);
  writePair(bytes, at + 11, (time / HOUR) | 0, COLON);
  writePair(bytes, at + 14, ((time / MINUTE) | 0) % 60, COLON);
  writePair(bytes, at + 17, ((time / SECOND) | 0) % 60, DOT);
  writePair(bytes, at + 20, ((time % SECOND) / 10) | 0, ZERO + (time % 10));
  bytes[at + 23] = offset === 0 ? Z : offset > 0 ? PLUS : DASH;
  if (offset === 0) return at + 24;
  const minutes = Math.abs(offset) / MINUTE;
  writePair(bytes, at + 24, (minutes / 60) | 0, COLON);
  bytes[at + 27] = ZERO + (((minutes % 60) / 10) | 0);
  bytes[at + 28] = ZERO + (minutes % 10);
  return at + ISO_DATE_BYTES;
}
