// Encodes and decodes blocks of postings. `engine/segment/postings-writer.ts` describes the format.
// An occurrence is 8 bytes: position, then document, so that occurrences sort as integers.
import { BitWriter } from "./bit-stream";
import { Vector, vectorAppend, vectorEndAt, vectorReserve } from "./bytes";
import { bitsFor } from "./packing";
import { readFullBlock, readShortBlock, writeFullBlock, writeShortBlock } from "./postings-coding";

export const BLOCK_DOCS: u32 = 128;
export const NO_MORE_DOCS = 0x7fffffff;
const GAPS = memory.data(512, 16);
const EXTRA_FREQUENCIES = memory.data(512, 16);

/** One term's progress. Mirrored by `PostingsWriter`. */
@unmanaged
class Encoder {
  docFrequency: u32;
  bytes: u32;
  lastDoc: i32;
  /** A text field's length byte per document, or 0 for a keyword. */
  norms: usize;
  out: Vector;
  /** Per block: last document, end, impacts. */
  skips: Vector;
}

function writePositions(at: usize, occurrences: usize, end: usize, bits: i32): usize {
  let pending: u64 = 0;
  let pendingBits = 0;
  for (let last: u64 = u64.MAX_VALUE; occurrences < end; occurrences += 8) {
    const occurrence = load<u64>(occurrences);
    pending |= (<u64>(<u32>occurrence - select<u32>(0, <u32>last, (occurrence ^ last) >> 32 != 0))) << pendingBits;
    last = occurrence;
    pendingBits += bits;
    store<u64>(at, pending);
    at += pendingBits >> 3;
    pending >>= pendingBits & ~7;
    pendingBits &= 7;
  }
  return at + <usize>(pendingBits > 0);
}

function impactsOf(norms: usize, count: u32, doc: i32): u32 {
  let once: u32 = 255,
    twice: u32 = 255,
    often: u32 = 255,
    mostExtra: u32 = 0;
  for (let i: u32 = 0; i < count << 2; i += 4) {
    doc += load<i32>(GAPS + i) + 1;
    const norm = <u32>load<u8>(norms + doc);
    const extra = load<u32>(EXTRA_FREQUENCIES + i);
    once = min(once, select<u32>(norm, 255, extra == 0));
    twice = min(twice, select<u32>(norm, 255, extra == 1));
    often = min(often, select<u32>(norm, 255, extra > 1));
    mostExtra = max(mostExtra, extra);
  }
  return once | (twice << 8) | (often << 16) | (min<u32>(mostExtra + 1, 255) << 24);
}

/** Encodes whole blocks, and if `last` the rest too. Returns the address of the first occurrence that is left. */
export function postingsEncode(encoder: Encoder, occurrences: usize, end: usize, last: bool): usize {
  const isText = encoder.norms != 0;
  while (occurrences < end) {
    let next = occurrences,
      doc = encoder.lastDoc;
    let count: u32 = 0,
      anyGap: u32 = 0,
      anyExtra: u32 = 0,
      anyPosition: u32 = 0;
    for (; count < BLOCK_DOCS && next < end; count++) {
      const first = next;
      const gap = load<i32>(next, 4) - doc - 1;
      doc += gap + 1;
      let position: u32 = 0;
      do {
        anyPosition |= load<u32>(next) - position;
        position = load<u32>(next);
        next += 8;
      } while (next < end && load<i32>(next, 4) == doc);
      const extra = ((<u32>(next - first)) >> 3) - 1;
      store<u32>(GAPS + (count << 2), gap);
      store<u32>(EXTRA_FREQUENCIES + (count << 2), extra);
      anyGap |= gap;
      anyExtra |= extra;
    }
    if (count < BLOCK_DOCS && !last) break;

    const start = vectorReserve(encoder.out, 16 + count * 10 + (isText ? (<u32>(next - occurrences)) >> 1 : 0));
    let at = start;
    const hasSkip = count == BLOCK_DOCS || encoder.docFrequency > 0;
    const impacts = isText && hasSkip ? impactsOf(encoder.norms, count, encoder.lastDoc) : 0;
    const extras = isText ? EXTRA_FREQUENCIES : 0;
    BitWriter.start(at);
    if (isText) BitWriter.write(bitsFor(anyPosition), 5);
    if (count == BLOCK_DOCS) at = writeFullBlock(BitWriter.end(), GAPS, bitsFor(anyGap), extras, bitsFor(anyExtra));
    else at = writeShortBlock(count, GAPS, bitsFor(anyGap), doc - encoder.lastDoc - count, extras);
    if (isText) at = writePositions(at, occurrences, next, bitsFor(anyPosition));
    vectorEndAt(encoder.out, at);
    encoder.bytes += <u32>(at - start);

    if (hasSkip) {
      const skip = vectorAppend(encoder.skips, 12);
      store<i32>(skip, doc);
      store<u32>(skip, encoder.bytes, 4);
      store<u32>(skip, impacts, 8);
    }
    encoder.docFrequency += count;
    encoder.lastDoc = doc;
    occurrences = next;
  }
  return occurrences;
}

/** Writes the skip table of a term that has several blocks. A keyword's only document is kept in the dictionary. */
export function postingsFinish(encoder: Encoder): void {
  const skips = encoder.skips;
  if (encoder.docFrequency > BLOCK_DOCS) {
    for (let part: u32 = 0, parts: u32 = encoder.norms ? 12 : 8; part < parts; part += 4) {
      for (let skip = skips.data, end = skip + skips.length; skip < end; skip += 12) {
        store<u32>(vectorAppend(encoder.out, 4), load<u32>(skip + part));
        encoder.bytes += 4;
      }
    }
  } else if (encoder.docFrequency == 1 && !encoder.norms) {
    encoder.out.length -= encoder.bytes;
    encoder.bytes = 0;
  }
  skips.length = 0;
}

/**
 * Decodes a block's documents, and for text their frequencies. Returns the offset in the block at
 * which its positions start, times 32, plus their width in bits.
 */
export function postingsDecode(block: usize, count: u32, isText: bool, doc: i32, docs: usize, frequencies: usize): u32 {
  if (!isText) frequencies = 0;
  const at =
    count == BLOCK_DOCS
      ? readFullBlock(block + <usize>isText, doc, docs, frequencies)
      : readShortBlock(((<u64>block) << 3) + (isText ? 5 : 0), count, doc, docs, frequencies);
  postingsTerminate(docs, count);
  return ((<u32>(at - block)) << 5) | (isText ? (<u32>load<u8>(block)) >> 3 : 0);
}

export function postingsTerminate(docs: usize, count: u32): void {
  for (let i: u32 = 0; i < 64; i += 16) v128.store(docs + (count << 2) + i, i32x4.splat(NO_MORE_DOCS));
}

function readBits(packed: usize, bit: u32, bits: u32): u32 {
  return (<u32>(load<u64>(packed + (bit >> 3)) >> (bit & 7))) & ((1 << bits) - 1);
}

export function postingsSetBits(docs: usize, count: u32, bitset: usize): void {
  for (const end = docs + (count << 2); docs < end; docs += 4) {
    const doc = load<u32>(docs);
    store<u8>(bitset + (doc >> 3), (<u32>load<u8>(bitset + (doc >> 3))) | (1 << (doc & 7)));
  }
}

const NEW_DOCS = memory.data(512, 16);

/**
 * Appends a decoded block's occurrences under their new document numbers, leaving out those that map to -1. Unless
 * `shift` is negative, it is what the map adds to every number.
 */
export function postingsRemap(
  out: Vector,
  docs: usize,
  frequencies: usize,
  count: u32,
  positions: usize,
  bits: u32,
  docMap: usize,
  shift: i32,
): void {
  let total: u32 = 0;
  for (let i: u32 = 0; i < count << 2; i += 4) {
    const doc = load<i32>(docs + i);
    store<i32>(NEW_DOCS + i, shift < 0 ? load<i32>(docMap + (doc << 2)) : doc + shift);
    total += load<u32>(frequencies + i);
  }
  let at = vectorReserve(out, total << 3);
  // One loop over all occurrences, without a branch that depends on a frequency.
  for (let i: u32 = 0, done: u32 = 0, bit: u32 = 0, position: u32 = 0; total; total--, bit += bits) {
    const doc = load<i32>(NEW_DOCS + i);
    store<u64>(at, ((<u64>doc) << 32) | (position += readBits(positions, bit, bits)));
    at += (<usize>(doc >= 0)) << 3;
    const isLast = ++done == load<u32>(frequencies + i);
    i += (<u32>isLast) << 2;
    done = select<u32>(0, done, isLast);
    position = select<u32>(0, position, isLast);
  }
  vectorEndAt(out, at);
}
