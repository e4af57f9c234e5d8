/** Messages between the main thread and its write and merge workers. `copyId` names one opening of one shard. */
import { defineAction } from "../base/action.js";
import type { ErrorData } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { IndexSchema } from "../engine/compiled-index.js";
import type { MergeJob, MergeResult } from "../engine/merge/merge-types.js";
import type { ForceMergeOptions, RefreshPolicy } from "../engine/operation.js";
import type { StoredDocument } from "../engine/segment/segment.js";
import type { ShardSnapshot } from "../engine/shard-snapshot.js";
import type { WriterOptions } from "../engine/shard-writer.js";
import type { WriterStats } from "../engine/writer-stats.js";
import type { WriteShardResponse } from "./shard-actions.js";

type ForCopy<Fields = unknown> = { readonly copyId: number } & Readonly<Fields>;

// To a write worker.
export const openWriter = defineAction<ForCopy<{ options: WriterOptions; schema: IndexSchema }>, void>("open");
export const closeWriter = defineAction<ForCopy<{ discard: boolean }>, void>("close");
export const defineSchema = defineAction<ForCopy<{ schema: IndexSchema }>, void>("define");
export const write = defineAction<
  ForCopy<{ batch: Uint8Array; refresh: RefreshPolicy; isAlone: boolean }>,
  WriteShardResponse & { readonly maxSeqNo: number }
>("write");
export const getLatest = defineAction<ForCopy<{ ids: readonly string[] }>, (StoredDocument | undefined)[]>("get");
export const refresh = defineAction<ForCopy, void>("refresh");
export const flush = defineAction<ForCopy, void>("flush");
export const forceMerge = defineAction<ForCopy<{ options: ForceMergeOptions }>, void>("force-merge");
export const stats = defineAction<ForCopy, WriterStats>("stats");
export const releaseSegments = defineAction<ForCopy<{ paths: readonly string[] }>, void>("release");
export const removeDirectory = defineAction<string, void>("remove");

// From a write worker.
export const published = defineAction<ForCopy<{ snapshot: ShardSnapshot }>, void>("published");
export const addFields = defineAction<ForCopy<{ addition: JsonObject }>, void>("add-fields");
export const mergeFailed = defineAction<ForCopy<{ error: ErrorData }>, void>("merge-failed");
export const mergesAborted = defineAction<undefined, void>("merges-aborted");
export const writerFailed = defineAction<ForCopy<{ error: ErrorData }>, void>("failed");

// From a write worker, through the main thread, to a merge worker.
export const merge = defineAction<MergeJob, MergeResult>("merge");
