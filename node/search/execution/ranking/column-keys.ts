import type { Column, Segment, TermCursor } from "../../../engine/segment/segment.js";
import { windowOffsets } from "../../../kernels/bitsets.js";
import { gatherValueRanks } from "../../../kernels/scoring.js";
import type { Numeric } from "../../../mapping/field-type.js";
import { toNumeric } from "../../../mapping/types/numbers.js";
import type { ShardContext } from "../../shard-context.js";
import type { SortKey, SortValue } from "../../sort.js";
import { docsInWindow } from "../segment-scope.js";
import { ColumnValues } from "./column-values.js";
import { NestedChildren } from "./nested-children.js";
import { signed, WHOLE_SEGMENT, type RankKey, type SegmentKey } from "./rank-key.js";
import { sortedField, type SortedNumbers, type SortedTerms } from "./sorted-field.js";

/** Where a key's values are in one segment. */
interface KeySource {
  readonly segment: Segment;
  readonly values: ColumnValues | undefined;
  /** A document's values, ascending, if its sort value is not simply the least or greatest of its own. */
  readonly listValues: ((doc: number) => Numeric[]) | undefined;
}

export function columnKey(context: ShardContext, key: SortKey): RankKey {
  const { segments } = context.reader;
  const field = sortedField(context, key);
  const nested = field.type && key.nested && new NestedChildren(context, key.nested);
  const columnOf = (index: number): Column | undefined => field.type && segments[index].segment.column(field.type.path);
  const listerOf = (index: number, values: ColumnValues): KeySource["listValues"] => {
    if (nested) return childValues(values, nested.forSegment(index), nested.most);
    const blends = key.mode !== undefined && key.mode !== "min" && key.mode !== "max";
    return blends && values.column.valueCount > values.column.docCount ? (doc) => values.all(doc) : undefined;
  };
  return {
    parse: (value) => field.parse(value),
    priority(index) {
      if (field.storage === "keyword") return 0;
      const column = columnOf(index);
      return !column ? Number.MAX_VALUE : key.descending ? -column.max : column.min;
    },
    forSegment(index) {
      const column = columnOf(index);
      const values = column && new ColumnValues(column);
      const source = { segment: segments[index].segment, values, listValues: values && listerOf(index, values) };
      return field.storage === "keyword" ? new OrdinalKey(source, key, field) : new NumberKey(source, key, field);
    },
  };
}

function childValues(
  values: ColumnValues,
  childrenOf: (root: number) => number[],
  most: number,
): (root: number) => Numeric[] {
  return (root) => {
    const lists = childrenOf(root).map((child) => values.all(child));
    const used = lists.filter((list) => list.length > 0).slice(0, most);
    return used.flat().sort((a, b) => (a < b ? -1 : Number(a > b)));
  };
}

/** Ranks documents by their values in a column, and bounds windows by its headers. */
abstract class ColumnKey implements SegmentKey {
  gather: SegmentKey["gather"];
  protected missingRank: Numeric = Infinity;
  readonly #greatest: boolean;

  /** `cast` keeps the order of values. */
  constructor(
    private readonly source: KeySource,
    protected readonly key: SortKey,
    private readonly cast?: (value: Numeric) => Numeric,
  ) {
    const { values, listValues } = source;
    const greatest = (this.#greatest = key.mode === undefined ? key.descending : key.mode === "max");
    const sign = key.descending ? -1 : 1;
    if (!values || listValues || cast) return;
    let missing: number | undefined;
    this.gather = (window, mask, _, low, high, { offsets, sums }) => {
      values.load(window);
      const { starts } = values;
      const count = windowOffsets(mask, offsets);
      const doubles = values.doublesOf(offsets, count);
      missing ??= Number(this.missingRank);
      return gatherValueRanks(count, starts, doubles, greatest, sign, missing, low, high, offsets, sums);
    };
  }

  abstract toValue(rank: Numeric): SortValue;
  abstract toRank(value: SortValue): Numeric;

  rank(doc: number): Numeric {
    const { values, listValues } = this.source;
    const value = listValues ? this.combine(listValues(doc)) : values?.extreme(doc, this.#greatest);
    return value === undefined ? this.missingRank : this.#rankOf(value);
  }

  best(window: number): Numeric {
    if (this.source.listValues) return -Infinity;
    const present = this.#headerRank(window, this.key.descending);
    return present === undefined || (this.#hasGaps(window) && this.missingRank < present) ? this.missingRank : present;
  }

  worst(window: number): Numeric {
    if (this.source.listValues) return Infinity;
    const present = this.#headerRank(window, !this.key.descending);
    return present === undefined || (this.#hasGaps(window) && this.missingRank > present) ? this.missingRank : present;
  }

  protected combine(ascending: readonly Numeric[]): Numeric | undefined {
    return ascending.at(this.#greatest ? -1 : 0);
  }

  #rankOf(value: Numeric): Numeric {
    return signed(this.cast ? this.cast(value) : value, this.key.descending);
  }

  /** The rank of a bound on the window's values, unless it has none. */
  #headerRank(window: number, upper: boolean): Numeric | undefined {
    const column = this.source.values?.column;
    const whole = window === WHOLE_SEGMENT;
    if (!column || (whole ? column.docCount : column.docCounts[window]) === 0) return undefined;
    const header = whole ? (upper ? column.max : column.min) : (upper ? column.maxes : column.mins)[window];
    const rounding = column.wide ? Math.ceil(Math.abs(header) * Number.EPSILON) : 0;
    return this.#rankOf(upper ? header + rounding : header - rounding);
  }

  #hasGaps(window: number): boolean {
    const { segment, values } = this.source;
    if (window === WHOLE_SEGMENT) return values!.column.docCount < segment.docCount;
    return values!.column.docCounts[window] < docsInWindow(segment, window);
  }
}

class NumberKey extends ColumnKey {
  constructor(
    source: KeySource,
    key: SortKey,
    private readonly field: SortedNumbers,
  ) {
    super(source, key, field.cast);
    this.missingRank = this.toRank(field.missing);
  }

  toValue(rank: Numeric): Numeric {
    return signed(rank, this.key.descending);
  }

  toRank(value: SortValue): Numeric {
    return signed(value as Numeric, this.key.descending);
  }

  /** As in Elasticsearch, a mean of whole numbers is worked out in doubles and then rounded. */
  protected override combine(ascending: readonly Numeric[]): Numeric | undefined {
    const { mode } = this.key;
    if (mode === undefined || mode === "min" || mode === "max") return super.combine(ascending);
    const skipped = mode === "median" ? (ascending.length - 1) >> 1 : 0;
    const values = ascending.slice(skipped, ascending.length - skipped);
    if (values.length <= 1) return values[0];
    const { storedKind } = this.field;
    if (storedKind === "float" || storedKind === "double") {
      const value = values.reduce<number>((sum, item) => sum + Number(item), 0) / (mode === "sum" ? 1 : values.length);
      return storedKind === "float" ? Math.fround(value) : value;
    }
    const sum = values.reduce<bigint>((total, item) => total + BigInt(item), 0n);
    return toNumeric(mode === "sum" ? sum : BigInt(Math.round(Number(sum) / values.length)));
  }
}

/** Ranks keywords by ordinal. Their bytes are looked up only for the hits that a segment ends with. */
class OrdinalKey extends ColumnKey {
  readonly #terms: TermCursor | undefined;

  constructor(
    source: KeySource,
    key: SortKey,
    private readonly field: SortedTerms,
  ) {
    super(source, key);
    this.#terms = field.type && source.segment.terms(field.type.path)?.cursor();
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
