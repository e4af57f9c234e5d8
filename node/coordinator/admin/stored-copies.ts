import { isDataNode } from "../../cluster/allocation/tiers.js";
import type { NodeInfo, ShardId } from "../../cluster/cluster-state.js";
import { storedCopy, type StoredCopy } from "../../shards/shard-actions.js";
import type { NodeServices } from "../node-services.js";
import { askNodes, type NodeFailure } from "./ask-nodes.js";

export interface StoredCopies {
  /** The most advanced first. It holds every acknowledged write that any of the others does. */
  readonly copies: readonly (StoredCopy & { readonly info: NodeInfo })[];
  readonly failures: readonly NodeFailure[];
}

/** Asks every data node what its disk holds of a shard that is not running. */
export async function findStoredCopies(node: NodeServices, shardId: ShardId): Promise<StoredCopies> {
  const { nodes, version: stateVersion } = node.cluster.state;
  const dataNodes = [...nodes.values()].filter(isDataNode);
  const { answers, failures } = await askNodes(node, dataNodes, storedCopy, { shardId, stateVersion });
  const copies = answers.flatMap(({ info, response }) => (response ? { ...response, info } : []));
  return { copies: copies.sort(mostAdvancedFirst), failures };
}

function mostAdvancedFirst({ last: a }: StoredCopy, { last: b }: StoredCopy): number {
  if (!a || !b) return Number(!a) - Number(!b);
  return b.primaryTerm - a.primaryTerm || b.seqNo - a.seqNo;
}
