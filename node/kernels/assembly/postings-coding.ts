// The documents and frequencies of one block of postings. `engine/segment/postings-writer.ts` describes the format.
// `gaps` and `extras` are u32s: distances and frequencies, each less one.
import { BitReader, BitWriter } from "./bit-stream";
import { bitsFor, pack, prefixSums, unpack } from "./packing";

const BLOCK_DOCS: u32 = 128;
/** Of a word that starts at any bit. */
const SURE_BITS: u64 = 57;
const MAX_EXCEPTIONS: u32 = 7;

function countAbove(values: usize, most: i32): u32 {
  let counts = i32x4.splat(0);
  for (let i: u32 = 0; i < BLOCK_DOCS << 2; i += 16) {
    counts = i32x4.sub(counts, i32x4.gt_s(v128.load(values + i), i32x4.splat(most)));
  }
  counts = i32x4.add(counts, v128.shuffle<i32>(counts, counts, 2, 3, 0, 1));
  return i32x4.extract_lane(counts, 0) + i32x4.extract_lane(counts, 1);
}

/** Packs values that need `fullBits` at the least width that leaves only a few exceptions. It overwrites them. */
function writePatched(head: usize, values: usize, fullBits: i32): usize {
  let bits = fullBits;
  while (bits > max(0, fullBits - 8) && countAbove(values, (1 << (bits - 1)) - 1) <= MAX_EXCEPTIONS) bits--;
  const exceptions = head + 1 + (bits << 4);
  const most = i32x4.splat((1 << bits) - 1);
  let end = exceptions;
  for (let i: u32 = 0; i < BLOCK_DOCS && bits < fullBits; i += 32) {
    let wide: u32 = 0;
    for (let j: u32 = 0; j < 32; j += 4)
      wide |= i32x4.bitmask(i32x4.gt_s(v128.load(values + ((i + j) << 2)), most)) << j;
    for (; wide; wide &= wide - 1, end += 2) {
      const index = i + ctz(wide);
      const value = load<u32>(values + (index << 2));
      store<u16>(end, ((value >> bits) << 8) | index);
      store<u32>(values + (index << 2), value & ((1 << bits) - 1));
    }
  }
  store<u8>(head, bits | ((<i32>(end - exceptions)) << 4));
  pack(values, BLOCK_DOCS, bits, head + 1);
  return end;
}

/** Adds 1 to each value. */
function readPatched(at: usize, out: usize): usize {
  const head = <u32>load<u8>(at++);
  const bits = head & 31;
  unpack(at, BLOCK_DOCS, bits, 1, out);
  at += bits << 4;
  for (const end = at + ((head >> 5) << 1); at < end; at += 2) {
    const value = out + ((<u32>load<u8>(at)) << 2);
    store<u32>(value, load<u32>(value) + ((<u32>load<u8>(at, 1)) << bits));
  }
  return at;
}

/** `extras` is 0 for a keyword. Both arrays are overwritten. */
export function writeFullBlock(at: usize, gaps: usize, gapBits: i32, extras: usize, extraBits: i32): usize {
  at = writePatched(at, gaps, gapBits);
  return extras ? writePatched(at, extras, extraBits) : at;
}

/** `frequencies` is 0 for a keyword. Returns the end of what it read. */
export function readFullBlock(at: usize, doc: i32, docs: usize, frequencies: usize): usize {
  at = inline.always(readPatched(at, docs));
  // Between the patches and the sums, so that the processor has stored the former before it loads them as vectors.
  if (frequencies) at = inline.always(readPatched(at, frequencies));
  prefixSums(docs, BLOCK_DOCS, doc, docs);
  return at;
}

/** Goes on with the stream of bits that is being written, and returns its end. */
export function writeShortBlock(count: u32, gaps: usize, gapBits: i32, gapSum: u32, extras: usize): usize {
  // The second bound keeps the unary part of every gap under 16.
  const lowBits = <u32>max(bitsFor((gapSum / count) >> 1), gapBits - 4);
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

/** `bit` is an address in bits. */
export function readShortBlock(bit: u64, count: u32, doc: i32, docs: usize, frequencies: usize): usize {
  const lowBits = BitReader.wordAt(bit) >> 59;
  bit += 5;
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
