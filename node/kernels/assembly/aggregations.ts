// Loops that take the entries of a batch to their values, keys and buckets.
// An index of -1 stands for a document without a value, and an index list of 0 for 0, 1, 2...

export function gatherDoubles(values: usize, indexes: usize, count: i32, missing: f64, out: usize): void {
  for (let i: usize = 0; i < <usize>count; i++) {
    const index = load<i32>(indexes + (i << 2));
    store<f64>(out + (i << 3), index < 0 ? missing : load<f64>(values + ((<usize>index) << 3)));
  }
}

function at(array: usize, index: i32): i32 {
  return load<i32>(array + ((<usize>index) << 2));
}

export function gatherOrdinals(
  ordinals: usize,
  indexes: usize,
  count: i32,
  map: usize,
  missing: i32,
  out: usize,
): void {
  const end = (<usize>count) << 2;
  if (!indexes) {
    for (let i: usize = 0; i < end; i += 4) store<i32>(out + i, at(map, load<i32>(ordinals + i)));
    return;
  }
  for (let i: usize = 0; i < end; i += 4) {
    const index = load<i32>(indexes + i);
    store<i32>(out + i, index < 0 ? missing : at(map, at(ordinals, index)));
  }
}

export function markOrdinals(ordinals: usize, indexes: usize, count: i32, marks: usize): void {
  const end = (<usize>count) << 2;
  if (indexes) for (let i: usize = 0; i < end; i += 4) store<u8>(marks + at(ordinals, load<i32>(indexes + i)), 1);
  else for (let i: usize = 0; i < end; i += 4) store<u8>(marks + load<i32>(ordinals + i), 1);
}

export function selectEntries(
  bitset: usize,
  offsets: usize,
  buckets: usize,
  count: i32,
  keptOffsets: usize,
  keptBuckets: usize,
): i32 {
  let kept: usize = 0;
  for (let i: usize = 0; i < (<usize>count) << 2; i += 4) {
    const offset = load<u32>(offsets + i);
    store<u32>(keptOffsets + kept, offset);
    store<u32>(keptBuckets + kept, load<u32>(buckets + i));
    kept += (((<u32>load<u8>(bitset + (offset >> 3))) >> (offset & 7)) & 1) << 2;
  }
  return <i32>(kept >> 2);
}

// Adding 2^52 leaves a whole number below 2^32 in the low half of the double.
const TO_INTEGER: f64 = 4503599627370496;

export function gridKeys(values: usize, count: i32, origin: f64, interval: f64, first: f64, out: usize): void {
  const origins = f64x2.splat(origin);
  const intervals = f64x2.splat(interval);
  const shift = f64x2.splat(TO_INTEGER - first);
  for (const end = out + ((<usize>count) << 2); out < end; out += 16, values += 32) {
    const low = f64x2.floor(f64x2.div(f64x2.sub(v128.load(values), origins), intervals));
    const high = f64x2.floor(f64x2.div(f64x2.sub(v128.load(values, 16), origins), intervals));
    v128.store(out, v128.shuffle<i32>(f64x2.add(low, shift), f64x2.add(high, shift), 0, 2, 4, 6));
  }
}

export function edgeKeys(values: usize, count: i32, edges: usize, edgeCount: i32, out: usize): void {
  let key = 0;
  let start = Infinity;
  let end = -Infinity;
  for (let i: usize = 0; i < <usize>count; i++) {
    const value = load<f64>(values + (i << 3));
    if (value < start || value >= end) {
      key = 0;
      for (let span = edgeCount - 1; span > 1; span -= span >> 1) {
        const middle = key + (span >> 1);
        key = select(middle, key, load<f64>(edges + ((<usize>middle) << 3)) <= value);
      }
      start = load<f64>(edges + ((<usize>key) << 3));
      end = load<f64>(edges + ((<usize>key) << 3), 8);
    }
    store<i32>(out + (i << 2), key);
  }
}

export function denseBuckets(parents: usize, width: i32, keys: usize, base: i32, count: i32, out: usize): void {
  const widths = i32x4.splat(width);
  for (let i: usize = 0; i < (<usize>count) << 2; i += 16) {
    let buckets = i32x4.splat(base);
    if (parents) buckets = i32x4.add(buckets, i32x4.mul(v128.load(parents + i), widths));
    if (keys) buckets = i32x4.add(buckets, v128.load(keys + i));
    v128.store(out + i, buckets);
  }
}

export function pairKeys(parents: usize, parent: i32, keys: usize, key: i32, count: i32, out: usize): void {
  for (let i: usize = 0; i < (<usize>count) << 2; i += 16, out += 32) {
    const low = keys ? v128.load(keys + i) : i32x4.splat(key);
    const high = parents ? v128.load(parents + i) : i32x4.splat(parent);
    v128.store(out, v128.shuffle<i32>(low, high, 0, 4, 1, 5));
    v128.store(out, v128.shuffle<i32>(low, high, 2, 6, 3, 7), 16);
  }
}

export function numberWords(
  slots: usize,
  slotBits: i32,
  known: usize,
  size: i32,
  words: usize,
  count: i32,
  out: usize,
): i32 {
  const mask = (1 << slotBits) - 1;
  const shift = <u64>(64 - slotBits);
  for (let i: usize = 0; i < <usize>count; i++) {
    const word = load<u64>(words + (i << 3));
    let slot = <i32>(((word ^ (word >> 29)) * 0x9e3779b97f4a7c15) >> shift);
    // A slot holds a word's number plus one, so that 0 means free.
    let held = at(slots, slot);
    while (held && load<u64>(known + ((<usize>(held - 1)) << 3)) != word) {
      slot = (slot + 1) & mask;
      held = at(slots, slot);
    }
    if (!held) {
      store<u64>(known + ((<usize>size) << 3), word);
      held = ++size;
      store<i32>(slots + ((<usize>slot) << 2), held);
    }
    store<i32>(out + (i << 2), held - 1);
  }
  return size;
}

function addCount(counts: usize, bucket: i32, amount: i32): void {
  const address = counts + ((<usize>bucket) << 2);
  store<i32>(address, load<i32>(address) + amount);
}

// Adding to one counter again and again waits for memory each time. So runs are added at once, and where there are
// few buckets, neighbouring entries take turns among four counters each.
const FEW_BUCKETS = 128;
const TURNS = memory.data(16 * FEW_BUCKETS, 16);

function isRun(buckets: usize): bool {
  const first = v128.load32_splat(buckets);
  const front = v128.or(v128.xor(first, v128.load(buckets)), v128.xor(first, v128.load(buckets, 16)));
  const back = v128.or(v128.xor(first, v128.load(buckets, 32)), v128.xor(first, v128.load(buckets, 48)));
  return !v128.any_true(v128.or(front, back));
}

export function countBuckets(buckets: usize, count: i32, limit: i32, counts: usize): void {
  const end = buckets + ((<usize>count) << 2);
  const inTurns = limit <= FEW_BUCKETS && count >= 4 * limit;
  const step: usize = inTurns ? 4 * FEW_BUCKETS : 0;
  const first = inTurns ? TURNS : counts;
  const second = first + step;
  const third = second + step;
  const fourth = third + step;
  for (; buckets + 64 <= end; buckets += 64) {
    if (isRun(buckets)) {
      addCount(counts, load<i32>(buckets), 16);
      continue;
    }
    for (let next = buckets; next < buckets + 64; next += 16) {
      addCount(first, load<i32>(next), 1);
      addCount(second, load<i32>(next, 4), 1);
      addCount(third, load<i32>(next, 8), 1);
      addCount(fourth, load<i32>(next, 12), 1);
    }
  }
  for (; buckets < end; buckets += 4) addCount(counts, load<i32>(buckets), 1);
  if (!inTurns) return;
  for (let bucket = 0; bucket < limit; bucket++) {
    addCount(counts, bucket, at(first, bucket) + at(second, bucket) + at(third, bucket) + at(fourth, bucket));
  }
  memory.fill(TURNS, 0, 16 * FEW_BUCKETS);
}

export function addToBuckets(buckets: usize, amounts: usize, count: i32, counts: usize): void {
  for (let i = 0; i < count; i++) addCount(counts, at(buckets, i), at(amounts, i));
}

export function listCounted(counts: usize, from: i32, end: i32, out: usize): i32 {
  let next = out;
  for (let bucket = from; bucket < end; bucket++) {
    // A narrow range of time leaves most of a histogram's buckets empty.
    while (!(bucket & 15) && bucket + 16 < end && isRun(counts + (bucket << 2)) && !at(counts, bucket)) bucket += 16;
    store<i32>(next, bucket);
    next += (<usize>(at(counts, bucket) != 0)) << 2;
  }
  return <i32>((next - out) >> 2);
}
