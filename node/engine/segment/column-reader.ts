import type { ByteVector } from "../../kernels/byte-vector.js";
import { bytes, currentScope, f64, u8, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import type { Numeric } from "../../mapping/field-type.js";
import { columnHeaders, HEADER_BYTES_PER_WINDOW } from "./column-writer.js";
import type { ColumnContents } from "./contents.js";
import type { PagedFile } from "./paged-file.js";
import { WINDOW_BYTES, WINDOW_DOCS, type Column, type ColumnCursor } from "./segment.js";

export class ColumnReader implements Column {
  readonly min: number;
  readonly max: number;
  readonly docCount: number;
  readonly valueCount: number;
  readonly wide: boolean;
  readonly mins: Float64Array;
  readonly maxes: Float64Array;
  readonly sums: Float64Array;
  readonly docCounts: Uint32Array;
  readonly valueCounts: Uint32Array;
  /** The most values in a window, rounded up to what kernels write at a time. */
  readonly windowCapacity: number;
  readonly #offsets: Float64Array;
  readonly #lengths: Uint32Array;

  constructor(
    private readonly file: PagedFile,
    contents: ColumnContents,
  ) {
    const tableBytes = Math.ceil(file.contents.docCount / WINDOW_DOCS) * HEADER_BYTES_PER_WINDOW;
    const headers = columnHeaders(file.read(contents.headersOffset, tableBytes).buffer);
    this.min = headers.mins.reduce((a, b) => Math.min(a, b));
    this.max = headers.maxes.reduce((a, b) => Math.max(a, b));
    this.docCount = contents.docCount;
    this.valueCount = contents.valueCount;
    this.wide = contents.wide;
    this.mins = headers.mins;
    this.maxes = headers.maxes;
    this.sums = headers.sums;
    this.docCounts = headers.docCounts;
    this.valueCounts = headers.valueCounts;
    this.windowCapacity = (headers.valueCounts.reduce((a, b) => Math.max(a, b)) + 127) & ~127;
    this.#offsets = headers.offsets;
    this.#lengths = headers.lengths;
  }

  cursor(): WindowDecoder {
    return new WindowDecoder(this);
  }

  docsIn(window: number): number {
    return Math.min(WINDOW_DOCS, this.file.contents.docCount - window * WINDOW_DOCS);
  }

  block(window: number): Address {
    return this.file.view(this.#offsets[window], this.#lengths[window]);
  }
}

const STARTS_BYTES = 4 * (WINDOW_DOCS + 1);
const [STARTS, DOUBLES, ORDINALS] = [1, 2, 4];
// Picking out one value costs as much as decoding this many in a row.
const [DOUBLES_PER_PICK, ORDINALS_PER_PICK] = [8, 24];

/** Takes each buffer when it is first needed, so a cursor that only the headers answer for costs nothing. */
class WindowDecoder implements ColumnCursor {
  readonly #scope = currentScope();
  #window = -1;
  #docs = 0;
  #count = 0;
  #decoded = 0;
  #starts: Address = 0;
  #doubles: Address = 0;
  #ordinals: Address = 0;
  #valueBits: Address = 0;

  constructor(private readonly column: ColumnReader) {}

  load(window: number): number {
    if (window !== this.#window) {
      this.#window = window;
      this.#docs = this.column.docsIn(window);
      this.#count = this.column.valueCounts[window];
      this.#decoded = 0;
    }
    return this.#count;
  }

  starts(): Address {
    if (this.#count === this.#docs && this.column.docCounts[this.#window] === this.#docs) return 0;
    this.#starts ||= this.#scope.take(STARTS_BYTES);
    if (this.#decoded & STARTS) return this.#starts;
    if (this.#count === 0) u8.fill(0, this.#starts, this.#starts + STARTS_BYTES);
    else segmentKernels.columnDecodeStarts(this.#block(), this.#docs, this.#starts);
    this.#decoded |= STARTS;
    return this.#starts;
  }

  doubles(): Address {
    this.#doubles ||= this.#scope.take(8 * this.column.windowCapacity);
    if (this.#decoded & DOUBLES || this.#count === 0) return this.#doubles;
    segmentKernels.columnDecodeDoubles(this.#block(), this.#docs, this.#count, this.#doubles);
    this.#decoded |= DOUBLES;
    return this.#doubles;
  }

  ordinals(): Address {
    this.#ordinals ||= this.#scope.take(4 * this.column.windowCapacity);
    if (this.#decoded & ORDINALS || this.#count === 0) return this.#ordinals;
    segmentKernels.columnDecodeOrdinals(this.#block(), this.#docs, this.#count, this.#ordinals);
    this.#decoded |= ORDINALS;
    return this.#ordinals;
  }

  doublesAt(indexes: Address, count: number): Address {
    const out = (this.#doubles ||= this.#scope.take(8 * this.column.windowCapacity));
    return this.#pick(DOUBLES, indexes, count, out) ? out : this.doubles();
  }

  ordinalsAt(indexes: Address, count: number): Address {
    const out = (this.#ordinals ||= this.#scope.take(4 * this.column.windowCapacity));
    return this.#pick(ORDINALS, indexes, count, out) ? out : this.ordinals();
  }

  exact(index: number): Numeric {
    const rounded = f64[(this.doubles() >> 3) + index];
    if (!this.column.wide || Math.abs(rounded) <= Number.MAX_SAFE_INTEGER) return rounded;
    const residuals = this.#residuals();
    return BigInt(rounded) + BigInt(residuals && bytes.readInt16LE(residuals + 2 * index));
  }

  matchRange(window: number, min: Numeric, max: Numeric, bitset: Address): void {
    const least = this.column.mins[window];
    const greatest = this.column.maxes[window];
    const low = Number(min);
    const high = Number(max);
    if (greatest < low || least > high || least > greatest) return void u8.fill(0, bitset, bitset + WINDOW_BYTES);
    this.load(window);
    // Past 2^53, doubles that are equal may stand for integers that are not.
    const rounded = this.column.wide || typeof min === "bigint" || typeof max === "bigint";
    const all = rounded ? least > low && greatest < high : least >= low && greatest <= high;
    const starts = this.starts();
    if (all) return starts ? segmentKernels.columnFoldMatches(starts, 0, bitset) : this.#matchEveryDocument(bitset);

    const valueBits = starts ? (this.#valueBits ||= this.#scope.take(this.column.windowCapacity / 8)) : bitset;
    if (this.#docs < WINDOW_DOCS) u8.fill(0, bitset, bitset + WINDOW_BYTES);
    segmentKernels.columnMatchValues(this.#block(), this.#docs, this.#count, low, high, valueBits);
    if (rounded) this.#dropInexactMatches(min, max, valueBits);
    if (starts) segmentKernels.columnFoldMatches(starts, valueBits, bitset);
  }

  /** For merges: appends the window's values as a column writer's entries. `ordinalMap` may be 0. */
  appendEntries(entries: ByteVector, docMap: Address, ordinalMap: Address): void {
    if (this.#count === 0) return;
    const [starts, values] = [this.starts(), this.doubles()];
    const windowMap = docMap + 4 * WINDOW_DOCS * this.#window;
    segmentKernels.columnRemap(entries.handle, this.#docs, starts, values, this.#residuals(), windowMap, ordinalMap);
  }

  /** Decodes a few values one by one, and tells whether that was the cheaper way. */
  #pick(form: number, indexes: Address, count: number, out: Address): boolean {
    const most = this.#count / (form === DOUBLES ? DOUBLES_PER_PICK : ORDINALS_PER_PICK);
    if (this.#decoded & form || count >= most) return false;
    return segmentKernels.columnPick(this.#block(), this.#docs, indexes, count, form === DOUBLES, out) !== 0;
  }

  #block(): Address {
    return this.column.block(this.#window);
  }

  #residuals(): Address {
    return segmentKernels.columnResiduals(this.#block(), this.#docs, this.#count);
  }

  #matchEveryDocument(bitset: Address): void {
    const partial = bitset + (this.#docs >> 3);
    u8.fill(0xff, bitset, partial);
    if (this.#docs === WINDOW_DOCS) return;
    u8.fill(0, partial, bitset + WINDOW_BYTES);
    u8[partial] = (1 << (this.#docs & 7)) - 1;
  }

  #dropInexactMatches(min: Numeric, max: Numeric, valueBits: Address): void {
    const [values, low, high] = [this.doubles() >> 3, Number(min), Number(max)];
    for (let index = 0; index < this.#count; index++) {
      if (f64[values + index] !== low && f64[values + index] !== high) continue;
      const value = this.exact(index);
      if (value < min || value > max) u8[valueBits + (index >> 3)] &= ~(1 << (index & 7));
    }
  }
}
