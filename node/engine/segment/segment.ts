/**
 * What a segment offers its readers. A segment is one immutable file; its documents are numbered from 0, and nested
 * documents come just before their root. Nothing here knows of deletes.
 *
 * Cursors take their buffers from scratch memory, so they are made and used inside one `withScratch`.
 */
import type { Address } from "../../kernels/heap.js";
import type { Numeric } from "../../mapping/field-type.js";

/** Searches work on aligned windows of this many documents, and columns are stored in blocks that match them. */
export const WINDOW_DOCS = 4096;
export const WINDOW_SHIFT = 12;
/** The size of a window's bitset. In every bitset, document `d` is bit `d & 7` of byte `d >> 3`. */
export const WINDOW_BYTES = WINDOW_DOCS / 8;
export const POSTINGS_BLOCK_DOCS = 128;
export const NO_MORE_DOCS = 0x7fff_ffff;

/** The number column that every root document has, and no nested one. */
export const SEQ_NO_FIELD = "_seq_no";

export interface StoredDocument {
  readonly id: string;
  readonly routing: string | undefined;
  readonly version: number;
  readonly seqNo: number;
  readonly primaryTerm: number;
  /** As it was sent. A view of a larger buffer, which stays valid. */
  readonly source: Uint8Array;
}

export interface Segment {
  /** The file's path. It is never used for other contents, so it can key a cache. */
  readonly path: string;
  readonly sizeBytes: number;
  /** With nested documents. */
  readonly docCount: number;
  readonly rootCount: number;
  readonly windowCount: number;

  /** The dictionary of a keyword or text field. */
  terms(field: string): TermDictionary | undefined;
  /**
   * A number field's values, a keyword field's ordinals, or a text field's length byte (see `length-norm.ts`).
   * A document has a value here exactly if the field exists in it.
   */
  column(field: string): Column | undefined;
  /** A text field's length bytes, one per document. Valid until the innermost `withScratch` returns. */
  norms(field: string): Address;

  /** A root document. Reading neighbours one after another costs one decompression. */
  document(doc: number): StoredDocument;
  /** Every root document with this id, deleted or not, ascending. Usually none or one. */
  findId(id: string): readonly number[];
  /** A bitset of the root documents, in whole windows, or nothing if there are no nested ones. */
  roots(): Uint8Array | undefined;
  /** The first of a root's nested documents, or the root itself if it has none. */
  firstNested(root: number): number;
  close(): void;
}

/** Terms in the order of their bytes. A term's rank is its ordinal, which is what a keyword's column holds. */
export interface TermDictionary {
  readonly termCount: number;
  /** For BM25: the documents with at least one term, and the sum of all frequencies. */
  readonly docCount: number;
  readonly totalFrequency: number;
  /** A cursor that stands before the first term. */
  cursor(): TermCursor;
  /** Looks up one term, which is cheaper than making a cursor. */
  find(term: Uint8Array): TermEntry | undefined;
  /** A new walker (see `kernels/walker.ts`) over a term's postings. It lasts until the innermost `withScratch` returns. */
  walker(entry: TermEntry): Address;
}

/** Plain data that finds a term's postings again without another seek. */
export interface TermEntry {
  readonly ordinal: number;
  readonly docFrequency: number;
  readonly totalFrequency: number;
  readonly postingsOffset: number;
  readonly postingsBytes: number;
}

export interface TermCursor {
  /** `termCount` once the cursor has run off the end. */
  readonly ordinal: number;
  readonly exhausted: boolean;
  readonly docFrequency: number;
  /** Where the current term's bytes are, until the cursor moves. */
  readonly termAddress: Address;
  readonly termLength: number;
  next(): boolean;
  /** Moves to the first term that is not less than `term`, and tells whether it is that term. */
  seek(term: Uint8Array): boolean;
  /** Cheapest in ascending order. */
  seekOrdinal(ordinal: number): void;
  /** A copy of the current term, in a buffer of its own. */
  term(): Uint8Array;
  entry(): TermEntry;
  /** A new cursor (about 2 KiB of scratch) over the postings of `entry`, or of the current term. */
  postings(entry?: TermEntry): PostingsCursor;
  /** Sets the current term's documents in a bitset of the whole segment. It allocates nothing. */
  addDocsTo(bitset: Address): void;
}

/** A term's documents in blocks of 128, of which only the last may be shorter. Blocks load in any order. */
export interface PostingsCursor {
  readonly docFrequency: number;
  readonly blockCount: number;
  /**
   * Text fields only. Four bytes a block, which bound its scores: the least length byte among its documents with
   * frequency 1, with frequency 2 and with a higher one (each 255 if there is none), then the highest frequency
   * (255 means 255 or more). A term with a single block has the loosest bounds: 0, 0, 0, 255.
   */
  readonly impacts: Address;

  /** The block that is loaded, or -1. */
  readonly block: number;
  /** Decodes a block's documents into `docs`, and returns how many there are. */
  load(block: number): number;
  /** i32s, followed by at least 16 of `NO_MORE_DOCS`. The address never changes. */
  readonly docs: Address;
  /** The loaded block's frequencies: i32s, all 1 for a keyword. The address never changes. */
  frequencies(): Address;
}

/** A column's headers, which answer for whole windows without reading them. Values past 2^53 are rounded here. */
export interface Column {
  readonly min: number;
  readonly max: number;
  /** Documents with a value, and values. They differ if some document has several. */
  readonly docCount: number;
  readonly valueCount: number;
  /** Whether some value is a whole number that a double cannot hold. */
  readonly wide: boolean;
  /** By window. An empty window has a minimum of Infinity and a maximum of -Infinity. */
  readonly mins: Float64Array;
  readonly maxes: Float64Array;
  readonly sums: Float64Array;
  readonly docCounts: Uint32Array;
  readonly valueCounts: Uint32Array;
  cursor(): ColumnCursor;
}

/**
 * Decodes one window at a time, at 1 to 2 µs each, and only what is asked for. Addresses are valid until the next
 * `load`. A document's values are ascending; a keyword's are also distinct.
 */
export interface ColumnCursor {
  /** Moves to a window, in any order, and returns its number of values. Loading the current one is free. */
  load(window: number): number;
  /**
   * 0 if every document of the window has exactly one value, so that the `i`th document has the `i`th value. Otherwise
   * 4097 i32s: the `i`th document has the values from `starts[i]` up to `starts[i + 1]`.
   */
  starts(): Address;
  /** The values as f64s. */
  doubles(): Address;
  /** The values as i32s. Only for ordinals and length bytes. */
  ordinals(): Address;
  /** Like those two, but only the values at `indexes` (`count` i32s; -1 stands for none) are sure to be there. */
  doublesAt(indexes: Address, count: number): Address;
  ordinalsAt(indexes: Address, count: number): Address;
  /** The window's `index`th value without rounding. */
  exact(index: number): Numeric;
  /**
   * Writes a window's bitset of the documents with a value in `min..max`, both included and exact. It answers from the
   * headers where it can, and may move the cursor.
   */
  matchRange(window: number, min: Numeric, max: Numeric, bitset: Address): void;
}
