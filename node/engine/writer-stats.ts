/** Counters run from when the shard was opened. Names are those of `_stats`, so that groups can be summed and shown. */
export interface WriterStats {
  /** Of the snapshot that searches see. As in Elasticsearch, nested documents count. */
  readonly docs: { readonly count: number; readonly deleted: number };
  /** Segments and delete files, with those that wait for a reader or the next commit to let go of them. */
  readonly store: { readonly size_in_bytes: number };
  readonly indexing: IndexingStats;
  readonly refresh: { readonly total: number; readonly total_time_in_millis: number; readonly listeners: number };
  readonly flush: { readonly total: number; readonly periodic: number; readonly total_time_in_millis: number };
  readonly merges: MergeStats;
  readonly segments: {
    readonly count: number;
    readonly index_writer_memory_in_bytes: number;
    readonly version_map_memory_in_bytes: number;
  };
  readonly translog: {
    readonly operations: number;
    readonly size_in_bytes: number;
    readonly uncommitted_operations: number;
    readonly uncommitted_size_in_bytes: number;
    /** Milliseconds since its oldest file was closed, or if that still grows, written. */
    readonly earliest_last_modified_age: number;
  };
  readonly seq_no: {
    readonly max_seq_no: number;
    readonly local_checkpoint: number;
    readonly global_checkpoint: number;
  };
  readonly commit: { readonly generation: number };
  /** For `_segments`: those that searches see, oldest first. */
  readonly segmentList: readonly SegmentStats[];
}

export interface IndexingStats {
  index_total: number;
  /** Spent on batches, their deletes included. */
  index_time_in_millis: number;
  index_failed: number;
  delete_total: number;
  noop_update_total: number;
  is_throttled: boolean;
  throttle_time_in_millis: number;
}

export interface MergeStats {
  /** Running, or waiting for the merge thread. */
  current: number;
  current_docs: number;
  current_size_in_bytes: number;
  total: number;
  total_time_in_millis: number;
  total_docs: number;
  total_size_in_bytes: number;
}

export interface SegmentStats {
  readonly name: string;
  readonly generation: number;
  readonly num_docs: number;
  readonly deleted_docs: number;
  readonly size_in_bytes: number;
  readonly committed: boolean;
}
