import type { Action } from "../../base/action.js";
import { TrawlError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import type { ClusterState, IndexMetadata, ShardCopy } from "../../cluster/cluster-state.js";
import type { ShardRequest } from "../../shards/shard-actions.js";
import type { NodeServices } from "../node-services.js";
import { forEachLimited } from "../search/for-each-limited.js";

export interface CopyAddress {
  readonly index: IndexMetadata;
  readonly shard: number;
  readonly copy: ShardCopy;
}

export interface CopyResponse<Response> extends CopyAddress {
  readonly response: Response;
}

export interface Broadcast<Response> {
  /** The `_shards` of the response. */
  readonly summary: JsonObject;
  /** The HTTP status of the first failure, or 200. */
  readonly status: number;
  /** In the order of the indices, then by shard. */
  readonly responses: readonly CopyResponse<Response>[];
}

const CONCURRENT_REQUESTS = 32;

export function copiesOf(state: ClusterState, indices: readonly IndexMetadata[]): CopyAddress[] {
  return indices.flatMap((index) => {
    const shards = state.routing.get(index.uuid) ?? [];
    return shards.flatMap((copies, shard) => copies.map((copy) => ({ index, shard, copy })));
  });
}

/** Asks every started copy of the indices. A copy that is not running counts in `total`, but not as a failure. */
export async function broadcast<Options extends object, Response>(
  node: NodeServices,
  indices: readonly IndexMetadata[],
  action: Action<ShardRequest & Options, Response>,
  options: Options,
): Promise<Broadcast<Response>> {
  const targets = copiesOf(node.cluster.state, indices);
  const answers = Array<CopyResponse<Response> | undefined>(targets.length);
  const failures: JsonObject[] = [];
  let status: number | undefined;
  await forEachLimited(targets, CONCURRENT_REQUESTS, async (target, position) => {
    const { index, shard, copy } = target;
    if (copy.state !== "started" || copy.nodeId === undefined) return;
    try {
      const request = { ...options, shardId: { indexUuid: index.uuid, shard } };
      answers[position] = { ...target, response: await node.transport.send(copy.nodeId, action, request) };
    } catch (thrown) {
      const error = TrawlError.from(thrown);
      if (error.type === "no_shard_available_action_exception") return;
      status ??= error.status;
      failures.push({ shard, index: index.name, reason: error.toJson() });
    }
  });
  const responses = answers.filter((answer) => answer !== undefined);
  const counts = { total: targets.length, successful: responses.length, failed: failures.length };
  return { summary: failures.length > 0 ? { ...counts, failures } : counts, status: status ?? 200, responses };
}
