import { TrawlError } from "../base/errors.js";
import type { ShardId } from "../cluster/cluster-state.js";

function shardError(type: string, { indexUuid, shard }: ShardId, problem: string, cause?: TrawlError): TrawlError {
  const details = { index_uuid: indexUuid, shard: String(shard) };
  return new TrawlError(503, type, `shard [${shard}] of index [${indexUuid}] ${problem}`, details, cause);
}

export function shardNotOpen(shardId: ShardId): TrawlError {
  return shardError("no_shard_available_action_exception", shardId, "is not open on this node");
}

/** The write has done nothing. */
export function notPrimary(shardId: ShardId): TrawlError {
  return shardError("no_shard_available_action_exception", shardId, "takes no writes on this node");
}

/** The write may have been applied. */
export function retryOnPrimary(shardId: ShardId, why: string, cause?: TrawlError): TrawlError {
  return shardError("retry_on_primary_exception", shardId, `could not finish the write, as ${why}`, cause);
}
