import type { JsonObject } from "../../base/json.js";
import { checkBlocks } from "../../cluster/blocks.js";
import { resolveIndices, type IndicesOptions } from "../../cluster/index-resolver.js";
import { parsePreference } from "../../cluster/preference.js";
import { isStarting, searchShards } from "../../cluster/routing.js";
import { needing } from "../caller.js";
import type { ShardRead } from "../copies/copy-reader.js";
import type { NodeServices } from "../node-services.js";

/** Which shards a request means. */
export interface ShardSelection {
  readonly indices: readonly string[] | undefined;
  readonly indicesOptions: IndicesOptions;
  readonly routing: readonly string[] | undefined;
  readonly preference: string | undefined;
}

/** One shard of a search. */
export interface Target {
  readonly position: number;
  readonly indexName: string;
  readonly shard: number;
  /** How to take a snapshot. Absent for a scroll or a point in time, which no other snapshot can stand in for. */
  readonly read?: ShardRead;
  readonly aliasFilter?: JsonObject;
  /** The node that keeps the snapshot, once there is one. */
  holder?: string;
}

export type FreshTarget = Target & { readonly read: ShardRead };

// Right after a restart, a short wait is better than an answer that lacks some shards.
const STARTING_SHARD_MILLIS = 10_000;

export async function selectTargets(
  node: NodeServices,
  selection: ShardSelection,
  signal?: AbortSignal,
): Promise<FreshTarget[]> {
  const targets = currentTargets(needing(node, "read"), selection);
  const starting = targets.filter(({ read }) => isStarting(node.cluster.state, read.shardId));
  if (starting.length === 0) return targets;
  await node.cluster.waitFor(
    (state) => !starting.some(({ read }) => isStarting(state, read.shardId)),
    STARTING_SHARD_MILLIS,
    signal,
  );
  return currentTargets(needing(node, "read"), selection);
}

function currentTargets({ cluster: { state }, transport }: NodeServices, selection: ShardSelection): FreshTarget[] {
  const indices = resolveIndices(state, selection.indices, selection.indicesOptions);
  for (const { index } of indices) checkBlocks(state, index, "read");
  const preference = parsePreference(selection.preference, state, transport.localNodeId);
  return searchShards(indices, selection.routing, preference).map(({ index, shard, filter }, position) => ({
    position,
    indexName: index.name,
    shard,
    read: { shardId: { indexUuid: index.uuid, shard }, indexName: index.name, preference },
    aliasFilter: filter,
    holder: undefined,
  }));
}
