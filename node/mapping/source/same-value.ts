import {
  asBuffer,
  CLOSE_BRACKET,
  hasEscape,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  sameBytes,
  skipSeparator,
  skipSpace,
  skipValue,
  stringAt,
} from "./json-bytes.js";
import { Members } from "./json-members.js";

const POINT = 0x2e;
const LOWER_E = 0x65;
const LOWER_CASE_BIT = 0x20;

function isDecimal(bytes: Uint8Array, at: number, end: number): boolean {
  if (bytes[at] > 0x39 || bytes[at] === QUOTE) return false;
  for (; at < end; at++) if (bytes[at] === POINT || (bytes[at] | LOWER_CASE_BIT) === LOWER_E) return true;
  return false;
}

/** `1.50e1` as `15e0`. Comparing digits rather than doubles keeps a change in the twentieth digit a change. */
function canonicalDecimal(text: string): string {
  const [mantissa, exponent = "0"] = text.toLowerCase().split("e");
  const [whole, fraction = ""] = mantissa.replace("-", "").split(".");
  const digits = (whole + fraction).replace(/^0+/, "");
  let length = digits.length;
  while (digits[length - 1] === "0") length--;
  const power = length === 0 ? 0 : Number(exponent) - fraction.length + digits.length - length;
  return `${text.startsWith("-") ? "-" : ""}${digits.slice(0, length)}e${power}`;
}

function sameItems(a: Uint8Array, aAt: number, b: Uint8Array, bAt: number): boolean {
  aAt = skipSpace(a, aAt + 1);
  bAt = skipSpace(b, bAt + 1);
  while (a[aAt] !== CLOSE_BRACKET && b[bAt] !== CLOSE_BRACKET) {
    if (!sameValue(a, aAt, b, bAt)) return false;
    aAt = skipSeparator(a, skipValue(a, aAt));
    bAt = skipSeparator(b, skipValue(b, bAt));
  }
  return a[aAt] === b[bAt];
}

function sameMembers(a: Members, b: Members): boolean {
  return (
    a.list.length === b.list.length &&
    a.list.every(({ keyAt, keyEnd, valueAt }) => {
      const index = b.indexOf(a.bytes, keyAt, keyEnd);
      return index >= 0 && sameValue(a.bytes, valueAt, b.bytes, b.list[index].valueAt);
    })
  );
}

/**
 * Whether two well-formed values mean the same, whatever their spacing, escapes and key order.
 * As in Elasticsearch, the whole number 1 differs from the decimal 1.0.
 */
export function sameValue(a: Uint8Array, aAt: number, b: Uint8Array, bAt: number): boolean {
  const aEnd = skipValue(a, aAt);
  const bEnd = skipValue(b, bAt);
  if (aEnd - aAt === bEnd - bAt && sameBytes(a, aAt, b, bAt, aEnd - aAt)) return true;
  if (isDecimal(a, aAt, aEnd) && isDecimal(b, bAt, bEnd)) {
    const spelling = asBuffer(a).toString("latin1", aAt, aEnd);
    return canonicalDecimal(spelling) === canonicalDecimal(asBuffer(b).toString("latin1", bAt, bEnd));
  }
  if (a[aAt] !== b[bAt]) return false;
  if (a[aAt] === OPEN_BRACKET) return sameItems(a, aAt, b, bAt);
  if (a[aAt] === OPEN_BRACE) return sameMembers(new Members(a, aAt), new Members(b, bAt));
  if (a[aAt] !== QUOTE || !(hasEscape(a, aAt, aEnd) || hasEscape(b, bAt, bEnd))) return false;
  return stringAt(asBuffer(a), aAt, aEnd) === stringAt(asBuffer(b), bAt, bEnd);
}
