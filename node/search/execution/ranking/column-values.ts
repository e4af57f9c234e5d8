import { WINDOW_DOCS, WINDOW_SHIFT, type Column, type ColumnCursor } from "../../../engine/segment/segment.js";
import { allocate, f64, i32, type Address } from "../../../kernels/heap.js";
import type { Numeric } from "../../../mapping/field-type.js";

const MOST_SINGLE_READS = 16;
const ONE_INDEX = allocate(4);

/** Reads a column by document. */
export class ColumnValues {
  /** The loaded window's, as its cursor gives them. */
  starts: Address = 0;
  #window = -1;
  #reads = 0;
  readonly #cursor: ColumnCursor;

  constructor(readonly column: Column) {
    this.#cursor = column.cursor();
  }

  load(window: number): void {
    if (window === this.#window) return;
    this.#cursor.load(window);
    this.#window = window;
    this.#reads = 0;
    this.starts = this.#cursor.starts();
  }

  /** The loaded window's values, of which only those of the `count` documents at `offsets` are sure to be there. */
  doublesOf(offsets: Address, count: number): Address {
    return this.starts ? this.#cursor.doubles() : this.#cursor.doublesAt(offsets, count);
  }

  extreme(doc: number, greatest: boolean): Numeric | undefined {
    const first = this.#start(doc, 0);
    const end = this.#start(doc, 1);
    return first === end ? undefined : this.#value(greatest ? end - 1 : first);
  }

  /** Ascending. */
  all(doc: number): Numeric[] {
    const values: Numeric[] = [];
    for (let index = this.#start(doc, 0), end = this.#start(doc, 1); index < end; index++)
      values.push(this.#value(index));
    return values;
  }

  /** Where the values of `doc` start in its window, or with `beyond` 1, where they end. */
  #start(doc: number, beyond: number): number {
    this.load(doc >> WINDOW_SHIFT);
    const offset = (doc & (WINDOW_DOCS - 1)) + beyond;
    return this.starts ? i32[(this.starts >> 2) + offset] : offset;
  }

  #value(index: number): Numeric {
    if (this.column.wide) return this.#cursor.exact(index);
    // A reader that comes back to a window again and again is better off with all of it.
    i32[ONE_INDEX >> 2] = index;
    const doubles = ++this.#reads < MOST_SINGLE_READS ? this.#cursor.doublesAt(ONE_INDEX, 1) : this.#cursor.doubles();
    return f64[(doubles >> 3) + index];
  }
}
