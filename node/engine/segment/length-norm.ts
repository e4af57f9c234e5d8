/**
 * A text field's length in tokens is kept in one byte, rounded down exactly as Elasticsearch does, so that scores
 * agree: lengths below 40 are exact, and longer ones keep the four leading bits of their excess over 24.
 */
const EXACT = 24;

export function encodeLength(length: number): number {
  const excess = length - EXACT;
  if (excess < 16) return length;
  const shift = 28 - Math.clz32(excess);
  return EXACT + (((shift + 1) << 3) | ((excess >>> shift) & 7));
}

export function decodeLength(byte: number): number {
  const code = byte - EXACT;
  return code < 16 ? byte : EXACT + (8 | (code & 7)) * 2 ** ((code >> 3) - 1);
}
