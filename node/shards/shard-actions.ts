/**
 * What other nodes, and this one, may ask of a shard copy. If the copy is not open here, each fails with a 503
 * `no_shard_available_action_exception` and has done nothing.
 */
import { defineAction, defineRead, type Action } from "../base/action.js";
import type { RecoverySource, ShardId } from "../cluster/cluster-state.js";
import type { ForceMergeOptions, RefreshPolicy, RequestId } from "../engine/operation.js";
import type { LastOperation } from "../engine/recovery.js";
import type { StoredDocument } from "../engine/segment/segment.js";
import type { WriterStats } from "../engine/writer-stats.js";
import type { PackedWriteResults } from "./write-batch.js";

export interface ShardRequest {
  readonly shardId: ShardId;
}

export interface WriteShardRequest extends ShardRequest {
  /** From a `WriteBatchBuilder`. Without an `id` it cannot be sent again, and its buffer is taken over. */
  readonly batch: Uint8Array;
  readonly refresh: RefreshPolicy;
  readonly id: RequestId | undefined;
  /** It is good only in this term, so that an attempt which was delayed cannot follow its own retry. */
  readonly primaryTerm: number;
  /** Of the state that the sender went by. A node that is behind waits for it, unless it has all that matters. */
  readonly stateVersion: number;
  /** The sum of the index's mapping and settings versions in that state. */
  readonly schemaVersion: number;
  /** From `reserveRoom`; or `local` for this node's own, which its gate has paid for. Without room it may get a 429. */
  readonly room: number | "local" | undefined;
}

export interface RoomRequest {
  /** The sender's. */
  readonly nodeId: string;
  readonly batchBytes: number;
}

/** Answered once the node has set room aside for one batch, however long that takes. */
export const reserveRoom = defineAction<RoomRequest, number>("shard/reserve-room");

export interface CopyCounts {
  /** The copies that have the write, the primary included. */
  readonly successful: number;
  /** The copies that the primary gave up on while the write waited for them. */
  readonly failed: number;
}

export interface WriteShardResponse {
  readonly results: PackedWriteResults;
  readonly forcedRefresh: boolean;
  readonly copies: CopyCounts;
}

/**
 * Applies a batch in order, and answers once every in-sync copy has it. Updates run on the shard's only writer, so they
 * never conflict. After a 503 `retry_on_primary_exception` the batch may have been applied, wholly or in part.
 */
export const writeShard: Action<WriteShardRequest, WriteShardResponse> = {
  ...defineAction("shard/write"),
  spentBy: ({ results }) => results.sources?.values() ?? [],
};

export interface GetDocumentsRequest extends ShardRequest {
  readonly ids: readonly string[];
  /** Whether to see writes that no refresh has shown to searches yet. */
  readonly realtime: boolean;
  /** Whether to refresh first. */
  readonly refresh: boolean;
}

/** An entry, with the whole source, for each of the first ids: as many as make an answer of moderate size. */
export const getDocuments = defineRead<GetDocumentsRequest, (StoredDocument | undefined)[]>("shard/get", {
  spentBy: (documents) => documents.map((document) => document?.source),
});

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
  readonly recovery: { readonly current_as_source: number };
}

export const shardStats = defineAction<ShardRequest, ShardStats>("shard/stats");

/** How a copy came by its data when it was assigned to this node. */
export interface RecoveryProgress {
  readonly type: "EMPTY_STORE" | "EXISTING_STORE" | "PEER" | RecoverySource["type"];
  /** `INDEX` copies files, and `TRANSLOG` applies operations. */
  stage: "INIT" | "INDEX" | "TRANSLOG" | "FINALIZE" | "DONE";
  readonly primary: boolean;
  /** The primary's node, once it has made contact. */
  sourceNodeId: string | undefined;
  /** Milliseconds since 1970. */
  readonly startedAt: number;
  stoppedAt: number | undefined;
  /** Of the commit that was copied; zeros if none was. `total` includes `reused`. */
  files: { total: number; reused: number; recovered: number };
  bytes: { total: number; reused: number; recovered: number };
  /** Replayed from the copy's own log, or for `PEER` received from the primary. */
  operations: { totalOnStart: number; total: number; recovered: number; millis: number };
}

/** Also answered by a copy that is still initializing. */
export const shardRecovery = defineAction<ShardRequest, RecoveryProgress>("shard/recovery");

/** One of the two is set. */
export interface StoredCopy {
  readonly last?: LastOperation;
  readonly damage?: string;
}

/** Asks a node that has this state what it holds of a shard that is not open there. Nothing if it has no copy. */
export const storedCopy = defineAction<ShardRequest & { readonly stateVersion: number }, StoredCopy | undefined>(
  "shard/stored-copy",
);
