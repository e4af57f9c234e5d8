/**
 * A t-digest: values in order, with neighbours joined into centroids that are heavier towards the median. A centroid at
 * quantile q holds at most `sqrt(q * (1 - q)) / (2 * compression)` of all values, which bounds the error in rank.
 * Up to 20 values for each unit of compression are kept as they are, so that small inputs are answered exactly.
 */

/** Plain data. The first and last centroid are single values. */
export interface Digest {
  readonly count: number;
  /** Ascending. */
  readonly means: readonly number[];
  readonly weights: readonly number[];
}

export const EMPTY_DIGEST: Digest = { count: 0, means: [], weights: [] };

/** Its arrays grow by half at a time. */
export function digestBytes({ means }: Digest): number {
  return 24 * means.length;
}

export function isExact(count: number, compression: number): boolean {
  return count <= 20 * compression;
}

/** How many values of `total` the centroid that starts at rank `before` may hold. */
function room(before: number, total: number, compression: number): number {
  if (isExact(total, compression)) return 1;
  return Math.max(1, Math.floor(Math.sqrt(before * (total - before - 1)) / (2 * compression)));
}

/** `values` are in order, at least to within a centroid's room. */
export function digestOf(values: Float64Array, compression: number): Digest {
  const count = values.length;
  const means: number[] = [];
  const weights: number[] = [];
  for (let start = 0; start < count;) {
    const end = Math.max(start + 1, Math.min(count - 1, start + room(start, count, compression)));
    // Summing differences keeps a run of equal values exact.
    const base = values[start];
    let excess = 0;
    for (let i = start + 1; i < end; i++) excess += values[i] - base;
    const mean = Number.isFinite(excess) ? base + excess / (end - start) : base;
    means.push(Math.max(mean, means.at(-1) ?? mean));
    weights.push(end - start);
    start = end;
  }
  return { count, means, weights };
}

export function mergeDigests(a: Digest, b: Digest, compression: number): Digest {
  if (a.count === 0 || b.count === 0) return a.count === 0 ? b : a;
  const count = a.count + b.count;
  const means: number[] = [];
  const weights: number[] = [];
  let seen = 0;
  let spare = 0;
  for (let i = 0, j = 0; seen < count;) {
    const fromA = j === b.means.length || (i < a.means.length && a.means[i] <= b.means[j]);
    const mean = fromA ? a.means[i] : b.means[j];
    const weight = fromA ? a.weights[i++] : b.weights[j++];
    if (weight <= spare && seen + weight < count) {
      const last = means.length - 1;
      weights[last] += weight;
      means[last] = between(means[last], mean, weight / weights[last]);
      spare -= weight;
    } else {
      means.push(mean);
      weights.push(weight);
      spare = room(seen, count, compression) - weight;
    }
    seen += weight;
  }
  return { count, means, weights };
}

/** The value at a share of the way through, interpolating between neighbours as Elasticsearch does. */
export function quantile({ count, means, weights }: Digest, share: number): number {
  const rank = share * (count - 1);
  let centre = 0;
  for (let i = 0; i + 1 < means.length; i++) {
    const step = (weights[i] + weights[i + 1]) / 2;
    if (rank < centre + step) return between(means[i], means[i + 1], (rank - centre) / step);
    centre += step;
  }
  return means.at(-1) ?? NaN;
}

/** The share of the values below `value`, where those equal to it count half. */
export function shareBelow({ count, means, weights }: Digest, value: number): number {
  if (count === 0) return NaN;
  const last = means.length - 1;
  if (value < means[0] || value > means[last]) return Number(value > means[last]);
  const equal = weights.reduce((sum, weight, i) => (means[i] === value ? sum + weight : sum), 0);
  let before = 0;
  if (equal > 1 || value === means[0] || value === means[last]) {
    for (let i = 0; means[i] < value; i++) before += weights[i];
    return (before + equal / 2) / count;
  }
  // Each centroid is spread evenly between the midpoints to its neighbours.
  for (let i = 0; ; before += weights[i++]) {
    const start = i === 0 ? means[0] - (means[1] - means[0]) / 2 : between(means[i - 1], means[i], 0.5);
    const end = i === last ? means[i] + (means[i] - start) : between(means[i], means[i + 1], 0.5);
    if (value < end || i === last) return (before + (weights[i] * (value - start)) / (end - start)) / count;
  }
}

function between(from: number, to: number, share: number): number {
  return Number.isFinite(to - from) ? from + (to - from) * share : from * (1 - share) + to * share;
}
