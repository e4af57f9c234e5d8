import { WINDOW_BYTES } from "../../../engine/segment/segment.js";
import { edgeKeys, gridKeys } from "../../../kernels/aggregations.js";
import { andNotWindow, andWindow, copyWindow } from "../../../kernels/bitsets.js";
import { bytes, f64, type Address } from "../../../kernels/heap.js";
import type { Numeric } from "../../../mapping/field-type.js";
import { WindowMatches } from "../../execution/window-filter.js";
import { inOneBucket, type Batch } from "../batch.js";
import type { ShardJob } from "../shard-job.js";
import type { ColumnReader } from "./column-reader.js";
import { canonicalInteger, type BucketKey } from "./key-format.js";
import { KeySource, type KeysConsumer } from "./key-source.js";
import { evenRounding, type Rounding } from "./rounding.js";
import { WordNumbers } from "./word-numbers.js";

const MAX_DENSE_INTEGERS = 2 ** 16;
const MAX_GRID_KEYS = 2 ** 30;
const MAX_EDGES = 2048;
const MAX_CUTS = 3;
/** Further from 0, neighbouring buckets' starts may be the same double. */
const MAX_GRID_INDEX = 2 ** 46;

/** One key for each distinct value. */
export function distinctKeys(job: ShardJob, reader: ColumnReader): KeySource {
  const { min, max, wide } = reader.shardRange();
  if (wide) return new WideKeys(job, reader, min < 0);
  const { format, missing } = reader.values;
  const whole = format.family !== "float" && Number.isInteger(missing ?? 0);
  const grid = whole && max - min < MAX_DENSE_INTEGERS && gridFor(job, reader, evenRounding(1, 0), true);
  return grid || new HashedKeys(job, reader, undefined);
}

/** One key for each bucket of a histogram. */
export function roundedKeys(job: ShardJob, reader: ColumnReader, rounding: Rounding): KeySource {
  if (rounding.origin !== undefined) {
    return gridFor(job, reader, rounding, false) ?? new HashedKeys(job, reader, rounding);
  }
  const { min, max } = reader.shardRange();
  const few = min <= max && (max - min) / rounding.interval < MAX_EDGES;
  return few ? new EdgeKeys(job, reader, rounding, min, max) : new HashedKeys(job, reader, rounding);
}

function gridFor(job: ShardJob, reader: ColumnReader, rounding: Rounding, exact: boolean): GridKeys | undefined {
  const { min, max } = reader.shardRange();
  const [first, last] = [min, max].map((value) => Math.floor((value - rounding.origin!) / rounding.interval));
  const reach = Math.max(-min, max, Math.abs(rounding.origin!)) / rounding.interval;
  if (!(first <= last && last - first < MAX_GRID_KEYS && reach < MAX_GRID_INDEX)) return undefined;
  return new GridKeys(job, reader, rounding, exact, first, last - first + 1);
}

/** A number's rank is the start of its bucket, or without a rounding the number itself. */
abstract class NumberKeys extends KeySource {
  protected readonly joinsValues = true;
  #part: WindowMatches | undefined;
  #rest: Address = 0;

  constructor(
    job: ShardJob,
    reader: ColumnReader,
    protected readonly rounding: Rounding | undefined,
  ) {
    super(job, reader);
  }

  override read(batch: Batch, consume: KeysConsumer): void {
    const starts = batch.buckets === 0 ? this.#fewBuckets(batch.docs.window) : undefined;
    if (starts && starts.length > 1) this.#cut(batch, starts, consume);
    else super.read(batch, consume);
  }

  rankOfValue(value: number): number {
    return this.rounding ? this.rounding.round(value) : value + 0;
  }

  rankOfBucket(key: BucketKey): Numeric {
    return key as Numeric;
  }

  bucketKeys(ranks: readonly Numeric[]): Numeric[] {
    const asIntegers = !this.rounding && this.reader.values.format.family === "integer";
    return asIntegers ? ranks.map(canonicalInteger) : [...ranks];
  }

  valuesRanked(low: Numeric, high: Numeric): [Numeric, Numeric] {
    const { rounding } = this;
    if (!rounding) return [low, high];
    const end = Number.isFinite(Number(high)) ? rounding.next(rounding.round(Number(high))) : Number(high);
    // A bucket's start is itself rounded, so a value may lie a hair outside its bucket.
    const widened = (edge: number, sign: number): number =>
      Number.isFinite(edge) ? edge + sign * (Math.abs(edge) + rounding.interval) * 1e-15 : edge;
    return [widened(Number(low), -1), widened(Math.max(end, Number(high) + rounding.interval), 1)];
  }

  /** The starts of a window's buckets, if they are few and each document has one whole number. */
  #fewBuckets(window: number): number[] | undefined {
    const { reader, rounding } = this;
    const { headers } = reader;
    if (!rounding || !headers || reader.values.format.family === "float") return undefined;
    if (!Number.isInteger(rounding.interval) || !reader.isFull(window) || reader.hasSeveral(window)) return undefined;
    const [min, max] = [headers.mins[window], headers.maxes[window]];
    if (max - min > MAX_CUTS * rounding.interval || Math.max(-min, max) > MAX_GRID_INDEX) return undefined;
    const starts: number[] = [];
    for (let start = rounding.round(min); start <= max; start = rounding.next(start)) starts.push(start);
    return starts.every(Number.isInteger) ? starts : undefined;
  }

  /** Compares the packed values with each edge, which is cheaper than decoding them. Times in order are mostly so. */
  #cut({ docs, bucket }: Batch, starts: readonly number[], consume: KeysConsumer): void {
    const { window, scores } = docs;
    const part = (this.#part ??= new WindowMatches());
    const rest = (this.#rest ||= this.job.take(WINDOW_BYTES));
    copyWindow(rest, docs.bitset);
    for (let i = 0, left = docs.count; left > 0; i++) {
      if (i + 1 < starts.length) this.reader.matchRange(window, -Infinity, starts[i + 1] - 1, part.bitset);
      else copyWindow(part.bitset, rest);
      const count = andWindow(part.bitset, rest);
      left = andNotWindow(rest, part.bitset);
      if (count > 0) consume(inOneBucket(part.reset(window, count, false, scores), bucket), 0, this.keyOf(starts[i]));
    }
  }
}

/** Equally wide buckets, keyed by their place after the shard's first. */
class GridKeys extends NumberKeys {
  readonly #interval: number;
  readonly #origin: number;

  /** `exact` means that each value is the start of its bucket. */
  constructor(
    job: ShardJob,
    reader: ColumnReader,
    rounding: Rounding,
    exact: boolean,
    private readonly first: number,
    readonly size: number,
  ) {
    super(job, reader, exact ? undefined : rounding);
    this.#interval = rounding.interval;
    this.#origin = rounding.origin!;
  }

  rank(key: number): number {
    return (key + this.first) * this.#interval + this.#origin + 0;
  }

  keyOf(rank: Numeric): number {
    return Math.round((Number(rank) - this.#origin) / this.#interval) - this.first;
  }

  protected encode(indexes: Address, count: number): void {
    gridKeys(this.reader.doubles(indexes, count), count, this.#origin, this.#interval, this.first, this.keys);
  }
}

/** A few uneven buckets, such as months or the days of a time zone, whose edges are worked out beforehand. */
class EdgeKeys extends NumberKeys {
  readonly size: number;
  readonly #edges: Address;
  readonly #one = this.job.take(16);

  constructor(job: ShardJob, reader: ColumnReader, rounding: Rounding, min: number, max: number) {
    super(job, reader, rounding);
    const edges = [rounding.round(min)];
    while (edges.at(-1)! <= max) edges.push(rounding.next(edges.at(-1)!));
    this.size = edges.length - 1;
    this.#edges = job.take(8 * edges.length);
    f64.set(edges, this.#edges >> 3);
  }

  rank(key: number): number {
    return f64[(this.#edges >> 3) + key];
  }

  keyOf(rank: Numeric): number {
    f64[this.#one >> 3] = Number(rank);
    edgeKeys(this.#one, 1, this.#edges, this.size + 1, this.#one + 8);
    return bytes.readInt32LE(this.#one + 8);
  }

  protected encode(indexes: Address, count: number): void {
    edgeKeys(this.reader.doubles(indexes, count), count, this.#edges, this.size + 1, this.keys);
  }
}

/** Any doubles, keyed as they turn up. */
class HashedKeys extends NumberKeys {
  readonly size = Infinity;
  protected readonly numbers = new WordNumbers(this.job);
  protected readonly words = this.job.perEntry(8);
  readonly #one = this.job.take(16);

  rank(key: number): Numeric {
    return f64[this.numbers.word(key) >> 3];
  }

  keyOf(rank: Numeric): number {
    this.writeWord(rank, this.#one);
    this.numbers.assign(this.#one, 1, this.#one + 8);
    return bytes.readInt32LE(this.#one + 8);
  }

  override clear(): void {
    this.numbers.clear();
  }

  protected writeWord(rank: Numeric, at: Address): void {
    f64[at >> 3] = Number(rank);
  }

  protected encode(indexes: Address, count: number): void {
    const { rounding } = this;
    const values = this.reader.doubles(indexes, count) >> 3;
    const words = this.words >> 3;
    if (!rounding) for (let i = 0; i < count; i++) f64[words + i] = f64[values + i] + 0;
    else if (rounding.origin !== undefined)
      for (let i = 0; i < count; i++) f64[words + i] = rounding.round(f64[values + i]);
    else roundInRuns(rounding, values, count, words);
    this.numbers.assign(this.words, count, this.keys);
  }
}

/** The calendar is slow to ask, and times come mostly in order. */
function roundInRuns(rounding: Rounding, values: number, count: number, out: number): void {
  let start = Infinity;
  let end = -Infinity;
  for (let i = 0; i < count; i++) {
    const value = f64[values + i];
    if (value < start || value >= end) end = rounding.next((start = rounding.round(value)));
    f64[out + i] = start;
  }
}

/** Whole numbers that need all 64 bits. */
class WideKeys extends HashedKeys {
  constructor(
    job: ShardJob,
    reader: ColumnReader,
    private readonly signed: boolean,
  ) {
    super(job, reader, undefined);
  }

  override rank(key: number): Numeric {
    const word = this.numbers.word(key);
    return canonicalInteger(this.signed ? bytes.readBigInt64LE(word) : bytes.readBigUInt64LE(word));
  }

  protected override writeWord(rank: Numeric, at: Address): void {
    bytes.writeBigUInt64LE(BigInt.asUintN(64, typeof rank === "bigint" ? rank : BigInt(Math.trunc(rank))), at);
  }

  protected override encode(indexes: Address, count: number): void {
    for (let i = 0; i < count; i++) this.writeWord(this.reader.exact(indexes, i), this.words + 8 * i);
    this.numbers.assign(this.words, count, this.keys);
  }
}
