import { DAY, daysInMonth, epochDay, HOUR, MINUTE, SECOND } from "./calendar.js";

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
