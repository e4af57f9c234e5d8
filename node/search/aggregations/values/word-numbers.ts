import { WINDOW_DOCS } from "../../../engine/segment/segment.js";
import { numberWords } from "../../../kernels/aggregations.js";
import { u8, type Address } from "../../../kernels/heap.js";
import { BucketArray } from "../bucket-array.js";
import type { ShardJob } from "../shard-job.js";

/** A hash table that numbers 64-bit words from 0, in the order in which it first sees them. */
export class WordNumbers {
  size = 0;
  readonly #words: BucketArray;
  #slots: Address = 0;
  #slotBits = 0;

  constructor(private readonly job: ShardJob) {
    this.#words = new BucketArray(job, 8);
  }

  /** Writes each word's number, as an i32. */
  assign(words: Address, count: number, out: Address): void {
    const most = this.size + count;
    this.#words.reserve(most);
    if (2 * most > 2 ** this.#slotBits) this.#rebuild(Math.ceil(Math.log2(most)) + 2);
    this.size = numberWords(this.#slots, this.#slotBits, this.#words.address, this.size, words, count, out);
  }

  word(number: number): Address {
    return this.#words.address + 8 * number;
  }

  clear(): void {
    this.size = 0;
    if (this.#slots !== 0) u8.fill(0, this.#slots, this.#slots + (4 << this.#slotBits));
  }

  #rebuild(slotBits: number): void {
    const { job, size } = this;
    job.release(this.#slots);
    this.#slots = job.allocate(4 * 2 ** slotBits);
    this.#slotBits = slotBits;
    this.clear();
    const numbers = job.allocate(4 * WINDOW_DOCS);
    while (this.size < size) {
      const count = Math.min(WINDOW_DOCS, size - this.size);
      this.size = numberWords(
        this.#slots,
        slotBits,
        this.#words.address,
        this.size,
        this.word(this.size),
        count,
        numbers,
      );
    }
    job.release(numbers);
  }
}
