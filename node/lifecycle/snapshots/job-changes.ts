/** How jobs begin, advance and end, as pure changes of the cluster state. */
import { illegalArgument, TrawlError } from "../../base/errors.js";
import { checkBlocks } from "../../cluster/blocks.js";
import type { ChangeContext } from "../../cluster/change.js";
import type { ClusterState, IndexMetadata } from "../../cluster/cluster-state.js";
import { resolveIndices, resolveNames } from "../../cluster/index-resolver.js";
import { clusterSetting } from "../../cluster/settings/cluster-settings.js";
import { SNAPSHOT_JOBS, type CreateJob, type SnapshotJob } from "../../cluster/snapshot-jobs.js";
import { rowsOf, withoutRows, withRow } from "../../cluster/tables.js";
import { invalidSnapshotName } from "../../repository/write-snapshot.js";
import type { CloneRequest, CreateRequest, DeleteRequest, ShardOfJob } from "./actions.js";
import { notePolicyOutcome } from "./policy-records.js";
import * as records from "./records.js";
import { dependentIndices, snapshotSourceOf } from "./restore-progress.js";

const REMEMBERED_FAILURES = 32;
const FORBIDDEN = ["\\", "/", "*", "?", '"', "<", ">", "|", " ", ",", "#"];
const MAX_NAME_BYTES = 255;

/** What rules `name` out for a repository, a snapshot or a policy, if anything. */
export function snapshotNameProblem(name: string): string | undefined {
  if (name === "") return "cannot be empty";
  if (name.startsWith("_")) return "must not start with '_'";
  if (FORBIDDEN.some((character) => name.includes(character)) || /\s/.test(name)) {
    return `must not contain the following characters [${FORBIDDEN.join(", ")}]`;
  }
  return Buffer.byteLength(name) > MAX_NAME_BYTES ? `must not be longer than ${MAX_NAME_BYTES} bytes` : undefined;
}

export function jobsIn(state: ClusterState, repository: string): [id: string, job: SnapshotJob][] {
  return [...rowsOf(state, SNAPSHOT_JOBS)].filter(([, job]) => job.repository === repository);
}

export function isBeingDeleted(state: ClusterState, repository: string, snapshotUuid: string): boolean {
  return jobsIn(state, repository).some(
    ([, job]) => job.kind === "delete" && job.snapshots.some(({ uuid }) => uuid === snapshotUuid),
  );
}

function checkNewSnapshot(state: ClusterState, repository: string, name: string, context: ChangeContext): void {
  records.checkWritable(state, repository, "create snapshot in");
  const problem = snapshotNameProblem(name) ?? (name === name.toLowerCase() ? undefined : "must be lowercase");
  if (problem) throw invalidSnapshotName(repository, name, problem);
  if (jobsIn(state, repository).some(([, job]) => job.kind !== "delete" && job.name === name)) {
    throw invalidSnapshotName(repository, name, "snapshot with the same name is already in-progress");
  }
  const limit = Number(clusterSetting(state, context.nodeSettings, "snapshot.max_concurrent_operations"));
  if (rowsOf(state, SNAPSHOT_JOBS).size < limit) return;
  const reason = `Cannot start another operation, the limit [snapshot.max_concurrent_operations] of [${limit}] is reached`;
  throw records.concurrentOperation(repository, name, reason);
}

export function addSnapshotJob(state: ClusterState, request: CreateRequest, context: ChangeContext): ClusterState {
  const { id, repository, name, policy, config } = request;
  const { includeGlobalState, partial, metadata } = config;
  checkNewSnapshot(state, repository, name, context);
  const options = { ...config, forbidClosed: false, now: context.now };
  const resolved = resolveIndices(state, config.indices, options).filter(({ index }) => !isUnfinishedCopy(index));
  const indices = resolved.map(({ index }) => index);
  const named = resolveNames(state, config.indices, options);
  const dataStreams = resolved.flatMap(({ index: { dataStream }, aliases }) =>
    dataStream !== undefined && (named.has(dataStream) || aliases.length > 0) ? dataStream : [],
  );
  for (const index of indices) checkBlocks(state, index, "read");
  const lost = indices.flatMap((index) => lostShards(state, index).map((shard) => ({ index, shard })));
  if (lost.length > 0 && !partial) {
    const names = [...new Set(lost.map(({ index }) => index.name))].join(", ");
    throw new TrawlError(
      503,
      "snapshot_exception",
      `[${repository}:${name}] Indices don't have primary shards [${names}]`,
    );
  }
  const started = withRow(state, SNAPSHOT_JOBS, id, {
    kind: "create",
    repository,
    name,
    startedAt: context.now,
    indices: indices.map(({ name, uuid, numberOfShards }) => ({ name, uuid, shardCount: numberOfShards })),
    dataStreams: [...new Set(dataStreams)],
    includeGlobalState,
    partial,
    metadata,
    policy,
  });
  const result = { failure: "primary shard is not allocated" };
  return lost.reduce(
    (next, { index, shard }) => noteShard(next, { jobId: id, indexUuid: index.uuid, shard, result }),
    started,
  );
}

/**
 * It holds nothing that its source does not. A follower may wait for its leader for ever, and a snapshot that waited
 * with it would keep every other index from being deleted.
 */
function isUnfinishedCopy({ succeeds, following, inSync }: IndexMetadata): boolean {
  if (!following) return succeeds !== undefined;
  return following.replaces !== undefined || inSync.some((copies) => copies.length === 0);
}

function lostShards(state: ClusterState, { uuid }: IndexMetadata): number[] {
  return (state.routing.get(uuid) ?? []).flatMap(([primary], shard) => (primary.state === "unassigned" ? shard : []));
}

export function addCloneJob(state: ClusterState, { id, ...clone }: CloneRequest, context: ChangeContext): ClusterState {
  const { repository, source } = clone;
  checkNewSnapshot(state, repository, clone.name, context);
  if (isBeingDeleted(state, repository, source.uuid)) {
    throw records.concurrentOperation(repository, source.name, "cannot clone from snapshot that is being deleted");
  }
  return withRow(state, SNAPSHOT_JOBS, id, { kind: "clone", ...clone, startedAt: context.now });
}

/** Why a snapshot cannot be deleted now, if it cannot. */
export function deletionObstacle(state: ClusterState, repository: string, uuid: string): TrawlError | undefined {
  const clone = jobsIn(state, repository).find(([, job]) => job.kind === "clone" && job.source.uuid === uuid)?.[1];
  if (clone?.kind === "clone") {
    return records.concurrentOperation(
      repository,
      clone.source.name,
      "cannot delete snapshot while it is being cloned",
    );
  }
  // Under any name: two may be registered for one location.
  const index = dependentIndices(state).find((each) => snapshotSourceOf(each)?.snapshotUuid === uuid);
  const source = index && snapshotSourceOf(index);
  if (!source) return undefined;
  if (source.mounted) {
    const reason = `[${repository}:${source.snapshot}] cannot be deleted, as index [${index.name}] is mounted from it`;
    return new TrawlError(400, "snapshot_in_use_deletion_exception", reason);
  }
  return records.concurrentOperation(
    repository,
    source.snapshot,
    `cannot delete snapshot during a restore of [${index.name}]`,
  );
}

/** Snapshots that are still being made are aborted. */
export function addDeleteJob(state: ClusterState, { id, ...job }: DeleteRequest, context: ChangeContext): ClusterState {
  const { repository, snapshots } = job;
  records.checkWritable(state, repository, "delete snapshot from");
  let next = state;
  for (const { name, uuid } of snapshots) {
    const obstacle = deletionObstacle(state, repository, uuid);
    if (obstacle) throw obstacle;
    const aborted = new TrawlError(
      409,
      "snapshot_exception",
      `[${repository}:${name}] Snapshot was aborted by deletion`,
    );
    next = endJob(next, uuid, aborted, context);
  }
  const row = records.repositoryRow(state, repository);
  next = withRow(next, records.REPOSITORIES, repository, { ...row, deletions: row.deletions + 1 });
  return withRow(next, SNAPSHOT_JOBS, id, { kind: "delete", ...job, startedAt: context.now });
}

/** The first report about a shard counts. */
export function noteShard(
  state: ClusterState,
  { jobId, indexUuid, shard, result }: ShardOfJob & { readonly result: records.ShardResult },
): ClusterState {
  const job = rowsOf(state, SNAPSHOT_JOBS).get(jobId);
  if (job?.kind !== "create" || records.resultOf(state, jobId, indexUuid, shard)) return state;
  const index = job.indices.find(({ uuid }) => uuid === indexUuid);
  if (!index) throw illegalArgument(`snapshot [${job.name}] has no index [${indexUuid}]`);
  const shards = Array.from({ length: index.shardCount }, (_, each) =>
    each === shard ? result : (records.resultOf(state, jobId, indexUuid, each) ?? null),
  );
  return withRow(state, records.SHARD_RESULTS, records.resultsId(jobId, indexUuid), { shards });
}

export function unfinishedShards(state: ClusterState, jobId: string, job: CreateJob): ShardOfJob[] {
  return job.indices.flatMap(({ uuid: indexUuid, shardCount }) =>
    Array.from({ length: shardCount }, (_, shard) => ({ jobId, indexUuid, shard })).filter(
      ({ shard }) => !records.resultOf(state, jobId, indexUuid, shard),
    ),
  );
}

export function endJob(
  state: ClusterState,
  id: string,
  error: TrawlError | undefined,
  { now }: ChangeContext,
): ClusterState {
  const job = rowsOf(state, SNAPSHOT_JOBS).get(id);
  if (!job) return state;
  const results = job.kind === "create" ? job.indices.map(({ uuid }) => records.resultsId(id, uuid)) : [];
  const failures = results.flatMap(
    (each) =>
      rowsOf(state, records.SHARD_RESULTS)
        .get(each)
        ?.shards.flatMap((result) => result?.failure ?? []) ?? [],
  );
  const shortfall =
    failures.length > 0 ? `${failures.length} shards failed, the first with: ${failures[0]}` : undefined;
  let next = notePolicyOutcome(state, job, error?.message ?? shortfall, now);
  next = withoutRows(withRow(next, SNAPSHOT_JOBS, id, undefined), records.SHARD_RESULTS, results);
  if (!error) return next;
  const newestFirst = [...rowsOf(next, records.FAILED_JOBS)].sort(([, a], [, b]) => b.at - a.at);
  const forgotten = newestFirst.slice(REMEMBERED_FAILURES - 1).map(([each]) => each);
  const failure = { at: now, error: { ...error.toData(), stack: undefined } };
  return withRow(withoutRows(next, records.FAILED_JOBS, forgotten), records.FAILED_JOBS, id, failure);
}

/** What a snapshot that has failed has written is deleted, its entry too if that went in unheard. */
export function failJob(state: ClusterState, id: string, error: TrawlError, context: ChangeContext): ClusterState {
  const job = rowsOf(state, SNAPSHOT_JOBS).get(id);
  const ended = endJob(state, id, error, context);
  if (!job || job.kind === "delete") return ended;
  const { repository, name } = job;
  const deletion = { kind: "delete", repository, snapshots: [{ name, uuid: id }], startedAt: context.now } as const;
  return withRow(ended, SNAPSHOT_JOBS, context.newId(), deletion);
}
