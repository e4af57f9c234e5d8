/**
 * What other nodes, and this one, may ask of a shard copy. If the copy is not open here, each fails with a 503
 * `no_shard_available_action_exception` and has done nothing.
 */
import { defineAction } from "../base/action.js";
import type { ShardId } from "../cluster/cluster-state.js";
import type { ForceMergeOptions, RefreshPolicy } from "../engine/operation.js";
import type { StoredDocument } from "../engine/segment/segment.js";
import type { WriterStats } from "../engine/writer-stats.js";
import type { PackedWriteResults } from "./write-batch.js";

export interface ShardRequest {
  readonly shardId: ShardId;
}

export interface WriteShardRequest extends ShardRequest {
  /** From a `WriteBatchBuilder`. Its buffer is taken over. */
  readonly batch: Uint8Array;
  readonly refresh: RefreshPolicy;
}

export interface WriteShardResponse {
  readonly results: PackedWriteResults;
  readonly forcedRefresh: boolean;
}

/** Applies a batch in order. Updates run on the shard's only writer, so they never conflict and need no retry. */
export const writeShard = defineAction<WriteShardRequest, WriteShardResponse>("shard/write");

export interface GetDocumentsRequest extends ShardRequest {
  readonly ids: readonly string[];
  /** Whether to see writes that no refresh has shown to searches yet. */
  readonly realtime: boolean;
  /** Whether to refresh first. */
  readonly refresh: boolean;
}

/** One entry for each id, with the whole source. */
export const getDocuments = defineAction<GetDocumentsRequest, (StoredDocument | undefined)[]>("shard/get");

export const refreshShard = defineAction<ShardRequest, void>("shard/refresh");
export const flushShard = defineAction<ShardRequest, void>("shard/flush");
export const forceMergeShard = defineAction<ShardRequest & ForceMergeOptions, void>("shard/force-merge");

export interface GetStats {
  total: number;
  time_in_millis: number;
  exists_total: number;
  missing_total: number;
  current: number;
}

export interface ShardStats extends WriterStats {
  readonly get: GetStats;
}

export const shardStats = defineAction<ShardRequest, ShardStats>("shard/stats");
