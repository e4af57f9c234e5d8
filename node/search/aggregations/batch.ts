import type { Address } from "../../kernels/heap.js";
import type { Matches } from "../collector.js";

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

export function inOneBucket(docs: Matches, bucket: number): Batch {
  return { docs, buckets: 0, bucket, limit: bucket + 1 };
}

export function inBuckets(docs: Matches, buckets: Address, limit: number): Batch {
  return { docs, buckets, bucket: 0, limit };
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
