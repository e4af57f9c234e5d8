import { checkpoint } from "../../../base/checkpoint.js";
import { illegalArgument } from "../../../base/errors.js";
import { derived } from "../../../engine/segment/derived-cache.js";
import { WINDOW_DOCS } from "../../../engine/segment/segment.js";
import { markOrdinals } from "../../../kernels/aggregations.js";
import { bytes, f64, i32, u8, type Address } from "../../../kernels/heap.js";
import { distinctBytesHash, distinctWordHashes, gatherMarked } from "../../../kernels/metrics.js";
import { currentBudget, weigh } from "../../query-budget.js";
import type { AggregationType, Aggregator, Parent } from "../aggregation.js";
import type { Batch } from "../batch.js";
import { BucketArray } from "../bucket-array.js";
import type { ShardJob } from "../shard-job.js";
import type { ColumnReader, ValuesConsumer } from "../values/column-reader.js";
import { ComputedReader } from "../values/computed-reader.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import { holdsTerms } from "../values/key-format.js";
import { readerFor } from "../values/reader-for.js";
import { DistinctCounters } from "./distinct-counters.js";
import { estimateDistinct, mergeSketches, type DistinctSketch } from "./distinct-sketch.js";

export interface CardinalityParams extends FieldParams {
  /** Counts up to this are exact. */
  readonly threshold: number;
}

const DEFAULT_THRESHOLD = 3000;
const MAX_THRESHOLD = 40_000;
const HINTS = [
  "direct",
  "ordinals",
  "global_ordinals",
  "segment_ordinals",
  "save_time_heuristic",
  "save_memory_heuristic",
];

export const cardinality: AggregationType<CardinalityParams, DistinctSketch> = {
  buckets: "none",

  parse(fields, { name }) {
    const threshold = fields.integer("precision_threshold") ?? DEFAULT_THRESHOLD;
    if (threshold < 0) {
      throw illegalArgument(
        `[precisionThreshold] must be greater than or equal to 0. Found [${threshold}] in [${name}]`,
      );
    }
    // It cannot change the answer.
    fields.choice("execution_hint", HINTS);
    return { ...parseFieldParams(fields), threshold: Math.min(threshold, MAX_THRESHOLD) };
  },

  aggregator({ params }, job, parent) {
    const reader = readerFor(job, resolveField(job, params, "cardinality", "any"));
    const counters = new DistinctCounters(job, params.threshold);
    if (reader instanceof ComputedReader && holdsTerms(reader.values.format))
      return distinctTexts(job, reader, counters);
    return holdsTerms(reader.values.format)
      ? new DistinctTerms(job, reader, counters, parent)
      : distinctNumbers(job, reader, counters);
  },

  reduce({ params }, sketches) {
    currentBudget().build(weigh(sketches));
    return mergeSketches(sketches, params.threshold);
  },
  render: (_, sketch) => ({ value: estimateDistinct(sketch) }),
  metric: (_, key) => ((key ?? "value") === "value" ? estimateDistinct : undefined),
};

function distinctNumbers(job: ShardJob, reader: ColumnReader, counters: DistinctCounters): Aggregator<DistinctSketch> {
  const hashes = job.perEntry(8);
  const add: ValuesConsumer = ({ docs: { count }, buckets, bucket, limit }, indexes) => {
    const values = reader.doubles(indexes, count);
    distinctWordHashes(values, count, hashes);
    // A number that a double can hold must hash alike in every segment, so only the others hash their own 64 bits.
    for (let i = 0; (reader.column?.wide || reader.values.compute) && i < count; i++) {
      const exact = reader.exact(indexes, i);
      if (typeof exact === "number" || exact === BigInt(Number(exact))) continue;
      bytes.writeBigUInt64LE(BigInt.asUintN(64, exact), hashes + 8 * i);
      f64[(hashes >> 3) + i] = distinctBytesHash(hashes + 8 * i, 8);
    }
    counters.add(hashes, count, buckets, bucket, limit);
  };
  return {
    open: (segment) => reader.open(segment),
    collect: (batch) => reader.read(batch, add),
    partials: (buckets) => buckets.map((bucket) => counters.sketch(bucket)),
  };
}

function distinctTexts(job: ShardJob, reader: ComputedReader, counters: DistinctCounters): Aggregator<DistinctSketch> {
  const hashes = job.perEntry(8);
  const text = new BucketArray(job, 1);
  const add: ValuesConsumer = ({ docs: { count }, buckets, bucket, limit }) => {
    (reader.entries as string[]).forEach((term, i) => {
      const at = text.reserve(term.length + 1);
      f64[(hashes >> 3) + i] = distinctBytesHash(at, bytes.write(term, at, term.length, "latin1"));
    });
    counters.add(hashes, count, buckets, bucket, limit);
  };
  return {
    open: (segment) => reader.open(segment),
    collect: (batch) => reader.read(batch, add),
    partials: (buckets) => buckets.map((bucket) => counters.sketch(bucket)),
  };
}

/** Looking for an unmarked term is worth it only among so few. */
const FEW_TERMS = 1024;

/**
 * Each segment's terms are hashed once and kept. With one bucket, the terms that turn up are only marked, and their
 * hashes added when the segment ends.
 */
class DistinctTerms implements Aggregator<DistinctSketch> {
  readonly #hashes: Address;
  readonly #missingHash: number = 0;
  readonly #marks: BucketArray | undefined;
  #termCount = 0;
  #termHashes: Address = 0;
  /** Every ordinal below this is marked. */
  #marked = 0;
  /** Whether anything is marked in the open segment. */
  #used = false;

  constructor(
    private readonly job: ShardJob,
    private readonly reader: ColumnReader,
    private readonly counters: DistinctCounters,
    parent: Parent,
  ) {
    const { missing } = reader.values;
    this.#hashes = job.perEntry(8);
    if (typeof missing === "string") {
      const term = job.take(missing.length);
      this.#missingHash = distinctBytesHash(term, bytes.write(missing, term, "latin1"));
    } else if (parent.bucketLimit === 1) this.#marks = new BucketArray(job, 1);
  }

  open(segment: number): boolean {
    const { type } = this.reader.values;
    this.#termCount = (type && this.job.segment(segment).terms(type.path)?.termCount) ?? 0;
    this.#termHashes = 0;
    this.#marked = 0;
    return this.reader.open(segment);
  }

  wants(): boolean {
    if (!this.#used || this.#termCount > FEW_TERMS) return true;
    while (this.#marked < this.#termCount && u8[this.#marks!.address + this.#marked] === 1) this.#marked++;
    return this.#marked < this.#termCount;
  }

  collect(batch: Batch): void {
    if (this.wants()) this.reader.read(batch, this.#marks ? this.#mark : this.#add);
  }

  close(): void {
    if (!this.#used) return;
    const marks = this.#marks!.address;
    const termHashes = this.#hashesOfTerms();
    for (let first = 0; first < this.#termCount; first += WINDOW_DOCS) {
      const terms = Math.min(WINDOW_DOCS, this.#termCount - first);
      this.counters.add(
        this.#hashes,
        gatherMarked(marks + first, termHashes + 8 * first, terms, this.#hashes),
        0,
        0,
        1,
      );
    }
    u8.fill(0, marks, marks + this.#termCount);
    this.#used = false;
  }

  partials(buckets: readonly number[]): DistinctSketch[] {
    return buckets.map((bucket) => this.counters.sketch(bucket));
  }

  readonly #mark: ValuesConsumer = ({ docs }, indexes) => {
    this.#used = true;
    markOrdinals(this.reader.ordinals(indexes, docs.count), indexes, docs.count, this.#marks!.reserve(this.#termCount));
  };

  readonly #add: ValuesConsumer = ({ docs: { count }, buckets, bucket, limit }, indexes) => {
    const ordinals = this.reader.ordinals(indexes, count) >> 2;
    const termHashes = ordinals && this.#hashesOfTerms() >> 3;
    const hashes = this.#hashes >> 3;
    for (let i = 0; i < count; i++) {
      const index = indexes === 0 ? i : i32[(indexes >> 2) + i];
      f64[hashes + i] = index < 0 ? this.#missingHash : f64[termHashes + i32[ordinals + index]];
    }
    this.counters.add(this.#hashes, count, buckets, bucket, limit);
  };

  /** By the open segment's ordinals. */
  #hashesOfTerms(): Address {
    const segment = this.job.segment(this.reader.segment);
    const { path } = this.reader.values.type!;
    return (this.#termHashes ||= derived(`hashes ${segment.path} ${path}`, 8 * this.#termCount, (address) => {
      const cursor = segment.terms(path)!.cursor();
      while (cursor.next()) {
        checkpoint();
        f64[(address >> 3) + cursor.ordinal] = distinctBytesHash(cursor.termAddress, cursor.termLength);
      }
    }));
  }
}
