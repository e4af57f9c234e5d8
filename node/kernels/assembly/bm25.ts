// BM25 of one term's documents, and its bounds. `kernels/walker.ts` and `kernels/scoring.ts` describe the exports.
import { clearWindow, copyWindow, nextSetBit } from "./bitsets";
import { TO_FREQUENCY, Walker, blockImpacts, blockLast, findBlock, nextCandidate, walkerSeek } from "./walker";

const WINDOW_DOCS = 4096;
const NO_LENGTH: u32 = 255;
const COUNTLESS: u32 = 255;
const SELECTED = memory.data(512, 16);

export function hasBit(bitset: usize, index: u32): u32 {
  return ((<u32>load<u8>(bitset + (index >> 3))) >> (index & 7)) & 1;
}

export function bm25(weight: f32, frequency: f32, inverseNorms: usize, length: u32): f32 {
  return weight - weight / (<f32>1 + frequency * load<f32>(inverseNorms + (length << 2)));
}

/** `impacts` are a block's four bytes. */
export function boundImpacts(impacts: u32, inverseNorms: usize, weight: f32): f32 {
  const highest = impacts >> 24;
  if (highest == COUNTLESS) return weight;
  let best: f32 = 0;
  for (let i: u32 = 0; i < 3; i++, impacts >>= 8) {
    const length = impacts & 255;
    const saturation = <f32>select(highest, i + 1, i == 2) * load<f32>(inverseNorms + (length << 2));
    if (length != NO_LENGTH && saturation > best) best = saturation;
  }
  return weight - weight / (<f32>1 + best);
}

/** The same for a document of known length: one that is shorter than all with a high frequency has a low one. */
export function boundDocument(impacts: u32, inverseNorms: usize, weight: f32, length: u32): f32 {
  if (length < ((impacts >> 16) & 255))
    return bm25(weight, length < ((impacts >> 8) & 255) ? 1 : 2, inverseNorms, length);
  return impacts >> 24 == COUNTLESS ? weight : bm25(weight, <f32>(impacts >> 24), inverseNorms, length);
}

/** Impacts that hold for all of a term's blocks. */
export function mergedImpacts(walker: Walker): u32 {
  // With the highest frequency turned over, every byte is a minimum.
  const turn = i32x4.splat(0xff000000);
  let least = i32x4.splat(-1);
  let at = blockImpacts(walker, 0);
  const end = blockImpacts(walker, walker.blockCount);
  for (; at + 16 <= end; at += 16) least = i8x16.min_u(least, v128.xor(v128.load(at), turn));
  for (; at < end; at += 4) least = i8x16.min_u(least, v128.xor(v128.load32_splat(at), turn));
  least = i8x16.min_u(least, v128.shuffle<i32>(least, least, 2, 3, 0, 1));
  least = i8x16.min_u(least, v128.shuffle<i32>(least, least, 1, 0, 3, 2));
  return i32x4.extract_lane(v128.xor(least, turn), 0);
}

export function walkerBound(walker: Walker, start: i32, inverseNorms: usize, weight: f32): f32 {
  let bound: f32 = 0;
  let block = findBlock(walker, start);
  do bound = max(bound, boundImpacts(load<u32>(blockImpacts(walker, block)), inverseNorms, weight));
  while (blockLast(walker, block++) - start < WINDOW_DOCS - 1);
  return bound;
}

export function walkerScore(
  walker: Walker,
  start: i32,
  mask: usize,
  hasFrequencies: bool,
  norms: usize,
  inverseNorms: usize,
  weight: f32,
  floor: f64,
  bits: usize,
  scores: usize,
): i32 {
  let kept = 0;
  clearWindow(bits);
  for (let next = nextSetBit(mask, 0, WINDOW_DOCS); next < WINDOW_DOCS;) {
    const first = start + next;
    const block = findBlock(walker, first);
    next = nextCandidate(mask, start, blockLast(walker, block));
    if (floor > 0 && <f64>boundImpacts(load<u32>(blockImpacts(walker, block)), inverseNorms, weight) < floor) continue;
    walkerSeek(walker, first);
    let end = SELECTED;
    for (let at = walker.at, offset: i32; (offset = load<i32>(at) - start) < WINDOW_DOCS; at += 4) {
      store<usize>(end, at);
      end += inline.always(hasBit(mask, offset)) << 2;
    }
    for (let selected = SELECTED; selected < end; selected += 4) {
      const at = load<usize>(selected);
      const doc = load<i32>(at);
      const frequency = <f32>select(load<i32>(at, TO_FREQUENCY), 1, hasFrequencies);
      const score = inline.always(bm25(weight, frequency, inverseNorms, load<u8>(norms + doc)));
      const keep = <u32>(<f64>score >= floor);
      const offset = doc - start;
      store<f32>(scores + (offset << 2), score);
      store<u8>(bits + (offset >> 3), load<u8>(bits + (offset >> 3)) | (<u8>(keep << (offset & 7))));
      kept += keep;
    }
  }
  copyWindow(mask, bits);
  return kept;
}

export function fillInverseNorms(lengths: usize, k1: f32, b: f32, averageLength: f32, out: usize): void {
  for (let i: usize = 0; i < 1024; i += 16) {
    const scaled = f32x4.div(f32x4.mul(f32x4.splat(b), v128.load(lengths + i)), f32x4.splat(averageLength));
    v128.store(out + i, f32x4.div(f32x4.splat(1), f32x4.mul(f32x4.splat(k1), f32x4.add(f32x4.splat(1 - b), scaled))));
  }
}
