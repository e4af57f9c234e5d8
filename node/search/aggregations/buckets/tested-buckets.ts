import { WINDOW_BYTES } from "../../../engine/segment/segment.js";
import { andNotWindow, clearWindow, orWindow } from "../../../kernels/bitsets.js";
import type { Address } from "../../../kernels/heap.js";
import type { BoundAggregation, Parent } from "../aggregation.js";
import type { Batch } from "../batch.js";
import type { ShardJob } from "../shard-job.js";
import { BatchFilter, type Narrow } from "./batch-filter.js";
import { FixedBuckets } from "./fixed-buckets.js";

/** Each bucket holds the documents that pass its test. A last one may hold those that pass none. */
export class TestedBuckets extends FixedBuckets {
  readonly #filter: BatchFilter;
  /** The documents of the window that passed some test, if the rest are wanted. */
  readonly #passed: Address;
  #tests: readonly Narrow[] = [];
  #segment = 0;

  constructor(
    aggregation: BoundAggregation,
    job: ShardJob,
    parent: Parent,
    testCount: number,
    private readonly testsFor: (segment: number) => readonly Narrow[],
    withRest = false,
  ) {
    super(aggregation, job, parent, testCount + Number(withRest));
    this.#filter = new BatchFilter(job);
    this.#passed = withRest ? job.take(WINDOW_BYTES) : 0;
  }

  open(segment: number): boolean {
    this.#segment = segment;
    this.#tests = this.testsFor(segment);
    this.children.open(segment);
    return true;
  }

  collect(batch: Batch): void {
    const passed = this.#passed;
    if (passed !== 0) clearWindow(passed);
    this.#tests.forEach((test, place) => {
      this.job.context.deadline.check();
      const entries = this.#filter.select(batch, this.#segment, test);
      if (!entries) return;
      if (passed !== 0) orWindow(passed, this.#filter.passed);
      this.add(entries, place);
    });
    if (passed === 0) return;
    const rest = this.#filter.select(batch, this.#segment, (_, bitset) => andNotWindow(bitset, passed));
    if (rest) this.add(rest, this.#tests.length);
  }
}
