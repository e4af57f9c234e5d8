import { illegalArgument } from "../../../base/errors.js";
import type { JsonFields } from "../../../base/json-fields.js";
import { f64, i32, u8, type Address } from "../../../kernels/heap.js";
import { SORT_BINS_BYTES, sortRoughly } from "../../../kernels/metrics.js";
import { currentBudget } from "../../query-budget.js";
import type { Aggregator, BoundAggregation } from "../aggregation.js";
import type { Batch } from "../batch.js";
import { BucketArray } from "../bucket-array.js";
import type { ShardJob } from "../shard-job.js";
import type { ColumnReader, ValuesConsumer } from "../values/column-reader.js";
import { resolveField, type FieldParams } from "../values/field-values.js";
import { commonFormat, doubleText, type KeyFormat } from "../values/key-format.js";
import { readerFor } from "../values/reader-for.js";
import { digestBytes, digestOf, EMPTY_DIGEST, isExact, mergeDigests, type Digest } from "./digest.js";

export interface DigestParams extends FieldParams {
  readonly compression: number;
}

export interface DigestPart {
  readonly format: KeyFormat;
  readonly digest: Digest;
}

/** The i32s that describe a bucket's buffer. */
const [VALUES, LENGTH, CAPACITY] = [0, 1, 2];
const FIRST_CAPACITY = 4;
/** More than a digest keeps exactly. */
const MAX_CAPACITY = 2 ** 15;
const [MIN_COMPRESSION, MAX_COMPRESSION] = [10, 1000];

export function parseCompression(fields: JsonFields, fallback = 100): number {
  const compression = fields.number("compression") ?? fallback;
  // There is one implementation, which meets both hints.
  fields.choice("execution_hint", ["default", "high_accuracy"]);
  if (compression < 0) {
    throw illegalArgument(`[compression] must be greater than or equal to 0. Found [${doubleText(compression)}]`);
  }
  return Math.max(MIN_COMPRESSION, Math.min(MAX_COMPRESSION, compression));
}

export function digestAggregator(
  { params, typeName }: BoundAggregation<DigestParams>,
  job: ShardJob,
): Aggregator<DigestPart> {
  return new DigestAggregator(job, readerFor(job, resolveField(job, params, typeName, "number")), params.compression);
}

export function reduceDigests({ params }: BoundAggregation<DigestParams>, parts: readonly DigestPart[]): DigestPart {
  const digest = parts.map((part) => part.digest).reduce((a, b) => mergeDigests(a, b, params.compression));
  currentBudget().build(digestBytes(digest));
  return { format: commonFormat(parts), digest };
}

/** Gathers each bucket's values in a growing buffer, which is sorted roughly and folded into its digest when full. */
class DigestAggregator implements Aggregator<DigestPart> {
  readonly #buffers: BucketArray;
  readonly #digests = new Map<number, Digest>();
  #sortSpace: Address = 0;

  constructor(
    private readonly job: ShardJob,
    private readonly reader: ColumnReader,
    private readonly compression: number,
  ) {
    this.#buffers = new BucketArray(job, 12);
  }

  open(segment: number): boolean {
    return this.reader.open(segment);
  }

  collect(batch: Batch): void {
    this.#buffers.reserve(batch.limit);
    this.reader.read(batch, this.#add);
  }

  partials(buckets: readonly number[]): DigestPart[] {
    const { format } = this.reader.values;
    return buckets.map((bucket) => {
      const digest = this.#folded(bucket);
      this.job.budget.build(digestBytes(digest));
      return { format, digest };
    });
  }

  readonly #add: ValuesConsumer = ({ docs: { count }, buckets, bucket }, indexes) => {
    const values = this.reader.doubles(indexes, count);
    const buffers = this.#buffers.address >> 2;
    if (buckets === 0) {
      const at = buffers + 3 * bucket;
      if (i32[at + LENGTH] + count > i32[at + CAPACITY]) this.#makeRoom(bucket, count);
      u8.copyWithin(i32[at + VALUES] + 8 * i32[at + LENGTH], values, values + 8 * count);
      i32[at + LENGTH] += count;
      return;
    }
    for (let i = 0; i < count; i++) {
      const own = i32[(buckets >> 2) + i];
      const at = buffers + 3 * own;
      if (i32[at + LENGTH] === i32[at + CAPACITY]) this.#makeRoom(own, 1);
      f64[(i32[at + VALUES] >> 3) + i32[at + LENGTH]++] = f64[(values >> 3) + i];
    }
  };

  #makeRoom(bucket: number, count: number): void {
    const at = this.#buffers.at(bucket) >> 2;
    if (i32[at + LENGTH] + count > MAX_CAPACITY) {
      const digest = this.#folded(bucket);
      this.job.budget.hold(digestBytes(digest));
      this.job.budget.free(digestBytes(this.#digests.get(bucket) ?? EMPTY_DIGEST));
      this.#digests.set(bucket, digest);
      i32[at + LENGTH] = 0;
    }
    const length = i32[at + LENGTH];
    if (length + count <= i32[at + CAPACITY]) return;
    const capacity = Math.max(FIRST_CAPACITY, 2 ** Math.ceil(Math.log2(length + count)));
    const values = this.job.take(8 * capacity);
    u8.copyWithin(values, i32[at + VALUES], i32[at + VALUES] + 8 * length);
    i32[at + VALUES] = values;
    i32[at + CAPACITY] = capacity;
  }

  /** A bucket's digest with what is in its buffer. */
  #folded(bucket: number): Digest {
    const { compression } = this;
    const at = this.#buffers.at(bucket) >> 2;
    const [values, length] = [i32[at + VALUES], i32[at + LENGTH]];
    const spare = (this.#sortSpace ||= this.job.take(8 * MAX_CAPACITY + SORT_BINS_BYTES));
    sortRoughly(
      values,
      length,
      isExact(length, compression) ? 0 : 1 / (2 * compression),
      spare,
      spare + 8 * MAX_CAPACITY,
    );
    const fresh = digestOf(f64.subarray(values >> 3, (values >> 3) + length), compression);
    return mergeDigests(this.#digests.get(bucket) ?? EMPTY_DIGEST, fresh, compression);
  }
}
