import { NO_BUCKET, type Aggregator, type BoundAggregation, type Parent } from "../aggregation.js";
import type { Batch } from "../batch.js";
import type { StoredPart } from "../packed-part.js";
import type { ShardJob } from "../shard-job.js";
import { needsScores, Siblings } from "../siblings.js";
import type { BucketKey } from "../values/key-format.js";
import { BatchFilter } from "./batch-filter.js";
import { firstBuckets } from "./bucket-order.js";
import { CompositeLevel } from "./composite-level.js";
import type { CompositeParams, CompositePart } from "./composite-params.js";
import { Recording, Winners } from "./recording.js";

/** One rank for each source. */
type Ranks = readonly BucketKey[];

interface Entry {
  readonly ranks: Ranks;
  count: number;
}

const MIN_TABLE_ROOM = 2 ** 16;
/** Apart from its ranks. */
const ENTRY_BYTES = 120;

/**
 * Finds one page of buckets in memory that depends on the page, not on the index.
 *
 * Combinations are counted in tables, from which the best are moved to the page now and then. Once the page is full,
 * `after` and its last bucket bound what is still of interest, and the columns' headers rule out whole windows: on an
 * index sorted by the sources, all but the few that hold the page. Sub-aggregations run afterwards, for the page alone.
 */
export class CompositeAggregator implements Aggregator<CompositePart> {
  readonly #levels: CompositeLevel[] = [];
  readonly #last: CompositeLevel;
  readonly #size: number;
  readonly #after: Ranks | undefined;
  readonly #filter: BatchFilter;
  readonly #recording: Recording | undefined;
  #page: Entry[] = [];
  #segment = 0;
  #batches = 0;

  constructor(
    private readonly aggregation: BoundAggregation<CompositeParams>,
    private readonly job: ShardJob,
    private readonly parent: Parent,
  ) {
    const { params, children } = aggregation;
    for (const source of params.sources) {
      this.#levels.push(new CompositeLevel(job, source, this.#levels.at(-1)?.table.bucketLimit ?? 1));
    }
    this.#last = this.#levels.at(-1)!;
    this.#size = params.size;
    this.#after = params.after?.map((value, i) => this.#levels[i].rankOfAfter(value));
    this.#filter = new BatchFilter(job);
    this.#recording = children.length > 0 ? new Recording(job, needsScores([aggregation])) : undefined;
  }

  open(segment: number): boolean {
    this.#segment = segment;
    this.#batches = 0;
    return this.#levels.every((level) => level.open(segment));
  }

  wants(window: number): boolean {
    const corners = this.#levels.map((level) => level.windowRanks(window));
    if (corners.includes(undefined)) return false;
    const [earliest, latest] = [0, 1].map((end) => corners.map((ranks) => ranks![end]));
    const ceiling = this.#ceiling();
    return (
      !(this.#after && this.#compare(latest, this.#after) <= 0) && !(ceiling && this.#compare(earliest, ceiling) > 0)
    );
  }

  collect(batch: Batch): void {
    const entries = this.#ofInterest(batch);
    if (!entries) return;
    this.#recording?.add(this.#segment, entries);
    this.#combine(entries, 0, (combined) => this.#last.table.add(combined));
    // The first windows of a segment tighten the bounds most.
    const batches = ++this.#batches;
    if ((batches & (batches - 1)) === 0 || this.#tablesAreFull()) this.#harvest();
  }

  close(): void {
    this.#harvest();
  }

  partials(parents: readonly number[]): CompositePart[] {
    this.#harvest();
    const page = this.#page;
    this.job.addBuckets(page.length * (2 + this.#levels.length));
    const formats = this.#levels.map(({ format }) => format);
    const columns = this.#levels.map((level, i) => level.bucketKeys(page.map(({ ranks }) => ranks[i])));
    const buckets = {
      keys: page.map((_, row) => columns.map((column) => column[row])),
      counts: page.map(({ count }) => count),
      children: this.#replay(),
    };
    const none = { keys: [], counts: [], children: buckets.children.map(() => []) };
    return parents.map((parent) => ({ formats, buckets: parent === NO_BUCKET ? none : buckets }));
  }

  #compare(a: Ranks, b: Ranks): number {
    for (let i = 0; i < a.length; i++) {
      const order = this.#levels[i].compare(a[i], b[i]);
      if (order !== 0) return order;
    }
    return 0;
  }

  #ceiling(): Ranks | undefined {
    return this.#page.length === this.#size ? this.#page.at(-1)!.ranks : undefined;
  }

  /** The entries whose first source can put them on the page. */
  #ofInterest(batch: Batch): Batch | undefined {
    const { window } = batch.docs;
    if (!this.wants(window)) return undefined;
    const [lead] = this.#levels;
    const [earliest, latest] = lead.windowRanks(window)!;
    const from = this.#after?.[0] ?? earliest;
    const to = this.#ceiling()?.[0] ?? latest;
    if (lead.compare(from, earliest) <= 0 && lead.compare(latest, to) <= 0) return batch;
    return this.#filter.select(batch, this.#segment, (_, bitset) => lead.narrow(window, bitset, from, to));
  }

  #combine(batch: Batch, depth: number, consume: (combined: Batch) => void): void {
    if (depth === this.#levels.length) return consume(batch);
    this.#levels[depth].split(batch, (entries) => this.#combine(entries, depth + 1, consume));
  }

  #tablesAreFull(): boolean {
    return this.#levels.some(({ table }) => table.size > MIN_TABLE_ROOM + 4 * this.#size);
  }

  /** Moves what the tables have counted to the page. A bucket that falls off the page never comes back. */
  #harvest(): void {
    if (this.#last.table.size === 0) return;
    const levels = this.#levels;
    const after = this.#after;
    const ceiling = this.#ceiling();
    const found: Entry[] = [];
    const entryBytes = ENTRY_BYTES + 8 * levels.length;
    const ranks = levels.map((): BucketKey => 0);
    for (const counted of this.#last.table.counted()) {
      for (let i = levels.length - 1, bucket = counted; i >= 0; bucket = levels[i--].table.parent(bucket)) {
        ranks[i] = levels[i].rank(bucket);
      }
      if ((after && this.#compare(ranks, after) <= 0) || (ceiling && this.#compare(ranks, ceiling) > 0)) continue;
      this.job.budget.expect(found.length * entryBytes);
      found.push({ ranks: [...ranks], count: this.#last.table.count(counted) });
    }
    for (const level of levels) level.clear();
    const indexes = found.map((_, i) => i);
    const best = firstBuckets(indexes, this.#size, (a, b) => this.#compare(found[a].ranks, found[b].ranks));
    this.#merge(best.map((i) => found[i]));
  }

  #merge(entries: readonly Entry[]): void {
    const old = this.#page;
    const page: Entry[] = [];
    for (let i = 0, j = 0; page.length < this.#size && (i < old.length || j < entries.length);) {
      const order = i === old.length ? 1 : j === entries.length ? -1 : this.#compare(old[i].ranks, entries[j].ranks);
      if (order === 0) old[i].count += entries[j++].count;
      page.push(order <= 0 ? old[i++] : entries[j++]);
    }
    this.job.budget.hold((page.length - old.length) * (ENTRY_BYTES + 8 * this.#levels.length));
    this.#page = page;
  }

  #replay(): StoredPart[][] {
    if (!this.#recording) return [];
    const { job } = this;
    const page = this.#page;
    const children = new Siblings(this.aggregation.children, job, { ...this.parent, bucketLimit: page.length });
    const lists = job.perEntry(8);
    const numberPage = (): Winners => {
      for (const level of this.#levels) level.clear();
      const buckets = page.map(({ ranks }) =>
        this.#levels.reduce((outer, level, i) => level.bucketOf(outer, ranks[i]), 0),
      );
      return new Winners(buckets, lists);
    };
    let winners = numberPage();
    const forward = (combined: Batch): void => {
      const selected = winners.select(combined);
      if (selected) children.collect(selected);
    };
    this.#recording.replay({
      open: (segment) => page.length > 0 && this.open(segment) && children.open(segment),
      collect: (batch) => {
        const entries = this.#ofInterest(batch);
        if (entries) this.#combine(entries, 0, forward);
        if (this.#tablesAreFull()) winners = numberPage();
      },
      close: () => children.close(),
    });
    return children.partials(page.map((_, i) => i));
  }
}
