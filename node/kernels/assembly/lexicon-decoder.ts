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

// A decoder is one allocation. Its parts, by offset:
const LETTER_TABLES: u32 = 0;
const TABLES = LETTER_TABLES + LETTER_CONTEXTS * DECODING_TABLE_BYTES;
/** By rank: bytes. */
const LETTERS = TABLES + MAX_CONTEXTS * DECODING_TABLE_BYTES;
/** By number and by rank: addresses in the stored lexicon. */
const GLUES = LETTERS + LETTER_CODES;
const ENTRIES = GLUES + 4 * MAX_GLUES;

/** More than one code can stand for. */
export const STEP_BYTES: u32 = 2 * MAX_TEXT_BYTES + 32;

const DIGIT_TEXT = memory.data(MAX_TEXT_BYTES + 9);
/** The source's last spelt words, as address and length. */
const RECENT = memory.data(8 * RECENT_WORDS, 8);
let spelledCount: u32 = 0;

export function lexiconDecoderBytes(entryCount: u32): u32 {
  return ENTRIES + 4 * entryCount;
}

/** The stored lexicon must stay in place. */
export function lexiconLoadDecoder(decoder: usize, stored: Header): void {
  let at = changetype<usize>(stored) + offsetof<Header>();
  for (let context: u32 = 0; context < LETTER_CONTEXTS; context++) {
    const table = decoder + LETTER_TABLES + context * DECODING_TABLE_BYTES;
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
}

function readLetters(decoder: usize, out: usize, length: u32): void {
  for (let i: u32 = 0, context: u32 = 0; i < length; i++) {
    const byte = load<u8>(decoder + Huffman.read(decoder + LETTER_TABLES + context * DECODING_TABLE_BYTES), LETTERS);
    store<u8>(out + i, byte);
    context = load<u8>(LETTER_CONTEXT_OF + byte);
  }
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

function fillDigits(shape: usize, end: usize): void {
  let count: u32 = 0;
  for (let at = shape; at < end; at++) count += <u32>(load<u8>(at) == 48);
  readText(DIGITS, DIGIT_TEXT, count);
  for (let digit = DIGIT_TEXT; shape < end; shape++) {
    const byte = load<u8>(shape);
    store<u8>(shape, select(load<u8>(digit), byte, byte == 48));
    digit += <usize>(byte == 48);
  }
}

/** Returns the end of the source, or 0 if it passes `limit`, after which there must be `STEP_BYTES` of room. */
export function decodeSource(decoder: usize, codes: usize, out: usize, limit: usize): usize {
  BitReader.start(codes);
  spelledCount = 0;
  for (let table = decoder + TABLES; out <= limit;) {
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
      if (kind == SHAPE) fillDigits(start, out);
    } else if (kind == ESCAPE && BitReader.read(1)) {
      number = BitReader.read(GLUE_BITS);
    } else {
      out = readSpelled(decoder, kind == ESCAPE ? BitReader.read(SPELLING_BITS) : load<u32>(entry, 3), out);
      continue;
    }
    const glue = <usize>load<u32>(decoder + (number << 2), GLUES);
    bytesCopy(out, glue + 2, load<u8>(glue, 1));
    out += load<u8>(glue, 1);
    const context = <u32>load<u8>(glue);
    if (context == END_OF_SOURCE) return out;
    if (context != SAME_CONTEXT) table = decoder + TABLES + context * DECODING_TABLE_BYTES;
  }
  return 0;
}
