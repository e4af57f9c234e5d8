/** Messages between the main thread and its write and merge workers. `copyId` names one assignment of one shard. */
import { defineAction, type Action } from "../base/action.js";
import type { ErrorData } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { ShardId } from "../cluster/cluster-state.js";
import type { FileChunk } from "../engine/commit-transfer.js";
import type { CommitPoint } from "../engine/commit.js";
import type { IndexSchema } from "../engine/compiled-index.js";
import type { MergeJob, MergeResult } from "../engine/merge/merge-types.js";
import type { CompressedRun, CompressJob } from "../engine/segment/early-compression.js";
import type { ForceMergeOptions, RefreshPolicy, RequestId } from "../engine/operation.js";
import type { LastOperation } from "../engine/recovery.js";
import type { StoredDocument } from "../engine/segment/segment.js";
import type { ShardSnapshot } from "../engine/shard-snapshot.js";
import type { StorageOptions } from "../engine/shard-storage.js";
import type { Terms } from "../engine/terms.js";
import type { GroupPlan } from "./replication/group-plan.js";
import type { Append, Appended } from "./replication/replica-actions.js";
import type { ShardStats, WriteShardResponse } from "./shard-actions.js";
import type { Claim, ShardOnDisks } from "./shard-directory.js";

export type ForCopy<Fields = unknown> = { readonly copyId: number } & Readonly<Fields>;

// To a write worker.
export const openWriter = defineAction<
  ForCopy<{ shardId: ShardId; allocationId: string; options: StorageOptions; schema: IndexSchema }>,
  { readonly maxSeqNo: number; readonly replayedCount: number }
>("open");
export const closeWriter = defineAction<ForCopy<{ discard: boolean }>, void>("close");
export const defineSchema = defineAction<ForCopy<{ schema: IndexSchema }>, void>("define");
export const setPlan = defineAction<ForCopy<{ plan: GroupPlan | undefined }>, void>("set-plan");
export const write = defineAction<
  ForCopy<{ batch: Uint8Array; refresh: RefreshPolicy; isAlone: boolean; id: RequestId | undefined }>,
  WriteShardResponse & { readonly maxSeqNo: number }
>("write");
export const getLatest = defineAction<ForCopy<{ ids: readonly string[] }>, (StoredDocument | undefined)[]>("get");
export const refresh = defineAction<ForCopy, void>("refresh");
export const flush = defineAction<ForCopy, void>("flush");
export const forceMerge = defineAction<ForCopy<{ options: ForceMergeOptions }>, void>("force-merge");
export const stats = defineAction<ForCopy, Omit<ShardStats, "get">>("stats");
export const releaseSegments = defineAction<ForCopy<{ paths: readonly string[] }>, void>("release");
export const removeDirectories = defineAction<readonly string[], void>("remove");
export const markDamaged = defineAction<string, void>("mark-damaged");
export const findLastOperation = defineAction<ShardOnDisks, LastOperation | undefined>("find-last-operation");
export const claimPath = defineAction<Claim, string>("claim-path");
export const removeShard = defineAction<ShardOnDisks, void>("remove-shard");

// To a write worker, for a replica.
/** Nothing if the copy holds operations that a primary with these terms lacks. */
export const agreedSeqNo = defineAction<ForCopy<{ terms: Terms }>, number | undefined>("agreed-seq-no");
export const append = defineAction<ForCopy<{ request: Append; refresh: boolean; isAlone: boolean }>, Appended>(
  "append",
);
export const show = defineAction<ForCopy<{ refresh: RefreshPolicy; seqNo: number }>, boolean>("show");
export const beginImport = defineAction<
  ForCopy<{ directory: string; point: CommitPoint; sizes?: ReadonlyMap<string, number> }>,
  string[]
>("begin-import");
export const importChunk = defineAction<ForCopy<{ chunk: FileChunk }>, void>("import-chunk");
export const finishImport = defineAction<ForCopy<{ globalCheckpoint: number }>, void>("finish-import");
export const importTombstones = defineAction<ForCopy<{ piece: Uint8Array }>, void>("import-tombstones");

// To a write worker, for reading a commit.
export const holdCommit = defineAction<ForCopy, { readonly holdId: number; readonly point: CommitPoint }>(
  "hold-commit",
);
export const readHeld = defineAction<{ holdId: number; file: string; isFirst: boolean }, FileChunk | undefined>(
  "read-held",
);
export const releaseCommit = defineAction<number, void>("release-commit");

// From a write worker.
export const published = defineAction<ForCopy<{ snapshot: ShardSnapshot }>, void>("published");
export const addFields = defineAction<ForCopy<{ addition: JsonObject }>, void>("add-fields");
export const mergeFailed = defineAction<ForCopy<{ error: ErrorData }>, void>("merge-failed");
export const mergesAborted = defineAction<undefined, void>("merges-aborted");
export const writerFailed = defineAction<ForCopy<{ error: ErrorData }>, void>("failed");
export const foundDamage = defineAction<ForCopy<{ error: ErrorData }>, void>("found-damage");

// From a write worker, through the main thread, to another node.
interface Relayed {
  readonly action: Action<unknown, never>;
  readonly request: unknown;
}

export const sendToNode = defineAction<Relayed & { readonly nodeId: string; readonly timeoutMillis: number }, unknown>(
  "send",
);
export const askMaster = defineAction<Relayed, void>("ask-master");

// From a write worker, through the main thread, to a merge worker.
export const merge = defineAction<MergeJob, MergeResult>("merge");
export const compress = defineAction<CompressJob, CompressedRun | undefined>("compress");
