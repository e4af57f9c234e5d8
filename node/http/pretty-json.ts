import {
  asBuffer,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  skipSpace,
  skipValue,
} from "../mapping/source/json-bytes.js";

// Without a limit, the indentation of a deeply nested document grows with the square of its size.
const MAX_INDENT_LEVELS = 64;
const [SPACE, NEWLINE] = [0x20, 0x0a];

/** Lays out well-formed JSON as Elasticsearch's `pretty` does. Only white space changes. */
export function prettyJson(json: Uint8Array): Buffer {
  const output = Buffer.alloc(prettyLength(json), SPACE);
  layOut(asBuffer(json), output);
  return output;
}

export function prettyLength(json: Uint8Array): number {
  return layOut(asBuffer(json), undefined);
}

/** Writes all but the spaces, and tells the length. */
function layOut(bytes: Buffer, output: Buffer | undefined): number {
  let length = 0;
  const put = (byte: number, spacesAfter = 0): void => {
    if (output) output[length] = byte;
    length += 1 + spacesAfter;
  };
  const startLine = (level: number): void => put(NEWLINE, 2 * Math.min(level, MAX_INDENT_LEVELS));
  let depth = 0;
  for (let at = skipSpace(bytes, 0), end; at < bytes.length; at = skipSpace(bytes, end)) {
    const byte = bytes[at];
    end = at + 1;
    if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      const next = skipSpace(bytes, end);
      const isEmpty = bytes[next] === CLOSE_BRACE || bytes[next] === CLOSE_BRACKET;
      put(byte, isEmpty ? 1 : 0);
      if (isEmpty) put(bytes[(end = next + 1) - 1]);
      else startLine(++depth);
    } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
      startLine(--depth);
      put(byte);
    } else if (byte === COMMA) {
      put(byte);
      startLine(depth);
    } else if (byte === COLON) {
      length++;
      put(byte, 1);
    } else {
      end = skipValue(bytes, at);
      for (let i = at; i < end; i++) put(bytes[i]);
    }
  }
  put(NEWLINE);
  return length;
}
