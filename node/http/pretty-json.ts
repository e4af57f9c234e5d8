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
const LINE_STARTS = Array.from({ length: MAX_INDENT_LEVELS + 1 }, (_, depth) => `\n${"  ".repeat(depth)}`);

/** Lays out well-formed JSON as Elasticsearch's `pretty` does. Only white space changes. */
export function prettyJson(json: Uint8Array): string {
  const bytes = asBuffer(json);
  const lineStart = (depth: number): string => LINE_STARTS[Math.min(depth, MAX_INDENT_LEVELS)];
  let text = "";
  let depth = 0;
  for (let at = skipSpace(bytes, 0), end; at < bytes.length; at = skipSpace(bytes, end)) {
    const byte = bytes[at];
    const character = String.fromCharCode(byte);
    end = at + 1;
    if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      const next = skipSpace(bytes, end);
      if (bytes[next] === CLOSE_BRACE || bytes[next] === CLOSE_BRACKET) {
        text += byte === OPEN_BRACE ? "{ }" : "[ ]";
        end = next + 1;
      } else text += character + lineStart(++depth);
    } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) text += lineStart(--depth) + character;
    else if (byte === COMMA) text += character + lineStart(depth);
    else if (byte === COLON) text += " : ";
    else {
      end = skipValue(bytes, at);
      text += bytes.toString("utf8", at, end);
    }
  }
  return `${text}\n`;
}
