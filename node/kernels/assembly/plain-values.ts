// Reads the commonest spellings of numbers, dates and addresses, as `mapping/` does. Each refuses all others.

/** Where the last `readNumber` stopped. */
export let numberEnd: usize = 0;

const MAX_EXACT_DIGITS: usize = 15;
const DAY: f64 = 86_400_000;
/** Below any valid number, even after it is scaled and added to another. */
const NOT_DIGITS = -100_000;

function digitAt(at: usize): u32 {
  return <u32>load<u8>(at) - 48;
}

/** NaN for a number with more than 15 digits, or for no number. An exponent is left unread. */
export function readNumber(at: usize): f64 {
  const isNegative = load<u8>(at) == 45;
  const first = (at += <usize>isNegative);
  let whole: i64 = 0;
  let scale: f64 = 1;
  for (; digitAt(at) <= 9; at++) whole = 10 * whole + digitAt(at);
  let digits = at - first;
  if (!digits || (digits > 1 && !digitAt(first))) return NaN;
  if (load<u8>(at) == 46) {
    const fraction = ++at;
    for (; digitAt(at) <= 9; at++, scale *= 10) whole = 10 * whole + digitAt(at);
    if (at == fraction) return NaN;
    digits += at - fraction;
  }
  numberEnd = at;
  return digits > MAX_EXACT_DIGITS ? NaN : <f64>(isNegative ? -whole : whole) / scale;
}

function twoDigits(at: usize): i32 {
  return digitAt(at) > 9 || digitAt(at + 1) > 9 ? NOT_DIGITS : 10 * digitAt(at) + digitAt(at + 1);
}

function daysInMonth(year: i32, month: i32): i32 {
  if (month == 2) return 28 + <i32>(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
  return 30 + ((month + (month >> 3)) & 1);
}

function epochDay(year: i32, month: i32, day: i32): i32 {
  // Years that start in March end with their leap day. One more era keeps them positive.
  const years = year + 400 - <i32>(month <= 2);
  const dayOfYear = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
  return 365 * years + years / 4 - years / 100 + years / 400 + dayOfYear - 719_468 - 146_097;
}

/** The twin of `parseIsoDate`. */
export function readIsoDate(text: usize, length: u32): f64 {
  if (length < 10 || load<u8>(text, 4) != 45 || load<u8>(text, 7) != 45) return NaN;
  const year = 100 * twoDigits(text) + twoDigits(text + 2);
  const month = twoDigits(text + 5);
  const day = twoDigits(text + 8);
  if (year < 0 || month < 1 || month > 12 || day < 1 || day > daysInMonth(year, month)) return NaN;
  const midnight = <f64>epochDay(year, month, day) * DAY;
  if (length == 10) return midnight;

  if (length < 19 || load<u8>(text, 10) != 84 || load<u8>(text, 13) != 58 || load<u8>(text, 16) != 58) return NaN;
  const hour = twoDigits(text + 11);
  const minute = twoDigits(text + 14);
  const second = twoDigits(text + 17);
  if (<u32>hour > 23 || <u32>minute > 59 || <u32>second > 59) return NaN;
  let millis = ((hour * 60 + minute) * 60 + second) * 1000;

  const end = text + length;
  let at = text + 19;
  if (at < end && load<u8>(at) == 46) {
    const first = ++at;
    for (let weight = 100; at < end && digitAt(at) <= 9; at++, weight /= 10) millis += weight * digitAt(at);
    if (at == first || at - first > 9) return NaN;
  }
  if (at == end || (at + 1 == end && load<u8>(at) == 90)) return midnight + millis;

  const sign = 44 - <i32>load<u8>(at);
  if (at + 6 != end || abs(sign) != 1 || load<u8>(at, 3) != 58) return NaN;
  const offsetHours = twoDigits(at + 1);
  const offsetMinutes = twoDigits(at + 4);
  if (<u32>offsetHours > 17 || <u32>offsetMinutes > 59) return NaN;
  return midnight + (millis - sign * (offsetHours * 60 + offsetMinutes) * 60_000);
}

/** The twin of `readIpv4`. */
export function readIpv4(text: usize, length: u32, out: usize): bool {
  const end = text + length;
  v128.store(out, i8x16(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1, 0, 0, 0, 0));
  for (let i: usize = 0; i < 4; i++) {
    if (i && (text == end || load<u8>(text++) != 46)) return false;
    const first = text;
    let octet: u32 = 0;
    for (; text < end && digitAt(text) <= 9; text++) {
      octet = 10 * octet + digitAt(text);
      if (octet > 255) return false;
    }
    if (text == first || (!digitAt(first) && text > first + 1)) return false;
    store<u8>(out + i, octet, 12);
  }
  return text == end;
}
