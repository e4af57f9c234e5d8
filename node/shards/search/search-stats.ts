import { defineAction } from "../../base/action.js";
import type { ShardId } from "../../cluster/cluster-state.js";
import { MAX_STATS_GROUPS } from "../../search/request/search-source.js";

/** What is also counted for each group that searches name in `stats`. */
export interface PhaseStats {
  query_total: number;
  query_time_in_millis: number;
  query_current: number;
  fetch_total: number;
  fetch_time_in_millis: number;
  fetch_current: number;
  /** In place of the query phase, for searches that ask for suggestions alone. */
  suggest_total: number;
  suggest_time_in_millis: number;
  suggest_current: number;
}

export type GroupStats = readonly (readonly [name: string, stats: PhaseStats])[];

/** The `search` section of one copy's statistics, since the copy came to its node. Every number adds up over copies. */
export interface SearchStats extends PhaseStats {
  open_contexts: number;
  scroll_total: number;
  scroll_time_in_millis: number;
  scroll_current: number;
}

/** All zero for a shard that has not been searched on the node. */
export const shardSearchStats = defineAction<{ readonly shardId: ShardId }, SearchStats>("search/stats");

export const shardGroupStats = defineAction<{ readonly shardId: ShardId }, GroupStats>("search/group-stats");

const NO_PHASES: Readonly<PhaseStats> = {
  query_total: 0,
  query_time_in_millis: 0,
  query_current: 0,
  fetch_total: 0,
  fetch_time_in_millis: 0,
  fetch_current: 0,
  suggest_total: 0,
  suggest_time_in_millis: 0,
  suggest_current: 0,
};

const NO_SEARCHES: Readonly<SearchStats> = {
  open_contexts: 0,
  ...NO_PHASES,
  scroll_total: 0,
  scroll_time_in_millis: 0,
  scroll_current: 0,
};

function rounded<Stats extends PhaseStats>(stats: Stats): Stats {
  return {
    ...stats,
    query_time_in_millis: Math.round(stats.query_time_in_millis),
    fetch_time_in_millis: Math.round(stats.fetch_time_in_millis),
    suggest_time_in_millis: Math.round(stats.suggest_time_in_millis),
  };
}

export class SearchCounters {
  /** By index UUID, then shard. */
  readonly #indices = new Map<string, Map<number, SearchStats>>();
  /** By the counters of their copy. */
  readonly #groups = new WeakMap<SearchStats, Map<string, PhaseStats>>();

  /** The counters themselves, to add to. */
  of({ indexUuid, shard }: ShardId): SearchStats {
    let shards = this.#indices.get(indexUuid);
    if (!shards) this.#indices.set(indexUuid, (shards = new Map<number, SearchStats>()));
    let stats = shards.get(shard);
    if (!stats) shards.set(shard, (stats = { ...NO_SEARCHES }));
    return stats;
  }

  /** The counters of the copy and of these groups. Once a copy has its fill of groups, new ones are not counted. */
  withGroups(shardId: ShardId, names: readonly string[] | undefined): PhaseStats[] {
    const stats = this.of(shardId);
    if (!names) return [stats];
    const groups = this.#groups.get(stats) ?? new Map<string, PhaseStats>();
    this.#groups.set(stats, groups);
    for (const name of names) {
      if (!groups.has(name) && groups.size < MAX_STATS_GROUPS) groups.set(name, { ...NO_PHASES });
    }
    return [stats, ...names.flatMap((name) => groups.get(name) ?? [])];
  }

  reportGroups({ indexUuid, shard }: ShardId): GroupStats {
    const stats = this.#indices.get(indexUuid)?.get(shard);
    return Array.from((stats && this.#groups.get(stats)) ?? [], ([name, group]) => [name, rounded(group)]);
  }

  report({ indexUuid, shard }: ShardId): SearchStats {
    const stats = this.#indices.get(indexUuid)?.get(shard) ?? NO_SEARCHES;
    return { ...rounded(stats), scroll_time_in_millis: Math.round(stats.scroll_time_in_millis) };
  }

  forget(isGone: (shardId: ShardId) => boolean): void {
    for (const [indexUuid, shards] of this.#indices) {
      for (const shard of shards.keys()) if (isGone({ indexUuid, shard })) shards.delete(shard);
      if (shards.size === 0) this.#indices.delete(indexUuid);
    }
  }
}
