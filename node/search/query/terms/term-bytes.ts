const encoder = new TextEncoder();

export function termBytes(text: string): Uint8Array {
  // A native call costs more than this loop does on a word.
  if (text.length > 64) return encoder.encode(text);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code >= 0x80) return encoder.encode(text);
    bytes[i] = code;
  }
  return bytes;
}

export function termText(term: Uint8Array): string {
  return Buffer.from(term).toString();
}

export function compareTerms(a: Uint8Array, b: Uint8Array): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) if (a[i] !== b[i]) return a[i] - b[i];
  return a.length - b.length;
}

/** The length of the UTF-8 sequence that begins with this byte. */
export function letterBytes(first: number): number {
  return first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
}

export function letterAt(bytes: Uint8Array, at: number): number {
  if (bytes[at] < 0x80) return bytes[at];
  const length = letterBytes(bytes[at]);
  let letter = bytes[at] & (0x7f >> length);
  for (let i = 1; i < length; i++) letter = (letter << 6) | (bytes[at + i] & 0x3f);
  return letter;
}
