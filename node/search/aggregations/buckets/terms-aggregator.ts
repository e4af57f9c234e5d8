import { NO_BUCKET, type Aggregator, type BoundAggregation, type Parent } from "../aggregation.js";
import type { Batch } from "../batch.js";
import type { StoredPart } from "../packed-part.js";
import type { ShardJob } from "../shard-job.js";
import { needsScores, Siblings } from "../siblings.js";
import { resolveField } from "../values/field-values.js";
import { compareKeys } from "../values/key-format.js";
import type { KeysConsumer, KeySource } from "../values/key-source.js";
import { OrdinalKeys } from "../values/ordinal-keys.js";
import { termKeys } from "../values/term-keys.js";
import { collectAllDocs } from "./all-docs.js";
import { splitBuckets } from "./bucket-list.js";
import { bucketComparator, firstBuckets, measure, metricPaths, type Comparator } from "./bucket-order.js";
import { BucketTable } from "./bucket-table.js";
import { CANDIDATE_BYTES } from "./keyed-buckets.js";
import { Recording, Winners } from "./recording.js";
import { TermFilter } from "./term-filter.js";
import { shardError, type TermsParams, type TermsPart } from "./terms-params.js";
import { WholeSegments } from "./whole-segments.js";

/** With fewer terms, computing every term's sub-aggregations costs less than a second pass. */
const MIN_TERMS_TO_DEFER = 1024;

export class TermsAggregator implements Aggregator<TermsPart> {
  readonly #params: TermsParams;
  readonly #source: KeySource;
  readonly #table: BucketTable;
  readonly #filter: TermFilter | undefined;
  /** Empty if the sub-aggregations wait in `recording` for the winners. */
  readonly #children: Siblings;
  readonly #recording: Recording | undefined;
  readonly #wholeSegments: WholeSegments | undefined;
  readonly #shardSize: number;

  constructor(
    private readonly aggregation: BoundAggregation<TermsParams>,
    private readonly job: ShardJob,
    private readonly parent: Parent,
  ) {
    const { params, children } = aggregation;
    const source = termKeys(job, resolveField(job, params, "terms", "any"));
    this.#params = params;
    this.#source = source;
    this.#shardSize = parent.isFinal ? params.size : params.shardSize;
    this.#filter = TermFilter.of(aggregation.name, job, source, params);
    this.#recording = this.#defers() ? new Recording(job, needsScores([aggregation])) : undefined;
    const immediate = this.#recording ? [] : children;
    this.#table = new BucketTable(job, parent.bucketLimit, source.size, immediate.length > 0);
    this.#children = new Siblings(immediate, job, { ...parent, bucketLimit: this.#table.bucketLimit });
    const onlyCounts = parent.bucketLimit === 1 && immediate.length === 0 && source.reader.values.missing === undefined;
    if (onlyCounts && !job.hasDocCounts && source instanceof OrdinalKeys) {
      this.#wholeSegments = new WholeSegments(job, source, this.#table, (batch) => source.read(batch, this.#count));
    }
  }

  open(segment: number): boolean {
    if (!this.#source.open(segment)) return false;
    this.#children.open(segment);
    return true;
  }

  collect(batch: Batch): void {
    this.#recording?.add(this.#source.reader.segment, batch);
    if (!this.#wholeSegments?.holds(batch)) this.#source.read(batch, this.#count);
  }

  readonly #count: KeysConsumer = (entries, keys, key) =>
    this.#children.collect(this.#table.add(this.#table.assign(entries, keys, key)));

  close(): void {
    this.#wholeSegments?.close();
    this.#children.close();
  }

  partials(parents: readonly number[]): TermsPart[] {
    const table = this.#table;
    const source = this.#source;
    const candidates = this.#candidates(parents);
    this.job.addBuckets(candidates.reduce((sum, { length }) => sum + Math.min(length, this.#shardSize), 0));
    const compare = this.#comparator(candidates);
    const winners = candidates.map((buckets) => {
      const contenders = this.#byCountDescending() ? table.contenders(buckets, this.#shardSize) : buckets;
      return firstBuckets(contenders, this.#shardSize, compare);
    });
    const all = winners.length === 1 ? winners[0] : winners.flat();
    const list = {
      keys: source.bucketKeys(all.map((bucket) => source.rank(table.key(bucket)))),
      counts: all.map((bucket) => table.count(bucket)),
      children: this.#recording ? this.#replay(this.#recording, all) : this.#children.partials(all),
    };
    const sizes = winners.map(({ length }) => length);
    return splitBuckets(list, sizes).map((buckets, i) => ({
      format: source.reader.values.format,
      buckets,
      otherCount: buckets.counts.reduce((rest, count) => rest - count, table.total(candidates[i])),
      error: shardError(this.#params.order, buckets.counts, this.#shardSize),
      excused: undefined,
    }));
  }

  #defers(): boolean {
    const { aggregation } = this;
    const { order, collectMode } = this.#params;
    if (metricPaths(aggregation, order).length > 0 || aggregation.children.length === 0) return false;
    if (collectMode !== undefined) return collectMode === "breadth_first";
    // Below another aggregation a recording takes eight bytes an entry, which only further buckets are worth.
    const affordable =
      this.parent.bucketLimit === 1 || aggregation.children.some(({ type }) => type.buckets !== "none");
    return affordable && this.#source.size > Math.max(MIN_TERMS_TO_DEFER, 4 * this.#shardSize);
  }

  /** For each of the parent's buckets, the buckets that may be shown. */
  #candidates(parents: readonly number[]): Int32Array[] {
    const table = this.#table;
    const filter = this.#filter;
    const least = this.parent.isFinal ? this.#params.minDocCount : this.#params.shardMinDocCount;
    let groups = table.countedIn(parents);
    if (least > 1) groups = groups.map((buckets) => buckets.filter((bucket) => table.count(bucket) >= least));
    if (filter) {
      this.job.budget.expect(CANDIDATE_BYTES * table.size);
      filter.prepare(groups.flatMap((buckets) => Array.from(buckets, (bucket) => table.key(bucket))));
      groups = groups.map((buckets) => buckets.filter((bucket) => filter.accepts(table.key(bucket))));
    }
    if (this.#params.minDocCount > 0) return groups;
    const keys = this.#keysInOrder();
    return groups.map((buckets, i) =>
      parents[i] === NO_BUCKET ? buckets : this.#withEmpty(buckets, parents[i], keys),
    );
  }

  /** The key of every term that some document of the shard has, in the order that breaks ties. */
  #keysInOrder(): number[] {
    const { job } = this;
    const source = this.#source;
    const seen = new BucketTable(job, 1, source.size, false);
    const note: KeysConsumer = (entries, keys, key) => seen.add(seen.assign(entries, keys, key));
    collectAllDocs(job, this.parent.nestedPath, {
      open: (segment) => source.open(segment),
      collect: (batch) => source.read(batch, note),
      close: () => {},
    });
    job.budget.expect(CANDIDATE_BYTES * seen.size);
    const keys = Array.from(seen.counted(), (bucket) => seen.key(bucket));
    this.#filter?.prepare(keys);
    const sign = this.#params.order.at(-1)!.descending ? -1 : 1;
    return keys
      .filter((key) => this.#filter?.accepts(key) ?? true)
      .sort((a, b) => sign * compareKeys(source.rank(a), source.rank(b)));
  }

  /** Empty buckets tie on everything but their key, so only the first few can win. */
  #withEmpty(counted: Int32Array, parent: number, keys: readonly number[]): Int32Array {
    const empty: number[] = [];
    for (let i = 0; i < keys.length && empty.length < this.#shardSize; i++) {
      const bucket = this.#table.bucketOf(parent, keys[i]);
      if (this.#table.count(bucket) === 0) empty.push(bucket);
    }
    this.job.budget.hold(64 * empty.length);
    const all = new Int32Array(counted.length + empty.length);
    all.set(counted);
    all.set(empty, counted.length);
    return all;
  }

  #comparator(candidates: readonly Int32Array[]): Comparator {
    const table = this.#table;
    return bucketComparator(this.aggregation, this.#params.order, {
      count: (bucket) => table.count(bucket),
      byKey: (a, b) => compareKeys(this.#source.rank(table.key(a)), this.#source.rank(table.key(b))),
      metric: (path) => {
        this.job.budget.expect(CANDIDATE_BYTES * table.size);
        const buckets = candidates.flatMap((group) => [...group]);
        const values = new Float64Array(table.size);
        measure(this.#children.aggregators, path, buckets).forEach((value, i) => (values[buckets[i]] = value));
        return (bucket) => values[bucket];
      },
    });
  }

  #replay(recording: Recording, buckets: readonly number[]): StoredPart[][] {
    const { job } = this;
    const source = this.#source;
    const children = new Siblings(this.aggregation.children, job, { ...this.parent, bucketLimit: buckets.length });
    const winners = new Winners(buckets, job.perEntry(8));
    const forward: KeysConsumer = (entries, keys, key) => {
      const selected = winners.select(this.#table.assign(entries, keys, key));
      if (selected) children.collect(selected);
    };
    recording.replay({
      open: (segment) => buckets.length > 0 && source.open(segment) && children.open(segment),
      collect: (batch) => source.read(batch, forward),
      close: () => children.close(),
    });
    return children.partials(buckets.map((_, i) => i));
  }

  #byCountDescending(): boolean {
    const [{ by, descending }] = this.#params.order;
    return by === "_count" && descending;
  }
}
