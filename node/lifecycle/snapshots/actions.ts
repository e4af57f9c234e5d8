import { defineAction } from "../../base/action.js";
import type { JsonObject } from "../../base/json.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";
import type { IndicesOptions } from "../../cluster/index-resolver.js";
import { masterAction, onceOnlyAction, type Committed } from "../../cluster/master-actions.js";
import type { SettingsUpdate } from "../../cluster/settings/flat-settings.js";
import type { SnapshotName } from "../../cluster/snapshot-jobs.js";
import type { Swept } from "../../repository/clean-up.js";
import type { ShardSnapshotStats, SnapshotInfo } from "../../repository/format.js";
import type { RepositoryDefinition } from "../../repository/repository.js";
import type { Integrity } from "../../repository/verify.js";
import type { ShardResult } from "./records.js";

export interface NamedRepository extends RepositoryDefinition {
  readonly name: string;
}

/** What a snapshot is to hold. */
export interface SnapshotConfig {
  readonly indices: readonly string[];
  readonly ignoreUnavailable: boolean;
  readonly allowNoIndices: boolean;
  readonly expand: IndicesOptions["expand"];
  readonly includeGlobalState: boolean;
  readonly partial: boolean;
  readonly metadata?: JsonObject;
}

interface JobRequest {
  readonly id: string;
  readonly repository: string;
}

export interface CreateRequest extends JobRequest {
  readonly name: string;
  readonly config: SnapshotConfig;
  readonly policy?: string;
}

export interface CloneRequest extends JobRequest {
  readonly name: string;
  readonly source: SnapshotName;
  readonly indices: readonly string[];
}

export interface DeleteRequest extends JobRequest {
  readonly snapshots: readonly SnapshotName[];
  readonly policies?: readonly string[];
  readonly ignoresForeignMounts?: boolean;
}

export interface ShardOfJob {
  readonly jobId: string;
  readonly indexUuid: string;
  readonly shard: number;
}

export interface RestoreRequest extends JobRequest {
  readonly snapshot: string;
  /** Names and patterns, of indices and data streams. */
  readonly indices: readonly string[];
  readonly ignoreUnavailable: boolean;
  readonly rename?: { readonly pattern: string; readonly replacement: string };
  readonly includeAliases: boolean;
  /** A closed index is in the way, as an open one is. */
  readonly keepsClosed?: boolean;
  readonly includeGlobalState: boolean;
  readonly partial: boolean;
  readonly settings: SettingsUpdate;
  readonly ignoredSettings: readonly string[];
  /** Mounts the one index under this name, perhaps to take the place of another. */
  readonly mount?: Pick<IndexMetadata, "name" | "succeeds">;
}

/** The names that a restore would touch. */
export interface RestorePreview {
  readonly snapshotUuid: string;
  readonly sources: readonly string[];
  /** Indices, data streams and aliases. */
  readonly targets: readonly string[];
}

/** Of one index of a finished snapshot. Null for a shard that failed. */
export type IndexStats = readonly [index: string, shards: readonly (ShardSnapshotStats | null)[]];

// Changes.
export const putRepository = onceOnlyAction<NamedRepository>("put-repository");
export const deleteRepositories = onceOnlyAction<readonly string[]>("delete-repositories");
export const startSnapshot = onceOnlyAction<CreateRequest>("create-snapshot");
export const startClone = onceOnlyAction<CloneRequest>("clone-snapshot");
export const startDeletion = onceOnlyAction<DeleteRequest>("delete-snapshots");
export const shardSnapshotted = masterAction<ShardOfJob & { readonly result: ShardResult }>("shard-snapshotted");

// To the master, since a coordinator needs no access to a repository.
export const listSnapshots = defineAction<string, readonly SnapshotInfo[]>("snapshots/list");
export const readSnapshotStats = defineAction<{ repository: string; contents: string }, IndexStats[]>(
  "snapshots/stats",
);
export const cleanUpRepository = defineAction<string, Swept>("snapshots/clean-up");
export const checkIntegrity = defineAction<{ repository: string; readsAll: boolean }, Integrity>("snapshots/integrity");
/** Answers with the ids of the nodes that have passed. Without `everyNode` only the definition is checked. */
export const verifyRepository = defineAction<NamedRepository & { everyNode: boolean }, string[]>("snapshots/verify");
export const previewRestore = defineAction<RestoreRequest, RestorePreview>("snapshots/preview-restore");
/** With `snapshotUuid`, it restores no other snapshot of that name. */
export const startRestore = defineAction<RestoreRequest & { snapshotUuid?: string }, Committed>("snapshots/restore");

// To other nodes.
export const probeRepository = defineAction<NamedRepository & { probe: string | undefined }, void>("snapshots/probe");
export const runningUploads = defineAction<undefined, (ShardOfJob & { stats: ShardSnapshotStats })[]>(
  "snapshots/uploads",
);
