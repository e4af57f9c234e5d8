import { WINDOW_DOCS } from "../../../engine/segment/segment.js";
import { selectEntries } from "../../../kernels/aggregations.js";
import { copyWindow, fillWindow } from "../../../kernels/bitsets.js";
import type { Address } from "../../../kernels/heap.js";
import { docsInWindow } from "../../execution/segment-scope.js";
import { WindowMatches } from "../../execution/window-filter.js";
import { inBuckets, inOneBucket, ListedDocs, type Batch } from "../batch.js";
import type { ShardJob } from "../shard-job.js";

/** Clears the bits of a window's documents that fail a test, and returns how many are left. */
export type Narrow = (window: number, bitset: Address, scores: Address) => number;

export class BatchFilter {
  readonly #matches = new WindowMatches();
  #lists: Address = 0;

  constructor(private readonly job: ShardJob) {}

  /** The documents that passed the last test. */
  get passed(): Address {
    return this.#matches.bitset;
  }

  /** The entries whose documents pass, valid until the next call, or nothing if none does. */
  select(batch: Batch, segment: number, narrow: Narrow): Batch | undefined {
    const { docs, buckets } = batch;
    const { window, scores } = docs;
    const { bitset } = this.#matches;
    if (docs.bitset !== 0) copyWindow(bitset, docs.bitset);
    else fillWindow(bitset, docsInWindow(this.job.segment(segment), window));
    const left = narrow(window, bitset, scores);
    if (left === 0) return undefined;
    if (buckets === 0) {
      return left === docs.count ? batch : inOneBucket(this.#matches.reset(window, left, false, scores), batch.bucket);
    }
    const keptOffsets = (this.#lists ||= this.job.perEntry(8));
    const keptBuckets = keptOffsets + 4 * WINDOW_DOCS;
    const kept = selectEntries(bitset, docs.offsets(), buckets, docs.count, keptOffsets, keptBuckets);
    return kept === 0
      ? undefined
      : inBuckets(new ListedDocs(window, kept, keptOffsets, scores), keptBuckets, batch.limit);
  }
}
