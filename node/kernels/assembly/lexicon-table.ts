// A lexicon as the encoder holds it: a hash table of entries, which can also learn new ones.
import { bytesCopy, commonPrefix } from "./bytes";
import { Huffman } from "./huffman";
import {
  END_OF_SOURCE,
  ESCAPE,
  Header,
  LETTER_CODES,
  MAX_CONTEXTS,
  MAX_GLUES,
  PIECE,
  SHAPE,
  VALUE,
} from "./lexicon-format";
import { Scanner } from "./source-scanner";

// Two more kinds of entry, whose codes are numbers: of a glue, and of the context of a field's name.
export const GLUE: u32 = 5;
export const FIELD: u32 = 6;
/** Glues without text, for where the real one is unknown and has been written as pieces. */
export const UNKNOWN_GLUE: u32 = 0;
export const UNKNOWN_LAST_GLUE: u32 = 1;

export const SLOT_BYTES: u32 = 32;
export const MAX_SLOTS: u32 = 1 << 16;
const MAX_ENTRIES: u32 = 48_000;
/** Spellings and glues may go on past the limit on learning: escaping them costs more than any word saves. */
export const MAX_TRAINED_ENTRIES: u32 = 56_000;
export const SIGHTING_BYTES: u32 = 1 << 20;
export const LEARNT_TEXT_BYTES: u32 = 1 << 20;
const GOLDEN: u64 = 0x9e3779b97f4a7c15;
const IN_USE: u32 = 1 << 31;

/** The first 16 bytes of the text come first, so that most entries are matched within one cache line. */
@unmanaged
export class Entry {
  headLow: u64;
  headHigh: u64;
  /** See `keyOf`. */
  key: u32;
  /** In training, its uses. */
  code: u32;
  text: usize;
  /** A filter of the pieces that lengthen it to another entry: see `successorBit`. */
  successors: u32;
}

/** Its low bits are an entry's head in a stored lexicon. */
export function keyOf(context: u32, kind: u32, glue: u32, length: u32): u32 {
  return IN_USE | (context << 23) | (glue << 11) | (kind << 8) | length;
}

/** Its arrays follow it, in one allocation. */
@unmanaged
export class Lexicon extends Header {
  slotMask: u32;
  /** Whether every spelling and glue that a context lacks is added to it. */
  isTraining: bool;
  /** While it learns: per hash, a tag and a count of sightings, a byte each. Otherwise 0. */
  sightings: usize;
  freeText: usize;
  freeTextEnd: usize;

  /** Per glue, an address: of its context, its length and its text. */
  @inline get glues(): usize {
    return changetype<usize>(this) + 64;
  }
  /** Per context, two bytes: the lengths of its longest value and shape. */
  @inline get longest(): usize {
    return this.glues + 4 * MAX_GLUES;
  }
  /** By context and byte, u32s: codes, or in training uses. */
  @inline get letters(): usize {
    return this.longest + 512;
  }
  @inline get slots(): usize {
    return (this.letters + 4 * LETTER_CODES + 63) & ~63;
  }

  /** A mask. */
  @inline static firstBytes(count: u32): v128 {
    const places = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return i8x16.lt_s(places, i8x16.splat(<i8>min<u32>(count, 16)));
  }

  @inline static headOf(text: usize, length: u32): v128 {
    return v128.and(v128.load(text), Lexicon.firstBytes(length));
  }

  /** `text` is read only past its head. */
  @inline static hashOf(key: u32, head: v128, text: usize): u64 {
    let hash = (<u64>i64x2.extract_lane(head, 0) + rotl<u64>(key, 29)) * GOLDEN;
    hash = (rotl<u64>(hash, 31) ^ (<u64>i64x2.extract_lane(head, 1))) * GOLDEN;
    return (key & 255) > 16 ? hashTail(hash, text, key & 255) : hash;
  }

  @inline static successorBit(hash: u64): u32 {
    return 1 << u32(hash >> 40);
  }

  @inline homeOf(hash: u64): Entry {
    return changetype<Entry>(this.slots + ((<u32>(hash >> 48)) & this.slotMask) * SLOT_BYTES);
  }

  /** The entry, or else the free slot for it, whose key is 0. */
  @inline find(key: u32, head: v128, text: usize): Entry {
    const length = key & 255;
    const hash = Lexicon.hashOf(key, head, text);
    let entry: Entry;
    for (let slot = <u32>(hash >> 48); ; slot++) {
      entry = changetype<Entry>(this.slots + (slot & this.slotMask) * SLOT_BYTES);
      if (entry.key == 0) break;
      if (entry.key != key || v128.any_true(v128.xor(v128.load(changetype<usize>(entry)), head))) continue;
      if (length <= 16 || commonPrefix(entry.text, text, length) == length) break;
    }
    return entry;
  }

  findText(key: u32, text: usize): Entry {
    return this.find(key, Lexicon.headOf(text, key & 255), text);
  }

  /** Counts what `find` missed, and adds it on its `threshold`th sighting. */
  learn(entry: Entry, key: u32, text: usize, threshold: u32): bool {
    const hash = hashText(key, text);
    const cell = this.sightings + ((<u32>(hash >> 20)) & (SIGHTING_BYTES - 2));
    const tag = <u8>(hash >> 40);
    const count = load<u8>(cell) == tag ? min<u32>(<u32>load<u8>(cell, 1) + 1, 255) : 1;
    store<u8>(cell, tag);
    store<u8>(cell, count, 1);
    return count >= threshold && this.addCopy(entry, key, text, MAX_ENTRIES);
  }

  /** Fails if there are `limit` entries already. */
  addCopy(entry: Entry, key: u32, text: usize, limit: u32): bool {
    if (this.entryCount >= limit || this.freeText + 1024 > this.freeTextEnd) return false;
    bytesCopy(this.freeText, text, key & 255);
    this.fill(entry, key, this.freeText);
    this.freeText += key & 255;
    return true;
  }

  fill(entry: Entry, key: u32, text: usize): void {
    v128.store(changetype<usize>(entry), Lexicon.headOf(text, key & 255));
    entry.key = key;
    entry.text = text;
    this.entryCount++;
  }

  /** Returns its number. It is the entry that was added last, so there is room for its text. */
  addGlue(context: u32, text: usize, length: u32): u32 {
    const glue = this.freeText;
    store<u8>(glue, context);
    store<u8>(glue, length, 1);
    bytesCopy(glue + 2, text, length);
    this.freeText += 2 + length;
    store<u32>(this.glues + (this.glueCount << 2), glue);
    return this.glueCount++;
  }

  addContext(): u32 {
    const key = keyOf(this.contextCount, ESCAPE, 0, 0);
    this.fill(this.findText(key, 0), key, 0);
    return this.contextCount++;
  }

  /** Context 0 serves the fields that there is no room for. */
  contextOf(name: usize, length: u32): u32 {
    const key = keyOf(0, FIELD, 0, length);
    const entry = this.findText(key, name);
    if (!entry.key && this.contextCount < MAX_CONTEXTS && this.addCopy(entry, key, name, MAX_ENTRIES)) {
      entry.code = this.addContext();
    }
    return entry.code;
  }

  clear(slotCount: u32): void {
    const start = changetype<usize>(this);
    memory.fill(start, 0, this.slots + slotCount * SLOT_BYTES - start);
    this.slotMask = slotCount - 1;
  }
}

function hashTail(hash: u64, text: usize, length: u32): u64 {
  for (let at: u32 = 16; at + 8 < length; at += 8) hash = (rotl<u64>(hash, 31) ^ load<u64>(text + at)) * GOLDEN;
  return (rotl<u64>(hash, 31) ^ load<u64>(text + length - 8)) * GOLDEN;
}

function hashText(key: u32, text: usize): u64 {
  return Lexicon.hashOf(key, Lexicon.headOf(text, key & 255), text);
}

export function lexiconEncoderBytes(): u32 {
  return <u32>changetype<Lexicon>(0).slots + 64 + MAX_SLOTS * SLOT_BYTES;
}

function loadGlues(lexicon: Lexicon, at: usize, count: u32): usize {
  for (let glue: u32 = 0; glue < count; glue++, at += 2 + <u32>load<u8>(at, 1)) {
    store<u32>(lexicon.glues + (glue << 2), at);
    if (glue <= UNKNOWN_LAST_GLUE) continue;
    const key = keyOf(0, GLUE, <u32>(load<u8>(at) == END_OF_SOURCE), load<u8>(at, 1));
    const entry = lexicon.findText(key, at + 2);
    lexicon.fill(entry, key, at + 2);
    entry.code = glue;
  }
  return at;
}

function swap(a: usize, b: usize): void {
  for (let i: u32 = 0; i < SLOT_BYTES; i += 16) {
    const part = v128.load(a + i);
    v128.store(a + i, v128.load(b + i));
    v128.store(b + i, part);
  }
}

function linkPhrases(lexicon: Lexicon, context: u32, at: usize, count: u32): void {
  const base = keyOf(context, PIECE, 0, 0);
  for (; count > 0; count--, at += 3 + <u32>load<u8>(at)) {
    const length = <u32>load<u8>(at);
    const last = (load<u8>(at, 1) & 7) == PIECE ? Scanner.lastPiece(at + 3, length) : 0;
    if (last == 0) continue;
    const start = lexicon.findText(base | last, at + 3);
    if (start.key) start.successors |= Lexicon.successorBit(hashText(base | (length - last), at + 3 + last));
  }
}

function loadContext(lexicon: Lexicon, context: u32, at: usize): usize {
  const count = load<u32>(at);
  const lengths = at + 4;
  Huffman.start(lengths, count, 0, 0);
  at = lengths + count;
  for (let i: u32 = 0; i < count; i++, at += 3 + <u32>load<u8>(at)) {
    const head = load<u32>(at) & 0xffffff;
    const kind = (head >> 8) & 7;
    const key = keyOf(context, kind, head >> 11, head & 255);
    const entry = lexicon.findText(key, at + 3);
    lexicon.fill(entry, key, at + 3);
    entry.code = Huffman.nextCode(load<u8>(lengths + i));
    // The commoner of two entries gets the slot that is tried first.
    const home = lexicon.homeOf(hashText(key, at + 3));
    if ((entry.code & 31) < (home.code & 31)) swap(changetype<usize>(entry), changetype<usize>(home));
    if (kind != VALUE && kind != SHAPE) continue;
    const longest = lexicon.longest + (context << 1) + <u32>(kind == SHAPE);
    store<u8>(longest, max<u32>(load<u8>(longest), head & 255));
  }
  linkPhrases(lexicon, context, lengths + count, count);
  return at;
}

/** Makes an encoder of a stored lexicon, which must stay in place. */
export function lexiconLoadEncoder(lexicon: Lexicon, stored: Header): void {
  lexicon.clear(min<u32>(MAX_SLOTS, 4 << (32 - clz(stored.entryCount + stored.glueCount))));
  let at = changetype<usize>(stored) + offsetof<Header>();
  for (let letter: u32 = 0; letter < LETTER_CODES; letter++, at++) {
    if ((letter & 255) == 0) Huffman.start(at, 256, 0, 0);
    store<u32>(lexicon.letters + (letter << 2), Huffman.nextCode(load<u8>(at)));
  }
  at = loadGlues(lexicon, at, stored.glueCount);
  for (let context: u32 = 0; context < stored.contextCount; context++) at = loadContext(lexicon, context, at);
}
