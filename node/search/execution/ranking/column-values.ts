import { WINDOW_DOCS, WINDOW_SHIFT, type Column, type ColumnCursor } from "../../../engine/segment/segment.js";
import { f64, i32, type Address } from "../../../kernels/heap.js";
import type { Numeric } from "../../../mapping/field-type.js";

/** Reads a column by document. */
export class ColumnValues {
  /** The loaded window's, as its cursor gives them. */
  starts: Address = 0;
  doubles: Address = 0;
  #window = -1;
  readonly #cursor: ColumnCursor;

  constructor(readonly column: Column) {
    this.#cursor = column.cursor();
  }

  load(window: number): void {
    if (window === this.#window) return;
    this.#cursor.load(window);
    this.#window = window;
    this.starts = this.#cursor.starts();
    this.doubles = this.#cursor.doubles();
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
    return this.column.wide ? this.#cursor.exact(index) : f64[(this.doubles >> 3) + index];
  }
}
