import { TrawlError } from "../../base/errors.js";
import type { ChangeContext } from "../change.js";
import type { ClusterState } from "../cluster-state.js";
import { dataNodeCount } from "../health.js";
import { clusterSetting } from "../settings/cluster-settings.js";

function openShards(state: ClusterState): number {
  let count = 0;
  for (const index of state.indices.values()) {
    if (index.state === "open") count += index.numberOfShards * (index.numberOfReplicas + 1);
  }
  return count;
}

/** Refuses a change that adds shard copies beyond `cluster.max_shards_per_node`. */
export function checkShardLimit(before: ClusterState, after: ClusterState, { nodeSettings }: ChangeContext): void {
  // An index may be created before the first data node has joined.
  const nodes = Math.max(1, dataNodeCount(after));
  const limit = Number(clusterSetting(after, nodeSettings, "cluster.max_shards_per_node")) * nodes;
  const wanted = openShards(after);
  if (wanted <= limit) return;
  const current = openShards(before);
  if (wanted <= current) return;
  throw new TrawlError(
    400,
    "validation_exception",
    `Validation Failed: 1: this action would add [${wanted - current}] shards, but this cluster currently has ` +
      `[${current}]/[${limit}] maximum normal shards open; see [cluster.max_shards_per_node];`,
  );
}
