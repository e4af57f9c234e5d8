import { i32, type Address } from "../../../kernels/heap.js";
import { WINDOW_DOCS } from "../../../engine/segment/segment.js";
import type { Numeric } from "../../../mapping/field-type.js";
import { ListedDocs, type Batch } from "../batch.js";
import type { ShardJob } from "../shard-job.js";
import type { ColumnReader } from "./column-reader.js";
import type { BucketKey } from "./key-format.js";

/** Is given one entry for each document, bucket and key. If `keys` is 0, all have `key`. */
export type KeysConsumer = (entries: Batch, keys: Address, key: number) => void;

/**
 * Takes a field's values to keys: small integers that hold across a shard's segments, one for each bucket that a
 * value can fall in. Each key has a rank, mostly a number, that orders as the buckets do.
 */
export abstract class KeySource {
  /** Keys are below this. It is Infinity where they are handed out from 0 as values turn up. */
  abstract readonly size: number;
  protected readonly keys: Address;
  #kept: Address = 0;

  constructor(
    protected readonly job: ShardJob,
    readonly reader: ColumnReader,
  ) {
    this.keys = job.perEntry(4);
  }

  abstract rank(key: number): BucketKey;
  abstract keyOf(rank: BucketKey): number;
  /** The rank of a value in the open segment's column. */
  abstract rankOfValue(value: number): number;
  /** The rank that a bucket with this key has or would have. */
  abstract rankOfBucket(key: BucketKey): BucketKey;
  abstract bucketKeys(ranks: readonly BucketKey[]): BucketKey[];
  /** A range of the open segment's column that holds at least the values with ranks in `low..high`. */
  abstract valuesRanked(low: BucketKey, high: BucketKey): readonly [Numeric, Numeric];
  /** Writes the values' keys to `keys`. */
  protected abstract encode(indexes: Address, count: number): void;
  /** Whether two values of a document can have the same key. */
  protected abstract readonly joinsValues: boolean;

  /** Forgets the keys that were handed out. Ranks keep their meaning. */
  clear(): void {}

  open(segment: number): boolean {
    return this.reader.open(segment);
  }

  read(batch: Batch, consume: KeysConsumer): void {
    const { reader } = this;
    const { window } = batch.docs;
    const { headers } = reader;
    if (headers && reader.isFull(window)) {
      const rank = this.rankOfValue(headers.mins[window]);
      if (rank === this.rankOfValue(headers.maxes[window])) return consume(batch, 0, this.keyOf(rank));
    }
    const last = this.joinsValues && reader.hasSeveral(window) ? { offset: -1, bucket: -1, key: -1 } : undefined;
    reader.read(batch, (entries, indexes) => {
      this.encode(indexes, entries.docs.count);
      const distinct = last ? this.#withoutRepeats(entries, last) : entries;
      if (distinct.docs.count > 0) consume(distinct, this.keys, 0);
    });
  }

  /** A document's values are ascending, so those with one key are neighbours. `last` carries over between calls. */
  #withoutRepeats(entries: Batch, last: { offset: number; bucket: number; key: number }): Batch {
    const { docs } = entries;
    const keys = this.keys >> 2;
    const offsets = docs.offsets() >> 2;
    const buckets = entries.buckets >> 2;
    const keptOffsets = (this.#kept ||= this.job.perEntry(8)) >> 2;
    const keptBuckets = keptOffsets + WINDOW_DOCS;
    let kept = 0;
    for (let i = 0; i < docs.count; i++) {
      const offset = i32[offsets + i];
      const bucket = buckets && i32[buckets + i];
      const key = i32[keys + i];
      if (offset === last.offset && key === last.key && bucket === last.bucket) continue;
      i32[keptOffsets + kept] = last.offset = offset;
      i32[keptBuckets + kept] = last.bucket = bucket;
      i32[keys + kept++] = last.key = key;
    }
    const listed = new ListedDocs(docs.window, kept, keptOffsets << 2, docs.scores);
    return { ...entries, docs: listed, buckets: buckets && keptBuckets << 2 };
  }
}
