import { ordinalMap, type OrdinalMap } from "../../../engine/segment/ordinal-map.js";
import type { TermCursor } from "../../../engine/segment/segment.js";
import { gatherOrdinals } from "../../../kernels/aggregations.js";
import { bytes, i32, type Address } from "../../../kernels/heap.js";
import type { Numeric } from "../../../mapping/field-type.js";
import { weigh } from "../../query-budget.js";
import type { ShardJob } from "../shard-job.js";
import type { ColumnReader } from "./column-reader.js";
import { termBytes, type BucketKey } from "./key-format.js";
import { KeySource } from "./key-source.js";

/**
 * A term's key and rank are its ordinal among all terms of the shard. A term that no document has ranks halfway between
 * its neighbours; if it is the `missing` value, its key comes after all others.
 */
export class OrdinalKeys extends KeySource {
  readonly size: number;
  protected readonly joinsValues = false;
  readonly #map: OrdinalMap | undefined;
  readonly #termCount: number;
  readonly #missingRank: number;
  readonly #cursors: (TermCursor | undefined)[] = [];

  constructor(job: ShardJob, reader: ColumnReader) {
    super(job, reader);
    const { type, missing } = reader.values;
    const segments = job.context.reader.segments.map(({ segment }) => segment);
    this.#map = type && ordinalMap(segments, type.path);
    this.#termCount = this.#map?.size ?? 0;
    this.#missingRank = missing === undefined ? 0 : this.rankOfBucket(missing);
    this.size = this.#termCount + (Number.isInteger(this.#missingRank) ? 0 : 1);
  }

  /** The key of each of the open segment's ordinals, as i32s. */
  get segmentKeys(): Address {
    return this.#map?.toGlobal[this.reader.segment] ?? 0;
  }

  rank(key: number): number {
    return key === this.#termCount ? this.#missingRank : key;
  }

  keyOf(rank: Numeric): number {
    return Number.isInteger(rank) ? Number(rank) : this.#termCount;
  }

  rankOfValue(ordinal: number): number {
    return i32[(this.segmentKeys >> 2) + ordinal];
  }

  rankOfBucket(key: BucketKey): number {
    const term = termBytes(key as string);
    let next = this.#termCount;
    for (const [segment, toGlobal] of this.#map?.toGlobal.entries() ?? []) {
      const cursor = this.#cursor(segment);
      if (!cursor) continue;
      const found = cursor.seek(term);
      if (cursor.ordinal === this.#segmentTermCount(segment)) continue;
      const global = i32[(toGlobal >> 2) + cursor.ordinal];
      if (found) return global;
      next = Math.min(next, global);
    }
    return next - 0.5;
  }

  bucketKeys(ranks: readonly Numeric[]): string[] {
    const keys = new Array<string>(ranks.length);
    // Cursors move forwards more cheaply than back.
    const order = ranks.map((_, i) => i).sort((a, b) => Number(ranks[a]) - Number(ranks[b]));
    let previous: number | undefined;
    for (const i of order) {
      if (previous !== undefined && ranks[i] === ranks[previous]) keys[i] = keys[previous];
      else this.job.budget.build(weigh((keys[i] = this.#term(Number(ranks[i])))));
      previous = i;
    }
    return keys;
  }

  valuesRanked(low: Numeric, high: Numeric): [number, number] {
    return [this.#firstRanked(Math.ceil(Number(low))), this.#firstRanked(Math.floor(Number(high)) + 1) - 1];
  }

  protected encode(indexes: Address, count: number): void {
    gatherOrdinals(
      this.reader.ordinals(indexes, count),
      indexes,
      count,
      this.segmentKeys,
      this.keyOf(this.#missingRank),
      this.keys,
    );
  }

  #term(rank: number): string {
    if (!Number.isInteger(rank)) return this.reader.values.missing as string;
    const { segment, ordinal } = this.#map!.locate(rank);
    const cursor = this.#cursor(segment)!;
    cursor.seekOrdinal(ordinal);
    return bytes.toString("latin1", cursor.termAddress, cursor.termAddress + cursor.termLength);
  }

  /** The open segment's first ordinal of at least this rank. */
  #firstRanked(rank: number): number {
    let low = 0;
    for (let high = this.#segmentTermCount(this.reader.segment); low < high;) {
      const middle = (low + high) >>> 1;
      if (this.rankOfValue(middle) < rank) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #segmentTermCount(segment: number): number {
    const { type } = this.reader.values;
    return (type && this.job.segment(segment).terms(type.path)?.termCount) ?? 0;
  }

  #cursor(segment: number): TermCursor | undefined {
    return (this.#cursors[segment] ??= this.job.segment(segment).terms(this.reader.values.type!.path)?.cursor());
  }
}
