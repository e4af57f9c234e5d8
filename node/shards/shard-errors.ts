import { TrawlError } from "../base/errors.js";
import type { ShardId } from "../cluster/cluster-state.js";

export function shardNotOpen({ indexUuid, shard }: ShardId): TrawlError {
  const reason = `shard [${shard}] of index [${indexUuid}] is not open on this node`;
  return new TrawlError(503, "no_shard_available_action_exception", reason, {
    index_uuid: indexUuid,
    shard: String(shard),
  });
}
