import type { Compression, Trial } from "./compression.js";
import type { Codec } from "./segment-options.js";

/** A segment's table of contents, stored as JSON in the file's tail. Offsets count from the start of the file. */
export interface Contents {
  readonly docCount: number;
  readonly rootCount: number;
  readonly fields: readonly FieldContents[];
  readonly stored: StoredContents;
  readonly ids: IdContents;
}

export interface FieldContents {
  readonly path: string;
  readonly storage: "number" | "keyword" | "text";
  readonly column: ColumnContents;
  /** Absent for a number, and for a text without a single token. */
  readonly dictionary?: DictionaryContents;
}

export interface ColumnContents {
  readonly headersOffset: number;
  readonly docCount: number;
  readonly valueCount: number;
  readonly zeroCount: number;
  readonly wide: boolean;
}

export interface DictionaryContents {
  readonly termCount: number;
  readonly totalFrequency: number;
  readonly longestTerm: number;
  readonly longestBlock: number;
  readonly indexOffset: number;
  readonly keysOffset: number;
}

export interface BlockIndexContents {
  readonly blockCount: number;
  readonly sizesOffset: number;
  readonly groupsOffset: number;
}

export interface StoredContents extends BlockIndexContents {
  readonly codec: Codec;
  readonly method: Compression["method"];
  readonly trial?: Trial;
  readonly dictionaryId: string;
  readonly dictionaryOffset: number;
  readonly dictionaryBytes: number;
}

export interface IdContents {
  readonly bucketsOffset: number;
  readonly tableOffset: number;
}
