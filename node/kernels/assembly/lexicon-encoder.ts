// Writes a source as a lexicon's codes. Each value takes the first way that the lexicon has for it: whole, by its shape,
// or piece by piece, spelling out the pieces that it lacks. Training runs the same code.
import { DIGITS, NO_ALPHABET, alphabetOf, writeText } from "./alphabets";
import { BitWriter } from "./bit-stream";
import { Vector, commonPrefix, vectorEndAt, vectorReserve } from "./bytes";
import { Huffman } from "./huffman";
import {
  END_OF_SOURCE,
  ESCAPE,
  GLUE_BITS,
  HAS_SEPARATOR,
  LEAST_REPEATED_BYTES,
  LETTER_CONTEXT_OF,
  MAX_GLUES,
  MAX_TEXT_BYTES,
  PIECE,
  RECENT_WORDS,
  REPEAT,
  REPEAT_IN_OTHER_CASE,
  SAME_CONTEXT,
  SHAPE,
  SPELLING,
  SPELLING_BITS,
  VALUE,
} from "./lexicon-format";
import { Entry, GLUE, Lexicon, MAX_TRAINED_ENTRIES, UNKNOWN_GLUE, UNKNOWN_LAST_GLUE, keyOf } from "./lexicon-table";
import { borrow, gatherDigits, sharedBytes } from "./shared-digits";
import { BATCH_PIECES, Scanner } from "./source-scanner";

/** More than the codes of any one value or piece. */
const STEP_BYTES: u32 = 512;
const LEAST_PHRASE_USES: u32 = 5;
const LEAST_BORROWED_DIGITS: u32 = 3;

const TEXT = memory.data(MAX_TEXT_BYTES + 17, 16);
/** The source's last spelt words, as address and length; and by a hash of each, its place among them. */
const RECENT = memory.data(8 * RECENT_WORDS, 8);
const RECENT_PLACES = memory.data(256);
/** Per piece of a batch: its end; and its entry if that was quickly found, then its bit among successors. */
const PIECE_ENDS = memory.data(4 * BATCH_PIECES, 4);
const GUESSES = memory.data(8 * BATCH_PIECES, 8);

let spelledCount: u32 = 0;
let codes = changetype<Vector>(0);
let codesLimit: usize = 0;
/** The source's length; or -1 once its codes are longer, after which they are thrown away. */
let allowedBytes: i32 = 0;

function makeRoom(): void {
  vectorEndAt(codes, BitWriter.at);
  if (<i32>codes.length > allowedBytes) {
    allowedBytes = -1;
    codes.length = 0;
  }
  BitWriter.at = vectorReserve(codes, 4 * STEP_BYTES);
  store<u64>(BitWriter.at, bswap<u64>(BitWriter.pending));
  codesLimit = codes.data + codes.capacity - STEP_BYTES;
}

function emit(lexicon: Lexicon, entry: Entry): void {
  if (lexicon.isTraining) entry.code++;
  else Huffman.write(entry.code);
}

/** For an entry that the context may lack. `text` is a spelling, or 0. */
function emitOrEscape(lexicon: Lexicon, context: u32, key: u32, text: u32, escaped: u32, bits: u32): void {
  let entry = lexicon.find(key, i32x4.replace_lane(i32x4.splat(0), 0, text), 0);
  if (!entry.key && lexicon.isTraining) {
    store<u32>(TEXT, text);
    lexicon.addCopy(entry, key, TEXT, MAX_TRAINED_ENTRIES);
  }
  const isKnown = entry.key != 0;
  if (!isKnown) entry = lexicon.findText(keyOf(context, ESCAPE, 0, 0), 0);
  emit(lexicon, entry);
  if (!isKnown) BitWriter.write(escaped, 1 + bits);
}

/** The method and length that repeat a recent word, or else 0, and the word becomes a recent one. */
function repeatOf(word: usize, length: u32): u32 {
  const hashed = RECENT_PLACES + ((((load<u32>(word) | 32) + length) * 0x9e3779b1) >> 24);
  const place = <u32>load<u8>(hashed);
  const earlier = <usize>load<u32>(RECENT + (place << 3));
  if (place < spelledCount && load<u32>(RECENT + (place << 3), 4) == length) {
    const difference = load<u8>(earlier) ^ load<u8>(word);
    if ((difference & ~32) == 0 && commonPrefix(earlier + 1, word + 1, length - 1) == length - 1) {
      return ((difference ? REPEAT_IN_OTHER_CASE : REPEAT) << 8) | ((spelledCount - 1 - place) % RECENT_WORDS);
    }
  }
  const next = spelledCount++ % RECENT_WORDS;
  store<u8>(hashed, next);
  store<u64>(RECENT + (next << 3), ((<u64>length) << 32) | word);
  return 0;
}

function writeLetters(lexicon: Lexicon, word: usize, end: usize): void {
  const isTraining = lexicon.isTraining;
  for (let context: u32 = 0; word < end; word++) {
    const byte = <u32>load<u8>(word);
    const letter = lexicon.letters + (((context << 8) | byte) << 2);
    if (isTraining) store<u32>(letter, load<u32>(letter) + 4);
    else Huffman.write(load<u32>(letter));
    context = load<u8>(LETTER_CONTEXT_OF + byte);
  }
}

function spell(lexicon: Lexicon, context: u32, piece: usize, end: usize): void {
  const first = <u32>load<u8>(piece);
  const hasSeparator = first < 0x80 && !load<u8>(LETTER_CONTEXT_OF + first);
  const word = piece + <usize>hasSeparator;
  const length = <u32>(end - word);
  let how = length >= LEAST_REPEATED_BYTES ? repeatOf(word, length) : 0;
  if (!how) {
    const digits = Scanner.digitBits(word, length);
    how = ((digits ? alphabetOf(word, length, NO_ALPHABET) : NO_ALPHABET) << 8) | length;
  }
  const spelling = (how << 8) | (hasSeparator ? (HAS_SEPARATOR << 16) | first : 0);
  emitOrEscape(lexicon, context, keyOf(context, SPELLING, 0, 3), spelling, spelling, SPELLING_BITS);
  if (how >> 8 == NO_ALPHABET) writeLetters(lexicon, word, end);
  else if (how >> 8 < NO_ALPHABET) writeText(how >> 8, word, length);
}

/** It has no branch on what it finds, so the processor waits for all its cache misses at once. */
function guessEntries(lexicon: Lexicon, base: u32, text: usize, count: u32): void {
  for (let i: u32 = 0; i < count; i++) {
    const length = load<u32>(PIECE_ENDS + (i << 2)) - <u32>text;
    const head = Lexicon.headOf(text, length);
    const hash = Lexicon.hashOf(base | length, head, text);
    const home = changetype<usize>(lexicon.homeOf(hash));
    const difference =
      (changetype<Entry>(home).key ^ (base | length)) | (<u32>v128.any_true(v128.xor(v128.load(home), head)));
    store<u32>(GUESSES + (i << 3), home & -(<u32>((difference | (<u32>(length > 16))) == 0)));
    store<u32>(GUESSES + (i << 3), Lexicon.successorBit(hash), 4);
    text += length;
  }
  store<u32>(GUESSES + (count << 3), 0, 4);
}

/** The entry for a piece, or for a phrase that lengthens `start`; or null. */
function findPieces(lexicon: Lexicon, base: u32, text: usize, end: usize, start: Entry | null): Entry | null {
  const length = <u32>(end - text);
  if (length > MAX_TEXT_BYTES) return null;
  const entry = lexicon.find(base | length, Lexicon.headOf(text, length), text);
  if (entry.key) return entry;
  // A phrase must be a fair share of the uses of its start, or it is only chance.
  const threshold = start ? LEAST_PHRASE_USES + (start.code >> 4) : 2;
  return lexicon.sightings && lexicon.learn(entry, base | length, text, threshold) ? entry : null;
}

function writePieces(lexicon: Lexicon, context: u32, text: usize, end: usize): void {
  const base = keyOf(context, PIECE, 0, 0);
  const isTraining = lexicon.isTraining;
  const usesToLengthen = lexicon.sightings ? LEAST_PHRASE_USES : u32.MAX_VALUE;
  while (text < end) {
    const count = (<u32>(Scanner.cutPieces(text, end, PIECE_ENDS) - PIECE_ENDS)) >> 2;
    guessEntries(lexicon, base, text, count);
    for (let i: u32 = 0; i < count; text = load<u32>(PIECE_ENDS + (i++ << 2))) {
      if (BitWriter.at > codesLimit) makeRoom();
      let entry = changetype<Entry | null>(load<u32>(GUESSES + (i << 3)));
      if (!entry) entry = findPieces(lexicon, base, text, load<u32>(PIECE_ENDS + (i << 2)), null);
      if (!entry) {
        spell(lexicon, context, text, load<u32>(PIECE_ENDS + (i << 2)));
        continue;
      }
      let longest: Entry = entry;
      for (; ; i++) {
        const next = load<u32>(GUESSES + (i << 3), 12);
        if (!(longest.successors & next) && (longest.code < usesToLengthen || !next)) break;
        const longer = findPieces(lexicon, base, text, load<u32>(PIECE_ENDS + (i << 2), 4), longest);
        if (!longer) break;
        if (isTraining) longest.successors |= next;
        longest = longer;
      }
      if (isTraining) longest.code++;
      else Huffman.write(longest.code);
    }
  }
}

function writeWhole(lexicon: Lexicon, context: u32, value: usize, length: u32, glue: u32): bool {
  if (length > load<u8>(lexicon.longest + (context << 1))) return false;
  const key = keyOf(context, VALUE, glue, length);
  const entry = lexicon.find(key, Lexicon.headOf(value, length), value);
  if (!entry.key && !(lexicon.sightings && lexicon.learn(entry, key, value, length < 7 ? 5 : 2))) return false;
  emit(lexicon, entry);
  return true;
}

/** The digits of its first `borrowed` bytes are the block's. */
function writeShapeFrom(lexicon: Lexicon, key: u32, value: usize, borrowed: u32): bool {
  const length = key & 255;
  for (let i: u32 = 0; i < length; i += 16) {
    const bytes = v128.load(value + i);
    const isBorrowed = Lexicon.firstBytes(borrowed - min(borrowed, i));
    v128.store(TEXT + i, v128.bitselect(i8x16.sub(i8x16.splat(48), isBorrowed), bytes, Scanner.within(bytes, 48, 10)));
  }
  const entry = lexicon.findText(key, TEXT);
  if (!entry.key && !(lexicon.sightings && lexicon.learn(entry, key, TEXT, 4))) return false;
  emit(lexicon, entry);
  writeText(DIGITS, TEXT, gatherDigits(value + borrowed, value + length, TEXT));
  return true;
}

function writeShape(lexicon: Lexicon, context: u32, value: usize, length: u32, glue: u32): bool {
  if (length > load<u8>(lexicon.longest + (context << 1), 1)) return false;
  let anyDigit: u32 = 0;
  for (let i: u32 = 0; i < length; i += 16) anyDigit |= Scanner.digitBits(value + i, length - i);
  if (!anyDigit) return false;
  const key = keyOf(context, SHAPE, glue, length);
  const shared = sharedBytes(context, value, length);
  if (
    popcnt(Scanner.digitBits(value, shared)) < LEAST_BORROWED_DIGITS ||
    !writeShapeFrom(lexicon, key, value, shared)
  ) {
    return writeShapeFrom(lexicon, key, value, 0);
  }
  borrow(context, shared);
  return true;
}

/** The number of the glue that the scanner has just passed. */
function findGlue(lexicon: Lexicon, text: usize, isLast: bool): u32 {
  const length = <u32>(Scanner.value - text);
  const unknown = isLast ? UNKNOWN_LAST_GLUE : UNKNOWN_GLUE;
  if (length > MAX_TEXT_BYTES) return unknown;
  const key = keyOf(0, GLUE, <u32>isLast, length);
  const entry = lexicon.find(key, Lexicon.headOf(text, length), text);
  if (entry.key) return entry.code;
  if (!lexicon.sightings || lexicon.glueCount == MAX_GLUES || !lexicon.learn(entry, key, text, 3)) return unknown;
  const name = Scanner.name;
  const context = isLast ? END_OF_SOURCE : name ? lexicon.contextOf(name, Scanner.nameLength) : SAME_CONTEXT;
  return (entry.code = lexicon.addGlue(context, text, length));
}

/** Replaces the contents of `out`. Returns false if the codes are of no use, being longer than the source. */
export function encodeSource(lexicon: Lexicon, value: usize, end: usize, out: Vector): bool {
  codes = out;
  allowedBytes = <i32>(end - value);
  BitWriter.start(out.data);
  makeRoom();
  spelledCount = 0;
  Scanner.start(value);
  for (let context: u32 = 0; context != END_OF_SOURCE; value = Scanner.value) {
    const valueEnd = Scanner.valueEnd;
    const length = <u32>(valueEnd - value);
    Scanner.next(end);
    const glue = findGlue(lexicon, valueEnd, Scanner.value == end);
    const isKnown = glue > UNKNOWN_LAST_GLUE;
    const isWritten =
      isKnown &&
      (writeWhole(lexicon, context, value, length, glue) || writeShape(lexicon, context, value, length, glue));
    if (!isWritten) {
      writePieces(lexicon, context, value, isKnown ? valueEnd : Scanner.value);
      emitOrEscape(lexicon, context, keyOf(context, VALUE, glue, 0), 0, MAX_GLUES | glue, GLUE_BITS);
    }
    const next = <u32>load<u8>(load<u32>(lexicon.glues + (glue << 2)));
    if (next != SAME_CONTEXT) context = next;
    if (BitWriter.at > codesLimit) makeRoom();
  }
  vectorEndAt(out, BitWriter.end());
  return <i32>out.length <= allowedBytes;
}
