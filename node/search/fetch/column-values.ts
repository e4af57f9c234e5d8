import { WINDOW_DOCS, WINDOW_SHIFT, type ColumnCursor, type TermCursor } from "../../engine/segment/segment.js";
import { i32 } from "../../kernels/heap.js";
import type { Numeric } from "../../mapping/field-type.js";
import type { DocAddress, ShardReader } from "../shard-reader.js";

/** Reads one column a document at a time. It is cheapest in address order. */
export class ColumnValues {
  readonly #columns = new Map<number, ColumnCursor | undefined>();
  readonly #dictionaries = new Map<number, TermCursor>();

  constructor(
    private readonly reader: ShardReader,
    private readonly field: string,
  ) {}

  numbers(address: DocAddress): Numeric[] {
    return this.#read(address, (column, index) => column.exact(index));
  }

  terms(address: DocAddress): Uint8Array[] {
    return this.#read(address, (column, index) => {
      const dictionary = this.#dictionary(address.segment);
      dictionary.seekOrdinal(i32[(column.ordinals() >> 2) + index]);
      return dictionary.term();
    });
  }

  #read<Value>({ segment, doc }: DocAddress, value: (column: ColumnCursor, index: number) => Value): Value[] {
    if (!this.#columns.has(segment)) {
      this.#columns.set(segment, this.reader.segments[segment].segment.column(this.field)?.cursor());
    }
    const column = this.#columns.get(segment);
    if (!column || column.load(doc >> WINDOW_SHIFT) === 0) return [];
    const offset = doc % WINDOW_DOCS;
    const starts = column.starts() >> 2;
    if (starts === 0) return [value(column, offset)];
    const values: Value[] = [];
    for (let i = i32[starts + offset], end = i32[starts + offset + 1]; i < end; i++) values.push(value(column, i));
    return values;
  }

  #dictionary(segment: number): TermCursor {
    const cursor = this.#dictionaries.get(segment) ?? this.reader.segments[segment].segment.terms(this.field)!.cursor();
    this.#dictionaries.set(segment, cursor);
    return cursor;
  }
}
