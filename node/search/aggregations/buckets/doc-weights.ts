import { f64 } from "../../../kernels/heap.js";
import { DOC_COUNT_FIELD } from "../../../mapping/parsed-document.js";
import { ColumnValues } from "../../fetch/column-values.js";
import { forEachEntry, type Batch } from "../batch.js";
import { BucketArray } from "../bucket-array.js";
import type { ShardJob } from "../shard-job.js";

/** What documents with a `_doc_count` add to their buckets, beyond the one that each document counts for. */
export class DocWeights {
  readonly #extra: BucketArray;
  readonly #column: ColumnValues;

  /** Nothing if no document of the shard has one. */
  static of(job: ShardJob): DocWeights | undefined {
    return job.hasDocCounts ? new DocWeights(job) : undefined;
  }

  private constructor(private readonly job: ShardJob) {
    this.#extra = new BucketArray(job, 8);
    this.#column = new ColumnValues(job.context.reader, DOC_COUNT_FIELD.path);
  }

  add(batch: Batch): void {
    const extra = this.#extra.reserve(batch.limit) >> 3;
    forEachEntry(batch, this.job.openSegment, (bucket, address) => {
      f64[extra + bucket] += Number(this.#column.numbers(address)[0] ?? 1) - 1;
    });
  }

  extra(bucket: number): number {
    return f64[this.#extra.at(bucket) >> 3];
  }

  clear(): void {
    this.#extra.clear();
  }
}
