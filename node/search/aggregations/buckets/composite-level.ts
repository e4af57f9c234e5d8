import { WINDOW_BYTES } from "../../../engine/segment/segment.js";
import { andWindow, orWindow } from "../../../kernels/bitsets.js";
import type { Address } from "../../../kernels/heap.js";
import type { Scalar } from "../../../mapping/field-type.js";
import type { Batch } from "../batch.js";
import { cellValues, geotiles, parseTile } from "../geo/grids.js";
import type { ShardJob } from "../shard-job.js";
import { resolveField } from "../values/field-values.js";
import { compareKeys, parseKey, type BucketKey, type KeyFormat } from "../values/key-format.js";
import type { KeySource } from "../values/key-source.js";
import { roundedKeys } from "../values/number-keys.js";
import { readerFor } from "../values/reader-for.js";
import { termKeys } from "../values/term-keys.js";
import { BatchFilter } from "./batch-filter.js";
import { BucketTable } from "./bucket-table.js";
import type { CompositeSource } from "./composite-params.js";
import { dateScale } from "./date-histogram.js";
import { numberScale } from "./histogram.js";
import { lacksValue } from "./missing.js";

const KEY_LIMIT = 2 ** 31;

/**
 * One source of a composite aggregation on a shard. Its table numbers the combinations of this and all earlier sources.
 * The missing bucket's rank is infinite.
 */
export class CompositeLevel {
  readonly table: BucketTable;
  readonly format: KeyFormat;
  readonly #keys: KeySource;
  readonly #missingKey: number;
  readonly #missingRank: number | undefined;
  readonly #absent: BatchFilter | undefined;
  #inRange: Address = 0;

  constructor(
    private readonly job: ShardJob,
    private readonly source: CompositeSource,
    parentLimit: number,
  ) {
    const { missingBucket, descending } = source;
    this.#keys = keysFor(job, source);
    const { format } = this.#keys.reader.values;
    // Without a format of its own, a date's key is plain milliseconds.
    this.format = { ...format, pattern: source.format };
    this.#missingKey = Math.min(this.#keys.size, KEY_LIMIT - 1);
    this.#missingRank = missingBucket && ((missingBucket === "first") === descending ? Infinity : -Infinity);
    this.#absent = missingBucket && new BatchFilter(job);
    this.table = new BucketTable(job, parentLimit, missingBucket ? this.#missingKey + 1 : this.#keys.size, true);
  }

  /** Tells whether the segment's documents can have a key here. */
  open(segment: number): boolean {
    return this.#keys.open(segment) || this.#absent !== undefined;
  }

  compare(a: BucketKey, b: BucketKey): number {
    // A term that is its own rank lies between the infinite ones.
    const [x, y] = (typeof a === "string") === (typeof b === "string") ? [a, b] : [finite(a), finite(b)];
    return this.source.descending ? compareKeys(y, x) : compareKeys(x, y);
  }

  rank(bucket: number): BucketKey {
    const key = this.table.key(bucket);
    return this.#absent && key === this.#missingKey ? this.#missingRank! : this.#keys.rank(key);
  }

  bucketOf(parent: number, rank: BucketKey): number {
    return this.table.bucketOf(parent, rank === this.#missingRank ? this.#missingKey : this.#keys.keyOf(rank));
  }

  rankOfAfter(value: Scalar | null): BucketKey {
    if (value === null) return this.#missingRank!;
    if (this.format.unmapped) return 0;
    const { grouping } = this.source;
    if (grouping.kind === "geotile_grid") return parseTile(String(value), grouping.precision);
    // Clients may hand a number back as text, and milliseconds as text could be taken for a year.
    const plain = this.format.family === "date" && this.format.pattern === undefined && /^-?\d+$/.test(String(value));
    return this.#keys.rankOfBucket(plain ? Number(value) : parseKey(this.format, value, this.job.context.now));
  }

  bucketKeys(ranks: readonly BucketKey[]): (BucketKey | null)[] {
    const keys = this.#keys.bucketKeys(ranks.filter((rank) => rank !== this.#missingRank));
    let next = 0;
    return ranks.map((rank) => (rank === this.#missingRank ? null : keys[next++]));
  }

  /** The first and last rank, in this source's order, that a window can hold. Nothing if it holds no key. */
  windowRanks(window: number): [BucketKey, BucketKey] | undefined {
    const { reader } = this.#keys;
    let [low, high] =
      reader.values.missing === undefined && !reader.values.compute ? [Infinity, -Infinity] : [-Infinity, Infinity];
    if (reader.column?.docCounts[window])
      [low, high] = reader.windowRange(window).map((value) => this.#keys.rankOfValue(value));
    if (this.#missingRank !== undefined && !reader.isFull(window)) {
      [low, high] = [Math.min(low, this.#missingRank), Math.max(high, this.#missingRank)];
    }
    if (low > high) return undefined;
    return this.source.descending ? [high, low] : [low, high];
  }

  /** Clears the bits of documents that have no rank from `first` to `last`, and returns how many are left. */
  narrow(window: number, bitset: Address, first: BucketKey, last: BucketKey): number {
    const { reader } = this.#keys;
    if (reader.values.compute) return andWindow(bitset, bitset);
    const [low, high] = this.source.descending ? [last, first] : [first, last];
    const inRange = (this.#inRange ||= this.job.take(WINDOW_BYTES));
    reader.matchRange(window, ...this.#keys.valuesRanked(low, high), inRange);
    const keepsAbsent = low === this.#missingRank || high === this.#missingRank || reader.values.missing !== undefined;
    if (keepsAbsent) orWindow(inRange, reader.matchMissing(window));
    return andWindow(bitset, inRange);
  }

  /** Hands on the batch's entries, each in the bucket that adds one of its keys to its combination so far. */
  split(batch: Batch, consume: (entries: Batch) => void): void {
    const { table } = this;
    const { reader } = this.#keys;
    this.#keys.read(batch, (entries, keys, key) => consume(table.assign(entries, keys, key)));
    if (!this.#absent || reader.isFull(batch.docs.window) || reader.values.missing !== undefined) return;
    const absent = this.#absent.select(batch, reader.segment, lacksValue(reader));
    if (absent) consume(table.assign(absent, 0, this.#missingKey));
  }

  clear(): void {
    this.table.clear();
    this.#keys.clear();
  }
}

function finite(rank: BucketKey): BucketKey {
  return typeof rank === "string" ? 0 : rank;
}

function keysFor(job: ShardJob, source: CompositeSource): KeySource {
  const { grouping } = source;
  if (grouping.kind === "terms") return termKeys(job, resolveField(job, source, "composite", "any"));
  if (grouping.kind === "geotile_grid")
    return termKeys(job, cellValues(job, geotiles, { ...grouping, field: source.field! }));
  const isDate = grouping.kind === "date_histogram";
  const reader = readerFor(job, resolveField(job, source, grouping.kind, isDate ? "date" : "number"));
  return roundedKeys(
    job,
    reader,
    isDate ? dateScale.rounding(grouping.interval) : numberScale.rounding(grouping.interval),
  );
}
