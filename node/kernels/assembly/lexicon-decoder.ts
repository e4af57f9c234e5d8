// Turns a lexicon's codes back into a source. It knows nothing of JSON.
import { DIGITS, NO_ALPHABET, readText } from "./alphabets";
import { BitReader } from "./bit-stream";
import { bytesCopy } from "./bytes";
import { DECODING_TABLE_BYTES, Huffman } from "./huffman";
import {
  END_OF_SOURCE,
  ESCAPE,
  GLUE_BITS,
  HAS_SEPARATOR,
  Header,
  LEAST_REPEATED_BYTES,
  LETTER_CODES,
  LETTER_CONTEXTS,
  LETTER_CONTEXT_OF,
  MAX_CONTEXTS,
  MAX_GLUES,
  MAX_TEXT_BYTES,
  RECENT_WORDS,
  REPEAT,
  SAME_CONTEXT,
  SHAPE,
  SPELLING,
  SPELLING_BITS,
  VALUE,
} from "./lexicon-format";
import { readSharedDigits } from "./shared-digits";

// A decoder is one allocation. Its parts, by offset:
const LETTER_TABLES: u32 = 0;
const TABLES = LETTER_TABLES + LETTER_CONTEXTS * DECODING_TABLE_BYTES;
/** By rank: bytes. */
const LETTERS = TABLES + MAX_CONTEXTS * DECODING_TABLE_BYTES;
/** By context and the next 8 bits, as u32s: a byte, its code's length, and its context × 1024; or 0 for a longer code. */
const SHORT_LETTERS = LETTERS + LETTER_CODES;
/** By number and by rank: addresses of the copies that follow them. */
const GLUES = SHORT_LETTERS + 4 * LETTER_CODES;
const ENTRIES = GLUES + 4 * MAX_GLUES;

/** More than one code can stand for. */
export const STEP_BYTES: u32 = 2 * MAX_TEXT_BYTES + 32;

const DIGIT_TEXT = memory.data(MAX_TEXT_BYTES + 9);
/** The source's last spelt words, as address and length. */
const RECENT = memory.data(8 * RECENT_WORDS, 8);
let spelledCount: u32 = 0;

export function lexiconDecoderBytes(storedBytes: u32, entryCount: u32): u32 {
  return ENTRIES + 4 * entryCount + storedBytes;
}

function loadShortLetters(letters: usize, lengths: usize): void {
  memory.fill(letters, 0, 4 * 256);
  Huffman.start(lengths, 256, 0, 0);
  for (let byte: u32 = 0; byte < 256; byte++) {
    const bits = <u32>load<u8>(lengths + byte);
    if (bits > 8) continue;
    const first = (Huffman.nextCode(bits) >> 5) << (8 - bits);
    const letter = byte | (bits << 8) | ((<u32>load<u8>(LETTER_CONTEXT_OF + byte)) << 26);
    for (let i = first; i < first + (256 >> bits); i++) store<u32>(letters + (i << 2), letter);
  }
}

/** Copies what a table points to, in the table's order, and returns the end. Each has a head that holds its length. */
function gather(table: usize, count: u32, lengthAt: u32, headBytes: u32, out: usize): usize {
  for (const end = table + (count << 2); table < end; table += 4) {
    const length = headBytes + <u32>load<u8>(load<u32>(table) + lengthAt);
    bytesCopy(out, load<u32>(table), length);
    store<u32>(table, out);
    out += length;
  }
  return out;
}

export function lexiconLoadDecoder(decoder: usize, stored: Header): void {
  let at = changetype<usize>(stored) + offsetof<Header>();
  for (let context: u32 = 0; context < LETTER_CONTEXTS; context++) {
    const table = decoder + LETTER_TABLES + context * DECODING_TABLE_BYTES;
    loadShortLetters(decoder + SHORT_LETTERS + (context << 10), at);
    Huffman.start(at, 256, table, context << 8);
    for (let byte = 0; byte < 256; byte++) store<u8>(decoder + Huffman.nextRank(load<u8>(at++), table), byte, LETTERS);
  }
  for (let glue: u32 = 0; glue < stored.glueCount; glue++, at += 2 + <u32>load<u8>(at, 1)) {
    store<u32>(decoder + (glue << 2), at, GLUES);
  }
  for (let context: u32 = 0, firstRank: u32 = 0; context < stored.contextCount; context++) {
    const table = decoder + TABLES + context * DECODING_TABLE_BYTES;
    const count = load<u32>(at);
    const lengths = at + 4;
    Huffman.start(lengths, count, table, firstRank);
    at = lengths + count;
    for (let i: u32 = 0; i < count; i++, at += 3 + <u32>load<u8>(at)) {
      store<u32>(decoder + (Huffman.nextRank(load<u8>(lengths + i), table) << 2), at, ENTRIES);
    }
    firstRank += count;
  }
  // By rank, the commonest entries share a few cache lines.
  const glues = gather(decoder + ENTRIES, stored.entryCount, 0, 3, decoder + ENTRIES + 4 * stored.entryCount);
  gather(decoder + GLUES, stored.glueCount, 1, 2, glues);
}

function readLetters(decoder: usize, out: usize, length: u32): void {
  let bit = BitReader.bit;
  for (let end = out + length, row: u32 = 0; out < end; out++) {
    const letter = load<u32>(decoder + row + ((<u32>(BitReader.wordAt(bit) >> 56)) << 2), SHORT_LETTERS);
    if (letter) {
      store<u8>(out, letter);
      bit += (letter >> 8) & 15;
      row = letter >> 16;
      continue;
    }
    BitReader.bit = bit;
    const byte = load<u8>(
      decoder + Huffman.read(decoder + LETTER_TABLES + (row >> 10) * DECODING_TABLE_BYTES),
      LETTERS,
    );
    store<u8>(out, byte);
    bit = BitReader.bit;
    row = (<u32>load<u8>(LETTER_CONTEXT_OF + byte)) << 10;
  }
  BitReader.bit = bit;
}

function readSpelled(decoder: usize, spelling: u32, out: usize): usize {
  if ((spelling >> 16) & HAS_SEPARATOR) store<u8>(out++, spelling);
  const method = (spelling >> 16) & (HAS_SEPARATOR - 1);
  const length = (spelling >> 8) & 255;
  if (method >= REPEAT) {
    const recent = RECENT + (((spelledCount - 1 - length) % RECENT_WORDS) << 3);
    bytesCopy(out, load<u32>(recent), load<u32>(recent, 4));
    if (method != REPEAT) store<u8>(out, load<u8>(out) ^ 32);
    return out + load<u32>(recent, 4);
  }
  if (method == NO_ALPHABET) readLetters(decoder, out, length);
  else readText(method, out, length);
  if (length >= LEAST_REPEATED_BYTES) {
    store<u64>(RECENT + ((spelledCount++ % RECENT_WORDS) << 3), ((<u64>length) << 32) | out);
  }
  return out + length;
}

function fillDigits(shape: usize, end: usize, blockEnd: usize, context: u32): void {
  let own: u32 = 0,
    borrowed: u32 = 0;
  for (let at = shape; at < end; at++) {
    own += <u32>(load<u8>(at) == 48);
    borrowed += <u32>(load<u8>(at) == 49);
  }
  if (borrowed) readSharedDigits(blockEnd, context, DIGIT_TEXT);
  readText(DIGITS, DIGIT_TEXT + borrowed, own);
  for (let digit = DIGIT_TEXT; shape < end; shape++) {
    const byte = load<u8>(shape);
    store<u8>(shape, select(load<u8>(digit), byte, (byte | 1) == 49));
    digit += <usize>((byte | 1) == 49);
  }
}

/** Returns the end of the source, or 0 if it passes `limit`, after which there must be `STEP_BYTES` of room. */
export function decodeSource(decoder: usize, codes: usize, blockEnd: usize, out: usize, limit: usize): usize {
  BitReader.start(codes);
  spelledCount = 0;
  for (let context: u32 = 0; out <= limit;) {
    const table = decoder + TABLES + context * DECODING_TABLE_BYTES;
    const entry = <usize>load<u32>(decoder + (Huffman.read(table) << 2), ENTRIES);
    const head = load<u32>(entry) & 0xffffff;
    const kind = (head >> 8) & 7;
    let number = head >> 11;
    if (kind < SPELLING) {
      const start = out;
      v128.store(out, v128.load(entry, 3));
      if ((head & 255) > 16) bytesCopy(out, entry + 3, head & 255);
      out += head & 255;
      if (kind < VALUE) continue;
      if (kind == SHAPE) fillDigits(start, out, blockEnd, context);
    } else if (kind == ESCAPE && BitReader.read(1)) {
      number = BitReader.read(GLUE_BITS);
    } else {
      out = readSpelled(decoder, kind == ESCAPE ? BitReader.read(SPELLING_BITS) : load<u32>(entry, 3), out);
      continue;
    }
    const glue = <usize>load<u32>(decoder + (number << 2), GLUES);
    bytesCopy(out, glue + 2, load<u8>(glue, 1));
    out += load<u8>(glue, 1);
    const next = <u32>load<u8>(glue);
    if (next == END_OF_SOURCE) return out;
    if (next != SAME_CONTEXT) context = next;
  }
  return 0;
}
