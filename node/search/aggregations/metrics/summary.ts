/** Count, sums and extremes: the state behind `min`, `max`, `sum`, `avg`, `stats` and `extended_stats`. */
import { f64, type Address } from "../../../kernels/heap.js";
import { summarizeBuckets, summarizeExtremes, summarizeSum, Summary, SUMMARY_BYTES } from "../../../kernels/metrics.js";
import type { Aggregator, BoundAggregation } from "../aggregation.js";
import type { Batch } from "../batch.js";
import { BucketArray } from "../bucket-array.js";
import type { ShardJob } from "../shard-job.js";
import type { ColumnReader, ValuesConsumer } from "../values/column-reader.js";
import { resolveField, type FieldParams } from "../values/field-values.js";
import { commonFormat, type KeyFormat } from "../values/key-format.js";
import { readerFor } from "../values/reader-for.js";

/** What an aggregation has no need of may be incomplete. */
export interface SummaryPart {
  readonly format: KeyFormat;
  readonly count: number;
  readonly min: number;
  readonly max: number;
  readonly sum: number;
  readonly squares: number;
}

/** `sum` includes the count. */
export type Need = "min" | "max" | "sum" | "squares";

export class SummaryAggregator implements Aggregator<SummaryPart> {
  readonly #reader: ColumnReader;
  readonly #summaries: BucketArray;
  readonly #needs: Readonly<Record<Need, boolean>>;
  readonly #one: Address;

  constructor(
    { params, typeName }: BoundAggregation<FieldParams>,
    job: ShardJob,
    needs: readonly Need[],
    values = resolveField(job, params, typeName, "number"),
  ) {
    this.#reader = readerFor(job, values);
    this.#summaries = new BucketArray(job, SUMMARY_BYTES, [Infinity, Infinity]);
    const has = (need: Need): boolean => needs.includes(need);
    this.#needs = { min: has("min"), max: has("max"), sum: has("sum"), squares: has("squares") };
    this.#one = job.take(8);
  }

  open(segment: number): boolean {
    return this.#reader.open(segment);
  }

  wants(window: number): boolean {
    return this.#canChange(this.#summaries.at(0), window);
  }

  collect(batch: Batch): void {
    const { docs, buckets, bucket, limit } = batch;
    this.#summaries.reserve(limit);
    if (buckets === 0) {
      const summary = this.#summaries.at(bucket);
      if (!this.#canChange(summary, docs.window) || (docs.whole && this.#addHeaders(summary, docs.window))) return;
    }
    this.#reader.read(batch, this.#add);
  }

  partials(buckets: readonly number[]): SummaryPart[] {
    const { format } = this.#reader.values;
    return buckets.map((bucket) => {
      const at = this.#summaries.at(bucket) >> 3;
      return {
        format,
        count: f64[at + Summary.COUNT],
        min: f64[at + Summary.MIN],
        max: -f64[at + Summary.NEGATED_MAX],
        sum: corrected(f64[at + Summary.SUM], f64[at + Summary.SUM_ERROR]),
        squares: corrected(f64[at + Summary.SQUARES], f64[at + Summary.SQUARES_ERROR]),
      };
    });
  }

  readonly #add: ValuesConsumer = ({ docs: { count }, buckets, bucket }, indexes) => {
    const values = this.#reader.doubles(indexes, count);
    if (buckets !== 0) return summarizeBuckets(values, buckets, count, this.#summaries.address);
    const needs = this.#needs;
    const summary = this.#summaries.at(bucket);
    f64[(summary >> 3) + Summary.COUNT] += count;
    if (needs.min || needs.max) summarizeExtremes(values, count, summary);
    if (needs.sum) summarizeSum(values, count, false, summary);
    if (needs.squares) summarizeSum(values, count, true, summary);
  };

  /** Most windows hold nothing beyond the extremes so far. */
  #canChange(summary: Address, window: number): boolean {
    const { headers, values } = this.#reader;
    const needs = this.#needs;
    if (needs.sum || !headers || values.missing !== undefined) return true;
    return (
      (needs.min && headers.mins[window] < f64[(summary >> 3) + Summary.MIN]) ||
      (needs.max && headers.maxes[window] > -f64[(summary >> 3) + Summary.NEGATED_MAX])
    );
  }

  /** Adds a whole window without reading it, if its header says enough. */
  #addHeaders(summary: Address, window: number): boolean {
    const reader = this.#reader;
    const { headers } = reader;
    if (!headers || this.#needs.squares || (reader.values.missing !== undefined && !reader.isFull(window)))
      return false;
    const at = summary >> 3;
    f64[at + Summary.COUNT] += headers.valueCounts[window];
    f64[at + Summary.MIN] = Math.min(f64[at + Summary.MIN], headers.mins[window]);
    f64[at + Summary.NEGATED_MAX] = Math.min(f64[at + Summary.NEGATED_MAX], -headers.maxes[window]);
    f64[this.#one >> 3] = headers.sums[window];
    summarizeSum(this.#one, 1, false, summary);
    return true;
  }
}

export function reduceSummaries(_: unknown, parts: readonly SummaryPart[]): SummaryPart {
  return {
    format: commonFormat(parts),
    count: parts.reduce((count, part) => count + part.count, 0),
    min: parts.reduce((min, part) => Math.min(min, part.min), Infinity),
    max: parts.reduce((max, part) => Math.max(max, part.max), -Infinity),
    sum: compensatedSum(parts.map(({ sum }) => sum)),
    squares: compensatedSum(parts.map(({ squares }) => squares)),
  };
}

/** After an overflow the error is not a number. */
function corrected(sum: number, error: number): number {
  return Number.isFinite(sum) ? sum + error : sum;
}

export function compensatedSum(terms: readonly number[]): number {
  let sum = 0;
  let error = 0;
  for (const term of terms) {
    const next = sum + term;
    error += Math.abs(sum) >= Math.abs(term) ? sum - next + term : term - next + sum;
    sum = next;
  }
  return corrected(sum, error);
}
