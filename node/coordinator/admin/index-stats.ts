import type { JsonObject } from "../../base/json.js";
import { formatBytes } from "../../base/units.js";
import type { ShardStats } from "../../shards/shard-actions.js";
import type { CopyResponse } from "./broadcast.js";

export type CopyStats = CopyResponse<ShardStats>;

/** The groups that shards measure, by the name of their metric in `_stats/{metric}`. */
export const STATS_GROUPS = {
  docs: "docs",
  store: "store",
  indexing: "indexing",
  get: "get",
  merge: "merges",
  refresh: "refresh",
  flush: "flush",
  segments: "segments",
  translog: "translog",
} as const;

export type StatsGroup = (typeof STATS_GROUPS)[keyof typeof STATS_GROUPS];

/** Adds up counters; a flag is set if any copy sets it. With `human`, sizes are also given with a unit. */
export function sumStats(copies: readonly CopyStats[], groups: readonly StatsGroup[], human = false): JsonObject {
  if (copies.length === 0) return {};
  const sumGroup = (group: StatsGroup): JsonObject => {
    const sums: Record<string, number | boolean | string> = {};
    for (const { response } of copies) {
      for (const [name, value] of Object.entries(response[group]) as [string, number | boolean][]) {
        sums[name] = typeof value === "number" ? Number(sums[name] ?? 0) + value : sums[name] || value;
        if (human && name.endsWith("_in_bytes")) sums[name.replace("_in_bytes", "")] = formatBytes(Number(sums[name]));
      }
    }
    return sums;
  };
  return Object.fromEntries(groups.map((group) => [group, sumGroup(group)]));
}

/** Keeps the order in which keys first appear. */
export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}
