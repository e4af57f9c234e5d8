import { WINDOW_BYTES, WINDOW_DOCS } from "../../../engine/segment/segment.js";
import { copyWindow } from "../../../kernels/bitsets.js";
import { i32, u8, type Address } from "../../../kernels/heap.js";
import { WindowMatches } from "../../execution/window-filter.js";
import { inBuckets, inOneBucket, ListedDocs, type Batch } from "../batch.js";
import type { ShardJob } from "../shard-job.js";

interface Recorded {
  readonly window: number;
  readonly count: number;
  readonly whole: boolean;
  readonly bucket: number;
  readonly limit: number;
  /** A bitset if there are no `buckets`, and otherwise offsets. */
  readonly docs: Address;
  readonly buckets: Address;
  readonly scores: Address;
}

export interface Listener {
  open(segment: number): boolean;
  collect(batch: Batch): void;
  close(): void;
}

/**
 * Keeps batches, so that sub-aggregations can be computed afterwards for only the buckets that won. At the top of the
 * tree that takes one bit for each document of a window with matches.
 */
export class Recording {
  readonly #segments = new Map<number, Recorded[]>();

  constructor(
    private readonly job: ShardJob,
    private readonly withScores: boolean,
  ) {}

  add(segment: number, { docs, buckets, bucket, limit }: Batch): void {
    const { window, count, whole } = docs;
    let batches = this.#segments.get(segment);
    if (!batches) this.#segments.set(segment, (batches = []));
    batches.push({
      window,
      count,
      whole,
      bucket,
      limit,
      docs: buckets === 0 ? this.#copy(docs.bitset, WINDOW_BYTES) : this.#copy(docs.offsets(), 4 * count),
      buckets: buckets && this.#copy(buckets, 4 * count),
      scores: this.withScores && docs.scores !== 0 ? this.#copy(docs.scores, 4 * WINDOW_DOCS) : 0,
    });
  }

  replay(listener: Listener): void {
    const matches = new WindowMatches();
    this.job.whileTimeRemains(() => {
      for (const [segment, batches] of this.#segments) {
        this.job.openSegment = segment;
        if (!listener.open(segment)) continue;
        for (const { window, count, whole, bucket, limit, docs, buckets, scores } of batches) {
          this.job.context.deadline.check();
          if (buckets === 0) copyWindow(matches.bitset, docs);
          listener.collect(
            buckets === 0
              ? inOneBucket(matches.reset(window, count, whole, scores), bucket)
              : inBuckets(new ListedDocs(window, count, docs, scores), buckets, limit),
          );
        }
        listener.close();
      }
    });
  }

  #copy(from: Address, size: number): Address {
    const copy = this.job.take(size);
    u8.copyWithin(copy, from, from + size);
    return copy;
  }
}

/** Renumbers some buckets from 0, and drops the entries of all others. */
export class Winners {
  /** A bucket's new number plus one. */
  readonly #places: Int32Array;
  readonly #count: number;

  /** `lists` has room for two i32s for each entry. */
  constructor(
    buckets: readonly number[],
    private readonly lists: Address,
  ) {
    this.#count = buckets.length;
    this.#places = new Int32Array(buckets.reduce((most, bucket) => Math.max(most, bucket), 0) + 1);
    buckets.forEach((bucket, i) => (this.#places[bucket] = i + 1));
  }

  select({ docs, buckets, bucket }: Batch): Batch | undefined {
    const places = this.#places;
    if (buckets === 0) return places[bucket] > 0 ? inOneBucket(docs, places[bucket] - 1) : undefined;
    const offsets = docs.offsets() >> 2;
    const keptOffsets = this.lists >> 2;
    const keptBuckets = keptOffsets + WINDOW_DOCS;
    let kept = 0;
    for (let i = 0; i < docs.count; i++) {
      const old = i32[(buckets >> 2) + i];
      if (old >= places.length || places[old] === 0) continue;
      i32[keptOffsets + kept] = i32[offsets + i];
      i32[keptBuckets + kept++] = places[old] - 1;
    }
    if (kept === 0) return undefined;
    return inBuckets(new ListedDocs(docs.window, kept, this.lists, docs.scores), keptBuckets << 2, this.#count);
  }
}
