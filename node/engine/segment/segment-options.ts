export interface SortField {
  readonly field: string;
  readonly descending: boolean;
  /** Which of a document's several values it sorts by. */
  readonly mode: "min" | "max";
  readonly missing: "first" | "last";
}

export type Codec = "default" | "best_compression";

export interface SegmentOptions {
  readonly codec: Codec;
  /** `index.sort`; ties keep the order of `_seq_no`. Empty for none, and documents then stay in the order given. */
  readonly sort: readonly SortField[];
}

/** A segment file that has been written and closed, but not synced. */
export interface WrittenSegment {
  readonly docCount: number;
  readonly rootCount: number;
  readonly sizeBytes: number;
}
