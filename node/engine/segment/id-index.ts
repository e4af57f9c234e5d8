/**
 * Finds documents by id. The ids themselves are only in the stored documents, so a match here is a candidate.
 *
 *   filter = u64*                        a Bloom filter: each hash sets five bits of one word
 *   table  = (doc:u32 hash:u32)*         ascending by hash, then document
 */
import type { ByteVector } from "../../kernels/byte-vector.js";
import { i32, u32, u8, zeroedScratch, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import type { IdContents } from "./contents.js";
import type { PagedFile } from "./paged-file.js";
import type { PagedWriter } from "./paged-writer.js";

const { imul } = Math;
const ENTRY_BYTES = 8;
const IDS_PER_FILTER_WORD = 5;
const NONE: readonly number[] = [];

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

function share(hash: number, count: number): number {
  return Math.floor((hash / 2 ** 32) * count);
}

const lowBits = (mixed: number): number => (1 << mixed) | (1 << (mixed >>> 5)) | (1 << (mixed >>> 10));
const highBits = (mixed: number): number => (1 << (mixed >>> 15)) | (1 << (mixed >>> 20));

export function appendId(entries: ByteVector, doc: number, hash: number): void {
  const entry = entries.append(ENTRY_BYTES) >> 2;
  u32[entry] = doc;
  u32[entry + 1] = hash;
}

/** `entries` come from `appendId`, in any order. */
export function writeIds(file: PagedWriter, entries: ByteVector): IdContents {
  const count = entries.length / ENTRY_BYTES;
  segmentKernels.sortEntries8(entries.data, count);
  const filterWords = Math.ceil(count / IDS_PER_FILTER_WORD);
  const filter = zeroedScratch(8 * filterWords);
  for (let entry = entries.data >> 2, end = entries.end >> 2; entry < end; entry += 2) {
    const word = (filter >> 2) + 2 * share(u32[entry + 1], filterWords);
    const mixed = mix(u32[entry + 1]);
    i32[word] |= lowBits(mixed);
    i32[word + 1] |= highBits(mixed);
  }
  const filterOffset = file.writeAligned(u8.subarray(filter, filter + 8 * filterWords));
  return { filterOffset, filterWords, tableOffset: file.writeAligned(entries.view()) };
}

export class IdReader {
  readonly #contents: IdContents;
  readonly #count: number;

  constructor(private readonly file: PagedFile) {
    this.#contents = file.contents.ids;
    this.#count = file.contents.rootCount;
  }

  /** The documents whose ids have this hash, ascending. */
  candidates(hash: number): readonly number[] {
    const { filterOffset, filterWords } = this.#contents;
    const word = this.file.view(filterOffset + 8 * share(hash, filterWords), 8) >> 2;
    const mixed = mix(hash);
    if (lowBits(mixed) & ~i32[word] || highBits(mixed) & ~i32[word + 1]) return NONE;
    const docs = [];
    for (let index = this.#firstAtLeast(hash); index < this.#count && this.#hashAt(index) === hash; index++) {
      docs.push(i32[this.#entry(index)]);
    }
    return docs;
  }

  /** For merges: appends the ids of the documents that `docMap` keeps. */
  appendTo(entries: ByteVector, docMap: Address): void {
    for (let index = 0; index < this.#count; index++) {
      const entry = this.#entry(index);
      const doc = i32[(docMap >> 2) + i32[entry]];
      if (doc >= 0) appendId(entries, doc, u32[entry + 1]);
    }
  }

  /** Hashes are spread evenly, so a guess from the hash itself lands within a page or two. */
  #firstAtLeast(hash: number): number {
    const guess = share(hash, this.#count);
    const reach = Math.ceil(2 * Math.sqrt(this.#count));
    let low = guess > reach && this.#hashAt(guess - reach) < hash ? guess - reach : 0;
    let high = guess + reach < this.#count && this.#hashAt(guess + reach) >= hash ? guess + reach : this.#count;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#hashAt(middle) < hash) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #hashAt(index: number): number {
    return u32[this.#entry(index) + 1];
  }

  #entry(index: number): number {
    return this.file.view(this.#contents.tableOffset + index * ENTRY_BYTES, ENTRY_BYTES) >> 2;
  }
}
