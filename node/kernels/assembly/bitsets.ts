// Bitsets in which document `d` is bit `d & 7` of byte `d >> 3`. A window is 4096 of them, in 512 bytes.

const WINDOW_BYTES: usize = 512;

function tallyBits(counts: v128, bits: v128): v128 {
  return i16x8.add(counts, i16x8.extadd_pairwise_i8x16_u(i8x16.popcnt(bits)));
}

function sumLanes(counts: v128): i32 {
  const quarters = i32x4.extadd_pairwise_i16x8_u(counts);
  const halves = i32x4.add(quarters, v128.shuffle<i32>(quarters, quarters, 2, 3, 0, 1));
  return i32x4.extract_lane(halves, 0) + i32x4.extract_lane(halves, 1);
}

export function fillWindow(bitset: usize, docs: i32): void {
  const ones = i32x4.splat(-1);
  for (let i: usize = 0; i < WINDOW_BYTES; i += 16) v128.store(bitset + i, ones);
  clearWindowFrom(bitset, docs);
}

export function clearWindow(bitset: usize): void {
  const zeros = i32x4.splat(0);
  for (let i: usize = 0; i < WINDOW_BYTES; i += 16) v128.store(bitset + i, zeros);
}

export function clearWindowFrom(bitset: usize, offset: i32): void {
  let kept: u64 = (u64(1) << u64(offset & 63)) - 1;
  for (let i = <usize>((offset >> 6) << 3); i < WINDOW_BYTES; i += 8) {
    store<u64>(bitset + i, load<u64>(bitset + i) & kept);
    kept = 0;
  }
}

export function copyWindow(target: usize, source: usize): void {
  for (let i: usize = 0; i < WINDOW_BYTES; i += 16) v128.store(target + i, v128.load(source + i));
}

export function countWindow(bitset: usize): i32 {
  let counts = i32x4.splat(0);
  for (let i: usize = 0; i < WINDOW_BYTES; i += 16) counts = tallyBits(counts, v128.load(bitset + i));
  return sumLanes(counts);
}

export function andWindow(target: usize, other: usize): i32 {
  let counts = i32x4.splat(0);
  for (let i: usize = 0; i < WINDOW_BYTES; i += 16) {
    const bits = v128.and(v128.load(target + i), v128.load(other + i));
    v128.store(target + i, bits);
    counts = inline.always(tallyBits(counts, bits));
  }
  return sumLanes(counts);
}

export function andNotWindow(target: usize, other: usize): i32 {
  let counts = i32x4.splat(0);
  for (let i: usize = 0; i < WINDOW_BYTES; i += 16) {
    const bits = v128.andnot(v128.load(target + i), v128.load(other + i));
    v128.store(target + i, bits);
    counts = inline.always(tallyBits(counts, bits));
  }
  return sumLanes(counts);
}

export function orWindow(target: usize, other: usize): void {
  for (let i: usize = 0; i < WINDOW_BYTES; i += 16) {
    v128.store(target + i, v128.or(v128.load(target + i), v128.load(other + i)));
  }
}

export function countWindows(bitset: usize, windows: i32): i32 {
  let count = 0;
  for (; windows; windows--, bitset += WINDOW_BYTES) count += countWindow(bitset);
  return count;
}

export function andWindows(target: usize, other: usize, windows: i32): void {
  for (let i: usize = 0; i < <usize>windows * WINDOW_BYTES; i += 16) {
    v128.store(target + i, v128.and(v128.load(target + i), v128.load(other + i)));
  }
}

export function orWindows(target: usize, other: usize, windows: i32): void {
  for (let i: usize = 0; i < <usize>windows * WINDOW_BYTES; i += WINDOW_BYTES) orWindow(target + i, other + i);
}

export function windowOffsets(bitset: usize, offsets: usize): i32 {
  let out = offsets;
  for (let base = 0; base < 4096; base += 64) {
    let bits = load<u64>(bitset + <usize>(base >> 3));
    if (bits == u64.MAX_VALUE) {
      let run = i32x4.add(i32x4.splat(base), i32x4(0, 1, 2, 3));
      for (const end = out + 256; out < end; out += 16) {
        v128.store(out, run);
        run = i32x4.add(run, i32x4.splat(4));
      }
      continue;
    }
    // Four at a time, whether they are there or not, spares most of the branches that cannot be predicted.
    const end = out + ((<usize>popcnt(bits)) << 2);
    do {
      store<i32>(out, base + <i32>ctz(bits));
      store<i32>(out, base + <i32>ctz((bits &= bits - 1)), 4);
      store<i32>(out, base + <i32>ctz((bits &= bits - 1)), 8);
      store<i32>(out, base + <i32>ctz((bits &= bits - 1)), 12);
      bits &= bits - 1;
    } while ((out += 16) < end);
    out = end;
  }
  return <i32>((out - offsets) >> 2);
}

export function nextSetBit(bitset: usize, from: i32, end: i32): i32 {
  if (from >= end) return end;
  let base = from & ~63;
  let bits = load<u64>(bitset + <usize>(base >> 3)) & (u64.MAX_VALUE << u64(from & 63));
  while (!bits) {
    base += 64;
    if (base >= end) return end;
    bits = load<u64>(bitset + <usize>(base >> 3));
  }
  return min(base + <i32>ctz(bits), end);
}

export function previousSetBit(bitset: usize, from: i32): i32 {
  if (from < 0) return -1;
  let base = from & ~63;
  let bits = load<u64>(bitset + <usize>(base >> 3)) & (u64.MAX_VALUE >> u64(63 - (from & 63)));
  while (!bits) {
    base -= 64;
    if (base < 0) return -1;
    bits = load<u64>(bitset + <usize>(base >> 3));
  }
  return base + 63 - <i32>clz(bits);
}

export function tallyWindow(bitset: usize, tallies: usize): void {
  const lanes = i16x8(1, 2, 4, 8, 16, 32, 64, 128);
  for (let i: usize = 0; i < WINDOW_BYTES; i++, tallies += 16) {
    const set = i16x8.eq(v128.and(i16x8.splat(<i16>load<u8>(bitset + i)), lanes), lanes);
    v128.store(tallies, i16x8.sub(v128.load(tallies), set));
  }
}

export function keepTallied(bitset: usize, tallies: usize, least: i32): i32 {
  const bound = i16x8.splat(<i16>least);
  for (let i: usize = 0; i < WINDOW_BYTES; i++, tallies += 16) {
    store<u8>(bitset + i, load<u8>(bitset + i) & (<u8>i16x8.bitmask(i16x8.ge_u(v128.load(tallies), bound))));
  }
  return countWindow(bitset);
}
