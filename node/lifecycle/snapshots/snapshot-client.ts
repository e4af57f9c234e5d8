/** Snapshots as any node asks for them: routes, schedules and lifecycle policies. */
import { TrawlError } from "../../base/errors.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import { askMaster, queryMaster, type MasterClient } from "../../cluster/master-actions.js";
import { SNAPSHOT_JOBS, type CloneJob, type CreateJob } from "../../cluster/snapshot-jobs.js";
import { rowsOf } from "../../cluster/tables.js";
import type { SnapshotInfo } from "../../repository/format.js";
import { checkNameIsFree } from "../../repository/write-snapshot.js";
import { listSnapshots, startSnapshot, type CreateRequest } from "./actions.js";
import { jobsIn } from "./job-changes.js";
import { FAILED_JOBS } from "./records.js";

export interface RunningSnapshot {
  readonly repository: string;
  readonly name: string;
  readonly uuid: string;
  readonly startedAt: number;
  readonly job: CreateJob | CloneJob;
}

export type ListedSnapshot =
  RunningSnapshot | (SnapshotInfo & { readonly repository: string; readonly job?: undefined });

export function runningSnapshots(state: ClusterState, repository: string): RunningSnapshot[] {
  return jobsIn(state, repository).flatMap(([uuid, job]) =>
    job.kind === "delete" ? [] : { repository, name: job.name, uuid, startedAt: job.startedAt, job },
  );
}

/** Finished and running, oldest first. One counts as running until its job is over, as it holds on to its indices. */
export async function snapshotsIn(
  client: MasterClient,
  repository: string,
  timeout?: number,
): Promise<ListedSnapshot[]> {
  // In this order, one that finishes in between is in both lists rather than in neither.
  const earlier = runningSnapshots(client.cluster.state, repository);
  const finished = await queryMaster(client, listSnapshots, repository, timeout);
  const byUuid = new Map<string, ListedSnapshot>();
  const later = runningSnapshots(client.cluster.state, repository);
  for (const each of [...earlier, ...finished, ...later]) byUuid.set(each.uuid, { ...each, repository });
  return [...byUuid.values()].sort((a, b) => a.startedAt - b.startedAt || (a.name < b.name ? -1 : 1));
}

/** Enough to choose these names from. Running snapshots can so be watched and aborted while the repository is down. */
export async function snapshotsFor(
  client: MasterClient,
  repository: string,
  names: readonly string[],
  timeout?: number,
): Promise<ListedSnapshot[]> {
  const running = runningSnapshots(client.cluster.state, repository);
  const isRunning = (name: string): boolean => name === "_current" || running.some((each) => each.name === name);
  return names.length > 0 && names.every(isRunning) ? running : snapshotsIn(client, repository, timeout);
}

export function stateOf(snapshot: ListedSnapshot): "IN_PROGRESS" | "PARTIAL" | "SUCCESS" {
  if (snapshot.job) return "IN_PROGRESS";
  return snapshot.failures.length > 0 ? "PARTIAL" : "SUCCESS";
}

/** Returns once the job is in the cluster state. */
export async function beginCreating(client: MasterClient, request: CreateRequest, timeout?: number): Promise<void> {
  const { repository, name } = request;
  checkNameIsFree(repository, await queryMaster(client, listSnapshots, repository, timeout), name);
  await askMaster(client, startSnapshot, request, timeout);
}

/** The first state in which `isOver` holds. Giving up the wait leaves the work running. */
export async function stateWhen(
  { cluster }: MasterClient,
  isOver: (state: ClusterState) => boolean,
  signal?: AbortSignal,
): Promise<ClusterState> {
  const state = await cluster.waitFor((each) => isOver(each) || cluster.hasLeft === true, Infinity, signal);
  if (state && isOver(state)) return state;
  throw new TrawlError(503, "node_closed_exception", "this node has stopped waiting, but the operation goes on");
}

/** Throws if the job fails. */
export async function jobEnded(client: MasterClient, id: string, signal?: AbortSignal): Promise<void> {
  const state = await stateWhen(client, (each) => !rowsOf(each, SNAPSHOT_JOBS).has(id), signal);
  const failure = rowsOf(state, FAILED_JOBS).get(id);
  if (failure) throw TrawlError.fromData(failure.error);
}
