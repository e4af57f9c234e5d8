import { WINDOW_DOCS, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import type { Column, ColumnCursor, Segment, TermCursor } from "../../../engine/segment/segment.js";
import { f64, i32 } from "../../../kernels/heap.js";
import { gatherValueRanks } from "../../../kernels/scoring.js";
import type { Numeric } from "../../../mapping/field-type.js";
import type { ShardReader } from "../../shard-reader.js";
import type { SortKey, SortValue } from "../../sort.js";
import { docsInWindow } from "../segment-scope.js";
import { signed, WHOLE_SEGMENT, type RankKey, type SegmentKey } from "./rank-key.js";
import { narrow, type SortedField, type SortedNumbers, type SortedTerms } from "./sorted-field.js";

export function columnKey({ segments }: ShardReader, key: SortKey, field: SortedField): RankKey {
  const columnOf = (index: number): Column | undefined => field.type && segments[index].segment.column(field.type.path);
  return {
    parse: (value) => field.parse(value),
    priority(index) {
      if (field.storage === "keyword") return 0;
      const column = columnOf(index);
      return !column ? Number.MAX_VALUE : key.descending ? -column.max : column.min;
    },
    forSegment: (index) =>
      field.storage === "keyword"
        ? new OrdinalKey(segments[index].segment, columnOf(index), key, field)
        : new NumberKey(segments[index].segment, columnOf(index), key, field),
  };
}

/** Ranks documents by the least or greatest of their values in a column. */
abstract class ColumnKey implements SegmentKey {
  gather: SegmentKey["gather"];
  protected missingRank: Numeric = Infinity;
  protected readonly cursor: ColumnCursor | undefined;
  readonly #greatest: boolean;
  #window = -1;
  /** As indexes into the heap's views. */
  #starts = 0;
  #values = 0;

  constructor(
    private readonly segment: Segment,
    protected readonly column: Column | undefined,
    protected readonly key: SortKey,
  ) {
    const cursor = (this.cursor = column?.cursor());
    const greatest = (this.#greatest = key.mode === undefined ? key.descending : key.mode === "max");
    const sign = key.descending ? -1 : 1;
    if (!cursor) return;
    this.gather = (window, mask, _, low, high, { offsets, sums }) => {
      this.#load(window);
      const missing = Number(this.missingRank);
      return gatherValueRanks(
        mask,
        this.#starts * 4,
        this.#values * 8,
        greatest,
        sign,
        missing,
        low,
        high,
        offsets,
        sums,
      );
    };
  }

  abstract toValue(rank: Numeric): SortValue;
  abstract toRank(value: SortValue): Numeric;

  rank(doc: number): Numeric {
    if (!this.cursor) return this.missingRank;
    this.#load(doc >> WINDOW_SHIFT);
    const offset = doc & (WINDOW_DOCS - 1);
    const first = this.#starts ? i32[this.#starts + offset] : offset;
    const end = this.#starts ? i32[this.#starts + offset + 1] : offset + 1;
    return first === end ? this.missingRank : signed(this.choose(first, end), this.key.descending);
  }

  best(window: number): Numeric {
    const present = this.#presentBound(window, this.key.descending);
    if (present === undefined) return this.missingRank;
    return this.missingRank < present && this.#hasGaps(window) ? this.missingRank : present;
  }

  worst(window: number): Numeric {
    const present = this.#presentBound(window, !this.key.descending);
    if (present === undefined) return this.missingRank;
    return this.missingRank > present && this.#hasGaps(window) ? this.missingRank : present;
  }

  /** The value that a document sorts by, given where its values are in the window. */
  protected choose(first: number, end: number): Numeric {
    return this.valueAt(this.#greatest ? end - 1 : first);
  }

  protected valueAt(index: number): Numeric {
    return this.column!.wide ? this.cursor!.exact(index) : f64[this.#values + index];
  }

  /** A bound of the values that documents sort by, given a header's bound of those they have. */
  protected widen(header: number, upper: boolean): Numeric {
    return this.column!.wide ? header + (upper ? 1 : -1) * Math.ceil(Math.abs(header) * Number.EPSILON) : header;
  }

  #presentBound(window: number, upper: boolean): Numeric | undefined {
    const { column } = this;
    if (!column) return undefined;
    const whole = window === WHOLE_SEGMENT;
    if ((whole ? column.docCount : column.docCounts[window]) === 0) return undefined;
    const header = whole ? (upper ? column.max : column.min) : (upper ? column.maxes : column.mins)[window];
    return signed(this.widen(header, upper), this.key.descending);
  }

  #hasGaps(window: number): boolean {
    const { column, segment } = this;
    if (window === WHOLE_SEGMENT) return column!.docCount < segment.docCount;
    return column!.docCounts[window] < docsInWindow(segment, window);
  }

  #load(window: number): void {
    if (window === this.#window) return;
    const cursor = this.cursor!;
    cursor.load(window);
    this.#window = window;
    this.#starts = cursor.starts() >> 2;
    this.#values = cursor.doubles() >> 3;
  }
}

class NumberKey extends ColumnKey {
  /** A mode that makes a new value out of several. */
  readonly #blend: "sum" | "avg" | "median" | undefined;

  constructor(
    segment: Segment,
    column: Column | undefined,
    key: SortKey,
    private readonly field: SortedNumbers,
  ) {
    super(segment, column, key);
    const several = column !== undefined && column.valueCount > column.docCount;
    this.#blend = several && key.mode !== "min" && key.mode !== "max" ? key.mode : undefined;
    this.missingRank = this.toRank(field.missing);
    if (this.#blend || field.cast) this.gather = undefined;
  }

  toValue(rank: Numeric): Numeric {
    return signed(rank, this.key.descending);
  }

  toRank(value: SortValue): Numeric {
    return signed(value as Numeric, this.key.descending);
  }

  protected override choose(first: number, end: number): Numeric {
    const value = this.#blend ? this.#blended(first, end) : super.choose(first, end);
    return this.field.cast ? this.field.cast(value) : value;
  }

  protected override widen(header: number, upper: boolean): Numeric {
    if (this.#blend) return upper ? Infinity : -Infinity;
    const bound = super.widen(header, upper);
    return this.field.cast ? this.field.cast(bound) : bound;
  }

  #blended(first: number, end: number): Numeric {
    if (this.#blend === "median") {
      const skipped = (end - first - 1) >> 1;
      first += skipped;
      end -= skipped;
    }
    const values = Array.from({ length: end - first }, (_, i) => this.valueAt(first + i));
    const divisor = this.#blend === "sum" ? 1 : values.length;
    const { storedKind } = this.field;
    if (storedKind === "float" || storedKind === "double") {
      const value = values.reduce<number>((sum, item) => sum + Number(item), 0) / divisor;
      return storedKind === "float" ? Math.fround(value) : value;
    }
    const sum = values.reduce<bigint>((total, item) => total + BigInt(item), 0n);
    const quotient = sum / BigInt(divisor);
    return narrow(quotient + BigInt(Math.round(Number(sum % BigInt(divisor)) / divisor)));
  }
}

/** Ranks keywords by ordinal. Their bytes are looked up only for the hits that a segment ends with. */
class OrdinalKey extends ColumnKey {
  readonly #terms: TermCursor | undefined;

  constructor(
    segment: Segment,
    column: Column | undefined,
    key: SortKey,
    private readonly field: SortedTerms,
  ) {
    super(segment, column, key);
    this.#terms = field.type && segment.terms(field.type.path)?.cursor();
    this.missingRank = this.toRank(field.missing);
  }

  toValue(rank: Numeric): SortValue {
    if (rank === this.missingRank) return this.field.missing;
    this.#terms!.seekOrdinal(Math.abs(rank as number));
    return this.#terms!.term();
  }

  toRank(value: SortValue): Numeric {
    if (value === null) return this.key.missing === "_first" ? -Infinity : Infinity;
    const term = value as Uint8Array;
    const { missing } = this.field;
    const found = this.#terms?.seek(term);
    // The stand-in for a missing value may share the gap between two ordinals with this term.
    const gap = found ? 0 : 0.5 - (missing ? Buffer.compare(term, missing) / 4 : 0);
    return signed((this.#terms?.ordinal ?? 0) - gap, this.key.descending);
  }
}
