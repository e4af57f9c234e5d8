import type { JsonObject } from "../../base/json.js";
import { matchesWildcard } from "../../base/wildcard.js";
import type { GroupStats, SearchStats } from "../../shards/search/search-stats.js";
import type { ShardStats } from "../../shards/shard-actions.js";
import { describeGroups } from "../../base/group-by.js";

export interface CopyFigures extends Omit<ShardStats, "segmentList"> {
  readonly search: SearchStats;
  readonly searchGroups: GroupStats;
}

/** The groups of figures, by the name of their metric in `_stats/{metric}`. */
export const STATS_GROUPS = {
  docs: "docs",
  store: "store",
  indexing: "indexing",
  get: "get",
  search: "search",
  merge: "merges",
  refresh: "refresh",
  flush: "flush",
  segments: "segments",
  translog: "translog",
  recovery: "recovery",
  query_cache: "query_cache",
  request_cache: "request_cache",
  fielddata: "fielddata",
  completion: "completion",
  warmer: "warmer",
} as const;

export type StatsGroup = (typeof STATS_GROUPS)[keyof typeof STATS_GROUPS];

const ALL_GROUPS: readonly StatsGroup[] = Object.values(STATS_GROUPS);

/** How long a node that is alive may take over its statistics. */
export const STATS_TIMEOUT_MILLIS = 30_000;

export type GroupSums = Readonly<Record<string, number | boolean>>;
export type StatsSums = { readonly [Group in StatsGroup]?: GroupSums };

type Summable = { readonly [Group in StatsGroup]?: object };

/** What a node or a cluster without any copy shows. */
export const NO_COPIES: StatsSums = {
  docs: { count: 0, deleted: 0 },
  store: { size_in_bytes: 0 },
  segments: { count: 0 },
};

const NO_CACHE = { memory_size_in_bytes: 0, evictions: 0, hit_count: 0, miss_count: 0 };

/** Trawl caches no results and warms nothing. Field data and completions are read from segments, as terms are. */
const ALWAYS_NIL: StatsSums = {
  query_cache: { ...NO_CACHE, total_count: 0, cache_size: 0, cache_count: 0 },
  request_cache: NO_CACHE,
  fielddata: { memory_size_in_bytes: 0, evictions: 0 },
  completion: { size_in_bytes: 0 },
  warmer: { current: 0, total: 0, total_time_in_millis: 0 },
};

/** Adds up counters; a flag is set if any part sets it, and an age is the greatest. */
function sumGroup(parts: readonly object[]): GroupSums {
  const sums: Record<string, number | boolean> = {};
  for (const part of parts) {
    for (const [name, value] of Object.entries(part) as [string, number | boolean][]) {
      if (typeof value === "boolean") sums[name] ||= value;
      else if (name.endsWith("_age")) sums[name] = Math.max(Number(sums[name] ?? 0), value);
      else sums[name] = Number(sums[name] ?? 0) + value;
    }
  }
  return sums;
}

/** Sums the figures of copies, or earlier sums. A group that no part has is left out. */
export function sumStats(parts: readonly Summable[], groups = ALL_GROUPS): StatsSums {
  return Object.fromEntries(
    groups.flatMap((group) => {
      if (ALWAYS_NIL[group]) return [[group, ALWAYS_NIL[group]]];
      const present = parts.flatMap((part) => part[group] ?? []);
      return present.length > 0 ? [[group, sumGroup(present)]] : [];
    }),
  );
}

/** The sums, with `search.groups` for those of the copies' groups that fit a pattern. */
export function withSearchGroups(
  sums: StatsSums,
  copies: readonly CopyFigures[],
  patterns: readonly string[] = [],
): JsonObject {
  const chosen = copies
    .flatMap(({ searchGroups }) => searchGroups)
    .filter(([name]) => patterns.some((pattern) => pattern === "_all" || matchesWildcard(pattern, name)));
  if (!sums.search || chosen.length === 0) return sums;
  const groups = describeGroups(
    chosen,
    ([name]) => name,
    (same) => sumGroup(same.map(([, stats]) => stats)),
  );
  return { ...sums, search: { ...sums.search, groups } };
}
