/**
 * Finds documents by id. The ids themselves are only in the stored documents, so a match here is a candidate.
 *
 *   buckets = firstEntry:i32*            by the top bits of the hash, and one more for the end
 *   table   = (rest:u32 docLow:u8)*      ascending by hash, then document
 *
 * A bucket's number has as many bits as a document's has above its low byte. `rest` is the hash shifted left by that
 * many, with those bits of the document in the room that this makes.
 */
import type { ByteVector } from "../../kernels/byte-vector.js";
import { i32, memory, scratch, u32, u8, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import type { IdContents } from "./contents.js";
import type { PagedFile } from "./paged-file.js";
import type { PagedWriter } from "./paged-writer.js";

const { imul } = Math;
const ENTRY_BYTES = 8;
const TABLE_ENTRY_BYTES = 5;
const NONE: readonly number[] = [];
const unaligned = new DataView(memory.buffer);

function mix(value: number): number {
  value = imul(value ^ (value >>> 16), 0x85ebca6b);
  value = imul(value ^ (value >>> 13), 0xc2b2ae35);
  return value ^ (value >>> 16);
}

let lastId = "";
let lastHash = 0;

/** Part of the format. It remembers its last answer, because one id is looked up in every segment in turn. */
export function hashId(id: string): number {
  if (id !== lastId) {
    let hash = id.length;
    for (let i = 0; i < id.length; i++) {
      hash = imul(hash ^ id.charCodeAt(i), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    lastId = id;
    lastHash = mix(hash);
  }
  return lastHash >>> 0;
}

const bucketBitsFor = (docCount: number): number => 32 - Math.clz32((docCount - 1) >> 8);
// In two steps, because a shift by 32 is a shift by 0.
const bucketOf = (hash: number, bits: number): number => (hash >>> 1) >>> (31 - bits);

export function appendId(entries: ByteVector, doc: number, hash: number): void {
  const entry = entries.append(ENTRY_BYTES) >> 2;
  u32[entry] = doc;
  u32[entry + 1] = hash;
}

/** `entries` come from `appendId`, in any order. */
export function writeIds(file: PagedWriter, entries: ByteVector, docCount: number): IdContents {
  const count = entries.length / ENTRY_BYTES;
  segmentKernels.sortEntries8(entries.data, count);
  const bits = bucketBitsFor(docCount);
  const buckets = new Int32Array(2 ** bits + 1);
  const table = scratch(TABLE_ENTRY_BYTES * count);
  for (let entry = entries.data >> 2, end = entries.end >> 2, at = table; entry < end; entry += 2) {
    const doc = u32[entry];
    const hash = u32[entry + 1];
    buckets[bucketOf(hash, bits) + 1]++;
    unaligned.setInt32(at, (hash << bits) | (doc >> 8), true);
    u8[at + 4] = doc;
    at += TABLE_ENTRY_BYTES;
  }
  for (let bucket = 1; bucket < buckets.length; bucket++) buckets[bucket] += buckets[bucket - 1];
  return {
    bucketsOffset: file.writeAligned(buckets),
    tableOffset: file.writeAligned(u8.subarray(table, table + TABLE_ENTRY_BYTES * count)),
  };
}

export class IdReader {
  readonly #contents: IdContents;
  readonly #bucketBits: number;

  constructor(private readonly file: PagedFile) {
    this.#contents = file.contents.ids;
    this.#bucketBits = bucketBitsFor(file.contents.docCount);
  }

  /** The documents whose ids have this hash, ascending. */
  candidates(hash: number): readonly number[] {
    const bits = this.#bucketBits;
    const rest = (hash << bits) >>> bits;
    const [start, end] = this.#entriesOf(bucketOf(hash, bits));
    const restAt = (entry: Address): number => unaligned.getUint32(entry, true) >>> bits;
    // Hashes are spread evenly, so a guess from the hash itself lands within a few entries.
    let entry =
      start + TABLE_ENTRY_BYTES * Math.floor((((hash << bits) >>> 0) / 2 ** 32) * ((end - start) / TABLE_ENTRY_BYTES));
    while (entry > start && restAt(entry - TABLE_ENTRY_BYTES) >= rest) entry -= TABLE_ENTRY_BYTES;
    while (entry < end && restAt(entry) < rest) entry += TABLE_ENTRY_BYTES;
    if (entry === end || restAt(entry) !== rest) return NONE;
    const docs = [];
    for (; entry < end && restAt(entry) === rest; entry += TABLE_ENTRY_BYTES) docs.push(this.#docAt(entry));
    return docs;
  }

  /** In order of hash. `visit` must read no segment. */
  forEach(visit: (hash: number, doc: number) => void): void {
    const bits = this.#bucketBits;
    for (let bucket = 0; bucket < 2 ** bits; bucket++) {
      const [start, end] = this.#entriesOf(bucket);
      const top = (bucket << 1) << (31 - bits);
      for (let entry = start; entry < end; entry += TABLE_ENTRY_BYTES) {
        visit(top | (unaligned.getUint32(entry, true) >>> bits), this.#docAt(entry));
      }
    }
  }

  /** For merges: appends the ids of the documents that `docMap` keeps. */
  appendTo(entries: ByteVector, docMap: Address): void {
    this.forEach((hash, doc) => {
      if (i32[(docMap >> 2) + doc] >= 0) appendId(entries, i32[(docMap >> 2) + doc], hash);
    });
  }

  /** Valid until the next read of any segment. */
  #entriesOf(bucket: number): [start: Address, end: Address] {
    const { bucketsOffset, tableOffset } = this.#contents;
    const first = this.file.int32(bucketsOffset + 4 * bucket);
    const length = TABLE_ENTRY_BYTES * (this.file.int32(bucketsOffset + 4 * bucket + 4) - first);
    const start = length === 0 ? 0 : this.file.view(tableOffset + TABLE_ENTRY_BYTES * first, length);
    return [start, start + length];
  }

  #docAt(entry: Address): number {
    return ((unaligned.getInt32(entry, true) & ((1 << this.#bucketBits) - 1)) << 8) | u8[entry + 4];
  }
}
