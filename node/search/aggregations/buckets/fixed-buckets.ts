/** Aggregations whose buckets are known beforehand. A bucket's key is its place in the request. */
import type { JsonObject } from "../../../base/json.js";
import { countBuckets, denseBuckets } from "../../../kernels/aggregations.js";
import { i32, type Address } from "../../../kernels/heap.js";
import { currentBudget, weigh } from "../../query-budget.js";
import { NO_BUCKET, type Aggregator, type BoundAggregation, type Layout, type Parent } from "../aggregation.js";
import { inBuckets, inOneBucket, type Batch } from "../batch.js";
import { BucketArray } from "../bucket-array.js";
import type { ShardJob } from "../shard-job.js";
import { Siblings } from "../siblings.js";
import { mergeBuckets, splitBuckets, type BucketList } from "./bucket-list.js";
import { DocWeights } from "./doc-weights.js";

export interface FixedPart {
  readonly buckets: BucketList<number>;
}

/** Bucket `i` of the parent's bucket `p` is numbered `p * width + i`. */
export abstract class FixedBuckets implements Aggregator<FixedPart> {
  protected readonly children: Siblings;
  readonly #counts: BucketArray;
  readonly #weights: DocWeights | undefined;
  #buckets: Address = 0;

  /** The children's documents are at the parent's `nestedPath`. */
  constructor(
    aggregation: BoundAggregation,
    protected readonly job: ShardJob,
    parent: Parent,
    private readonly width: number,
  ) {
    this.children = new Siblings(aggregation.children, job, { ...parent, bucketLimit: parent.bucketLimit * width });
    this.#counts = new BucketArray(job, 4);
    this.#weights = DocWeights.of(job);
  }

  get inner(): Aggregator["inner"] {
    return { children: this.children.aggregators, count: (bucket) => this.#count(bucket) };
  }

  abstract open(segment: number): boolean;
  abstract collect(batch: Batch): void;

  close(): void {
    this.children.close();
  }

  partials(parents: readonly number[]): FixedPart[] {
    const { width } = this;
    this.job.addBuckets(parents.length * width);
    const places = Array.from({ length: width }, (_, i) => i);
    const buckets = parents.flatMap((parent) =>
      places.map((i) => (parent === NO_BUCKET ? parent : parent * width + i)),
    );
    const all = {
      keys: buckets.map((_, i) => i % width),
      counts: buckets.map((bucket) => this.#count(bucket)),
      children: this.children.partials(buckets),
    };
    return splitBuckets(
      all,
      parents.map(() => width),
    ).map((list) => ({ buckets: list }));
  }

  /** Puts entries, which are numbered by the parent's buckets, in the bucket at `place`. */
  protected add(entries: Batch, place: number): void {
    const { docs } = entries;
    const counts = this.#counts.reserve(entries.limit * this.width);
    if (entries.buckets === 0) {
      const bucket = entries.bucket * this.width + place;
      i32[(counts >> 2) + bucket] += docs.count;
      return this.#pass(inOneBucket(docs, bucket));
    }
    this.#buckets ||= this.job.perEntry(4);
    denseBuckets(entries.buckets, this.width, 0, place, docs.count, this.#buckets);
    countBuckets(this.#buckets, docs.count, entries.limit * this.width, counts);
    this.#pass(inBuckets(docs, this.#buckets, entries.limit * this.width));
  }

  #pass(batch: Batch): void {
    this.#weights?.add(batch);
    this.children.collect(batch);
  }

  #count(bucket: number): number {
    return i32[this.#counts.at(bucket) >> 2] + (this.#weights?.extra(bucket) ?? 0);
  }
}

export function reduceFixed(aggregation: BoundAggregation, parts: readonly FixedPart[]): FixedPart {
  const lists = parts.map(({ buckets }) => buckets);
  return { buckets: mergeBuckets(aggregation, lists).buckets };
}

export function singleLayout({ name }: BoundAggregation, { buckets }: FixedPart): Layout {
  return { buckets, rows: [0], head: () => ({ doc_count: buckets.counts[0] }), label: () => name };
}

/** A bucket as the response shows it, apart from its documents. */
export interface Label {
  readonly place: number;
  readonly key: string | undefined;
  readonly details?: JsonObject;
}

export function labelledLayout({ buckets }: FixedPart, labels: readonly Label[], keyed: boolean): Layout {
  const byPlace = new Map(labels.map((label) => [label.place, label]));
  return {
    buckets,
    keyed,
    rows: labels.map(({ place }) => place),
    head(place) {
      const { key, details } = byPlace.get(place)!;
      currentBudget().build(weigh(key) + weigh(details));
      return { ...(!keyed && key !== undefined && { key }), ...details, doc_count: buckets.counts[place] };
    },
    label: (place) => byPlace.get(place)!.key ?? String(place),
  };
}
