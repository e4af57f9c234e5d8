// A walker finds documents in one term's postings, in any order, and reads only the blocks that it must.
// `kernels/walker.ts` says what each export does, and `engine/segment/postings-writer.ts` describes the format.
import { andWindow, clearWindow, nextSetBit } from "./bitsets";
import { bytesCopy } from "./bytes";
import { viewBytes } from "./callbacks";
import { prefixSums } from "./packing";
import { BLOCK_DOCS, NO_MORE_DOCS, postingsDecode, postingsSetBits, postingsTerminate } from "./postings";

const WINDOW_DOCS = 4096;
// The most that a block's documents and frequencies can take; its positions may be far longer.
const MAX_HEAD_BYTES: u32 = 3 + 10 * BLOCK_DOCS;

// The arrays that follow a walker's fields. `kernels/walker.ts` knows the size of the whole.
const DOCS: usize = 80;
/** From a document to its frequency, and to the number of the block's positions up to and including its own. */
export const TO_FREQUENCY: usize = 4 * BLOCK_DOCS + 64;
const TO_POSITIONS_END: usize = TO_FREQUENCY + 4 * BLOCK_DOCS;
const POSITIONS: usize = DOCS + TO_POSITIONS_END + 4 * BLOCK_DOCS;
const MOST_KEPT_POSITION_BYTES: u32 = 768;
/** A block's positions are copied once this many of its documents have been asked for. */
const READS_TO_KEEP = 3;

@unmanaged
export class Walker {
  offset: f64;
  source: i32;
  bytes: u32;
  docFrequency: u32;
  blockCount: i32;
  skips: usize;
  /** The block that was last looked for, which need not have been loaded. */
  found: i32;
  /** The loaded block answers for the documents after `before`, up to and including `last`. */
  before: i32;
  last: i32;
  /** The addresses of the document that it stands on, and of the end of the block's. */
  at: usize;
  end: usize;
  positionsStart: u32;
  positionBytes: u32;
  positionBits: u32;
  /** How many of the block's documents have had their positions read. */
  positionReads: i32;
  isText: bool;
}

export function walkerOpen(
  walker: Walker,
  source: i32,
  offset: f64,
  bytes: u32,
  docFrequency: u32,
  isText: bool,
  skips: usize,
): void {
  walker.source = source;
  walker.offset = offset;
  walker.bytes = bytes;
  walker.docFrequency = docFrequency;
  walker.blockCount = (docFrequency + BLOCK_DOCS - 1) / BLOCK_DOCS;
  walker.isText = isText;
  walker.skips = skips;
  walker.found = 0;
  walker.before = walker.last = -1;
}

/** The last block answers for all the rest of the segment. */
export function blockLast(walker: Walker, block: i32): i32 {
  return block + 1 < walker.blockCount ? load<i32>(walker.skips + (block << 2)) : NO_MORE_DOCS;
}

export function blockImpacts(walker: Walker, block: i32): usize {
  return walker.skips + (walker.blockCount << 3) + (block << 2);
}

/** The block that answers for `target`. */
export function findBlock(walker: Walker, target: i32): i32 {
  const lastDocs = walker.skips;
  const final = walker.blockCount - 1;
  let low = walker.found;
  if (low > 0 && load<i32>(lastDocs + (low << 2) - 4) >= target) low = 0;
  while (low + 64 <= final && load<i32>(lastDocs + (low << 2), 4 * 63) < target) low += 64;
  const targets = i32x4.splat(target);
  for (; low < final; low += 4) {
    const reached = i32x4.bitmask(i32x4.ge_s(v128.load(lastDocs + (low << 2)), targets));
    if (!reached) continue;
    low += ctz(reached);
    break;
  }
  return (walker.found = min(low, final));
}

function loadBlock(walker: Walker, block: i32): void {
  const docs = changetype<usize>(walker) + DOCS;
  const count = min(BLOCK_DOCS, walker.docFrequency - block * BLOCK_DOCS);
  const before = block ? load<i32>(walker.skips + (block << 2) - 4) : -1;
  if (walker.bytes) {
    const ends = walker.skips + ((walker.blockCount + block) << 2);
    const start = block ? load<u32>(ends - 4) : 0;
    const bytes = load<u32>(ends) - start;
    const head = viewBytes(walker.source, walker.offset + <f64>start, min(bytes, MAX_HEAD_BYTES));
    const layout = postingsDecode(head, count, walker.isText, before, docs, docs + TO_FREQUENCY);
    walker.positionsStart = start + (layout >> 5);
    walker.positionBytes = bytes - (layout >> 5);
    walker.positionBits = layout & 31;
  } else {
    store<i32>(docs, <i32>walker.offset);
    postingsTerminate(docs, 1);
  }
  walker.before = before;
  walker.last = blockLast(walker, block);
  walker.at = docs;
  walker.end = docs + (count << 2);
  walker.positionReads = 0;
}

export function walkerSeek(walker: Walker, target: i32): i32 {
  if (target > walker.last || target <= walker.before) loadBlock(walker, findBlock(walker, target));
  const docs = changetype<usize>(walker) + DOCS;
  let at = walker.at;
  if (at > docs && load<i32>(at - 4) >= target) at = docs;
  while (load<i32>(at, 60) < target) at += 64;
  const targets = i32x4.splat(target);
  const low = i16x8.narrow_i32x4_s(i32x4.lt_s(v128.load(at), targets), i32x4.lt_s(v128.load(at, 16), targets));
  const high = i16x8.narrow_i32x4_s(i32x4.lt_s(v128.load(at, 32), targets), i32x4.lt_s(v128.load(at, 48), targets));
  walker.at = at += popcnt(i8x16.bitmask(i8x16.narrow_i16x8_s(low, high))) << 2;
  return load<i32>(at);
}

/** Of the document that it stands on, in a text field. */
export function walkerFrequency(walker: Walker): i32 {
  return load<i32>(walker.at, TO_FREQUENCY);
}

/** The packed positions of the document that it stands on: their address times 8, plus the bit at which they start. */
function findPositions(walker: Walker): u64 {
  const docs = changetype<usize>(walker) + DOCS;
  const kept = changetype<usize>(walker) + POSITIONS;
  const reads = ++walker.positionReads;
  if (reads == 1)
    prefixSums(docs + TO_FREQUENCY, ((<u32>(walker.end - docs) + 15) >> 4) << 2, 0, docs + TO_POSITIONS_END);
  const frequency = <u32>walkerFrequency(walker);
  const first = <u64>(load<u32>(walker.at, TO_POSITIONS_END) - frequency) * walker.positionBits;
  const bytes = walker.positionBytes;
  if (bytes && (reads < READS_TO_KEEP || bytes > MOST_KEPT_POSITION_BYTES)) {
    const offset = walker.offset + <f64>(walker.positionsStart + <u32>(first >> 3));
    const length = (((<u32>first) & 7) + frequency * walker.positionBits + 7) >> 3;
    return ((<u64>viewBytes(walker.source, offset, length)) << 3) + (first & 7);
  }
  if (bytes && reads == READS_TO_KEEP) {
    bytesCopy(kept, viewBytes(walker.source, walker.offset + <f64>walker.positionsStart, bytes), bytes);
  }
  return ((<u64>kept) << 3) + first;
}

/** Like `findPositions`, with a short way for a block that is read throughout. */
function positionsAt(walker: Walker): u64 {
  if (walker.positionReads < READS_TO_KEEP || walker.positionBytes > MOST_KEPT_POSITION_BYTES)
    return findPositions(walker);
  const before = load<u32>(walker.at, TO_POSITIONS_END) - load<u32>(walker.at, TO_FREQUENCY);
  return ((<u64>(changetype<usize>(walker) + POSITIONS)) << 3) + <u64>before * walker.positionBits;
}

/** The distance from the document's previous position, or from 0. */
function readPosition(bit: u64, bits: u32): i64 {
  return (load<u64>(<usize>(bit >> 3)) >> (bit & 7)) & (((<u64>1) << bits) - 1);
}

// These three are about the document that the walker stands on.

export function firstPosition(walker: Walker): i64 {
  return readPosition(inline.always(positionsAt(walker)), walker.positionBits);
}

export function hasPosition(walker: Walker, wanted: i64): bool {
  const bits = walker.positionBits;
  let bit = inline.always(positionsAt(walker));
  let position = inline.always(readPosition(bit, bits));
  for (let left = walkerFrequency(walker); position < wanted && --left;)
    position += inline.always(readPosition((bit += bits), bits));
  return position == wanted;
}

/** Writes the positions, each plus `bias`, as i64s. Returns their end. */
export function writePositions(walker: Walker, bias: i64, out: usize): usize {
  const bits = walker.positionBits;
  const end = out + (walkerFrequency(walker) << 3);
  for (let bit = positionsAt(walker); out < end; out += 8, bit += bits) {
    store<i64>(out, (bias += inline.always(readPosition(bit, bits))));
  }
  return end;
}

/** The first document of `mask` after the block that ends with `last`, as an offset in the window. */
export function nextCandidate(mask: usize, start: i32, last: i32): i32 {
  return last - start >= WINDOW_DOCS ? WINDOW_DOCS : nextSetBit(mask, last + 1 - start, WINDOW_DOCS);
}

export function walkerMatch(walker: Walker, start: i32, mask: usize, bits: usize): i32 {
  clearWindow(bits);
  for (
    let next = nextSetBit(mask, 0, WINDOW_DOCS);
    next < WINDOW_DOCS;
    next = nextCandidate(mask, start, walker.last)
  ) {
    walkerSeek(walker, start + next);
    for (let at = walker.at, offset: i32; (offset = load<i32>(at) - start) < WINDOW_DOCS; at += 4) {
      store<u8>(bits + (offset >> 3), (<i32>load<u8>(bits + (offset >> 3))) | (1 << (offset & 7)));
    }
  }
  return andWindow(mask, bits);
}

/** The end of the loaded block's documents, from the current one on, that are less than `to`. */
export function endBefore(walker: Walker, to: i32): usize {
  let end = walker.end;
  if (load<i32>(end - 4) >= to) for (end = walker.at; load<i32>(end) < to;) end += 4;
  return end;
}

export function walkerMark(walker: Walker, from: i32, to: i32, bitset: usize): void {
  for (; walkerSeek(walker, from) < to; from = walker.last + 1) {
    postingsSetBits(walker.at, (<u32>(endBefore(walker, to) - walker.at)) >> 2, bitset);
    if (walker.last >= to) break;
  }
}
