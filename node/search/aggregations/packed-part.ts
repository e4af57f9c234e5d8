/**
 * A partial as a string of bytes, which takes a third to a fifth of the memory of its objects. Where an aggregation
 * has thousands of parent buckets, its partials wait in this form, and are opened one at a time.
 *
 *   value = tag:u8 contents      size = LEB128
 *
 * Sealed results carry it between nodes, so `WORDS` may only grow at its end.
 */
import { isFloat64Array } from "node:util/types";
import type { Partial } from "./aggregation.js";

/** A partial, or what `pack` made of one. */
export type StoredPart = Partial | string;

const [WHOLE, DOUBLE, BIGINT, LATIN1, UTF16, LIST, RECORD, BYTES, DOUBLES, FIRST_WORD] = [
  0, 1, 2, 3, 4, 5, 6, 7, 8, 16,
];

/** Values and keys that take one byte. Any other is spelt out. */
const WORDS: readonly unknown[] = [
  ...[undefined, null, true, false, 0, 1, 2, 3, Infinity, -Infinity, NaN],
  ...["format", "family", "unmapped", "pattern", "timeZone", "string", "ip", "integer", "float", "date", "boolean"],
  ...["buckets", "keys", "counts", "children", "otherCount", "error", "excused", "extended", "empty"],
  ...["count", "min", "max", "sum", "squares", "digest", "means", "weights"],
  ...["total", "maxScore", "hits", "score", "sortValues", "json", "_index", "_id", "_score", "_source", "sort"],
];
const TAGS = new Map(WORDS.map((word, i) => [word, FIRST_WORD + i]));
const NOT_LATIN1 = /[\u0100-\uffff]/;
const KEPT_BYTES = 64 * 1024;

const kept = Buffer.allocUnsafeSlow(KEPT_BYTES);
let buffer = kept;
let at = 0;

export function pack(part: Partial): string {
  at = 0;
  write(part);
  const packed = buffer.toString("latin1", 0, at);
  buffer = kept;
  return packed;
}

export function opened(part: StoredPart): Partial {
  if (typeof part !== "string") return part;
  if (part.length > KEPT_BYTES) buffer = Buffer.allocUnsafeSlow(part.length);
  buffer.write(part, "latin1");
  at = 0;
  const value = read();
  buffer = kept;
  return value as Partial;
}

/** Writes a tag and a size, and makes room for `bytes` more. */
function head(tag: number, size: number | undefined, bytes = 0): void {
  if (at + bytes + 6 > buffer.length) {
    const larger = Buffer.allocUnsafeSlow(2 * (at + 6) + bytes);
    buffer.copy(larger, 0, 0, at);
    buffer = larger;
  }
  buffer[at++] = tag;
  if (size === undefined) return;
  for (; size >= 0x80; size >>>= 7) buffer[at++] = size | 0x80;
  buffer[at++] = size;
}

function write(value: unknown): void {
  if (typeof value === "object" && value !== null) return writeObject(value);
  const isNegativeZero = Object.is(value, -0);
  const tag = isNegativeZero ? undefined : TAGS.get(value);
  if (tag !== undefined) return head(tag, undefined);
  if (typeof value === "number") {
    if (value >>> 0 === value && !isNegativeZero) return head(WHOLE, value);
    head(DOUBLE, undefined, 8);
    at = buffer.writeDoubleLE(value, at);
    return;
  }
  const text = String(value);
  const wide = NOT_LATIN1.test(text);
  const size = wide ? 2 * text.length : text.length;
  head(typeof value === "bigint" ? BIGINT : wide ? UTF16 : LATIN1, size, size);
  at += buffer.write(text, at, size, wide ? "utf16le" : "latin1");
}

function writeObject(value: object): void {
  if (ArrayBuffer.isView(value)) {
    const size = value.byteLength;
    head(isFloat64Array(value) ? DOUBLES : BYTES, size, size);
    buffer.set(new Uint8Array(value.buffer, value.byteOffset, size), at);
    at += size;
  } else if (Array.isArray(value)) {
    head(LIST, value.length);
    for (const item of value) write(item);
  } else {
    const keys = Object.keys(value);
    head(RECORD, keys.length);
    for (const key of keys) {
      write(key);
      write(value[key as keyof object]);
    }
  }
}

function read(): unknown {
  const tag = buffer[at++];
  if (tag >= FIRST_WORD) return WORDS[tag - FIRST_WORD];
  if (tag === DOUBLE) return buffer.readDoubleLE((at += 8) - 8);
  let size = 0;
  for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) size += ((byte = buffer[at++]) & 0x7f) * scale;
  if (tag === WHOLE) return size;
  if (tag === RECORD) return readRecord(size);
  if (tag === LIST) {
    const items = new Array<unknown>(size);
    for (let i = 0; i < size; i++) items[i] = read();
    return items;
  }
  const start = at;
  at += size;
  if (tag === BYTES) return new Uint8Array(buffer.subarray(start, at));
  if (tag === DOUBLES) return new Float64Array(new Uint8Array(buffer.subarray(start, at)).buffer);
  const text = buffer.toString(tag === UTF16 ? "utf16le" : "latin1", start, at);
  return tag === BIGINT ? BigInt(text) : text;
}

function readRecord(size: number): object {
  const record: Record<string, unknown> = {};
  for (let i = 0; i < size; i++) {
    const key = read() as string;
    if (key === "__proto__") Object.defineProperty(record, key, { value: read(), enumerable: true });
    else record[key] = read();
  }
  return record;
}
