import { TrawlError } from "../../base/errors.js";
import type { ChangeContext } from "../change.js";
import type { ClusterState, IndexMetadata } from "../cluster-state.js";
import { dataNodeCount } from "../health.js";
import { summarize } from "../layered-map.js";
import { clusterSetting } from "../settings/cluster-settings.js";

/** Those of a closed index run too, so they count. */
function copiesOf(index: IndexMetadata | undefined): number {
  return index ? index.numberOfShards * (index.numberOfReplicas + 1) : 0;
}

const countCopies = summarize<IndexMetadata, number>(0, (count, changes) =>
  changes.reduce((sum, { before, after }) => sum + copiesOf(after) - copiesOf(before), count),
);

/** Refuses a change that adds shard copies beyond `cluster.max_shards_per_node`. */
export function checkShardLimit(before: ClusterState, after: ClusterState, { nodeSettings }: ChangeContext): void {
  // An index may be created before the first data node has joined.
  const nodes = Math.max(1, dataNodeCount(after));
  const limit = Number(clusterSetting(after, nodeSettings, "cluster.max_shards_per_node")) * nodes;
  const wanted = countCopies(after.indices);
  if (wanted <= limit) return;
  const current = countCopies(before.indices);
  if (wanted <= current) return;
  throw new TrawlError(
    400,
    "validation_exception",
    `Validation Failed: 1: this action would add [${wanted - current}] shards, but this cluster currently has ` +
      `[${current}]/[${limit}] maximum normal shards open; see [cluster.max_shards_per_node];`,
  );
}
