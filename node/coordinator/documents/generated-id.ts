import { randomBytes } from "node:crypto";

// The characters of base64url in ASCII order, so that ids sort as they were made.
const DIGITS = "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz";
const DIGIT_PAIRS = Array.from({ length: 64 * 64 }, (_, i) => DIGITS[i >> 6] + DIGITS[i & 63]);
const TIME_DIGITS = 7;
const RANDOM_DIGITS = 11;
const RENEW_MILLIS = 1000;

let prefix = "";
let prefixMadeAt = -Infinity;
let counter = 0;

function newPrefix(now: number): string {
  const time = Array.from({ length: TIME_DIGITS }, (_, i) => Math.floor(now / 64 ** (TIME_DIGITS - 1 - i)));
  return [...time, ...randomBytes(RANDOM_DIGITS)].map((value) => DIGITS[value % 64]).join("");
}

/**
 * 20 characters: the time, 66 random bits and a counter. Up to 4,096 in a row differ only in the counter, so they
 * take almost no room on disk. The random bits alone keep threads and nodes apart, whatever their clocks say.
 */
export function generateId(now: number): string {
  if (counter === DIGIT_PAIRS.length || Math.abs(now - prefixMadeAt) > RENEW_MILLIS) {
    prefix = newPrefix(now);
    prefixMadeAt = now;
    counter = 0;
  }
  return prefix + DIGIT_PAIRS[counter++];
}
