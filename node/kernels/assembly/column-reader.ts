// Decodes one window of a column. `block` is its address, `windowDocs` its documents and `count` its values.
import { BLOCK_HEADER_BYTES, CONSECUTIVE, FLOAT32, SCALED, SCALED_FLOAT32, WIDE, powerOfTen } from "./column-writer";
import { packedBytes, paddedCount, prefixSums, unpack, unpackOne } from "./packing";

const WINDOW_DOCS: u32 = 4096;
// Codes are unpacked a slice at a time, so that they stay in the first-level cache whatever the window holds.
const SLICE: u32 = 1024;
const CODES = memory.data(SLICE * 4, 16);

function encodingOf(block: usize): u8 {
  return load<u8>(block);
}
function bitsOf(block: usize): i32 {
  return load<u8>(block, 2);
}
function baseOf(block: usize): f64 {
  return load<f64>(block, 4);
}
function stepOf(block: usize): f64 {
  return load<f64>(block, 12);
}
function valuesOf(block: usize, windowDocs: u32): usize {
  return block + BLOCK_HEADER_BYTES + packedBytes(windowDocs, load<u8>(block, 1));
}

/** Writes `length` codes from the `first` on, each plus `bias`. Both are multiples of 128. */
function unpackCodes(block: usize, values: usize, first: u32, length: u32, bias: i32, out: usize): void {
  const bits = bitsOf(block);
  if (bits != CONSECUTIVE) return unpack(values + packedBytes(first, bits), length, bits, bias, out);
  let codes = i32x4.add(i32x4(0, 1, 2, 3), i32x4.splat(first + bias));
  for (const end = out + (length << 2); out < end; out += 16, codes = i32x4.add(codes, i32x4.splat(4)))
    v128.store(out, codes);
}

/** Writes 4097 i32s: where each document's values start. */
export function columnDecodeStarts(block: usize, windowDocs: u32, out: usize): void {
  const padded = paddedCount(windowDocs);
  store<i32>(out, 0);
  unpack(block + BLOCK_HEADER_BYTES, padded, load<u8>(block, 1), 0, out + 4);
  memory.fill(out + 4 + (padded << 2), 0, (WINDOW_DOCS - padded) << 2);
  prefixSums(out + 4, WINDOW_DOCS, 0, out + 4);
}

/** `out` has room for the count rounded up to 128. */
export function columnDecodeOrdinals(block: usize, windowDocs: u32, count: u32, out: usize): void {
  const base = <i32>baseOf(block);
  const step = <i32>stepOf(block);
  unpackCodes(block, valuesOf(block, windowDocs), 0, paddedCount(count), step == 1 ? base : 0, out);
  if (step == 1) return;
  for (const end = out + (count << 2); out < end; out += 16) {
    v128.store(out, i32x4.add(i32x4.splat(base), i32x4.mul(v128.load(out), i32x4.splat(step))));
  }
}

function scalePair(codes: usize, base: v128, step: v128): v128 {
  return f64x2.add(base, f64x2.mul(step, f64x2.convert_low_i32x4_s(v128.load64_zero(codes))));
}

/** `out` has room for the count rounded up to 128. */
export function columnDecodeDoubles(block: usize, windowDocs: u32, count: u32, out: usize): void {
  const encoding = encodingOf(block);
  const values = valuesOf(block, windowDocs);
  if (encoding > FLOAT32) {
    memory.copy(out, values, count << 3);
  } else if (encoding == FLOAT32) {
    for (let i: u32 = 0; i < count; i += 2) {
      v128.store(out + (i << 3), f64x2.promote_low_f32x4(v128.load64_zero(values + (i << 2))));
    }
  } else {
    const base = f64x2.splat(baseOf(block)),
      step = f64x2.splat(stepOf(block));
    const decimals = <i32>load<u8>(block, 3);
    const scale = f64x2.splat(powerOfTen(decimals));
    const isWhole = encoding == SCALED && !decimals;
    for (let first: u32 = 0; first < count; first += SLICE) {
      const length = min(SLICE, paddedCount(count - first));
      unpackCodes(block, values, first, length, 0, CODES);
      if (isWhole) {
        for (let at = CODES, end = CODES + (length << 2); at < end; at += 32, out += 64) {
          v128.store(out, inline.always(scalePair(at, base, step)));
          v128.store(out, inline.always(scalePair(at + 8, base, step)), 16);
          v128.store(out, inline.always(scalePair(at + 16, base, step)), 32);
          v128.store(out, inline.always(scalePair(at + 24, base, step)), 48);
        }
        continue;
      }
      for (let i: u32 = 0; i < length; i += 2, out += 16) {
        let pair = inline.always(scalePair(CODES + (i << 2), base, step));
        if (decimals) pair = f64x2.div(pair, scale);
        if (encoding == SCALED_FLOAT32) pair = f64x2.promote_low_f32x4(f32x4.demote_f64x2_zero(pair));
        v128.store(out, pair);
      }
    }
  }
}

/** Decodes only the values at `indexes`, each to its place in `out`. False if the encoding has no use for that. */
export function columnPick(
  block: usize,
  windowDocs: u32,
  indexes: usize,
  count: u32,
  asDoubles: bool,
  out: usize,
): bool {
  const encoding = encodingOf(block);
  if (encoding != SCALED && encoding != SCALED_FLOAT32) return false;
  const values = valuesOf(block, windowDocs);
  const bits = bitsOf(block);
  const base = baseOf(block);
  const step = stepOf(block);
  const scale = powerOfTen(load<u8>(block, 3));
  for (const end = indexes + (count << 2); indexes < end; indexes += 4) {
    const index = load<i32>(indexes);
    if (index < 0) continue;
    const code = bits == CONSECUTIVE ? index : inline.always(unpackOne(values, bits, index));
    if (!asDoubles) {
      store<i32>(out + (index << 2), <i32>base + <i32>step * code);
      continue;
    }
    let value = base + step * <f64>code;
    if (scale != 1) value /= scale;
    store<f64>(out + (index << 3), encoding == SCALED_FLOAT32 ? <f64>(<f32>value) : value);
  }
  return true;
}

/** Where the window's residuals (i16s) are, or 0 if it has none. */
export function columnResiduals(block: usize, windowDocs: u32, count: u32): usize {
  return encodingOf(block) == WIDE ? valuesOf(block, windowDocs) + (count << 3) : 0;
}

/** The least code whose value is at least `bound`, or above it if `strict`. Values rise with their codes. */
function firstCode(block: usize, bound: f64, strict: bool): u32 {
  const scale = powerOfTen(load<u8>(block, 3));
  let low: u32 = 0;
  for (let high: u32 = 1 << min(bitsOf(block), 31); low < high;) {
    const middle = low + ((high - low) >> 1);
    let value = baseOf(block) + stepOf(block) * <f64>middle;
    if (scale != 1) value /= scale;
    if (encodingOf(block) == SCALED_FLOAT32) value = <f64>(<f32>value);
    if (strict ? value > bound : value >= bound) high = middle;
    else low = middle + 1;
  }
  return low;
}

function below(codes: usize, low: v128, span: v128): v128 {
  return i32x4.lt_s(i32x4.sub(v128.load(codes), low), span);
}

function matchCodes(block: usize, values: usize, count: u32, least: f64, greatest: f64, out: usize): void {
  const first = firstCode(block, least, false);
  const codes = max(first, firstCode(block, greatest, true)) - first;
  // Flipping the sign bit of both sides turns an unsigned comparison into the signed one that processors have.
  const low = i32x4.splat(first ^ 0x80000000),
    span = i32x4.splat(codes ^ 0x80000000);
  for (let done: u32 = 0; done < count; done += SLICE) {
    const length = min(SLICE, paddedCount(count - done));
    unpackCodes(block, values, done, length, 0, CODES);
    for (let at = CODES, end = CODES + (length << 2); at < end; at += 64, out += 2) {
      const a = i16x8.narrow_i32x4_s(below(at, low, span), below(at + 16, low, span));
      const b = i16x8.narrow_i32x4_s(below(at + 32, low, span), below(at + 48, low, span));
      store<u16>(out, i8x16.bitmask(i8x16.narrow_i16x8_s(a, b)));
    }
  }
}

/** Writes a bit for each value, set if it lies in the range, and zeros up to the next multiple of 128. */
export function columnMatchValues(
  block: usize,
  windowDocs: u32,
  count: u32,
  least: f64,
  greatest: f64,
  out: usize,
): void {
  const values = valuesOf(block, windowDocs);
  const single = encodingOf(block) == FLOAT32;
  if (encodingOf(block) < FLOAT32) {
    matchCodes(block, values, count, least, greatest, out);
  } else {
    for (let first: u32 = 0; first < count; first += 8) {
      let byte: u32 = 0;
      for (let bit: u32 = 0; bit < 8 && first + bit < count; bit++) {
        const value = single ? <f64>load<f32>(values + ((first + bit) << 2)) : load<f64>(values + ((first + bit) << 3));
        byte |= ((<u32>(value >= least)) & (<u32>(value <= greatest))) << bit;
      }
      store<u8>(out + (first >> 3), byte);
    }
  }
  const last = out + (count >> 3);
  if (count & 127) {
    store<u8>(last, (<u32>load<u8>(last)) & ((1 << (count & 7)) - 1));
    memory.fill(last + 1, 0, out + (paddedCount(count) >> 3) - last - 1);
  }
}

/** Writes a window's bitset of the documents that have a value whose bit is set; if `valueBits` is 0, any value. */
export function columnFoldMatches(starts: usize, valueBits: usize, out: usize): void {
  for (const end = out + 512; out < end; out++) {
    let byte: u32 = 0;
    for (let bit: u32 = 0; bit < 8; bit++, starts += 4) {
      let index = load<u32>(starts);
      const last = load<u32>(starts, 4);
      if (valueBits) while (index < last && !((load<u8>(valueBits + (index >> 3)) >> ((<u8>index) & 7)) & 1)) index++;
      byte |= (<u32>(index < last)) << bit;
    }
    store<u8>(out, byte);
  }
}

/** Writes each document's only value as a byte, or 0 if it has none. `starts` may be 0. */
export function columnToBytes(ordinals: usize, starts: usize, windowDocs: u32, out: usize): void {
  let i: u32 = 0;
  for (; !starts && i + 16 <= windowDocs; i += 16) {
    const at = ordinals + (i << 2);
    const low = i16x8.narrow_i32x4_u(v128.load(at), v128.load(at, 16));
    v128.store(out + i, i8x16.narrow_i16x8_u(low, i16x8.narrow_i32x4_u(v128.load(at, 32), v128.load(at, 48))));
  }
  for (; i < windowDocs; i++) {
    const index = starts ? load<u32>(starts + (i << 2)) : i;
    const present = !starts || load<u32>(starts + (i << 2), 4) > index;
    store<u8>(out + i, present ? load<u32>(ordinals + (index << 2)) : 0);
  }
}
