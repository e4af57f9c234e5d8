/** Stamps an event that has no `@timestamp`. A pipeline could too, but would parse and write again every event. */
import type { DocumentTarget } from "../../cluster/index-resolver.js";
import {
  asBuffer,
  hasBytes,
  hasEscape,
  OPEN_BRACE,
  QUOTE,
  skipSeparator,
  skipSpace,
  skipString,
  skipValue,
} from "../../mapping/source/json-bytes.js";
import { TIMESTAMP_FIELD } from "../../mapping/stream-timestamp.js";
import type { CheckedWrite } from "./write-action.js";

const KEY = Buffer.from(JSON.stringify(TIMESTAMP_FIELD));
const NULL = Buffer.from("null");
/** With every character as `\uXXXX`. */
const LONGEST_KEY_BYTES = 6 * KEY.length;

function isTimestampKey(source: Uint8Array, start: number, end: number): boolean {
  if (hasBytes(source, start, KEY)) return true;
  if (end - start > LONGEST_KEY_BYTES || !hasEscape(source, start, end)) return false;
  try {
    return JSON.parse(asBuffer(source).toString("utf8", start, end)) === TIMESTAMP_FIELD;
  } catch {
    return false;
  }
}

/** What is not a JSON object stays as bad as it was, for the parser to refuse. */
export function stamped(source: Uint8Array, now: number): Uint8Array {
  const open = skipSpace(source, 0);
  if (source[open] !== OPEN_BRACE) return source;
  const spliced = (start: number, end: number, text: string): Uint8Array =>
    Buffer.concat([source.subarray(0, start), Buffer.from(text), source.subarray(end)]);
  const time = (): string => `"${new Date(now).toISOString()}"`;
  const first = skipSpace(source, open + 1);
  for (let at = first; source[at] === QUOTE;) {
    const keyEnd = skipString(source, at);
    const value = skipSeparator(source, keyEnd);
    if (isTimestampKey(source, at, keyEnd))
      return hasBytes(source, value, NULL) ? spliced(value, value + NULL.length, time()) : source;
    at = skipSeparator(source, skipValue(source, value));
  }
  return spliced(first, first, `"${TIMESTAMP_FIELD}":${time()}${source[first] === QUOTE ? "," : ""}`);
}

export function withDefaultTimestamp(
  { index, stream }: DocumentTarget,
  write: CheckedWrite,
  now: number,
): CheckedWrite {
  if (!stream || index.settings["index.default_timestamp"] !== "true") return write;
  const body = stamped(write.body, now);
  return body === write.body ? write : { ...write, body };
}
