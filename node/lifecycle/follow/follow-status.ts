import type { IndexMetadata } from "../../cluster/cluster-state.js";
import { askNodes } from "../../coordinator/admin/ask-nodes.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { followStatus, type ShardFollowStatus } from "./actions.js";

const STATUS_MILLIS = 10_000;

/** By index UUID, then shard. A shard that is not following, or whose node does not answer, has none. */
export async function gatherStatus(
  node: NodeServices,
  indices: readonly IndexMetadata[],
): Promise<Map<string, (ShardFollowStatus | undefined)[]>> {
  const { nodes, routing } = node.cluster.state;
  const ids = new Set(indices.flatMap(({ uuid }) => routing.get(uuid)?.map(([primary]) => primary.nodeId) ?? []));
  const holders = [...nodes.values()].filter(({ id }) => ids.has(id));
  const { answers } = await askNodes(node, holders, followStatus, undefined, STATUS_MILLIS);
  const found = new Map(
    indices.map(({ uuid, inSync }) => [uuid, inSync.map((): ShardFollowStatus | undefined => undefined)]),
  );
  for (const { info, response } of answers) {
    for (const status of response) {
      const { indexUuid, shard } = status.shardId;
      const shards = found.get(indexUuid);
      if (shards && routing.get(indexUuid)?.[shard][0].nodeId === info.id) shards[shard] = status;
    }
  }
  return found;
}
