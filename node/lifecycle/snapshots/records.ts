/** The tables of the cluster state that snapshots use, besides that of their jobs. */
import { TrawlError, type ErrorData } from "../../base/errors.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import { defineTable, rowsOf } from "../../cluster/tables.js";
import { repositoryError } from "../../repository/blob-store.js";
import type { ShardSnapshotStats } from "../../repository/format.js";
import { repositoryOptions, type RepositoryDefinition } from "../../repository/repository.js";

export interface RepositoryRow extends RepositoryDefinition {
  /** How many deletions have begun. A restore that was prepared before one may name blobs that are gone. */
  readonly deletions: number;
}

export const REPOSITORIES = defineTable<RepositoryRow>("repositories");

export type ShardResult = { readonly nodeId?: string } & (
  | { readonly blob: string; readonly stats: ShardSnapshotStats; readonly failure?: undefined }
  | { readonly failure: string }
);

/** By job and index, so that a shard's report rewrites one small row. Null for a shard that is not done. */
export const SHARD_RESULTS = defineTable<{ readonly shards: readonly (ShardResult | null)[] }>("snapshot-shards");

/** The latest jobs that failed, by id, for whoever waits for one. */
export const FAILED_JOBS = defineTable<{ readonly at: number; readonly error: ErrorData }>("snapshot-failures");

export function resultsId(jobId: string, indexUuid: string): string {
  return `${jobId}/${indexUuid}`;
}

export function resultOf(
  state: ClusterState,
  jobId: string,
  indexUuid: string,
  shard: number,
): ShardResult | undefined {
  return rowsOf(state, SHARD_RESULTS).get(resultsId(jobId, indexUuid))?.shards[shard] ?? undefined;
}

export function repositoryMissing(name: string): TrawlError {
  return new TrawlError(404, "repository_missing_exception", `[${name}] missing`);
}

export function repositoryRow(state: ClusterState, name: string): RepositoryRow {
  const row = rowsOf(state, REPOSITORIES).get(name);
  if (!row) throw repositoryMissing(name);
  return row;
}

/** `doing` completes "cannot ...". */
export function checkWritable(state: ClusterState, name: string, doing: string): void {
  if (!repositoryOptions(repositoryRow(state, name)).isReadOnly) return;
  throw repositoryError(name, `cannot ${doing} a readonly repository`, 400);
}

export function concurrentOperation(repository: string, snapshot: string, problem: string): TrawlError {
  return new TrawlError(503, "concurrent_snapshot_execution_exception", `[${repository}:${snapshot}] ${problem}`);
}
