// Times and counters change little from one document to the next. Within a block, such a value borrows its leading
// digits from the first value of its context, and the block's trailer holds those digits for whoever decodes it alone.
import { DIGITS, readText, writeText } from "./alphabets";
import { BitReader, BitWriter } from "./bit-stream";
import { Vector, commonPrefix, vectorEndAt, vectorReserve } from "./bytes";
import { MAX_CONTEXTS } from "./lexicon-format";

// Together they keep a trailer's length within a byte.
const MAX_SHARED_BYTES: u32 = 24;
const MAX_LENDERS: u32 = 16;

/** The block's first value in a context. */
@unmanaged
class First {
  text: usize;
  length: u16;
  /** The most bytes that a later value has shared with it. */
  lentBytes: u16;
}

const FIRSTS = memory.data(8 * MAX_CONTEXTS, 8);
const LENDERS = memory.data(MAX_LENDERS);
const DIGIT_TEXT = memory.data(MAX_SHARED_BYTES + 8);
let lenderCount: u32 = 0;

function firstIn(context: u32): First {
  return changetype<First>(FIRSTS + (context << 3));
}

export function forgetFirstValues(): void {
  memory.fill(FIRSTS, 0, 8 * MAX_CONTEXTS);
  lenderCount = 0;
}

/** How many of its first bytes a value could borrow. */
export function sharedBytes(context: u32, value: usize, length: u32): u32 {
  const first = firstIn(context);
  if (!first.text) {
    first.text = value;
    first.length = <u16>min(length, MAX_SHARED_BYTES);
    return 0;
  }
  if (!first.lentBytes && lenderCount == MAX_LENDERS) return 0;
  return commonPrefix(first.text, value, min<u32>(length, first.length));
}

export function borrow(context: u32, bytes: u32): void {
  const first = firstIn(context);
  if (!first.lentBytes) store<u8>(LENDERS + lenderCount++, context);
  first.lentBytes = <u16>max<u32>(first.lentBytes, bytes);
}

/** Copies the digits of a text, and returns how many there are. It writes one byte past them. */
export function gatherDigits(text: usize, end: usize, out: usize): u32 {
  let count: u32 = 0;
  for (; text < end; text++) {
    store<u8>(out + count, load<u8>(text));
    count += <u32>(<u32>load<u8>(text) - 48 < 10);
  }
  return count;
}

export function writeTrailer(out: Vector): void {
  const start = vectorReserve(out, 256);
  let at = start;
  for (let i: u32 = 0; i < lenderCount; i++) {
    const first = firstIn(load<u8>(LENDERS + i));
    const count = gatherDigits(first.text, first.text + first.lentBytes, DIGIT_TEXT);
    store<u16>(at, (count << 8) | load<u8>(LENDERS + i));
    BitWriter.start(at + 2);
    writeText(DIGITS, DIGIT_TEXT, count);
    at = BitWriter.end();
  }
  store<u8>(at, <u8>(at - start));
  vectorEndAt(out, at + 1);
}

/** Writes all the digits that a context lends in the block that ends at `blockEnd`. */
export function readSharedDigits(blockEnd: usize, context: u32, out: usize): void {
  const resumeAt = BitReader.bit;
  for (let at = blockEnd - 1 - load<u8>(blockEnd - 1); at < blockEnd - 1; at = BitReader.end()) {
    BitReader.start(at + 2);
    readText(DIGITS, out, load<u8>(at, 1));
    if (load<u8>(at) == context) break;
  }
  BitReader.bit = resumeAt;
}
