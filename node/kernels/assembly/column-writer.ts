// Encodes one window of a column. `engine/segment/column-writer.ts` describes the format.
// An entry is 16 bytes: residual (i32), document (u32), value (f64), so that entries sort by document.
import { Vector, vectorAppend, vectorEndAt, vectorReserve } from "./bytes";
import { bitsFor, pack, paddedCount } from "./packing";

export const SCALED: u8 = 0;
export const SCALED_FLOAT32: u8 = 1;
export const FLOAT32: u8 = 2;
export const FLOAT64: u8 = 3;
export const WIDE: u8 = 4;
/** In the place of a width: the codes are 0, 1, 2 and so on, and are left out. */
export const CONSECUTIVE = 32;
export const BLOCK_HEADER_BYTES: u32 = 20;

const MAX_SAFE: f64 = 9007199254740991;
const MAX_CODE: f64 = 2147483647;
const MAX_DECIMALS = 6;
const COUNTS = memory.data(4096 * 4, 16);

/** Mirrored by `ColumnWriter`. */
@unmanaged
class Summary {
  min: f64;
  max: f64;
  sum: f64;
  docCount: u32;
  valueCount: u32;
  zeros: u32;
}

export function columnAppend(entries: Vector, doc: u32, value: f64, residual: i32): void {
  const entry = inline.always(vectorAppend(entries, 16));
  store<i32>(entry, residual);
  store<u32>(entry, doc, 4);
  store<f64>(entry, value, 8);
}

function valueOf(entry: usize): f64 {
  return load<f64>(entry, 8);
}

export function powerOfTen(exponent: i32): f64 {
  let power: f64 = 1;
  for (; exponent; exponent--) power *= 10;
  return power;
}

/** Shell sort, since one document seldom has more than a few values. */
function sortValues(entries: usize, count: u32): void {
  for (let gap = count; gap > 1;) {
    gap = max<u32>(1, gap / 3);
    const stride = gap << 4;
    for (let next = entries + stride, end = entries + (count << 4); next < end; next += 16) {
      const entry = v128.load(next),
        value = valueOf(next),
        residual = load<i32>(next);
      let at = next;
      for (; at >= entries + stride; at -= stride) {
        const other = valueOf(at - stride);
        if (other < value || (other == value && load<i32>(at - stride) <= residual)) break;
        v128.store(at, v128.load(at - stride));
      }
      v128.store(at, entry);
    }
  }
}

/** Orders each document's values, drops repeats if `distinct`, and fills COUNTS and the summary. */
function summarise(entries: usize, end: usize, distinct: bool, summary: Summary): void {
  memory.fill(COUNTS, 0, 4096 * 4);
  let kept = entries,
    docCount: u32 = 0,
    zeros: u32 = 0;
  let least = Infinity,
    greatest = -Infinity,
    sum: f64 = 0,
    lost: f64 = 0;
  for (let first = entries, next = first; first < end; first = next, docCount++) {
    const doc = load<u32>(first, 4);
    while (next < end && load<u32>(next, 4) == doc) next += 16;
    if (next - first > 16) sortValues(first, (<u32>(next - first)) >> 4);
    const docStart = kept;
    for (let entry = first; entry < next; entry += 16) {
      const value = valueOf(entry);
      if (distinct && kept > docStart && value == valueOf(kept - 16)) continue;
      v128.store(kept, v128.load(entry));
      kept += 16;
      if (value < least) least = value;
      if (value > greatest) greatest = value;
      zeros += <u32>(value == 0);
      // Compensated, so that a sum answered from headers is as good as one made value by value.
      const total = sum + value;
      lost += abs(sum) >= abs(value) ? sum - total + value : value - total + sum;
      sum = total;
    }
    store<u32>(COUNTS + ((doc & 4095) << 2), (<u32>(kept - docStart)) >> 4);
  }
  summary.min = least;
  summary.max = greatest;
  summary.sum = isFinite(sum) ? sum + lost : sum;
  summary.docCount = docCount;
  summary.valueCount = (<u32>(kept - entries)) >> 4;
  summary.zeros = zeros;
}

/** Whether each value comes back, bit for bit, from a whole number of `1 / scale`. */
function scales(entries: usize, end: usize, scale: f64, float32: bool): bool {
  for (; entries < end; entries += 16) {
    const value = valueOf(entries);
    const back = (nearest(value * scale) + 0) / scale;
    if (reinterpret<u64>(float32 ? <f64>(<f32>back) : back) != reinterpret<u64>(value)) return false;
  }
  return true;
}

function allFloat32(entries: usize, end: usize): bool {
  for (; entries < end; entries += 16) if (<f64>(<f32>valueOf(entries)) != valueOf(entries)) return false;
  return true;
}

function anyResidual(entries: usize, end: usize): bool {
  for (; entries < end; entries += 16) if (load<i32>(entries)) return true;
  return false;
}

function commonStep(entries: usize, end: usize, scale: f64, base: f64): f64 {
  let step: u64 = 0;
  for (; entries < end && step != 1; entries += 16) {
    for (let other = <u64>(nearest(valueOf(entries) * scale) - base); other;) {
      const rest = step % other;
      step = other;
      other = rest;
    }
  }
  return <f64>max<u64>(step, 1);
}

/** Writes the values as packed codes, and returns their end; or returns 0 if they have no such form. */
function writeScaled(block: usize, at: usize, entries: usize, summary: Summary): usize {
  const count = summary.valueCount;
  const end = entries + (count << 4);
  for (let decimals = 0; decimals <= MAX_DECIMALS; decimals++) {
    const scale = powerOfTen(decimals);
    const base = nearest(summary.min * scale) + 0;
    const top = nearest(summary.max * scale);
    if (max(max(abs(base), abs(top)), top - base) > MAX_SAFE) return 0;
    const exact = scales(entries, end, scale, false);
    if (!exact && !scales(entries, end, scale, true)) continue;
    const step = commonStep(entries, end, scale, base);
    if ((top - base) / step > MAX_CODE) return 0;

    // Packing never writes ahead of where it reads, so it can work in place.
    const codes = at;
    let anyOutOfStep: u32 = 0;
    for (let i: u32 = 0; i < count; i++) {
      const code = <i32>((nearest(valueOf(entries + (i << 4)) * scale) - base) / step);
      store<i32>(codes + (i << 2), code);
      anyOutOfStep |= code ^ i;
    }
    memory.fill(codes + (count << 2), 0, (paddedCount(count) - count) << 2);
    const bits = anyOutOfStep ? bitsFor(<u32>((top - base) / step)) : CONSECUTIVE;
    store<u8>(block, exact ? SCALED : SCALED_FLOAT32);
    store<u8>(block, bits, 2);
    store<u8>(block, decimals, 3);
    store<f64>(block, base, 4);
    store<f64>(block, step, 12);
    return bits == CONSECUTIVE ? at : pack(codes, paddedCount(count), bits, at);
  }
  return 0;
}

function writeRaw(block: usize, at: usize, entries: usize, end: usize): usize {
  const encoding = anyResidual(entries, end) ? WIDE : allFloat32(entries, end) ? FLOAT32 : FLOAT64;
  store<u8>(block, encoding);
  for (let entry = entries; entry < end; entry += 16) {
    if (encoding == FLOAT32) store<f32>(at, <f32>valueOf(entry));
    else store<f64>(at, valueOf(entry));
    at += encoding == FLOAT32 ? 4 : 8;
  }
  if (encoding == WIDE) for (; entries < end; entries += 16, at += 2) store<i16>(at, <i16>load<i32>(entries));
  return at;
}

/** Encodes the entries, which all belong to one window of `windowDocs` documents, and scrambles them. */
export function columnEncode(
  entries: usize,
  end: usize,
  windowDocs: u32,
  distinct: bool,
  out: Vector,
  summary: Summary,
): void {
  summarise(entries, end, distinct, summary);
  const block = vectorReserve(out, BLOCK_HEADER_BYTES + 4096 * 4 + paddedCount(summary.valueCount) * 10);
  memory.fill(block, 0, BLOCK_HEADER_BYTES);
  let at = block + BLOCK_HEADER_BYTES;
  if (summary.docCount < windowDocs || summary.valueCount > windowDocs) {
    let anyCount: u32 = 0;
    for (let i: u32 = 0; i < windowDocs; i++) anyCount |= load<u32>(COUNTS + (i << 2));
    store<u8>(block, bitsFor(anyCount), 1);
    at = pack(COUNTS, paddedCount(windowDocs), bitsFor(anyCount), at);
  }
  const scaledEnd = writeScaled(block, at, entries, summary);
  vectorEndAt(out, scaledEnd ? scaledEnd : writeRaw(block, at, entries, entries + (summary.valueCount << 4)));
}

/** Renumbers the documents of entries in place. */
export function columnRenumber(entries: usize, end: usize, docMap: usize): void {
  for (; entries < end; entries += 16) store<u32>(entries, load<u32>(docMap + (load<u32>(entries, 4) << 2)), 4);
}

/**
 * Appends a decoded window as entries, leaving out documents that map to -1. `docMap` starts at the window.
 * `starts`, `residuals` (i16s) and `ordinalMap` may each be 0.
 */
export function columnRemap(
  entries: Vector,
  windowDocs: u32,
  starts: usize,
  values: usize,
  residuals: usize,
  docMap: usize,
  ordinalMap: usize,
): void {
  for (let i: u32 = 0; i < windowDocs; i++) {
    const doc = load<i32>(docMap + (i << 2));
    if (doc < 0) continue;
    const end = starts ? load<u32>(starts + (i << 2), 4) : i + 1;
    for (let index = starts ? load<u32>(starts + (i << 2)) : i; index < end; index++) {
      let value = load<f64>(values + (index << 3));
      if (ordinalMap) value = <f64>load<i32>(ordinalMap + ((<i32>value) << 2));
      columnAppend(entries, doc, value, residuals ? <i32>load<i16>(residuals + (index << 1)) : 0);
    }
  }
}
