import { f64, u8, type Address } from "../../kernels/heap.js";
import type { ShardJob } from "./shard-job.js";

/** A fixed number of bytes in the heap for each bucket, growing as buckets appear. */
export class BucketArray {
  /** Moves when the array grows. */
  address: Address = 0;
  capacity = 0;
  #blank: Address = 0;

  /** A new bucket's bytes start with the doubles of `initial`, and are otherwise zero. */
  constructor(
    private readonly job: ShardJob,
    private readonly width: number,
    private readonly initial: readonly number[] = [],
  ) {}

  /** Makes room for the buckets below `limit`. */
  reserve(limit: number): Address {
    if (limit <= this.capacity) return this.address;
    const capacity = Math.max(limit, 2 * this.capacity);
    const address = this.job.allocate(capacity * this.width);
    u8.copyWithin(address, this.address, this.address + this.capacity * this.width);
    this.#initialise(address + this.capacity * this.width, capacity - this.capacity);
    this.job.release(this.address);
    this.address = address;
    this.capacity = capacity;
    return address;
  }

  /** For reading. A bucket that nothing was collected in need not have been reserved. */
  at(bucket: number): Address {
    if (bucket >= 0 && bucket < this.capacity) return this.address + bucket * this.width;
    if (this.#blank === 0) this.#initialise((this.#blank = this.job.take(this.width)), 1);
    return this.#blank;
  }

  clear(): void {
    if (this.capacity > 0) this.#initialise(this.address, this.capacity);
  }

  #initialise(start: Address, buckets: number): void {
    const size = buckets * this.width;
    if (this.initial.length === 0) return void u8.fill(0, start, start + size);
    u8.fill(0, start, start + this.width);
    f64.set(this.initial, start >> 3);
    for (let done = this.width; done < size; done *= 2) {
      u8.copyWithin(start + done, start, start + Math.min(done, size - done));
    }
  }
}
