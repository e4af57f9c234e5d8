import { WINDOW_DOCS, type Column, type ColumnCursor } from "../../../engine/segment/segment.js";
import { gatherDoubles } from "../../../kernels/aggregations.js";
import { andNotWindow, clearWindow, fillWindow } from "../../../kernels/bitsets.js";
import { f64, i32, type Address } from "../../../kernels/heap.js";
import type { Numeric } from "../../../mapping/field-type.js";
import { docsInWindow } from "../../execution/segment-scope.js";
import { ListedDocs, type Batch } from "../batch.js";
import type { ShardJob } from "../shard-job.js";
import type { FieldValues } from "./value-source.js";

const NANOS_PER_MILLI = 1_000_000n;

/**
 * Is given one entry for each value. `indexes` lists the values' places in the window, with -1 for the `missing` value,
 * or is 0 if they are 0, 1, 2... Unlike in other batches, a document may stand in one bucket several times.
 */
export type ValuesConsumer = (entries: Batch, indexes: Address) => void;

/** Reads one field's values for batches, one segment after another. Dates are read in milliseconds. */
export class ColumnReader {
  /** Of the open segment. */
  column: Column | undefined;
  segment = 0;
  readonly #inNanos: boolean;
  #cursor: ColumnCursor | undefined;
  #window = 0;
  #spread: Address = 0;
  #doubles: Address = 0;
  #bitset: Address = 0;

  constructor(
    protected readonly job: ShardJob,
    readonly values: FieldValues,
  ) {
    this.#inNanos = values.type?.type === "date_nanos";
  }

  /** Tells whether any of the segment's documents has a value, be it the `missing` one. */
  open(segment: number): boolean {
    this.segment = segment;
    this.column = this.#columnOf(segment);
    this.#cursor = undefined;
    return this.column !== undefined || this.values.missing !== undefined;
  }

  /** The open segment's column, if its headers hold the very values that are read. */
  get headers(): Column | undefined {
    return this.#inNanos || this.column?.wide ? undefined : this.column;
  }

  /** Whether every document of the window has a value of its own. */
  isFull(window: number): boolean {
    return this.column?.docCounts[window] === docsInWindow(this.job.segment(this.segment), window);
  }

  hasSeveral(window: number): boolean {
    return this.column !== undefined && this.column.valueCounts[window] > this.column.docCounts[window];
  }

  /** Numbers that lie around all values of a window, which must have some. */
  windowRange(window: number): [number, number] {
    return this.#around(this.column!, this.column!.mins[window], this.column!.maxes[window]);
  }

  /** Numbers that lie around all of the shard's values, and whether a double can hold each. */
  shardRange(): { min: number; max: number; wide: boolean } {
    const { missing } = this.values;
    const range = { min: Number(missing ?? Infinity), max: Number(missing ?? -Infinity), wide: false };
    this.job.context.reader.segments.forEach((_, segment) => {
      const column = this.#columnOf(segment);
      if (!column || column.valueCount === 0) return;
      const [min, max] = this.#around(column, column.min, column.max);
      range.min = Math.min(range.min, min);
      range.max = Math.max(range.max, max);
      range.wide ||= column.wide && !this.#inNanos;
    });
    range.wide ||= typeof missing === "bigint";
    return range;
  }

  /** Calls `consume` as often as it takes to hand over the batch's values. */
  read(batch: Batch, consume: ValuesConsumer): void {
    const { docs } = batch;
    this.#window = docs.window;
    if (!this.column?.docCounts[docs.window]) {
      if (this.values.missing !== undefined) consume(batch, this.#allMissing(docs.count));
      return;
    }
    const cursor = this.#openCursor();
    cursor.load(docs.window);
    const starts = cursor.starts();
    if (starts === 0) consume(batch, docs.whole ? 0 : docs.offsets());
    else this.#spreadOver(batch, starts >> 2, consume);
  }

  /** Inside a consumer: the values as f64s. */
  doubles(indexes: Address, count: number): Address {
    if (indexes === 0 && !this.#inNanos) return this.#cursor!.doubles();
    this.#doubles ||= this.job.perEntry(8);
    if (this.#inNanos) {
      for (let i = 0; i < count; i++) f64[(this.#doubles >> 3) + i] = Number(this.exact(indexes, i));
    } else {
      const all = this.#hasValues() ? this.#cursor!.doublesAt(indexes, count) : 0;
      gatherDoubles(all, indexes, count, Number(this.values.missing), this.#doubles);
    }
    return this.#doubles;
  }

  /** Inside a consumer: one entry's value without rounding. */
  exact(indexes: Address, entry: number): Numeric {
    const index = indexes === 0 ? entry : i32[(indexes >> 2) + entry];
    if (index < 0) return this.values.missing as Numeric;
    const value = this.#cursor!.exact(index);
    return this.#inNanos ? Number(BigInt(value) / NANOS_PER_MILLI) : value;
  }

  /** Inside a consumer: the ordinals of the window, for `indexes` to pick from. */
  ordinals(indexes: Address, count: number): Address {
    if (!this.#hasValues()) return 0;
    return indexes === 0 ? this.#cursor!.ordinals() : this.#cursor!.ordinalsAt(indexes, count);
  }

  /** Writes the bitset of the documents with a value of their own in `min..max`, both included. */
  matchRange(window: number, min: Numeric, max: Numeric, bitset: Address): void {
    if (!this.column || min > max) return clearWindow(bitset);
    const from = this.#inNanos ? toNanos(Math.ceil(Number(min)), 0n) : min;
    const to = this.#inNanos ? toNanos(Math.floor(Number(max)), NANOS_PER_MILLI - 1n) : max;
    this.#openCursor().matchRange(window, from, to, bitset);
  }

  /** The bitset of the documents without a value of their own. Valid until the next call. */
  matchMissing(window: number): Address {
    this.#bitset ||= this.job.take(WINDOW_DOCS / 4);
    const present = this.#bitset + WINDOW_DOCS / 8;
    this.matchRange(window, -Infinity, Infinity, present);
    fillWindow(this.#bitset, docsInWindow(this.job.segment(this.segment), window));
    andNotWindow(this.#bitset, present);
    return this.#bitset;
  }

  #columnOf(segment: number): Column | undefined {
    const { type } = this.values;
    return type && this.job.segment(segment).column(type.path);
  }

  #openCursor(): ColumnCursor {
    return (this.#cursor ??= this.column!.cursor());
  }

  #hasValues(): boolean {
    return Boolean(this.column?.docCounts[this.#window]);
  }

  #around(column: Column, min: number, max: number): [number, number] {
    if (this.#inNanos) return [Math.floor(min / 1e6) - 1, Math.ceil(max / 1e6) + 1];
    if (!column.wide) return [min, max];
    return [min - Math.abs(min) * Number.EPSILON, max + Math.abs(max) * Number.EPSILON];
  }

  /** Room for three lists: indexes, offsets and buckets. */
  #spreadLists(): Address {
    return (this.#spread ||= this.job.perEntry(12));
  }

  #allMissing(count: number): Address {
    const indexes = this.#spreadLists();
    i32.fill(-1, indexes >> 2, (indexes >> 2) + count);
    return indexes;
  }

  #spreadOver(batch: Batch, starts: number, consume: ValuesConsumer): void {
    const { docs } = batch;
    const indexes = this.#spreadLists() >> 2;
    const offsets = indexes + WINDOW_DOCS;
    const buckets = offsets + WINDOW_DOCS;
    const flush = (count: number): void => {
      this.job.context.deadline.check();
      const listed = new ListedDocs(docs.window, count, offsets << 2, docs.scores);
      consume({ ...batch, docs: listed, buckets: batch.buckets && buckets << 2 }, indexes << 2);
    };
    const fromOffsets = docs.offsets() >> 2;
    const fromBuckets = batch.buckets >> 2;
    const withMissing = this.values.missing !== undefined;
    let count = 0;
    for (let entry = 0; entry < docs.count; entry++) {
      const offset = i32[fromOffsets + entry];
      let index = i32[starts + offset];
      let end = i32[starts + offset + 1];
      if (index === end && withMissing) {
        index = -1;
        end = 0;
      }
      for (; index < end; index++) {
        i32[indexes + count] = index;
        i32[offsets + count] = offset;
        if (fromBuckets !== 0) i32[buckets + count] = i32[fromBuckets + entry];
        if (++count < WINDOW_DOCS) continue;
        flush(count);
        count = 0;
      }
    }
    if (count > 0) flush(count);
  }
}

function toNanos(millis: number, extra: bigint): Numeric {
  return Number.isFinite(millis) ? BigInt(millis) * NANOS_PER_MILLI + extra : millis;
}
