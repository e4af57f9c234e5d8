// Gives each distinct term of a field a number. A large table misses the processor's caches on most look-ups, so tokens
// wait in a batch, whose slots are then all fetched at once.
//
// A key is 12 bytes. A term of up to 11 bytes is its own key, with its length in the last byte, so that one slot tells
// all. A longer one has a hash of 8 bytes, its length in 3, and LONG.
import { Vector, bytesCopy, commonPrefix, partialWord, vectorAppend, vectorReserve } from "./bytes";
import { allocate, release } from "./heap";

const MAX_INLINE_BYTES: u32 = 11;
const LONG: u32 = 0xff000000;
const BATCH_BYTES: u32 = 128 * 16;
const BATCH_TEXT_BYTES: u32 = 8192;
const GOLDEN: u64 = 0x9e3779b97f4a7c15;
const HOMES = memory.data(BATCH_BYTES, 16);

// A table is six vectors, 16 bytes apart, and all zero when empty.
/** Open addressing: key, term id + 1. */
function slotsOf(table: usize): Vector {
  return changetype<Vector>(table);
}
/** Per term: its key, in which the offset of a long term's text replaces the hash, and 4 bytes for the table's user. */
export function termsOf(table: usize): Vector {
  return changetype<Vector>(table + 16);
}
function textOf(table: usize): Vector {
  return changetype<Vector>(table + 32);
}
/** A term id per token, as of the last `settleTokens`. */
export function logOf(table: usize): Vector {
  return changetype<Vector>(table + 48);
}
/** Per waiting token: its key, and the offset of a long one's text. */
function batchOf(table: usize): Vector {
  return changetype<Vector>(table + 64);
}
function batchTextOf(table: usize): Vector {
  return changetype<Vector>(table + 80);
}

export function tokenCount(table: usize): u32 {
  return (logOf(table).length >> 2) + (batchOf(table).length >> 4);
}

export function termLength(term: usize): u32 {
  const tail = load<u32>(term, 8);
  return select<u32>(tail - LONG, tail >> 24, tail >= LONG);
}

export function termText(table: usize, term: usize): usize {
  return load<u32>(term, 8) >= LONG ? textOf(table).data + load<u32>(term) : term;
}

/** Chosen at random for each thread, so that nobody can prepare terms that collide. */
let hashSeed: u64 = 0;

export function inverterSeed(seed: f64): void {
  hashSeed = reinterpret<u64>(seed) * GOLDEN;
}

export function hashOfText(text: usize, length: u32): u64 {
  let hash = hashSeed + length;
  for (let i: u32 = 0; i < length; i += 8) {
    hash = (hash ^ partialWord(text + i, length - i)) * GOLDEN;
    hash ^= hash >> 32;
  }
  return hash;
}

/** The offset of the first slot to try. It comes from the hash's top bits, so that enlarging writes in order. */
function homeOf(key: usize, slotBytes: u32): u32 {
  const hash = (load<u64>(key) ^ hashSeed) * GOLDEN;
  return (<u32>(((hash ^ (hash >> 32) ^ load<u32>(key, 8)) * GOLDEN) >> (33 + clz(slotBytes)))) & ~15;
}

function enlarge(slots: Vector, leastBytes: u32): void {
  const bytes: u32 = 1 << (32 - clz(leastBytes - 1));
  const data = allocate(bytes);
  memory.fill(data, 0, bytes);
  for (let at = slots.data, end = at + slots.length; at < end; at += 16) {
    if (!load<u32>(at, 12)) continue;
    let slot = homeOf(at, bytes);
    while (load<u32>(data + slot, 12)) slot = (slot + 16) & (bytes - 1);
    v128.store(data + slot, v128.load(at));
  }
  if (slots.data) release(slots.data);
  slots.data = data;
  slots.length = slots.capacity = bytes;
}

export function addToken(table: usize, text: usize, length: u32): void {
  if (length > MAX_INLINE_BYTES) {
    addLongToken(table, text, length);
    return;
  }
  const batch = batchOf(table);
  if (batch.length + 16 > batch.capacity) vectorReserve(batch, 16);
  const inside = i8x16.lt_u(i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), i8x16.splat(<i8>length));
  v128.store(batch.data + batch.length, i8x16.replace_lane(v128.and(v128.load(text), inside), 11, <i8>length));
  if ((batch.length += 16) == BATCH_BYTES) settleTokens(table);
}

function addLongToken(table: usize, text: usize, length: u32): void {
  const batchText = batchTextOf(table);
  const key = inline.always(vectorAppend(batchOf(table), 16));
  store<u64>(key, hashOfText(text, length));
  store<u32>(key, LONG | length, 8);
  store<u32>(key, batchText.length, 12);
  bytesCopy(inline.always(vectorAppend(batchText, length)), text, length);
  if (batchOf(table).length == BATCH_BYTES || batchText.length >= BATCH_TEXT_BYTES) settleTokens(table);
}

function hasText(table: usize, id: u32, key: usize): bool {
  const length = termLength(key);
  const text = textOf(table).data + load<u32>(termsOf(table).data + (id << 4));
  return commonPrefix(text, batchTextOf(table).data + load<u32>(key, 12), length) == length;
}

function addTerm(table: usize, slot: usize, key: usize): u32 {
  const id = termsOf(table).length >> 4;
  const term = inline.always(vectorAppend(termsOf(table), 16));
  v128.store(slot, i32x4.replace_lane(v128.load(key), 3, id + 1));
  v128.store(term, v128.load(key));
  if (load<u32>(key, 8) >= LONG) {
    const length = termLength(key);
    store<u32>(term, textOf(table).length);
    bytesCopy(vectorAppend(textOf(table), length), batchTextOf(table).data + load<u32>(key, 12), length);
  }
  return id;
}

/** Numbers the waiting tokens, and appends them to the log. */
export function settleTokens(table: usize): void {
  const slots = slotsOf(table);
  const keys = batchOf(table).data;
  const bytes = batchOf(table).length;
  if (!bytes) return;
  const mostBytes = termsOf(table).length + bytes;
  if (mostBytes + (mostBytes >> 1) > slots.length) enlarge(slots, mostBytes << 1);
  let log = vectorAppend(logOf(table), bytes >> 2);
  const data = slots.data;
  const slotBytes = slots.length;
  for (let i: u32 = 0; i < bytes; i += 16) store<u32>(HOMES + i, homeOf(keys + i, slotBytes));
  // Wasm has no prefetch, but loads that nothing waits for overlap just as well.
  for (let i: u32 = 0; i < bytes; i += 16) store<u32>(HOMES + i, load<u32>(data + load<u32>(HOMES + i)), 4);
  for (let i: u32 = 0; i < bytes; i += 16, log += 4) {
    const key = keys + i;
    const head = load<u64>(key);
    const tail = load<u32>(key, 8);
    let id: u32;
    for (let at = load<u32>(HOMES + i); ; at = (at + 16) & (slotBytes - 1)) {
      const slot = data + at;
      id = load<u32>(slot, 12) - 1;
      if (id == u32.MAX_VALUE) {
        id = addTerm(table, slot, key);
        break;
      }
      if ((load<u64>(slot) ^ head) | (load<u32>(slot, 8) ^ tail)) continue;
      if (tail < LONG || hasText(table, id, key)) break;
    }
    store<u32>(log, id);
  }
  batchOf(table).length = 0;
  batchTextOf(table).length = 0;
}
