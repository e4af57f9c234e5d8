import { checkpoint } from "../../../base/checkpoint.js";
import { dateFormat, DEFAULT_DATE_FORMAT } from "../../../mapping/dates/date-format.js";
import { ISO_DATE_BYTES, writeIsoDate } from "../../../mapping/dates/iso-date.js";
import { timeZone, UTC } from "../../../mapping/dates/time-zone.js";
import { currentBudget } from "../../query-budget.js";
import type { KeyFormat } from "../values/key-format.js";
import type { BucketList } from "./bucket-list.js";

/** A text that is written four bytes at a time. What it writes past its end, the next one covers. */
class Constant {
  readonly #words: Int32Array;

  constructor(private readonly text: string) {
    this.#words = new Int32Array((text.length + 3) >> 2);
    Buffer.from(this.#words.buffer).write(text);
  }

  write(view: DataView, at: number): number {
    const words = this.#words;
    for (let i = 0; i < words.length; i++) view.setInt32(at + 4 * i, words[i], true);
    return at + this.text.length;
  }
}

const [BEFORE_TEXT, BEFORE_KEY, BEFORE_COUNT] = ['{"key_as_string":"', '","key":', ',"doc_count":'].map(
  (text) => new Constant(text),
);
const [OPEN, COMMA, CLOSE, END_BUCKET, ZERO] = Buffer.from("[,]}0");
const MOST_BUCKET_BYTES = 41 + ISO_DATE_BYTES + 2 * 16;
const BILLION = 1e9;
/** Shorter lists are quicker as objects, and longer ones are better written in pieces. */
const [LEAST_BUCKETS, MOST_BUCKETS] = [24, 16_384];

/**
 * The JSON of date buckets without sub-aggregations. A chart asks for hundreds, and writing their bytes is ten times
 * as quick as stringifying objects. Nothing if they are not all plain ISO dates from 1970 on.
 */
export function dateBucketsJson(
  format: KeyFormat,
  { keys, counts }: BucketList<number>,
  rows: readonly number[],
): Uint8Array | undefined {
  if (format.family !== "date" || rows.length < LEAST_BUCKETS || rows.length > MOST_BUCKETS) return undefined;
  if (!dateFormat(format.pattern ?? DEFAULT_DATE_FORMAT).printsIso) return undefined;
  const zone = format.timeZone === undefined ? UTC : timeZone(format.timeZone);
  const size = 1 + rows.length * MOST_BUCKET_BYTES;
  currentBudget().expect(size);
  const bytes = Buffer.allocUnsafe(size);
  const view = new DataView(bytes.buffer, bytes.byteOffset, size);
  let at = 0;
  for (const row of rows) {
    checkpoint();
    const key = keys[row];
    if (key < 0 || !Number.isSafeInteger(key) || !Number.isSafeInteger(counts[row])) return undefined;
    bytes[at] = at === 0 ? OPEN : COMMA;
    at = writeIsoDate(bytes, BEFORE_TEXT.write(view, at + 1), key, zone.offsetAt(key));
    if (at < 0) return undefined;
    at = writeWhole(bytes, BEFORE_KEY.write(view, at), key);
    at = writeWhole(bytes, BEFORE_COUNT.write(view, at), counts[row]);
    bytes[at++] = END_BUCKET;
  }
  bytes[at++] = CLOSE;
  currentBudget().build(size);
  return bytes.subarray(0, at);
}

function writeWhole(bytes: Uint8Array, at: number, value: number): number {
  const billions = Math.floor(value / BILLION) | 0;
  const first = billions > 0 ? billions : value | 0;
  let digits = 1;
  for (let bound = 10; bound <= first; bound *= 10) digits++;
  at = writeDigits(bytes, at, first, digits);
  return billions > 0 ? writeDigits(bytes, at, (value - billions * BILLION) | 0, 9) : at;
}

function writeDigits(bytes: Uint8Array, at: number, value: number, digits: number): number {
  for (let i = digits - 1; i >= 0; i--) {
    const rest = (value / 10) | 0;
    bytes[at + i] = ZERO + value - 10 * rest;
    value = rest;
  }
  return at + digits;
}
