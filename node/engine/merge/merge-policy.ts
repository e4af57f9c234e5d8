/** Which segments to merge next. Pure, and always a run of neighbours, so that documents stay in sequence order. */
import { KIB, MIB } from "../../base/units.js";

export interface MergeLimits {
  readonly segmentsPerTier: number;
  /** Only a forced merge makes a larger segment. */
  readonly targetBytes: number;
  /** The share of a shard's documents that may be deleted ones while it takes writes. */
  readonly deletesAllowed: number;
  /** The share of a segment's documents that may be deleted ones after tidying. */
  readonly expungeAllowed: number;
}

export interface MergeCandidate {
  readonly sizeBytes: number;
  readonly docCount: number;
  readonly deletedDocs: number;
  readonly merging: boolean;
}

/** The segments from `start` up to `end`. */
export interface Run {
  readonly start: number;
  readonly end: number;
}

/** A segment below this size counts as being of this size. */
const FLOOR_BYTES = 128 * KIB;
/** Segments this small cost next to nothing to merge and a search as much as large ones, so their tiers are narrow. */
const SMALL_BYTES = 4 * MIB;
const SMALL_SEGMENTS_PER_TIER = 4;
/** A tier reaches down from its largest segment by this power of its width. */
const TIER_SPAN = 0.75;
/** Tidying rewrites a segment only to make it grow by this share, unless the whole merge is cheap. */
const TIDY_MIN_GROWTH = 0.25;
const CHEAP_MERGE_BYTES = 16 * MIB;
const MAX_SOURCES = 32;

export function liveBytes({ sizeBytes, docCount, deletedDocs }: MergeCandidate): number {
  return sizeBytes * (1 - deletedDocs / docCount);
}

/** While a shard takes writes: every merge that is due, cheapest first. No two overlap. */
export function dueMerges(segments: readonly MergeCandidate[], limits: MergeLimits): Run[] {
  const sizes = segments.map(liveBytes);
  const isFree = (i: number): boolean => !segments[i].merging && sizes[i] <= limits.targetBytes / 2;
  const merges = stretches(segments.length, isFree).flatMap((stretch) => tierMerges(sizes, stretch, limits));
  if (merges.length > 0) return merges.sort((a, b) => total(sizes, a) - total(sizes, b));
  const docs = segments.reduce((sum, { docCount }) => sum + docCount, 0);
  const deleted = segments.reduce((sum, { deletedDocs, merging }) => sum + (merging ? 0 : deletedDocs), 0);
  const wasted = segments.reduce((sum, { sizeBytes }, i) => sum + sizeBytes - sizes[i], 0);
  const isWorthIt = deleted > limits.deletesAllowed * docs && wasted > Math.min(FLOOR_BYTES, limits.targetBytes);
  const rewrite = isWorthIt ? expungeMerge(segments, limits.deletesAllowed) : undefined;
  return rewrite ? [rewrite] : [];
}

/** Once writes have stopped: the next step towards few segments and few deleted documents. */
export function tidyMerge(segments: readonly MergeCandidate[], limits: MergeLimits): Run | undefined {
  const sizes = segments.map(liveBytes);
  for (let start = 0; start < sizes.length; start++) {
    let [sum, largest, end] = [0, 0, 0];
    for (let i = start; i < sizes.length && i - start < MAX_SOURCES && !segments[i].merging; i++) {
      sum += sizes[i];
      largest = Math.max(largest, sizes[i]);
      if (sum > limits.targetBytes) break;
      if (i > start && (sum <= CHEAP_MERGE_BYTES || sum >= largest * (1 + TIDY_MIN_GROWTH))) end = i + 1;
    }
    if (end > 0) return { start, end };
  }
  return expungeMerge(segments, limits.expungeAllowed);
}

/** A rewrite of the segment with the greatest share of deleted documents, if that is above `allowed`. */
export function expungeMerge(segments: readonly MergeCandidate[], allowed: number): Run | undefined {
  const shares = segments.map(({ deletedDocs, docCount, merging }) => (merging ? 0 : deletedDocs / docCount));
  const worst = shares.reduce((most, share) => Math.max(most, share), 0);
  const start = shares.indexOf(worst);
  return worst > allowed ? { start, end: start + 1 } : undefined;
}

/** The cheapest next step towards at most `maxSegments` segments, whatever their size. None may be merging. */
export function forcedMerge(segments: readonly MergeCandidate[], maxSegments: number): Run | undefined {
  const width = Math.min(segments.length - maxSegments + 1, MAX_SOURCES);
  if (width < 2) return maxSegments === 1 ? expungeMerge(segments, 0) : undefined;
  const sizes = segments.map(liveBytes);
  const runs = Array.from({ length: sizes.length - width + 1 }, (_, start) => ({ start, end: start + width }));
  return runs.reduce((best, run) => (total(sizes, run) < total(sizes, best) ? run : best));
}

/** A tier runs from the oldest segment left to the last that is nearly as large as any left, with all between. */
function tierMerges(sizes: readonly number[], stretch: Run, limits: MergeLimits): Run[] {
  const merges: Run[] = [];
  for (let start = stretch.start; start < stretch.end;) {
    const largest = sizes.slice(start, stretch.end).reduce((most, size) => Math.max(most, size), FLOOR_BYTES);
    const isSmall = largest < SMALL_BYTES;
    const width = Math.min(limits.segmentsPerTier, isSmall ? SMALL_SEGMENTS_PER_TIER : MAX_SOURCES);
    const least = Math.max(largest / width ** TIER_SPAN, isSmall ? 0 : SMALL_BYTES);
    let end = stretch.end;
    while (Math.max(sizes[end - 1], FLOOR_BYTES) < least) end--;
    while (start < end) {
      const run = { start, end: Math.min(start + width, end) };
      const isFull = run.end - start === width;
      while (total(sizes, run) > limits.targetBytes) run.end--;
      if (isFull) merges.push(run);
      start = run.end;
    }
  }
  return merges;
}

function stretches(length: number, isInside: (i: number) => boolean): Run[] {
  const found: Run[] = [];
  for (let start = 0, end = 0; start < length; start = ++end) {
    while (end < length && isInside(end)) end++;
    if (end > start) found.push({ start, end });
  }
  return found;
}

function total(sizes: readonly number[], { start, end }: Run): number {
  return sizes.slice(start, end).reduce((sum, size) => sum + size, 0);
}
