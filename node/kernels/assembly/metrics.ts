// Loops that fold values into the state of metric aggregations.
import { partialWord } from "./bytes";

// A summary is eight doubles: minimum, negated maximum, sum, sum of squares, the rounding errors of those two, count.
const SUMS = 16;
const ERRORS = 32;
const COUNT = 48;
const SUMMARY_SHIFT = 6;

/** What was lost in `sum = a + b`, exactly (Knuth's two-sum). */
function roundingError(a: v128, b: v128, sum: v128): v128 {
  const added = f64x2.sub(sum, a);
  return f64x2.add(f64x2.sub(a, f64x2.sub(sum, added)), f64x2.sub(b, added));
}

function addSums(summary: usize, terms: v128): void {
  const before = v128.load(summary, SUMS);
  const after = f64x2.add(before, terms);
  v128.store(summary, after, SUMS);
  v128.store(summary, f64x2.add(v128.load(summary, ERRORS), roundingError(before, terms, after)), ERRORS);
}

export function summarizeBuckets(values: usize, buckets: usize, count: i32, summaries: usize): void {
  const signs = f64x2(1, -1);
  const ones = f64x2(1, 1);
  for (let i: usize = 0; i < <usize>count; i++) {
    const summary = summaries + ((<usize>load<i32>(buckets + (i << 2))) << SUMMARY_SHIFT);
    const value = v128.load64_splat(values + (i << 3));
    v128.store(summary, f64x2.pmin(v128.load(summary), f64x2.mul(value, signs)));
    addSums(summary, f64x2.mul(value, v128.shuffle<f64>(ones, value, 0, 3)));
    store<f64>(summary, load<f64>(summary, COUNT) + 1, COUNT);
  }
}

export function summarizeExtremes(values: usize, count: i32, summary: usize): void {
  const end = values + ((<usize>count) << 3);
  let least = v128.load64_splat(end - 8);
  let greatest = least;
  for (; values + 32 <= end; values += 32) {
    least = f64x2.pmin(least, f64x2.pmin(v128.load(values), v128.load(values, 16)));
    greatest = f64x2.pmax(greatest, f64x2.pmax(v128.load(values), v128.load(values, 16)));
  }
  for (; values < end; values += 8) {
    least = f64x2.pmin(least, v128.load64_splat(values));
    greatest = f64x2.pmax(greatest, v128.load64_splat(values));
  }
  greatest = f64x2.neg(greatest);
  const both = f64x2.pmin(v128.shuffle<f64>(least, greatest, 0, 2), v128.shuffle<f64>(least, greatest, 1, 3));
  v128.store(summary, f64x2.pmin(v128.load(summary), both));
}

function addTerm(summary: usize, term: f64, squares: bool): void {
  addSums(summary, squares ? f64x2(0, term) : f64x2(term, 0));
}

export function summarizeSum(values: usize, count: i32, squares: bool, summary: usize): void {
  const end = values + ((<usize>count) << 3);
  let sum = f64x2(0, 0);
  let error = sum;
  for (; values < end; values += 16) {
    let terms = values + 8 < end ? v128.load(values) : v128.load64_zero(values);
    if (squares) terms = f64x2.mul(terms, terms);
    const next = f64x2.add(sum, terms);
    error = f64x2.add(error, roundingError(sum, terms, next));
    sum = next;
  }
  addTerm(summary, f64x2.extract_lane(sum, 0), squares);
  addTerm(summary, f64x2.extract_lane(sum, 1), squares);
  const lost = f64x2.extract_lane(error, 0) + f64x2.extract_lane(error, 1);
  if (isFinite(lost)) addTerm(summary, lost, squares);
}

// A hash is a double in [1, 2): its mantissa is 52 random bits, and it is never 0.
function mix(word: u64): u64 {
  word = (word ^ (word >> 32)) * 0xd6e8feb86659fd93;
  word = (word ^ (word >> 32)) * 0xd6e8feb86659fd93;
  return word ^ (word >> 32);
}

function asHash(word: u64): u64 {
  return (mix(word + 0x9e3779b97f4a7c15) >> 12) | 0x3ff0000000000000;
}

export function distinctWordHashes(words: usize, count: i32, out: usize): void {
  for (let i: usize = 0; i < (<usize>count) << 3; i += 8) store<u64>(out + i, asHash(load<u64>(words + i)));
}

export function distinctBytesHash(address: usize, length: u32): f64 {
  let state = mix(length);
  for (let i: u32 = 0; i < length; i += 8) state = mix(state ^ partialWord(address + i, length - i));
  return reinterpret<f64>(asHash(state));
}

/** Mirrored by `DistinctCounters`. */
@unmanaged
class Counter {
  table: usize;
  /** The number of slots, or -1 once `table` holds registers. */
  slots: i32;
  size: i32;
  /** The size at which the table must be replaced. */
  room: i32;
}

export function addDistinct(
  hashes: usize,
  buckets: usize,
  from: i32,
  count: i32,
  counters: usize,
  registerMask: u32,
): i32 {
  for (let i = from; i < count; i++) {
    const hash = load<u64>(hashes + ((<usize>i) << 3));
    const bucket: u32 = buckets ? load<u32>(buckets + ((<usize>i) << 2)) : 0;
    const counter = changetype<Counter>(counters + (bucket << 4));
    if (counter.slots < 0) {
      const register = counter.table + ((<u32>hash) & registerMask);
      store<u8>(register, max<u32>(load<u8>(register), clz(<u32>(hash >> 20)) + 1));
      continue;
    }
    if (counter.slots == 0) return i;
    const mask: u32 = counter.slots - 1;
    let slot = (<u32>hash) & mask;
    let held = load<u64>(counter.table + (slot << 3));
    while (held != 0 && held != hash) {
      slot = (slot + 1) & mask;
      held = load<u64>(counter.table + (slot << 3));
    }
    if (held != 0) continue;
    if (counter.size == counter.room) return i;
    store<u64>(counter.table + (slot << 3), hash);
    counter.size++;
  }
  return count;
}

export function gatherMarked(marks: usize, values: usize, count: i32, out: usize): i32 {
  let next = out;
  for (let i: usize = 0; i < <usize>count; i++) {
    store<u64>(next, load<u64>(values + (i << 3)));
    next += (<usize>load<u8>(marks + i)) << 3;
  }
  return <i32>((next - out) >> 3);
}

/** The bits of a double as a number that orders as the double does. */
function sortable(bits: u64): u64 {
  return bits ^ ((<u64>((<i64>bits) >> 63)) | 0x8000000000000000);
}

function insertionSort(values: usize, count: u32): void {
  for (let i: u32 = 1; i < count; i++) {
    const value = load<f64>(values + (i << 3));
    let hole = values + (i << 3);
    for (; hole > values && load<f64>(hole - 8) > value; hole -= 8) store<f64>(hole, load<f64>(hole - 8));
    store<f64>(hole, value);
  }
}

const MAX_BIN_BITS: u32 = 11;

/** One step of a radix sort from the top bits down, over the `count` values from rank `first` of `total`. */
function sortBins(values: usize, first: u32, count: u32, total: u32, slack: f64, spare: usize, bins: usize): void {
  const start = values + (first << 3);
  if (count <= 24) {
    insertionSort(start, count);
    return;
  }
  const end = start + (count << 3);
  let least = u64.MAX_VALUE;
  let greatest: u64 = 0;
  for (let at = start; at < end; at += 8) {
    const key = sortable(load<u64>(at));
    least = min(least, key);
    greatest = max(greatest, key);
  }
  if (least == greatest) return;
  const bits = min(MAX_BIN_BITS, 32 - clz(count));
  const shift = <u64>max<i32>(0, 64 - <i32>clz(greatest - least) - <i32>bits);
  const binsEnd = bins + ((<usize>((greatest - least) >> shift) + 1) << 2);
  memory.fill(bins, 0, binsEnd - bins);
  for (let at = start; at < end; at += 8) {
    const bin = bins + ((<usize>((sortable(load<u64>(at)) - least) >> shift)) << 2);
    store<u32>(bin, load<u32>(bin) + 1);
  }
  for (let bin = bins, before: u32 = 0; bin < binsEnd; bin += 4) {
    const size = load<u32>(bin);
    store<u32>(bin, before);
    before += size;
  }
  for (let at = start; at < end; at += 8) {
    const word = load<u64>(at);
    const bin = bins + ((<usize>((sortable(word) - least) >> shift)) << 2);
    const place = load<u32>(bin);
    store<u32>(bin, place + 1);
    store<u64>(spare + (place << 3), word);
  }
  memory.copy(start, spare, count << 3);
  for (let bin = bins, from = first; bin < binsEnd; bin += 4) {
    const to = first + load<u32>(bin);
    const size = <f64>(to - from);
    if (size > 1 && size * size > slack * slack * <f64>from * <f64>(total - to)) {
      sortBins(values, from, to - from, total, slack, spare, binsEnd);
    }
    from = to;
  }
}

export function sortRoughly(values: usize, count: u32, slack: f64, spare: usize, bins: usize): void {
  sortBins(values, 0, count, count, slack, spare, bins);
}
