// Growable byte vectors, varints and byte strings.
import { allocate, release } from "./heap";

/** Mirrored by `ByteVector`. */
@unmanaged
export class Vector {
  data: usize;
  length: u32;
  capacity: u32;
}

function grow(vector: Vector, needed: u32): void {
  const capacity = max<u32>(max<u32>(needed, 64), vector.capacity + (vector.capacity >> 1));
  const data = allocate(capacity);
  if (vector.data) {
    memory.copy(data, vector.data, vector.length);
    release(vector.data);
  }
  vector.data = data;
  vector.capacity = capacity;
}

/** Makes room for `bytes` more, and returns the address of the vector's end. */
export function vectorReserve(vector: Vector, bytes: u32): usize {
  if (vector.length + bytes > vector.capacity) grow(vector, vector.length + bytes);
  return vector.data + vector.length;
}

export function vectorAppend(vector: Vector, bytes: u32): usize {
  const at = inline.always(vectorReserve(vector, bytes));
  vector.length += bytes;
  return at;
}

export function vectorEndAt(vector: Vector, end: usize): void {
  vector.length = <u32>(end - vector.data);
}

export function writeVarint(at: usize, value: u64): usize {
  for (; value >= 0x80; value >>= 7) store<u8>(at++, (<u8>value) | 0x80);
  store<u8>(at, <u8>value);
  return at + 1;
}

/** Where the last `readVarint` stopped. */
export let varintEnd: usize = 0;

export function readVarint(at: usize): u64 {
  let byte = <u64>load<u8>(at++);
  let value = byte & 0x7f;
  for (let shift: u64 = 7; byte & 0x80; shift += 7) {
    byte = <u64>load<u8>(at++);
    value |= (byte & 0x7f) << shift;
  }
  varintEnd = at;
  return value;
}

/** For short, separate ranges. It may write up to 15 bytes past the end. */
export function bytesCopy(to: usize, from: usize, length: u32): void {
  for (let i: u32 = 0; i < length; i += 16) v128.store(to + i, v128.load(from + i));
}

export function commonPrefix(a: usize, b: usize, limit: u32): u32 {
  let i: u32 = 0;
  for (; i < limit; i += 8) {
    const difference = load<u64>(a + i) ^ load<u64>(b + i);
    if (difference) {
      i += (<u32>ctz(difference)) >> 3;
      break;
    }
  }
  return min(i, limit);
}

export function bytesCompare(a: usize, aLength: u32, b: usize, bLength: u32): i32 {
  const limit = min(aLength, bLength);
  const same = commonPrefix(a, b, limit);
  return same < limit ? <i32>load<u8>(a + same) - <i32>load<u8>(b + same) : <i32>aLength - <i32>bLength;
}

/** The first `count` bytes at `at`, as the low bytes of a word. */
export function partialWord(at: usize, count: u32): u64 {
  return count >= 8 ? load<u64>(at) : load<u64>(at) & (((<u64>1) << ((<u64>count) << 3)) - 1);
}
