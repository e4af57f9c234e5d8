/** What a rollup keeps in the cluster state, and how it begins and ends there. All of it is pure. */
import { illegalArgument, indexNotFound, type ErrorData } from "../../base/errors.js";
import type { ChangeContext } from "../../cluster/change.js";
import { withIndices, type ClusterState, type IndexMetadata } from "../../cluster/cluster-state.js";
import { withHidden } from "../../cluster/data-streams.js";
import { indicesByUuid } from "../../cluster/index-lookup.js";
import { isHidden } from "../../cluster/index-resolver.js";
import { onceOnlyAction } from "../../cluster/master-actions.js";
import { insertIndex } from "../../cluster/metadata/create-index.js";
import { removeIndices } from "../../cluster/metadata/index-lifecycle.js";
import { defineTable, rowsOf, withRow } from "../../cluster/tables.js";
import { checkSource, INTERVAL, newTarget, SOURCE_UUID, STATUS } from "./target.js";

/** A row's place in the order in which a shard's rows are made. */
export type RowKey = { readonly time: string; readonly series: string };

export interface ShardProgress {
  readonly rows: number;
  /** The last row that is known to be written. Nothing before the first page. */
  readonly after?: RowKey;
  readonly isDone?: boolean;
}

export interface RollupJob {
  readonly source: string;
  readonly sourceUuid: string;
  readonly target: string;
  readonly shards: readonly ShardProgress[];
  readonly waitingFor?: string;
  /** The job has stopped for good. */
  readonly failure?: ErrorData;
}

export interface RollupRequest {
  readonly sourceUuid: string;
  readonly name: string;
  /** As the user wrote it. */
  readonly interval: string;
}

/** By the target's UUID. A job that has succeeded has no row. */
export const ROLLUPS = defineTable<RollupJob>("rollups");

export const startRollup = onceOnlyAction<RollupRequest>("start-rollup");

/** The same request again joins the job that runs, accepts its result, or starts afresh after a failure. */
export function addRollup(before: ClusterState, request: RollupRequest, context: ChangeContext): ClusterState {
  const [source] = indicesByUuid(before, [request.sourceUuid]);
  const existing = before.indices.get(request.name);
  let state = before;
  if (
    existing?.settings[SOURCE_UUID] === source.uuid &&
    existing.settings[INTERVAL] === request.interval &&
    !existing.succeeds
  ) {
    const job = rowsOf(state, ROLLUPS).get(existing.uuid);
    if (existing.settings[STATUS] === "success" || (job && !job.failure)) return state;
    state = removeIndices(state, { indexUuids: [existing.uuid] });
  }
  checkSource(source, request.interval);
  const target = newTarget(source, request.name, request.interval, context);
  const shards = source.inSync.map(() => ({ rows: 0 }));
  const job = { source: source.name, sourceUuid: source.uuid, target: target.name, shards };
  return withRow(insertIndex(state, target, context), ROLLUPS, target.uuid, job);
}

/** Nothing if it has been deleted, which is how a job is cancelled. */
export function targetOf(state: ClusterState, uuid: string, job: RollupJob): IndexMetadata | undefined {
  const target = state.indices.get(job.target);
  return target?.uuid === uuid ? target : undefined;
}

/** Throws if its documents are gone, or may have changed. */
export function sourceOf(state: ClusterState, job: RollupJob, target: IndexMetadata): IndexMetadata {
  const source = state.indices.get(job.source);
  if (source?.uuid !== job.sourceUuid)
    throw illegalArgument(`[${job.source}] has been deleted`, indexNotFound(job.source));
  checkSource(source, String(target.settings[INTERVAL]));
  return source;
}

function withStatus(index: IndexMetadata, status: "success" | "failed"): IndexMetadata {
  return { ...index, settings: { ...index.settings, [STATUS]: status }, settingsVersion: index.settingsVersion + 1 };
}

/** A successor stays hidden until its swap. */
export function succeed(state: ClusterState, target: IndexMetadata, job: RollupJob): ClusterState {
  const hidden = isHidden(sourceOf(state, job, target)) || target.succeeds !== undefined;
  return withRow(
    withIndices(state, [withStatus(withHidden(target, hidden), "success")]),
    ROLLUPS,
    target.uuid,
    undefined,
  );
}

export function fail(state: ClusterState, target: IndexMetadata, job: RollupJob, failure: ErrorData): ClusterState {
  const failed = { ...job, waitingFor: undefined, failure };
  return withRow(withIndices(state, [withStatus(target, "failed")]), ROLLUPS, target.uuid, failed);
}
