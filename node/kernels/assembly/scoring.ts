// Loops of matching, scoring and ranking over one window. `kernels/scoring.ts` says what each one does.
import { bm25 } from "./bm25";

const WINDOW_DOCS = 4096;

/** A bit for each 64 documents of a window that are not all clear. Sparse windows then cost few mispredictions. */
function occupiedWords(bitset: usize): u64 {
  const zeros = i64x2.splat(0);
  let empty: u64 = 0;
  for (let i: usize = 0; i < 512; i += 64) {
    const at = bitset + i;
    const low = i16x8.narrow_i32x4_s(i64x2.eq(v128.load(at), zeros), i64x2.eq(v128.load(at, 16), zeros));
    const high = i16x8.narrow_i32x4_s(i64x2.eq(v128.load(at, 32), zeros), i64x2.eq(v128.load(at, 48), zeros));
    empty |= u64(i16x8.bitmask(i8x16.narrow_i16x8_s(low, high))) << u64(i >> 3);
  }
  return ~empty;
}

export function scoreFrequencies(mask: usize, scores: usize, norms: usize, inverseNorms: usize, weight: f32): void {
  for (let words = occupiedWords(mask); words; words &= words - 1) {
    const base = (<i32>ctz(words)) << 6;
    for (let bits = load<u64>(mask + (base >> 3)); bits; bits &= bits - 1) {
      const offset = base + <i32>ctz(bits);
      const at = scores + (offset << 2);
      store<f32>(at, inline.always(bm25(weight, load<f32>(at), inverseNorms, load<u8>(norms + offset))));
    }
  }
}

export function fillScores(mask: usize, scores: usize, score: f32): void {
  const four = f32x4.splat(score);
  for (let base = 0; base < WINDOW_DOCS; base += 16) {
    if (!load<u16>(mask + (base >> 3))) continue;
    for (let i = 0; i < 64; i += 16) v128.store(scores + (base << 2) + i, four);
  }
}

export function addScores(bitset: usize, scores: usize, seen: usize, sums: usize): f64 {
  let best: f64 = 0;
  for (let words = occupiedWords(bitset); words; words &= words - 1) {
    const base = (<i32>ctz(words)) << 6;
    let bits = load<u64>(bitset + (base >> 3));
    const known = load<u64>(seen + (base >> 3));
    store<u64>(seen + (base >> 3), known | bits);
    for (; bits; bits &= bits - 1) {
      const bit = ctz(bits);
      const offset = base + <i32>bit;
      // A mask in place of a branch, which could not be predicted.
      const before = reinterpret<f64>(load<u64>(sums + (offset << 3)) & (0 - ((known >> bit) & 1)));
      const sum = before + <f64>load<f32>(scores + (offset << 2));
      store<f64>(sums + (offset << 3), sum);
      if (sum > best) best = sum;
    }
  }
  return best;
}

export function raiseScores(bitset: usize, scores: usize, seen: usize, maxes: usize): void {
  for (let words = occupiedWords(bitset); words; words &= words - 1) {
    const base = (<i32>ctz(words)) << 6;
    const known = load<u64>(seen + (base >> 3));
    for (let bits = load<u64>(bitset + (base >> 3)); bits; bits &= bits - 1) {
      const bit = ctz(bits);
      const at = (base + <i32>bit) << 2;
      const score = load<f32>(scores + at);
      if (!((known >> bit) & 1) || score > load<f32>(maxes + at)) store<f32>(maxes + at, score);
    }
  }
}

function keepAtLeast<T>(mask: usize, values: usize, least: f64): i32 {
  let kept = 0;
  for (let words = occupiedWords(mask); words; words &= words - 1) {
    const base = (<i32>ctz(words)) << 6;
    let left: u64 = 0;
    for (let bits = load<u64>(mask + (base >> 3)); bits; bits &= bits - 1) {
      const bit = ctz(bits);
      left |= (<u64>(<f64>load<T>(values + (base + <i32>bit) * sizeof<T>()) >= least)) << bit;
    }
    store<u64>(mask + (base >> 3), left);
    kept += <i32>popcnt(left);
  }
  return kept;
}

export function keepSums(mask: usize, sums: usize, least: f64): i32 {
  return keepAtLeast<f64>(mask, sums, least);
}

export function keepScores(mask: usize, scores: usize, least: f64): i32 {
  return keepAtLeast<f32>(mask, scores, least);
}

export function roundSums(mask: usize, sums: usize, scores: usize): i32 {
  let count = 0;
  for (let words = occupiedWords(mask); words; words &= words - 1) {
    const base = (<i32>ctz(words)) << 6;
    for (let bits = load<u64>(mask + (base >> 3)); bits; bits &= bits - 1, count++) {
      const offset = base + <i32>ctz(bits);
      store<f32>(scores + (offset << 2), <f32>load<f64>(sums + (offset << 3)));
    }
  }
  return count;
}

export function blendScores(mask: usize, sums: usize, tieBreaker: f64, maxes: usize): i32 {
  let count = 0;
  for (let words = occupiedWords(mask); words; words &= words - 1) {
    const base = (<i32>ctz(words)) << 6;
    for (let bits = load<u64>(mask + (base >> 3)); bits; bits &= bits - 1, count++) {
      const offset = base + <i32>ctz(bits);
      const best = <f64>load<f32>(maxes + (offset << 2));
      store<f32>(maxes + (offset << 2), <f32>(best + (load<f64>(sums + (offset << 3)) - best) * tieBreaker));
    }
  }
  return count;
}

export function bestScore(mask: usize, scores: usize): f32 {
  let best: f32 = 0;
  for (let words = occupiedWords(mask); words; words &= words - 1) {
    const base = (<i32>ctz(words)) << 6;
    for (let bits = load<u64>(mask + (base >> 3)); bits; bits &= bits - 1) {
      const score = load<f32>(scores + ((base + <i32>ctz(bits)) << 2));
      if (score > best) best = score;
    }
  }
  return best;
}

/** The slot of an open-addressed set that holds `value`, or the empty one (NaN) where it belongs. */
function slotOf(set: usize, bits: i32, value: f64): usize {
  const pattern = reinterpret<u64>(value + 0);
  let slot = <u32>(((pattern ^ (pattern >> 32)) * 0x9e3779b97f4a7c15) >> (<u64>(64 - bits)));
  for (; ; slot = (slot + 1) & ((1 << bits) - 1)) {
    const held = load<f64>(set + (slot << 3));
    if (held == value || held != held) break;
  }
  return set + (slot << 3);
}

export function addToNumberSet(set: usize, bits: i32, value: f64): void {
  store<f64>(slotOf(set, bits, value), value);
}

export function keepInNumberSet(mask: usize, starts: usize, values: usize, set: usize, bits: i32): i32 {
  let kept = 0;
  for (let words = occupiedWords(mask); words; words &= words - 1) {
    const base = (<i32>ctz(words)) << 6;
    let left: u64 = 0;
    for (let rest = load<u64>(mask + (base >> 3)); rest; rest &= rest - 1) {
      const offset = base + <i32>ctz(rest);
      const end = starts ? load<i32>(starts + (offset << 2), 4) : offset + 1;
      for (let i = starts ? load<i32>(starts + (offset << 2)) : offset; i < end; i++) {
        const value = load<f64>(values + (i << 3));
        left |= (<u64>(load<f64>(inline.always(slotOf(set, bits, value))) == value)) << ctz(rest);
      }
    }
    store<u64>(mask + (base >> 3), left);
    kept += <i32>popcnt(left);
  }
  return kept;
}

export function gatherScoreRanks(
  mask: usize,
  scores: usize,
  sign: f64,
  low: f64,
  high: f64,
  offsets: usize,
  ranks: usize,
): i32 {
  let count = 0;
  for (let words = occupiedWords(mask); words; words &= words - 1) {
    const base = (<i32>ctz(words)) << 6;
    for (let bits = load<u64>(mask + (base >> 3)); bits; bits &= bits - 1) {
      const offset = base + <i32>ctz(bits);
      const rank = sign * <f64>load<f32>(scores + (offset << 2));
      store<i32>(offsets + (count << 2), offset);
      store<f64>(ranks + (count << 3), rank);
      count += (<i32>(rank >= low)) & (<i32>(rank <= high));
    }
  }
  return count;
}

export function gatherValueRanks(
  listed: i32,
  starts: usize,
  values: usize,
  greatest: bool,
  sign: f64,
  missing: f64,
  low: f64,
  high: f64,
  offsets: usize,
  ranks: usize,
): i32 {
  let count = 0;
  for (let i = 0; i < listed; i++) {
    const offset = load<i32>(offsets + (i << 2));
    let rank = missing;
    if (!starts) {
      rank = sign * load<f64>(values + (offset << 3));
    } else {
      const first = load<i32>(starts + (offset << 2));
      const end = load<i32>(starts + (offset << 2), 4);
      if (first < end) rank = sign * load<f64>(values + (select(end - 1, first, greatest) << 3));
    }
    store<i32>(offsets + (count << 2), offset);
    store<f64>(ranks + (count << 3), rank);
    count += (<i32>(rank >= low)) & (<i32>(rank <= high));
  }
  return count;
}

export function kthRank(ranks: usize, count: i32, k: i32, above: f64, heap: usize): f64 {
  for (let i = 0; i < k; i++) store<f64>(heap + (i << 3), Infinity);
  // From the better end, so that values which are nearly in order rarely enter the heap.
  const last = ranks + ((count - 1) << 3);
  const backwards = load<f64>(last) < load<f64>(ranks);
  for (let at = backwards ? last : ranks; count > 0; count--, at = backwards ? at - 8 : at + 8) {
    const rank = load<f64>(at);
    if (rank >= load<f64>(heap) || rank <= above) continue;
    let hole = 0;
    for (let child = 1; child < k; child = 2 * hole + 1) {
      child += (<i32>(child + 1 < k)) & (<i32>(load<f64>(heap + (child << 3), 8) > load<f64>(heap + (child << 3))));
      if (load<f64>(heap + (child << 3)) <= rank) break;
      store<f64>(heap + (hole << 3), load<f64>(heap + (child << 3)));
      hole = child;
    }
    store<f64>(heap + (hole << 3), rank);
  }
  return load<f64>(heap);
}
