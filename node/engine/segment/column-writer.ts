/**
 * A column: one block for each window of 4096 documents that has a value, then a table of headers.
 *
 *   block   = encoding:u8 countBits:u8 codeBits:u8 decimals:u8 base:f64 step:f64 counts? values
 *   headers = min:f64* max:f64* sum:f64* offset:f64* length:u32* docCount:u32* valueCount:u32*     each per window
 *
 * `counts` (values per document, bit-packed) is left out if every document has exactly one. Each block picks its
 * encoding from its values:
 *
 *   0  bit-packed codes; value = (base + code × step) / 10^decimals. A width of 32 stands for the codes 0, 1, 2...
 *   1  the same, rounded to a float
 *   2  floats        3  doubles
 *   4  doubles, then for each an i16 that makes it an exact 64-bit integer
 */
import { ByteVector } from "../../kernels/byte-vector.js";
import { f64, scratch, u32, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import type { ColumnContents } from "./contents.js";
import type { PagedWriter } from "./paged-writer.js";
import { WINDOW_DOCS, WINDOW_SHIFT, type Column } from "./segment.js";

/** Writers take values as entries of residual (i32), document (u32) and value (f64). */
export const COLUMN_ENTRY_BYTES = 16;
export const HEADER_BYTES_PER_WINDOW = 44;

export interface ColumnHeaders extends Pick<Column, "mins" | "maxes" | "sums" | "docCounts" | "valueCounts"> {
  readonly offsets: Float64Array;
  readonly lengths: Uint32Array;
}

export function columnHeaders(table: ArrayBuffer): ColumnHeaders {
  const windows = table.byteLength / HEADER_BYTES_PER_WINDOW;
  const doubles = (part: number): Float64Array => new Float64Array(table, 8 * part * windows, windows);
  const integers = (part: number): Uint32Array => new Uint32Array(table, (32 + 4 * part) * windows, windows);
  return {
    mins: doubles(0),
    maxes: doubles(1),
    sums: doubles(2),
    offsets: doubles(3),
    lengths: integers(0),
    docCounts: integers(1),
    valueCounts: integers(2),
  };
}

export function entryDoc(entry: Address): number {
  return u32[(entry >> 2) + 1];
}

export class ColumnWriter {
  readonly #table: ArrayBuffer;
  readonly #headers: ColumnHeaders;
  readonly #block = ByteVector.scratch();
  readonly #summary: Address = scratch(40);
  readonly #totals = { docCount: 0, valueCount: 0, zeroCount: 0 };

  /** `distinct` drops a document's repeats of a value. */
  constructor(
    private readonly file: PagedWriter,
    private readonly docCount: number,
    private readonly distinct: boolean,
  ) {
    this.#table = new ArrayBuffer(Math.ceil(docCount / WINDOW_DOCS) * HEADER_BYTES_PER_WINDOW);
    this.#headers = columnHeaders(this.#table);
    this.#headers.mins.fill(Infinity);
    this.#headers.maxes.fill(-Infinity);
  }

  /** Writes and removes entries, which are in order of document. Unless `last`, their final window may yet grow. */
  drain(entries: ByteVector, last: boolean): void {
    const { end } = entries;
    let start = entries.data;
    while (start < end) {
      const window = entryDoc(start) >> WINDOW_SHIFT;
      let next = start;
      while (next < end && entryDoc(next) >> WINDOW_SHIFT === window) next += COLUMN_ENTRY_BYTES;
      if (next === end && !last) break;
      this.#writeWindow(window, start, next);
      start = next;
    }
    entries.discardUpTo(start);
  }

  finish(wide: boolean): ColumnContents {
    const headersOffset = this.file.position;
    this.file.write(new Uint8Array(this.#table));
    return { headersOffset, ...this.#totals, wide };
  }

  #writeWindow(window: number, entries: Address, end: Address): void {
    const docs = Math.min(WINDOW_DOCS, this.docCount - window * WINDOW_DOCS);
    segmentKernels.columnEncode(entries, end, docs, this.distinct, this.#block.handle, this.#summary);
    const headers = this.#headers;
    const [doubles, counts] = [this.#summary >> 3, (this.#summary + 24) >> 2];
    headers.mins[window] = f64[doubles];
    headers.maxes[window] = f64[doubles + 1];
    headers.sums[window] = f64[doubles + 2];
    headers.offsets[window] = this.file.position;
    headers.lengths[window] = this.#block.length;
    this.#totals.docCount += headers.docCounts[window] = u32[counts];
    this.#totals.valueCount += headers.valueCounts[window] = u32[counts + 1];
    this.#totals.zeroCount += u32[counts + 2];
    this.file.drain(this.#block);
  }
}
