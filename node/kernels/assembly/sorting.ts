// A stable radix sort of entries (8 or 16 bytes) by their first 8 bytes, read as an unsigned integer.
import { allocate, release } from "./heap";

const INSERTION_LIMIT: u32 = 40;
// One table of 256 bucket ends for each level of recursion. A level settles 8 bits of the key.
const BUCKET_TABLES = memory.data(9 * 1024, 16);

function insertionSort<Entry>(entries: usize, count: u32): void {
  const size = <u32>sizeof<Entry>();
  for (let next = entries + size, end = entries + count * size; next < end; next += size) {
    const entry = load<Entry>(next);
    const key = load<u64>(next);
    let at = next;
    for (; at > entries && load<u64>(at - size) > key; at -= size) store<Entry>(at, load<Entry>(at - size));
    store<Entry>(at, entry);
  }
}

function radixSort<Entry>(entries: usize, count: u32, spare: usize, buckets: usize): void {
  const size = <u32>sizeof<Entry>();
  const end = entries + count * size;
  const first = load<u64>(entries);
  let varying: u64 = 0;
  for (let at = entries; at < end; at += size) varying |= load<u64>(at) ^ first;
  if (!varying) return;
  const shift = <u64>max<i32>(0, 56 - <i32>clz(varying));

  memory.fill(buckets, 0, 1024);
  for (let at = entries; at < end; at += size) {
    const bucket = buckets + (((<u32>(load<u64>(at) >> shift)) & 255) << 2);
    store<u32>(bucket, load<u32>(bucket) + 1);
  }
  for (let i: u32 = 0, start: u32 = 0; i < 1024; i += 4) {
    const length = load<u32>(buckets + i);
    store<u32>(buckets + i, start);
    start += length;
  }
  for (let at = entries; at < end; at += size) {
    const bucket = buckets + (((<u32>(load<u64>(at) >> shift)) & 255) << 2);
    const slot = load<u32>(bucket);
    store<u32>(bucket, slot + 1);
    store<Entry>(spare + slot * size, load<Entry>(at));
  }
  memory.copy(entries, spare, count * size);

  for (let i: u32 = 0, start: u32 = 0; i < 1024; i += 4) {
    const length = load<u32>(buckets + i) - start;
    if (length > INSERTION_LIMIT) radixSort<Entry>(entries + start * size, length, spare, buckets + 1024);
    else if (length > 1) insertionSort<Entry>(entries + start * size, length);
    start += length;
  }
}

function sort<Entry>(entries: usize, count: u32): void {
  if (count <= INSERTION_LIMIT) {
    insertionSort<Entry>(entries, count);
    return;
  }
  const spare = allocate(count * <u32>sizeof<Entry>());
  radixSort<Entry>(entries, count, spare, BUCKET_TABLES);
  release(spare);
}

export function sortEntries8(entries: usize, count: u32): void {
  sort<u64>(entries, count);
}

export function sortEntries16(entries: usize, count: u32): void {
  sort<v128>(entries, count);
}
