import { isMoveTarget } from "./allocation/shard-group.js";
import { isDataNode } from "./allocation/tiers.js";
import type { ClusterState, IndexMetadata, ShardCopy } from "./cluster-state.js";

/** From best to worst. */
export const STATUSES = ["green", "yellow", "red"] as const;

export type HealthStatus = (typeof STATUSES)[number];

/** Under the names of `_cluster/health`. A copy that is moving counts once, as active and as relocating. */
export type Health = {
  status: HealthStatus;
  active_primary_shards: number;
  active_shards: number;
  relocating_shards: number;
  initializing_shards: number;
  unassigned_shards: number;
  unassigned_primary_shards: number;
  delayed_unassigned_shards: number;
};

export function copiesByShard(state: ClusterState, index: IndexMetadata): readonly (readonly ShardCopy[])[] {
  return state.routing.get(index.uuid) ?? [];
}

function emptyHealth(): Health {
  return {
    status: "green",
    active_primary_shards: 0,
    active_shards: 0,
    relocating_shards: 0,
    initializing_shards: 0,
    unassigned_shards: 0,
    unassigned_primary_shards: 0,
    delayed_unassigned_shards: 0,
  };
}

function addShard(health: Health, index: IndexMetadata, shard: number, copies: readonly ShardCopy[]): Health {
  for (const copy of copies) {
    if (isMoveTarget(copy)) health.relocating_shards++;
    else if (copy.state === "started") health.active_shards++;
    else {
      health[`${copy.state}_shards`]++;
      if (copy.delayed) health.delayed_unassigned_shards++;
      if (health.status === "green") health.status = "yellow";
    }
  }
  const [primary] = copies;
  if (primary.state === "unassigned") health.unassigned_primary_shards++;
  // A primary on its first start has lost nothing, so creating an index does not turn the cluster red.
  const isNew = primary.state === "initializing" && index.inSync[shard].length === 0 && !primary.failedAttempts;
  if (primary.state === "started") health.active_primary_shards++;
  else if (!isNew) health.status = "red";
  return health;
}

/** One entry for each shard. */
export function shardHealths(state: ClusterState, index: IndexMetadata): Health[] {
  return copiesByShard(state, index).map((copies, shard) => addShard(emptyHealth(), index, shard, copies));
}

export function healthOf(state: ClusterState, indices: readonly IndexMetadata[]): Health {
  const health = emptyHealth();
  for (const index of indices) {
    copiesByShard(state, index).forEach((copies, shard) => addShard(health, index, shard, copies));
  }
  return health;
}

export function activePercent({ active_shards, initializing_shards, unassigned_shards }: Health): number {
  const total = active_shards + initializing_shards + unassigned_shards;
  return total === 0 ? 100 : (100 * active_shards) / total;
}

export function dataNodeCount(state: ClusterState): number {
  return [...state.nodes.values()].filter(isDataNode).length;
}
