import { contentError, type TrawlError } from "../../base/errors.js";
import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  hasBytes,
  MAX_DEPTH,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  skipSpace,
} from "./json-bytes.js";

const WORDS = ["true", "false", "null"].map((word) => Buffer.from(word));
const SHORT_ESCAPES = Buffer.from('"\\/bfnrt');
const HEX_DIGITS = Buffer.from("0123456789abcdefABCDEF");
const [MINUS, PLUS, POINT, ZERO, NINE, LOWER_E, UPPER_E, LOWER_U] = Buffer.from("-+.09eEu");

function malformed(problem: string, at: number): TrawlError {
  return contentError(`malformed JSON: ${problem} at position ${at}`);
}

function checkString(bytes: Uint8Array, at: number): number {
  for (at++; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) return at + 1;
    if (byte < 0x20) throw malformed("a control character in a string", at);
    if (byte !== BACKSLASH) continue;
    if (bytes[++at] === LOWER_U) {
      for (let i = 0; i < 4; i++) if (!HEX_DIGITS.includes(bytes[++at] ?? 0)) throw malformed("a bad escape", at);
    } else if (!SHORT_ESCAPES.includes(bytes[at] ?? 0)) throw malformed("a bad escape", at);
  }
  throw malformed("an unterminated string", at);
}

function checkDigits(bytes: Uint8Array, start: number): number {
  let at = start;
  while (bytes[at] >= ZERO && bytes[at] <= NINE) at++;
  if (at === start) throw malformed("expected a value", at);
  return at;
}

function checkNumber(bytes: Uint8Array, at: number): number {
  if (bytes[at] === MINUS) at++;
  at = bytes[at] === ZERO ? at + 1 : checkDigits(bytes, at);
  if (bytes[at] === POINT) at = checkDigits(bytes, at + 1);
  if (bytes[at] !== LOWER_E && bytes[at] !== UPPER_E) return at;
  return checkDigits(bytes, bytes[at + 1] === PLUS || bytes[at + 1] === MINUS ? at + 2 : at + 1);
}

function checkKey(bytes: Uint8Array, at: number): number {
  if (bytes[at] !== QUOTE) throw malformed("expected a field name in double quotes", at);
  at = skipSpace(bytes, checkString(bytes, at));
  if (bytes[at] !== COLON) throw malformed("expected a colon", at);
  return skipSpace(bytes, at + 1);
}

function checkValue(bytes: Uint8Array, at: number, depth: number): number {
  const first = bytes[at];
  if (first === QUOTE) return checkString(bytes, at);
  if (first !== OPEN_BRACE && first !== OPEN_BRACKET) {
    if (first > NINE) for (const word of WORDS) if (hasBytes(bytes, at, word)) return at + word.length;
    return checkNumber(bytes, at);
  }
  if (depth >= MAX_DEPTH) throw malformed(`more than ${MAX_DEPTH} levels of nesting`, at);
  const close = first === OPEN_BRACE ? CLOSE_BRACE : CLOSE_BRACKET;
  at = skipSpace(bytes, at + 1);
  if (bytes[at] === close) return at + 1;
  for (;;) {
    at = skipSpace(bytes, checkValue(bytes, first === OPEN_BRACE ? checkKey(bytes, at) : at, depth + 1));
    if (bytes[at] === close) return at + 1;
    if (bytes[at] !== COMMA) throw malformed(`expected a comma or ${String.fromCharCode(close)}`, at);
    at = skipSpace(bytes, at + 1);
  }
}

/** Throws a 400 unless the bytes are one JSON value. It builds nothing. */
export function checkJson(bytes: Uint8Array): void {
  const end = skipSpace(bytes, checkValue(bytes, skipSpace(bytes, 0), 0));
  if (end < bytes.length) throw malformed("more text after the value", end);
}
