// Loops over the places where a phrase may start. `kernels/phrases.ts` says what each one does.

const OFFSET_MASK: u32 = 4095;
const DOC_SHIFT: i64 = 33;

export function countOccurrences(selected: usize, count: i32, frequencies: usize): i32 {
  let total = 0;
  for (let i = 0; i < count; i++) total += load<i32>(frequencies + (usize(load<u8>(selected + i)) << 2));
  return total;
}

export function addOccurrences(selected: usize, count: i32, docs: usize, frequencies: usize, totals: usize): void {
  for (let i = 0; i < count; i++) {
    const index = usize(load<u8>(selected + i)) << 2;
    const total = totals + ((load<u32>(docs + index) & OFFSET_MASK) << 2);
    store<f32>(total, load<f32>(total) + f32(load<i32>(frequencies + index)));
  }
}

export function listStarts(
  selected: usize,
  count: i32,
  docs: usize,
  frequencies: usize,
  positions: usize,
  slotOffset: i32,
  starts: usize,
): void {
  for (let i = 0; i < count; i++) {
    const index = usize(load<u8>(selected + i)) << 2;
    const base = (i64(load<u32>(docs + index) & OFFSET_MASK) << DOC_SHIFT) + 0x100000000 - i64(slotOffset);
    for (const end = positions + (load<u32>(frequencies + index) << 2); positions < end; positions += 4, starts += 8) {
      store<f64>(starts, f64(base + i64(load<i32>(positions))));
    }
  }
}

export function intersectStarts(starts: usize, count: i32, others: usize, otherCount: i32): i32 {
  const end = starts + (count << 3);
  const othersEnd = others + (otherCount << 3);
  let out = starts;
  // Positive doubles order as their bits do.
  for (let at = starts; at < end && others < othersEnd;) {
    const start = load<i64>(at);
    const other = load<i64>(others);
    store<i64>(out, start);
    out += usize(start == other) << 3;
    at += usize(start <= other) << 3;
    others += usize(other <= start) << 3;
  }
  return i32((out - starts) >> 3);
}

export function tallyStarts(starts: usize, count: i32, bitset: usize, frequencies: usize): i32 {
  let docs = 0;
  let previous = -1;
  let frequency = 0;
  for (const end = starts + (count << 3); starts < end; starts += 8) {
    const offset = i32(i64(load<f64>(starts)) >> DOC_SHIFT);
    frequency = select(frequency + 1, 1, offset == previous);
    docs += i32(offset != previous);
    previous = offset;
    store<f32>(frequencies + (offset << 2), f32(frequency));
    store<u8>(bitset + (offset >> 3), i32(load<u8>(bitset + (offset >> 3))) | (1 << (offset & 7)));
  }
  return docs;
}
