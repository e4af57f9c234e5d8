import type { Deadline } from "./deadline.js";
import type { ShardReader } from "./shard-reader.js";

/** Counts for BM25, summed over shards by `dfs_query_then_fetch`. Plain data. */
export interface ScoringStatistics {
  readonly fields: ReadonlyMap<string, FieldStatistics>;
}

export interface FieldStatistics {
  readonly docCount: number;
  readonly totalFrequency: number;
  /** Document frequency by term, whose bytes are spelt as Latin-1. */
  readonly docFrequencies: ReadonlyMap<string, number>;
}

/** What every step of one search on one shard shares. It lives inside one `withScratch`. */
export interface ShardContext {
  readonly reader: ShardReader;
  /** What `now` means in date math; the coordinator fixes it for all shards. */
  readonly now: number;
  readonly deadline: Deadline;
  /** Used in place of the shard's own. */
  readonly statistics?: ScoringStatistics;
  /** Whether `search.allow_expensive_queries` is off. */
  readonly refusesExpensive?: boolean;
}
