// Bit packing in four interleaved lanes: 128 values of `bits` bits take `bits` vectors. Counts are multiples of 128.

export function bitsFor(value: u32): i32 {
  return 32 - <i32>clz(value);
}

export function paddedCount(count: u32): u32 {
  return (count + 127) & ~127;
}

export function packedBytes(count: u32, bits: i32): u32 {
  return (paddedCount(count) >> 3) * bits;
}

/** Values are below 2^31. Returns the end of what was written. */
export function pack(values: usize, count: u32, bits: i32, out: usize): usize {
  let word = i32x4.splat(0);
  let shift = 0;
  for (const end = values + (count << 2); values < end; values += 16) {
    const value = v128.load(values);
    word = v128.or(word, i32x4.shl(value, shift));
    shift += bits;
    if (shift >= 32) {
      v128.store(out, word);
      out += 16;
      shift -= 32;
      word = i32x4.shr_u(value, bits - shift);
    }
  }
  return out;
}

/** Adds `bias` to every value. */
export function unpack(packed: usize, count: u32, bits: i32, bias: i32, out: usize): void {
  const mask = i32x4.splat((1 << bits) - 1);
  const add = i32x4.splat(bias);
  let word = v128.load(packed);
  let shift = 0;
  for (const end = out + (count << 2); out < end; out += 16) {
    let value = i32x4.shr_u(word, shift);
    shift += bits;
    if (shift >= 32) {
      shift -= 32;
      word = v128.load((packed += 16));
      if (shift) value = v128.or(value, i32x4.shl(word, bits - shift));
    }
    v128.store(out, i32x4.add(v128.and(value, mask), add));
  }
}

/** Replaces each value by `base` plus the sum of the values up to and including it. `count` is a multiple of 4. */
export function prefixSums(values: usize, count: u32, base: i32, out: usize): void {
  const zero = i32x4.splat(0);
  let carry = i32x4.splat(base);
  for (let i: u32 = 0; i < count << 2; i += 16) {
    let sums = v128.load(values + i);
    sums = i32x4.add(sums, v128.shuffle<i32>(zero, sums, 3, 4, 5, 6));
    sums = i32x4.add(sums, v128.shuffle<i32>(zero, sums, 2, 3, 4, 5));
    v128.store(out + i, i32x4.add(sums, carry));
    carry = i32x4.add(carry, v128.shuffle<i32>(sums, sums, 3, 3, 3, 3));
  }
}
