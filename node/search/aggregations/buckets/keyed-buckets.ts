import type { Aggregator, BoundAggregation, Parent } from "../aggregation.js";
import type { Batch } from "../batch.js";
import type { StoredPart } from "../packed-part.js";
import type { ShardJob } from "../shard-job.js";
import { needsScores, Siblings } from "../siblings.js";
import type { BucketKey } from "../values/key-format.js";
import type { KeySource } from "../values/key-source.js";
import { splitBuckets, type BucketList } from "./bucket-list.js";
import { BucketTable } from "./bucket-table.js";
import { Recording, Winners } from "./recording.js";
import type { TermFilter } from "./term-filter.js";

/** What it takes to judge a bucket that may well lose. */
export const CANDIDATE_BYTES = 40;

/** Counts the combinations of some sources' keys, for an aggregation that then picks among them. */
export class KeyedBuckets {
  /** Each numbers the combinations of its source and the earlier ones. */
  readonly #tables: BucketTable[] = [];
  readonly table: BucketTable;
  /** Empty if the sub-aggregations wait for the winners. */
  readonly children: Siblings;
  readonly #recording: Recording | undefined;

  constructor(
    private readonly aggregation: BoundAggregation,
    private readonly job: ShardJob,
    private readonly parent: Parent,
    private readonly sources: readonly KeySource[],
    defers = true,
  ) {
    const { children } = aggregation;
    for (const { size } of sources) {
      this.#tables.push(new BucketTable(job, this.#tables.at(-1)?.bucketLimit ?? parent.bucketLimit, size, !defers));
    }
    this.table = this.#tables.at(-1)!;
    this.#recording = defers && children.length > 0 ? new Recording(job, needsScores([aggregation])) : undefined;
    this.children = new Siblings(this.#recording ? [] : children, job, {
      ...parent,
      bucketLimit: this.table.bucketLimit,
    });
  }

  open(segment: number): boolean {
    if (!this.sources.every((source) => source.open(segment))) return false;
    this.children.open(segment);
    return true;
  }

  collect(batch: Batch): void {
    this.#recording?.add(this.sources[0].reader.segment, batch);
    this.#combine(batch, 0, (combined) => this.children.collect(this.table.add(combined)));
  }

  close(): void {
    this.children.close();
  }

  aggregator<Part extends object>(partials: (parents: readonly number[]) => Part[]): Aggregator<Part> {
    return {
      open: (segment) => this.open(segment),
      collect: (batch) => this.collect(batch),
      close: () => this.close(),
      partials,
    };
  }

  /** For each of the parent's buckets, its buckets with documents whose keys the sources' filters accept. */
  countedIn(parents: readonly number[], filters: readonly (TermFilter | undefined)[] = []): number[][] {
    this.job.budget.expect(CANDIDATE_BYTES * this.table.size);
    let groups: number[][];
    if (this.sources.length === 1) groups = this.table.countedIn(parents).map((buckets) => Array.from(buckets));
    else {
      groups = parents.map(() => []);
      const byParent = new Map(parents.map((parent, i) => [parent, groups[i]]));
      for (const bucket of this.table.counted())
        byParent.get(this.#tables[0].parent(this.#at(bucket, 0)))?.push(bucket);
    }
    filters.forEach((filter, level) => {
      if (!filter) return;
      filter.prepare(groups.flat().map((bucket) => this.key(bucket, level)));
      groups = groups.map((buckets) => buckets.filter((bucket) => filter.accepts(this.key(bucket, level))));
    });
    return groups;
  }

  key(bucket: number, level = 0): number {
    return this.#tables[level].key(this.#at(bucket, level));
  }

  rank(bucket: number, level = 0): BucketKey {
    return this.sources[level].rank(this.key(bucket, level));
  }

  /** A combination's bucket, which is made if need be. */
  bucketOf(parent: number, keys: readonly number[]): number {
    return this.#tables.reduce((outer, table, level) => table.bucketOf(outer, keys[level]), parent);
  }

  bucketKeys(buckets: readonly number[], level = 0): BucketKey[] {
    return this.sources[level].bucketKeys(buckets.map((bucket) => this.rank(bucket, level)));
  }

  /** The winners of each of the parent's buckets, with their sub-aggregations. */
  lists(
    winners: readonly (readonly number[])[],
    keysOf = (all: number[]) => this.bucketKeys(all),
  ): BucketList<BucketKey>[] {
    const all = winners.flat();
    this.job.addBuckets(all.length);
    const list = {
      keys: keysOf(all),
      counts: all.map((bucket) => this.table.count(bucket)),
      children: this.#recording ? this.#replay(this.#recording, all) : this.children.partials(all),
    };
    const sizes = winners.map(({ length }) => length);
    return splitBuckets(list, sizes);
  }

  /** The bucket in an earlier table that a bucket of the last one stems from. */
  #at(bucket: number, level: number): number {
    for (let i = this.#tables.length - 1; i > level; i--) bucket = this.#tables[i].parent(bucket);
    return bucket;
  }

  #combine(batch: Batch, level: number, consume: (combined: Batch) => void): void {
    if (level === this.sources.length) return consume(batch);
    this.sources[level].read(batch, (entries, keys, key) =>
      this.#combine(this.#tables[level].assign(entries, keys, key), level + 1, consume),
    );
  }

  #replay(recording: Recording, buckets: readonly number[]): StoredPart[][] {
    const { job } = this;
    const children = new Siblings(this.aggregation.children, job, { ...this.parent, bucketLimit: buckets.length });
    const winners = new Winners(buckets, job.perEntry(8));
    const forward = (combined: Batch): void => {
      const selected = winners.select(combined);
      if (selected) children.collect(selected);
    };
    recording.replay({
      open: (segment) => buckets.length > 0 && this.open(segment) && children.open(segment),
      collect: (batch) => this.#combine(batch, 0, forward),
      close: () => children.close(),
    });
    return children.partials(buckets.map((_, i) => i));
  }
}
