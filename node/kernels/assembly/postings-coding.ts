// The documents and frequencies of one block of postings. `engine/segment/postings-writer.ts` describes the format.
// `gaps` and `extras` are u32s: distances and frequencies, each less one.
import { BitReader, BitWriter } from "./bit-stream";
import { bitsFor, pack, prefixSums, unpack } from "./packing";

const BLOCK_DOCS: u32 = 128;
/** Of a word that starts at any bit. */
const SURE_BITS: u64 = 57;
const MAX_EXCEPTIONS: u32 = 12;

function countAbove(extras: usize, most: i32): u32 {
  let counts = i32x4.splat(0);
  for (let i: u32 = 0; i < BLOCK_DOCS << 2; i += 16) {
    counts = i32x4.sub(counts, i32x4.gt_s(v128.load(extras + i), i32x4.splat(most)));
  }
  counts = i32x4.add(counts, v128.shuffle<i32>(counts, counts, 2, 3, 0, 1));
  return i32x4.extract_lane(counts, 0) + i32x4.extract_lane(counts, 1);
}

/** The width at which the frequencies take least room, with those that do not fit listed as exceptions. */
function frequencyBits(extras: usize, fullBits: i32): i32 {
  let best = fullBits;
  for (let bits = fullBits - 1, bestBytes = fullBits << 4; bits >= 0 && fullBits <= 8; bits--) {
    const exceptions = countAbove(extras, (1 << bits) - 1);
    if (exceptions > MAX_EXCEPTIONS) break;
    const bytes = (bits << 4) + 2 * <i32>exceptions;
    if (bytes >= bestBytes) continue;
    best = bits;
    bestBytes = bytes;
  }
  return best;
}

/** `extras` is 0 for a keyword, and is overwritten. */
export function writeFullBlock(at: usize, gaps: usize, gapBits: i32, extras: usize, extraBits: i32): usize {
  if (!extras) {
    store<u8>(at, gapBits);
    return pack(gaps, BLOCK_DOCS, gapBits, at + 1);
  }
  const bits = frequencyBits(extras, extraBits);
  const exceptions = pack(gaps, BLOCK_DOCS, gapBits, at + 2) + (bits << 4);
  let end = exceptions;
  for (let i: u32 = 0; i < BLOCK_DOCS && bits < extraBits; i++) {
    const extra = load<u32>(extras + (i << 2));
    store<u16>(end, (extra << 8) | i);
    store<u32>(extras + (i << 2), extra & ((1 << bits) - 1));
    end += (<usize>(extra >> bits != 0)) << 1;
  }
  pack(extras, BLOCK_DOCS, bits, exceptions - (bits << 4));
  store<u16>(at, gapBits | (bits << 5) | ((<i32>(end - exceptions)) << 9));
  return end;
}

/** `frequencies` is 0 for a keyword. Returns the end of what it read. */
export function readFullBlock(at: usize, doc: i32, docs: usize, frequencies: usize): usize {
  const head = <u32>load<u16>(at);
  at += frequencies ? 2 : 1;
  unpack(at, BLOCK_DOCS, head & 31, 1, docs);
  prefixSums(docs, BLOCK_DOCS, doc, docs);
  at += (head & 31) << 4;
  if (!frequencies) return at;
  unpack(at, BLOCK_DOCS, (head >> 5) & 31, 1, frequencies);
  at += ((head >> 5) & 31) << 4;
  for (const end = at + ((head >> 10) << 1); at < end; at += 2) {
    store<u32>(frequencies + ((<u32>load<u8>(at)) << 2), <u32>load<u8>(at, 1) + 1);
  }
  return at;
}

export function writeShortBlock(at: usize, count: u32, gaps: usize, gapBits: i32, gapSum: u32, extras: usize): usize {
  // The second bound keeps the unary part of every gap under 16.
  const lowBits = <u32>max(bitsFor((gapSum / count) >> 1), gapBits - 4);
  BitWriter.start(at);
  BitWriter.write(lowBits, 5);
  for (let i: u32 = 0; i < count << 2; i += 4) {
    const gap = load<u32>(gaps + i);
    BitWriter.write((1 << lowBits) | (gap & ((1 << lowBits) - 1)), (gap >> lowBits) + 1 + lowBits);
    if (!extras) continue;
    const frequency = load<u32>(extras + i) + 1;
    BitWriter.write(frequency, 2 * bitsFor(frequency) - 1);
  }
  return BitWriter.end();
}

export function readShortBlock(at: usize, count: u32, doc: i32, docs: usize, frequencies: usize): usize {
  const lowBits = <u64>(load<u8>(at) >> 3);
  let bit = ((<u64>at) << 3) + 5;
  for (let i: u32 = 0; i < count << 2; i += 4) {
    let next = BitReader.wordAt(bit);
    const high = clz(next);
    const bits = high + 1 + lowBits;
    // The 1 that ends the unary part comes along, and stands for one of `high`.
    store<i32>(docs + i, (doc += <i32>(((high - 1) << lowBits) + (next >> (64 - bits))) + 1));
    bit += bits;
    if (!frequencies) continue;
    // The word nearly always holds the frequency too, which spares waiting for another load.
    next <<= bits;
    if (bits + 2 * clz(next) >= SURE_BITS) next = BitReader.wordAt(bit);
    const frequencyBits = 2 * clz(next) + 1;
    store<u32>(frequencies + i, <u32>(next >> (64 - frequencyBits)));
    bit += frequencyBits;
  }
  return <usize>((bit + 7) >> 3);
}
