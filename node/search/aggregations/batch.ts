import { WINDOW_SHIFT } from "../../engine/segment/segment.js";
import { f32, i32, type Address } from "../../kernels/heap.js";
import type { Matches } from "../collector.js";
import type { DocAddress } from "../shard-reader.js";

/**
 * Up to a window's worth of entries, each a document and the bucket that it falls in. Valid only during the call that
 * is given it.
 *
 * Either all entries share one bucket, and `docs` is what it always is; or each has its own, and then a document may
 * stand in several entries, in any order, and `docs.bitset` may be 0.
 */
export interface Batch {
  readonly docs: Matches;
  /** One i32 for each entry, or 0 if all are in `bucket`. */
  readonly buckets: Address;
  readonly bucket: number;
  /** Every bucket is numbered below this. */
  readonly limit: number;
}

/** A class, because an object literal turns slow once one of its numbers has been other than a small integer. */
class Entries implements Batch {
  constructor(
    readonly docs: Matches,
    readonly buckets: Address,
    readonly bucket: number,
    readonly limit: number,
  ) {}
}

export function inOneBucket(docs: Matches, bucket: number): Batch {
  return new Entries(docs, 0, bucket, bucket + 1);
}

export function inBuckets(docs: Matches, buckets: Address, limit: number): Batch {
  return new Entries(docs, buckets, 0, limit);
}

/** The score is 0 if none is known. */
export function forEachEntry(
  { docs, buckets, bucket }: Batch,
  segment: number,
  visit: (bucket: number, address: DocAddress, score: number) => void,
): void {
  const offsets = docs.offsets() >> 2;
  for (let i = 0; i < docs.count; i++) {
    const offset = i32[offsets + i];
    const score = docs.scores === 0 ? 0 : f32[(docs.scores >> 2) + offset];
    visit(
      buckets === 0 ? bucket : i32[(buckets >> 2) + i],
      { segment, doc: (docs.window << WINDOW_SHIFT) + offset },
      score,
    );
  }
}

/** Documents that are known only as a list of offsets. */
export class ListedDocs implements Matches {
  readonly whole = false;
  readonly bitset = 0;

  constructor(
    readonly window: number,
    readonly count: number,
    private readonly list: Address,
    readonly scores: Address,
  ) {}

  offsets(): Address {
    return this.list;
  }
}
