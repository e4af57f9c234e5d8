/**
 * HyperLogLog with an exact sparse form, as in HyperLogLog++. Up to a threshold a sketch is the set of its 52-bit
 * hashes; beyond, it is one-byte registers. A hash's low bits choose a register, and its top 32 give the rank.
 */

/** Distinct hashes (see `kernels/metrics.ts`), or registers. */
export type DistinctSketch = Float64Array | Uint8Array;

const MIN_REGISTER_BITS = 10;
const MAX_REGISTER_BITS = 18;
const MAX_RANK = 33;

/** The registers take about as much memory as the hashes that they replace. */
export function registerCount(threshold: number): number {
  return 2 ** Math.max(MIN_REGISTER_BITS, Math.min(MAX_REGISTER_BITS, Math.ceil(Math.log2(8 * threshold))));
}

export function mergeSketches(sketches: readonly DistinctSketch[], threshold: number): DistinctSketch {
  const sets = sketches.filter(isExact);
  const all = new Float64Array(sets.reduce((size, { length }) => size + length, 0));
  sets.reduce((at, hashes) => (all.set(hashes, at), at + hashes.length), 0);
  const hashes = all.sort().filter((hash, i) => i === 0 || hash !== all[i - 1]);
  if (sets.length === sketches.length && hashes.length <= threshold) return hashes;

  const registers = new Uint8Array(registerCount(threshold));
  for (const hash of hashes) {
    const bits = (hash - 1) * 2 ** 52;
    const register = bits % registers.length;
    registers[register] = Math.max(registers[register], Math.clz32(Math.floor(bits / 2 ** 20)) + 1);
  }
  for (const sketch of sketches) {
    if (isExact(sketch)) continue;
    for (let i = 0; i < registers.length; i++) if (sketch[i] > registers[i]) registers[i] = sketch[i];
  }
  return registers;
}

/** Uses Ertl's estimator ("New cardinality estimation algorithms for HyperLogLog sketches"), which needs no bias tables. */
export function estimateDistinct(sketch: DistinctSketch): number {
  const { length } = sketch;
  if (isExact(sketch)) return length;
  const tally = new Int32Array(MAX_RANK + 1);
  for (let i = 0; i < length; i++) tally[sketch[i]]++;
  // No index is large enough to fill the top rank, so it needs no correction of its own.
  let sum = 0;
  for (let rank = MAX_RANK; rank > 0; rank--) sum = (sum + tally[rank]) / 2;
  sum += length * emptyCorrection(tally[0] / length);
  return Math.round((length * length) / (2 * Math.LN2 * sum));
}

function isExact(sketch: DistinctSketch): boolean {
  return sketch.BYTES_PER_ELEMENT === 8;
}

/** x + x^2 + 2x^4 + 4x^8 + ... */
function emptyCorrection(share: number): number {
  let sum = share;
  for (let power = share * share, weight = 1; sum + power * weight !== sum; power *= power, weight *= 2) {
    sum += power * weight;
  }
  return sum;
}
