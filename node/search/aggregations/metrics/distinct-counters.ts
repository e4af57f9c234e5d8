import { f64, i32, u8, type Address } from "../../../kernels/heap.js";
import { addDistinct } from "../../../kernels/metrics.js";
import { BucketArray } from "../bucket-array.js";
import type { ShardJob } from "../shard-job.js";
import { registerCount, type DistinctSketch } from "./distinct-sketch.js";

/** The i32s of a counter; see `Counter` in the kernels. */
const [TABLE, SLOTS, SIZE, ROOM] = [0, 1, 2, 3];
const FIRST_SLOTS = 8;
const GROWTH = 2;

/** A sketch for each bucket, in the heap: a hash table that grows, until registers replace it. */
export class DistinctCounters {
  readonly #counters: BucketArray;
  readonly #registers: number;

  constructor(
    private readonly job: ShardJob,
    private readonly threshold: number,
  ) {
    this.#counters = new BucketArray(job, 16);
    this.#registers = registerCount(threshold);
  }

  /** Adds each hash to its bucket, or all to `bucket` if `buckets` is 0. */
  add(hashes: Address, count: number, buckets: Address, bucket: number, limit: number): void {
    const first = this.#counters.reserve(limit) + (buckets === 0 ? 16 * bucket : 0);
    const mask = this.#registers - 1;
    for (let i = 0; (i = addDistinct(hashes, buckets, i, count, first, mask)) < count;) {
      this.#grow(buckets === 0 ? first : first + 16 * i32[(buckets >> 2) + i]);
    }
  }

  sketch(bucket: number): DistinctSketch {
    const at = this.#counters.at(bucket) >> 2;
    const table = i32[at + TABLE];
    this.job.budget.build(i32[at + SLOTS] < 0 ? this.#registers : 8 * i32[at + SIZE]);
    if (i32[at + SLOTS] < 0) return u8.slice(table, table + this.#registers);
    const hashes = new Float64Array(i32[at + SIZE]);
    for (let slot = table >> 3, size = 0; size < hashes.length; slot++) if (f64[slot] !== 0) hashes[size++] = f64[slot];
    return hashes;
  }

  #grow(counter: Address): void {
    const at = counter >> 2;
    const old = i32[at + TABLE] >> 3;
    const size = i32[at + SIZE];
    for (let slot = old, kept = 0; kept < size; slot++) if (f64[slot] !== 0) f64[old + kept++] = f64[slot];
    const slots = size === this.threshold ? -1 : Math.max(FIRST_SLOTS, GROWTH * i32[at + SLOTS]);
    const bytes = slots < 0 ? this.#registers : 8 * slots;
    const table = this.job.take(bytes);
    u8.fill(0, table, table + bytes);
    i32[at + TABLE] = table;
    i32[at + SLOTS] = slots;
    i32[at + SIZE] = 0;
    i32[at + ROOM] = Math.min(this.threshold, 0.75 * slots);
    addDistinct(old << 3, 0, 0, size, counter, this.#registers - 1);
  }
}
