import type { ClusterState, IndexMetadata, ShardCopy } from "./cluster-state.js";

/** From best to worst. */
export const STATUSES = ["green", "yellow", "red"] as const;

export type HealthStatus = (typeof STATUSES)[number];

/** Under the names of `_cluster/health`. */
export type Health = {
  status: HealthStatus;
  active_primary_shards: number;
  active_shards: number;
  relocating_shards: number;
  initializing_shards: number;
  unassigned_shards: number;
  unassigned_primary_shards: number;
};

export function shardHealth(index: IndexMetadata, shard: number, copies: readonly ShardCopy[]): Health {
  const [primary] = copies;
  const count = (state: ShardCopy["state"]): number => copies.filter((copy) => copy.state === state).length;
  // A primary on its first start has lost nothing, so creating an index does not turn the cluster red.
  const isNew = index.inSyncAllocationIds[shard].length === 0 && !primary.failedAttempts;
  const degraded = primary.state === "started" || isNew ? "yellow" : "red";
  return {
    status: count("started") === copies.length ? "green" : degraded,
    active_primary_shards: Number(primary.state === "started"),
    active_shards: count("started"),
    relocating_shards: 0,
    initializing_shards: count("initializing"),
    unassigned_shards: count("unassigned"),
    unassigned_primary_shards: Number(primary.state === "unassigned"),
  };
}

/** One entry for each shard; none for a closed index. */
export function shardHealths(state: ClusterState, index: IndexMetadata): Health[] {
  return state.routing.get(index.uuid)?.map((copies, shard) => shardHealth(index, shard, copies)) ?? [];
}

export function healthOf(state: ClusterState, indices: readonly IndexMetadata[]): Health {
  const shards = indices.flatMap((index) => shardHealths(state, index));
  const sum = (key: Exclude<keyof Health, "status">): number => shards.reduce((total, shard) => total + shard[key], 0);
  return {
    status: STATUSES.findLast((status) => shards.some((shard) => shard.status === status)) ?? "green",
    active_primary_shards: sum("active_primary_shards"),
    active_shards: sum("active_shards"),
    relocating_shards: sum("relocating_shards"),
    initializing_shards: sum("initializing_shards"),
    unassigned_shards: sum("unassigned_shards"),
    unassigned_primary_shards: sum("unassigned_primary_shards"),
  };
}

export function activePercent({ active_shards, initializing_shards, unassigned_shards }: Health): number {
  const total = active_shards + initializing_shards + unassigned_shards;
  return total === 0 ? 100 : (100 * active_shards) / total;
}

export function dataNodeCount(state: ClusterState): number {
  return [...state.nodes.values()].filter(({ roles }) => roles.some((role) => role.startsWith("data"))).length;
}
