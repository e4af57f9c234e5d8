// The binary heap of `TermUnion`. An entry is 16 bytes: a term's first 8 bytes as a number, its address, its length
// (u16) and its cursor (u16).
import { bytesCompare, partialWord } from "./bytes";

function compareTerms(a: usize, b: usize): i32 {
  return bytesCompare(load<u32>(a, 8), load<u16>(a, 12), load<u32>(b, 8), load<u16>(b, 12));
}

function precedes(a: usize, b: usize): bool {
  if (load<u64>(a) != load<u64>(b)) return load<u64>(a) < load<u64>(b);
  const order = compareTerms(a, b);
  return order ? order < 0 : load<u16>(a, 14) < load<u16>(b, 14);
}

const MOVED = memory.data(16, 16);
const LEAST = memory.data(16, 16);

function raise(heap: usize, at: u32): void {
  for (; at && precedes(MOVED, heap + (((at - 1) >> 1) << 4)); at = (at - 1) >> 1) {
    v128.store(heap + (at << 4), v128.load(heap + (((at - 1) >> 1) << 4)));
  }
  v128.store(heap + (at << 4), v128.load(MOVED));
}

export function unionPush(heap: usize, size: u32, term: usize, length: u32, cursor: u32): void {
  store<u64>(MOVED, bswap<u64>(partialWord(term, length)));
  store<usize>(MOVED, term, 8);
  store<u32>(MOVED, length | (cursor << 16), 12);
  raise(heap, size);
}

/** Removes the entries of the least term, lists their cursors in order, and returns how many they are. */
export function unionPop(heap: usize, size: u32, holders: usize): u32 {
  let count: u32 = 0;
  v128.store(LEAST, v128.load(heap));
  do {
    store<u32>(holders + (count++ << 2), load<u16>(heap, 14));
    v128.store(MOVED, v128.load(heap + (--size << 4)));
    // The hole sinks to the bottom, where the last entry most likely belongs.
    let at: u32 = 0;
    for (let child: u32 = 1; child < size; child = (at << 1) + 1) {
      if (child + 1 < size) child += <u32>precedes(heap + ((child + 1) << 4), heap + (child << 4));
      v128.store(heap + (at << 4), v128.load(heap + (child << 4)));
      at = child;
    }
    raise(heap, at);
  } while (size && load<u64>(heap) == load<u64>(LEAST) && !compareTerms(heap, LEAST));
  return count;
}
