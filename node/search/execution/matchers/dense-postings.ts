import { derived } from "../../../engine/segment/derived-cache.js";
import { WINDOW_BYTES, WINDOW_DOCS } from "../../../engine/segment/segment.js";
import type { Segment, TermDictionary } from "../../../engine/segment/segment.js";
import { u8, type Address } from "../../../kernels/heap.js";
import { walkerMark } from "../../../kernels/walker.js";

const DENSE_ONE_IN = 64;
const DENSE_LEAST_DOCS = 256;
/** A bitset is filled this many windows at a time, so that a search of a large segment decodes little beyond its needs. */
const PART_SHIFT = 4;

/** By ordinal. Kept, because a new string would have to be joined and hashed for every search. */
const cacheKeys = new WeakMap<TermDictionary, Map<number, string>>();

/** A dense term's documents are decoded into a cached bitset, which is hardly larger than their list. */
export function isDense(segment: Segment, docFrequency: number): boolean {
  return docFrequency >= DENSE_LEAST_DOCS && docFrequency * DENSE_ONE_IN >= segment.docCount;
}

/** A dense term's bitset of the whole segment, followed by a byte for each part that says whether it has been filled. */
export function denseBitset(segment: Segment, field: string, ordinal: number): Address {
  const dictionary = segment.terms(field)!;
  let keys = cacheKeys.get(dictionary);
  if (!keys) cacheKeys.set(dictionary, (keys = new Map<number, string>()));
  let key = keys.get(ordinal);
  if (!key) keys.set(ordinal, (key = `postings ${ordinal} ${segment.path} ${field}`));
  const flags = segment.windowCount * WINDOW_BYTES;
  const size = flags + (segment.windowCount >> PART_SHIFT) + 1;
  return derived(key, size, (bitset) => u8.fill(0, bitset + flags, bitset + size));
}

/** Makes sure of the windows from `from` up to `to`. It asks for the term's walker only if some are missing. */
export function fillDense(
  segment: Segment,
  bitset: Address,
  from: number,
  to: number,
  term: { walker: Address },
): void {
  const { windowCount, docCount } = segment;
  const flags = bitset + windowCount * WINDOW_BYTES;
  for (let part = from >> PART_SHIFT; part << PART_SHIFT < to; part++) {
    if (u8[flags + part]) continue;
    const first = part << PART_SHIFT;
    const end = Math.min((part + 1) << PART_SHIFT, windowCount);
    u8.fill(0, bitset + first * WINDOW_BYTES, bitset + end * WINDOW_BYTES);
    walkerMark(term.walker, first * WINDOW_DOCS, Math.min(end * WINDOW_DOCS, docCount), bitset);
    u8[flags + part] = 1;
  }
}
