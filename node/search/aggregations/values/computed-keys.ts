import { i32 } from "../../../kernels/heap.js";
import type { Numeric } from "../../../mapping/field-type.js";
import type { ShardJob } from "../shard-job.js";
import type { ComputedReader } from "./computed-reader.js";
import type { BucketKey } from "./key-format.js";
import { KeySource } from "./key-source.js";

/** Apart from its bytes. */
const TERM_BYTES = 80;

/** Terms that no dictionary holds, keyed as they turn up. A term is its own rank. */
export class ComputedKeys extends KeySource {
  readonly size = Infinity;
  protected readonly joinsValues = true;
  readonly #known = new Map<BucketKey, number>();
  readonly #terms: BucketKey[] = [];
  #held = 0;

  constructor(
    job: ShardJob,
    override readonly reader: ComputedReader,
  ) {
    super(job, reader);
  }

  rank(key: number): BucketKey {
    return this.#terms[key];
  }

  keyOf(term: BucketKey): number {
    let key = this.#known.get(term);
    if (key === undefined) {
      const bytes = TERM_BYTES + (term as string).length;
      this.job.budget.hold(bytes);
      this.#held += bytes;
      this.#known.set(term, (key = this.#terms.push(term) - 1));
    }
    return key;
  }

  rankOfValue(value: number): number {
    return value;
  }

  rankOfBucket(key: BucketKey): BucketKey {
    return key;
  }

  bucketKeys(ranks: readonly BucketKey[]): BucketKey[] {
    return [...ranks];
  }

  valuesRanked(): [Numeric, Numeric] {
    return [-Infinity, Infinity];
  }

  override clear(): void {
    this.job.budget.free(this.#held);
    this.#known.clear();
    this.#held = this.#terms.length = 0;
  }

  protected encode(): void {
    this.reader.entries.forEach((term, i) => (i32[(this.keys >> 2) + i] = this.keyOf(term)));
  }
}
