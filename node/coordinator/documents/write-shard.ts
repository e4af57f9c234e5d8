import { indexNotFound, TrawlError } from "../../base/errors.js";
import { activeCopies, requiredCopies } from "../../cluster/active-shards.js";
import type { ClusterState, IndexMetadata } from "../../cluster/cluster-state.js";
import { indexClosed } from "../../cluster/index-resolver.js";
import type { RefreshPolicy } from "../../engine/operation.js";
import { writeShard, type WriteShardResponse } from "../../shards/shard-actions.js";
import type { NodeServices } from "../node-services.js";

export interface WriteOptions {
  readonly refresh: RefreshPolicy;
  /** A number, `all` or `quorum`. The default is the index's. */
  readonly waitForActiveShards: string | undefined;
  /** How long to wait for that many copies. */
  readonly timeoutMillis: number;
}

function copiesNeeded(index: IndexMetadata, wanted: string | undefined): number {
  if (wanted !== "quorum") return Math.max(1, requiredCopies(index, wanted));
  // As in the versions of Elasticsearch that had quorums, one copy of two is enough.
  const copies = index.numberOfReplicas + 1;
  return copies > 2 ? Math.floor(copies / 2) + 1 : 1;
}

/** Why the index takes no writes any more, if it was deleted or closed after the write was routed. */
function withdrawal(state: ClusterState, { name, uuid }: IndexMetadata): TrawlError | undefined {
  const index = state.indices.get(name);
  if (index?.uuid !== uuid) return indexNotFound(name);
  return index.state === "close" ? indexClosed(index) : undefined;
}

function primaryNode(state: ClusterState, index: IndexMetadata, shard: number, needed: number): string | undefined {
  const primary = state.routing.get(index.uuid)?.[shard][0];
  return primary?.state === "started" && activeCopies(state, index, shard) >= needed ? primary.nodeId : undefined;
}

async function waitForPrimary(
  { cluster }: NodeServices,
  index: IndexMetadata,
  shard: number,
  needed: number,
  timeoutMillis: number,
): Promise<string> {
  const settled = (state: ClusterState): boolean =>
    !!(withdrawal(state, index) ?? primaryNode(state, index, shard, needed));
  const state = (await cluster.waitFor(settled, timeoutMillis)) ?? cluster.state;
  const nodeId = primaryNode(state, index, shard, needed);
  if (nodeId !== undefined) return nodeId;
  const active = activeCopies(state, index, shard);
  const problem =
    active === 0
      ? "primary shard is not active"
      : `Not enough active copies to meet shard count of [${needed}] (have ${active}, needed ${needed}).`;
  const reason = `[${index.name}][${shard}] ${problem} Timeout: [${timeoutMillis}ms]`;
  throw withdrawal(state, index) ?? new TrawlError(503, "unavailable_shards_exception", reason);
}

/** Sends a batch to its primary, once enough copies of the shard are active. */
export async function sendToPrimary(
  node: NodeServices,
  index: IndexMetadata,
  shard: number,
  batch: Uint8Array,
  { refresh, waitForActiveShards, timeoutMillis }: WriteOptions,
): Promise<WriteShardResponse> {
  const needed = copiesNeeded(index, waitForActiveShards);
  const nodeId =
    primaryNode(node.cluster.state, index, shard, needed) ??
    (await waitForPrimary(node, index, shard, needed, timeoutMillis));
  try {
    return await node.transport.send(nodeId, writeShard, { shardId: { indexUuid: index.uuid, shard }, batch, refresh });
  } catch (error) {
    throw withdrawal(node.cluster.state, index) ?? error;
  }
}
