import { defineAction } from "../../base/action.js";
import type { ShardId } from "../../cluster/cluster-state.js";

/** The `search` section of one copy's statistics, since the copy came to its node. Every number adds up over copies. */
export interface SearchStats {
  open_contexts: number;
  query_total: number;
  query_time_in_millis: number;
  query_current: number;
  fetch_total: number;
  fetch_time_in_millis: number;
  fetch_current: number;
  scroll_total: number;
  scroll_time_in_millis: number;
  scroll_current: number;
}

/** All zero for a shard that has not been searched on the node. */
export const shardSearchStats = defineAction<{ readonly shardId: ShardId }, SearchStats>("search/stats");

const NO_SEARCHES: Readonly<SearchStats> = {
  open_contexts: 0,
  query_total: 0,
  query_time_in_millis: 0,
  query_current: 0,
  fetch_total: 0,
  fetch_time_in_millis: 0,
  fetch_current: 0,
  scroll_total: 0,
  scroll_time_in_millis: 0,
  scroll_current: 0,
};

export class SearchCounters {
  /** By index UUID, then shard. */
  readonly #indices = new Map<string, Map<number, SearchStats>>();

  /** The counters themselves, to add to. */
  of({ indexUuid, shard }: ShardId): SearchStats {
    let shards = this.#indices.get(indexUuid);
    if (!shards) this.#indices.set(indexUuid, (shards = new Map<number, SearchStats>()));
    let stats = shards.get(shard);
    if (!stats) shards.set(shard, (stats = { ...NO_SEARCHES }));
    return stats;
  }

  report({ indexUuid, shard }: ShardId): SearchStats {
    const stats = this.#indices.get(indexUuid)?.get(shard) ?? NO_SEARCHES;
    return {
      ...stats,
      query_time_in_millis: Math.round(stats.query_time_in_millis),
      fetch_time_in_millis: Math.round(stats.fetch_time_in_millis),
      scroll_time_in_millis: Math.round(stats.scroll_time_in_millis),
    };
  }

  forget(isGone: (shardId: ShardId) => boolean): void {
    for (const [indexUuid, shards] of this.#indices) {
      for (const shard of shards.keys()) if (isGone({ indexUuid, shard })) shards.delete(shard);
      if (shards.size === 0) this.#indices.delete(indexUuid);
    }
  }
}
