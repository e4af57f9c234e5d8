import type { Settings } from "../base/settings.js";
import type { LiveSegment } from "../engine/live-segment.js";
import type { SortField } from "../engine/segment/segment-options.js";
import type { Mapping } from "../mapping/mapping.js";

/** One snapshot of one shard, opened on a search worker. */
export interface ShardReader {
  readonly indexName: string;
  readonly indexUuid: string;
  readonly shard: number;
  readonly settings: Settings;
  readonly mapping: Mapping;
  readonly indexSort: readonly SortField[];
  /** Oldest first. Without an index sort, segment order and then document order is the order of `_seq_no`. */
  readonly segments: readonly LiveSegment[];
}

/** Where a document is within one `ShardReader`. */
export interface DocAddress {
  readonly segment: number;
  readonly doc: number;
}
