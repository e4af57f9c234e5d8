import { WINDOW_DOCS, type Column, type ColumnCursor, type Segment } from "../../../engine/segment/segment.js";
import { andWindow, countWindow, windowOffsets } from "../../../kernels/bitsets.js";
import { f64, i32, scratch, u8, type Address } from "../../../kernels/heap.js";
import { addToNumberSet, keepInNumberSet } from "../../../kernels/scoring.js";
import type { Numeric } from "../../../mapping/field-type.js";
import type { Workspace } from "../workspace.js";
import { someOf } from "./boolean-matchers.js";
import { AllMatcher, Effort, Matcher, NO_MORE_WINDOWS } from "./matcher.js";

// Up to this many values, a vector pass for each beats one look-up per document.
const MOST_VALUES_AS_RANGES = 3;

/** The documents with a value in `min..max`. */
export function rangeMatcher(segment: Segment, field: string, min: Numeric, max: Numeric): Matcher | undefined {
  const column = segment.column(field);
  if (!column || min > max || column.max < Number(min) || column.min > Number(max)) return undefined;
  const covered = covers(column, min, max, column.min, column.max);
  if (covered && column.docCount === segment.docCount) return new AllMatcher(segment);
  return new RangeMatcher(column, min, max, covered);
}

/** The documents with one of some ascending values. */
export function numberSetMatcher(segment: Segment, field: string, values: readonly Numeric[]): Matcher | undefined {
  const column = segment.column(field);
  if (!column) return undefined;
  const possible = values.filter((value) => Number(value) >= column.min && Number(value) <= column.max);
  if (possible.length > MOST_VALUES_AS_RANGES) return new NumberSetMatcher(column, possible);
  return someOf(possible.map((value) => rangeMatcher(segment, field, value, value)));
}

/** Whether all that a header stands for lies in `min..max`. A wide column's headers are rounded, so ties do not count. */
function covers(column: Column, min: Numeric, max: Numeric, least: number, greatest: number): boolean {
  return column.wide ? least > Number(min) && greatest < Number(max) : least >= min && greatest <= max;
}

/** Takes the values to be spread evenly over each window's range. */
function estimateMatches({ mins, maxes, docCounts }: Column, min: number, max: number): number {
  let estimate = 0;
  for (let window = 0; window < mins.length; window++) {
    const overlap = Math.min(max, maxes[window]) - Math.max(min, mins[window]);
    if (overlap >= 0) estimate += (docCounts[window] * (overlap + 1)) / (maxes[window] - mins[window] + 1);
  }
  return Math.ceil(estimate) | 0;
}

class RangeMatcher extends Matcher {
  #cursor: ColumnCursor | undefined;

  constructor(
    private readonly column: Column,
    private readonly min: Numeric,
    private readonly max: Numeric,
    covered: boolean,
  ) {
    super(covered ? column.docCount : estimateMatches(column, Number(min), Number(max)), Effort.COLUMN, covered);
  }

  protected findWindow(from: number): number {
    const { mins, maxes, docCounts } = this.column;
    const min = Number(this.min);
    const max = Number(this.max);
    for (let window = from; window < mins.length; window++) {
      if (maxes[window] >= min && mins[window] <= max && docCounts[window] > 0) return window;
    }
    return NO_MORE_WINDOWS;
  }

  match(window: number, mask: Address, work: Workspace): number {
    const { column, min, max } = this;
    const full = column.docCounts[window] === WINDOW_DOCS;
    if (full && covers(column, min, max, column.mins[window], column.maxes[window])) return countWindow(mask);
    (this.#cursor ??= column.cursor()).matchRange(window, min, max, work.bits);
    return andWindow(mask, work.bits);
  }
}

class NumberSetMatcher extends Matcher {
  readonly #rounded: Float64Array;
  readonly #bits: number;
  readonly #set: Address;
  /** Settles what rounding to doubles leaves open. */
  readonly #exact: ReadonlySet<Numeric> | undefined;
  readonly #cursor: ColumnCursor;

  constructor(
    private readonly column: Column,
    values: readonly Numeric[],
  ) {
    super(column.docCount, Effort.COLUMN);
    this.#rounded = Float64Array.from(values, Number);
    this.#bits = Math.max(8, 34 - Math.clz32(values.length));
    this.#set = scratch(8 << this.#bits);
    f64.fill(NaN, this.#set >> 3, (this.#set >> 3) + (1 << this.#bits));
    for (const value of this.#rounded) addToNumberSet(this.#set, this.#bits, value);
    const wide = column.wide || values.some((value) => typeof value === "bigint");
    this.#exact = wide ? new Set(values.map(canonical)) : undefined;
    this.#cursor = column.cursor();
  }

  protected findWindow(from: number): number {
    const { mins, maxes } = this.column;
    const values = this.#rounded;
    for (let window = from; window < mins.length; window++) {
      let low = 0;
      for (let high = values.length; low < high;) {
        const middle = (low + high) >> 1;
        if (values[middle] < mins[window]) low = middle + 1;
        else high = middle;
      }
      if (low < values.length && values[low] <= maxes[window]) return window;
    }
    return NO_MORE_WINDOWS;
  }

  match(window: number, mask: Address, work: Workspace): number {
    const cursor = this.#cursor;
    if (cursor.load(window) === 0) return 0;
    const starts = cursor.starts();
    const count = keepInNumberSet(mask, starts, cursor.doubles(), this.#set, this.#bits);
    if (!this.#exact) return count;
    windowOffsets(mask, work.offsets);
    for (const offset of i32.subarray(work.offsets >> 2, (work.offsets >> 2) + count)) {
      let index = starts ? i32[(starts >> 2) + offset] : offset;
      const end = starts ? i32[(starts >> 2) + offset + 1] : offset + 1;
      while (index < end && !this.#exact.has(canonical(cursor.exact(index)))) index++;
      if (index === end) u8[mask + (offset >> 3)] &= ~(1 << (offset & 7));
    }
    return countWindow(mask);
  }
}

/** One spelling for a whole number that both a double and a bigint can hold. */
function canonical(value: Numeric): Numeric {
  return typeof value === "bigint" && BigInt(Number(value)) === value ? Number(value) : value;
}
