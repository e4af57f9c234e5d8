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

/** The `row`th four of 128 values. */
function unpackRow(packed: usize, bits: i32, row: i32, add: v128, out: usize): void {
  const shift = (row * bits) & 31;
  const word = packed + (((row * bits) >> 5) << 4);
  let value = i32x4.shr_u(v128.load(word), shift);
  if (shift + bits > 32) value = v128.or(value, i32x4.shl(v128.load(word, 16), 32 - shift));
  v128.store(out + (row << 4), i32x4.add(v128.and(value, i32x4.splat((1 << bits) - 1)), add));
}

function unpackFourRows(packed: usize, bits: i32, row: i32, add: v128, out: usize): void {
  inline.always(unpackRow(packed, bits, row, add, out));
  inline.always(unpackRow(packed, bits, row + 1, add, out));
  inline.always(unpackRow(packed, bits, row + 2, add, out));
  inline.always(unpackRow(packed, bits, row + 3, add, out));
}

/** Unrolled, so that where `bits` is a constant every shift is one, and no branch is left. */
function unpackUnrolled(packed: usize, end: usize, bits: i32, add: v128, out: usize): void {
  for (; out < end; out += 512, packed += bits << 4) {
    inline.always(unpackFourRows(packed, bits, 0, add, out));
    inline.always(unpackFourRows(packed, bits, 4, add, out));
    inline.always(unpackFourRows(packed, bits, 8, add, out));
    inline.always(unpackFourRows(packed, bits, 12, add, out));
    inline.always(unpackFourRows(packed, bits, 16, add, out));
    inline.always(unpackFourRows(packed, bits, 20, add, out));
    inline.always(unpackFourRows(packed, bits, 24, add, out));
    inline.always(unpackFourRows(packed, bits, 28, add, out));
  }
}

/** Adds `bias` to every value. */
export function unpack(packed: usize, count: u32, bits: i32, bias: i32, out: usize): void {
  const end = out + (count << 2);
  const add = i32x4.splat(bias);
  // prettier-ignore
  switch (bits) {
    case 0: inline.always(unpackUnrolled(packed, end, 0, add, out)); break;
    case 1: inline.always(unpackUnrolled(packed, end, 1, add, out)); break;
    case 2: inline.always(unpackUnrolled(packed, end, 2, add, out)); break;
    case 3: inline.always(unpackUnrolled(packed, end, 3, add, out)); break;
    case 4: inline.always(unpackUnrolled(packed, end, 4, add, out)); break;
    case 5: inline.always(unpackUnrolled(packed, end, 5, add, out)); break;
    case 6: inline.always(unpackUnrolled(packed, end, 6, add, out)); break;
    case 7: inline.always(unpackUnrolled(packed, end, 7, add, out)); break;
    case 8: inline.always(unpackUnrolled(packed, end, 8, add, out)); break;
    case 9: inline.always(unpackUnrolled(packed, end, 9, add, out)); break;
    case 10: inline.always(unpackUnrolled(packed, end, 10, add, out)); break;
    case 11: inline.always(unpackUnrolled(packed, end, 11, add, out)); break;
    case 12: inline.always(unpackUnrolled(packed, end, 12, add, out)); break;
    case 13: inline.always(unpackUnrolled(packed, end, 13, add, out)); break;
    case 14: inline.always(unpackUnrolled(packed, end, 14, add, out)); break;
    case 15: inline.always(unpackUnrolled(packed, end, 15, add, out)); break;
    case 16: inline.always(unpackUnrolled(packed, end, 16, add, out)); break;
    case 17: inline.always(unpackUnrolled(packed, end, 17, add, out)); break;
    case 18: inline.always(unpackUnrolled(packed, end, 18, add, out)); break;
    case 19: inline.always(unpackUnrolled(packed, end, 19, add, out)); break;
    case 20: inline.always(unpackUnrolled(packed, end, 20, add, out)); break;
    case 21: inline.always(unpackUnrolled(packed, end, 21, add, out)); break;
    case 22: inline.always(unpackUnrolled(packed, end, 22, add, out)); break;
    case 23: inline.always(unpackUnrolled(packed, end, 23, add, out)); break;
    case 24: inline.always(unpackUnrolled(packed, end, 24, add, out)); break;
    default: unpackAnyWidth(packed, end, bits, add, out);
  }
}

function unpackAnyWidth(packed: usize, end: usize, bits: i32, add: v128, out: usize): void {
  const mask = i32x4.splat((1 << bits) - 1);
  let word = v128.load(packed);
  let shift = 0;
  for (; out < end; out += 16) {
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

/** The `index`th value alone. It may read 16 bytes past the end. */
export function unpackOne(packed: usize, bits: i32, index: i32): i32 {
  const bit = (index >> 2) * bits;
  const word = packed + ((bit >> 5) << 4) + ((index & 3) << 2);
  const both = (<u64>load<u32>(word)) | ((<u64>load<u32>(word, 16)) << 32);
  return (<i32>(both >> (bit & 31))) & ((1 << bits) - 1);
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
