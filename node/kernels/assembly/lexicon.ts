// Compresses with a fixed list of byte strings: the longest entry at each position, in a canonical Huffman code.
// `engine/segment/lexicon.ts` describes the format.
import { bytesCopy, commonPrefix, partialWord, readVarint, varintEnd, writeVarint } from "./bytes";

const MAX_ENTRIES: u32 = 32768;
const MAX_ENTRY_BYTES: u32 = 32;
const GOLDEN: u64 = 0x9e3779b97f4a7c15;

// An encoder is one zeroed allocation. Its parts, by offset:
const ENTRY_COUNT = 0;
const TEXT_BYTES = 4;
/** By hash of the first 8 bytes: bit `n - 1` is set if there may be an entry of `n` bytes. */
const LONG_LENGTHS = 16;
/** The same, by the first 3 bytes, for entries of 3 to 7. */
const SHORT_LENGTHS = LONG_LENGTHS + 4 * 16384;
/** By their value: the entries of one byte and of two, plus 1. */
const SINGLES = SHORT_LENGTHS + 65536;
const PAIRS = SINGLES + 2 * 256;
/** Open addressing, for longer entries: 16 bits of the hash, then the entry plus 1. */
const SLOTS = PAIRS + 2 * 65536;
/** Per entry: text offset × 64 + length, then code × 32 + its length. */
const ENTRIES = SLOTS + 4 * 65536;
const TEXT = ENTRIES + 8 * MAX_ENTRIES;

export function lexiconEncoderBytes(): u32 {
  return TEXT + MAX_ENTRIES * MAX_ENTRY_BYTES;
}

export function lexiconClear(encoder: usize): void {
  memory.fill(encoder, 0, ENTRIES);
}

function longLengthsAt(encoder: usize, word: u64): usize {
  return encoder + LONG_LENGTHS + ((<u32>((word * GOLDEN) >> 50)) << 2);
}

function shortLengthsAt(encoder: usize, word: u64): usize {
  return encoder + SHORT_LENGTHS + <u32>(((word << 40) * 0x9e3779) >> 48);
}

function hashOf(text: usize, length: u32): u32 {
  const last = length > 8 ? load<u64>(text + length - 8) : 0;
  const hash = ((partialWord(text, length) + length) * GOLDEN) ^ last;
  return <u32>(((hash ^ (hash >> 29)) * GOLDEN) >> 32);
}

export function lexiconEntryLength(encoder: usize, entry: u32): u32 {
  return load<u32>(encoder + (entry << 3), ENTRIES) & 63;
}

export function lexiconEntryText(encoder: usize, entry: u32): usize {
  return encoder + TEXT + (load<u32>(encoder + (entry << 3), ENTRIES) >> 6);
}

/** Entries are numbered in the order in which they are added. */
export function lexiconAdd(encoder: usize, text: usize, length: u32, code: u32, codeBits: u32): void {
  const entry = load<u32>(encoder, ENTRY_COUNT);
  const offset = load<u32>(encoder, TEXT_BYTES);
  store<u32>(encoder, entry + 1, ENTRY_COUNT);
  store<u32>(encoder, offset + length, TEXT_BYTES);
  store<u32>(encoder + (entry << 3), (offset << 6) | length, ENTRIES);
  store<u32>(encoder + (entry << 3), (code << 5) | codeBits, ENTRIES + 4);
  bytesCopy(encoder + TEXT + offset, text, length);
  if (length == 1) {
    store<u16>(encoder + ((<u32>load<u8>(text)) << 1), entry + 1, SINGLES);
  } else if (length == 2) {
    store<u16>(encoder + ((<u32>load<u16>(text)) << 1), entry + 1, PAIRS);
  } else {
    const bit: u32 = 1 << (length - 1);
    const word = load<u64>(text);
    if (length >= 8) store<u32>(longLengthsAt(encoder, word), load<u32>(longLengthsAt(encoder, word)) | bit);
    else store<u8>(shortLengthsAt(encoder, word), (<u32>load<u8>(shortLengthsAt(encoder, word))) | bit);
    const hash = hashOf(text, length);
    let slot = hash & 0xffff;
    while (load<u32>(encoder + (slot << 2), SLOTS)) slot = (slot + 1) & 0xffff;
    store<u32>(encoder + (slot << 2), (hash & 0xffff0000) | (entry + 1), SLOTS);
  }
}

/** The longest entry that the `left` bytes at `text` start with, times 64, plus its length. */
function longestEntry(encoder: usize, text: usize, left: u32): u32 {
  const word = load<u64>(text);
  let lengths = load<u32>(longLengthsAt(encoder, word)) | (<u32>load<u8>(shortLengthsAt(encoder, word)));
  if (left < MAX_ENTRY_BYTES) lengths &= (1 << left) - 1;
  while (lengths) {
    const length = 32 - clz(lengths);
    lengths ^= 1 << (length - 1);
    const hash = hashOf(text, length);
    for (let slot = hash & 0xffff; ; slot = (slot + 1) & 0xffff) {
      const found = load<u32>(encoder + (slot << 2), SLOTS);
      if (!found) break;
      if ((found ^ hash) >> 16) continue;
      const entry = (found & 0xffff) - 1;
      if (lexiconEntryLength(encoder, entry) != length) continue;
      if (commonPrefix(text, lexiconEntryText(encoder, entry), length) == length) return (entry << 6) | length;
    }
  }
  const pair = left > 1 ? <u32>load<u16>(encoder + (((<u32>word) & 0xffff) << 1), PAIRS) : 0;
  return pair ? ((pair - 1) << 6) | 2 : ((<u32>load<u16>(encoder + (((<u32>word) & 0xff) << 1), SINGLES) - 1) << 6) | 1;
}

/** Writes at most 16 bytes more than twice the input, and returns their end. */
export function lexiconEncode(encoder: usize, text: usize, bytes: u32, out: usize): usize {
  out = writeVarint(out, bytes);
  let pending: u64 = 0;
  let pendingBits: u32 = 0;
  for (const end = text + bytes; text < end;) {
    const found = longestEntry(encoder, text, <u32>(end - text));
    text += found & 63;
    const code = load<u32>(encoder + ((found >> 6) << 3), ENTRIES + 4);
    pendingBits += code & 31;
    pending |= (<u64>(code >> 5)) << (64 - pendingBits);
    store<u64>(out, bswap<u64>(pending));
    out += pendingBits >> 3;
    pending <<= pendingBits & ~7;
    pendingBits &= 7;
  }
  return out + <usize>(pendingBits > 0);
}

function isWordByte(byte: u32): bool {
  return (byte | 32) - 97 < 26 || byte - 48 < 10 || byte > 127;
}

/** Whether the bytes reach from one word into another without ending where a word does. */
function cutsAcrossWords(text: usize, length: u32): bool {
  if (!isWordByte(load<u8>(text + length - 1)) || !isWordByte(load<u8>(text + length))) return false;
  for (let i: u32 = 1; i < length; i++) if (load<u8>(text + i) == 32) return true;
  return false;
}

/**
 * Reads a sample, and joins two entries into a new one once they have followed each other `threshold` times.
 * `pairCounts` is 2^20 zeroed u32s: a tag of the pair, and its count in the low byte.
 */
export function lexiconGrow(encoder: usize, text: usize, bytes: u32, threshold: u32, pairCounts: usize): void {
  let previous: u32 = 0;
  for (const end = text + bytes; text < end && load<u32>(encoder, ENTRY_COUNT) < MAX_ENTRIES;) {
    let found = longestEntry(encoder, text, <u32>(end - text));
    const start = text - (previous & 63);
    text += found & 63;
    const length = <u32>(text - start);
    if (previous && length <= MAX_ENTRY_BYTES && !cutsAcrossWords(start, length)) {
      const hash = (((<u64>previous) << 32) | found) * GOLDEN;
      const counter = pairCounts + ((<u32>(hash >> 44)) << 2);
      const tag = (<u32>(hash >> 12)) & ~0xff;
      const count = (load<u32>(counter) & ~0xff) == tag ? (load<u32>(counter) & 0xff) + 1 : 1;
      store<u32>(counter, tag | (count % threshold));
      if (count == threshold && (longestEntry(encoder, start, length) & 63) < length) {
        found = (load<u32>(encoder, ENTRY_COUNT) << 6) | length;
        lexiconAdd(encoder, start, length, 0, 0);
      }
    }
    previous = found;
  }
}

/** Adds to each entry's u32 in `uses` how often it would encode the text, and returns the number of entries. */
export function lexiconCount(encoder: usize, text: usize, bytes: u32, uses: usize): u32 {
  for (const end = text + bytes; text < end;) {
    const found = longestEntry(encoder, text, <u32>(end - text));
    text += found & 63;
    store<u32>(uses + ((found >> 6) << 2), load<u32>(uses + ((found >> 6) << 2)) + 1);
  }
  return load<u32>(encoder, ENTRY_COUNT);
}

// A decoder, by offset. `engine/segment/lexicon.ts` fills it in.
/** Per code length from 1, as u16s: the first 15 bits of the least code that is longer. */
const LIMITS = 0;
/** Per code length from 1, as i32s: what turns a code into its entry. */
const BIASES = 32;
/** Per entry: the offset of its text in the decoder × 64 + its length. */
const EXTENTS = 96;

export function lexiconDecodedBytes(block: usize): u32 {
  return <u32>readVarint(block);
}

/** Writes up to 32 bytes past the end of the text. */
export function lexiconDecode(decoder: usize, block: usize, out: usize): void {
  const end = out + <u32>readVarint(block);
  const codes = varintEnd;
  const shortLimits = v128.load(decoder, LIMITS);
  const longLimits = v128.load(decoder, LIMITS + 16);
  for (let bit: u64 = 0; out < end;) {
    const next = <u32>((bswap<u64>(load<u64>(codes + <usize>(bit >> 3))) << (bit & 7)) >> 48);
    const head = i16x8.splat(<i16>(next >> 1));
    // Counting the limits needs no table, so a cache miss on one entry does not hold up the next.
    const exceeded = i8x16.narrow_i16x8_s(i16x8.ge_u(head, shortLimits), i16x8.ge_u(head, longLimits));
    const extraBits = <u32>popcnt(i8x16.bitmask(exceeded));
    bit += extraBits + 1;
    const entry = (next >> (15 - extraBits)) + load<u32>(decoder + (extraBits << 2), BIASES);
    const extent = load<u32>(decoder + (entry << 2), EXTENTS);
    v128.store(out, v128.load(decoder + (extent >> 6)));
    v128.store(out, v128.load(decoder + (extent >> 6), 16), 16);
    out += extent & 63;
  }
}
