import type { JsonObject } from "../../../base/json.js";
import type { ClusterState } from "../../../cluster/cluster-state.js";
import { CREATED_VERSION } from "../../../cluster/metadata/create-index.js";
import { unfinishedShards } from "../../../lifecycle/snapshots/job-changes.js";
import { stateOf, type ListedSnapshot } from "../../../lifecycle/snapshots/snapshot-client.js";
import { ELASTICSEARCH_VERSION } from "../nodes/identity.js";

export function indexNamesOf(snapshot: ListedSnapshot): readonly string[] {
  if (!snapshot.job) return snapshot.indices;
  return snapshot.job.kind === "clone" ? snapshot.job.indices : snapshot.job.indices.map(({ name }) => name);
}

/** As in Elasticsearch, they are zero until the snapshot is finished. */
export function shardCountsOf(snapshot: ListedSnapshot): Record<"total" | "failed" | "successful", number> {
  const [total, failed] = snapshot.job ? [0, 0] : [snapshot.shardCount, snapshot.failures.length];
  return { total, failed, successful: total - failed };
}

export function metadataOf(snapshot: ListedSnapshot): JsonObject | undefined {
  if (!snapshot.job) return snapshot.metadata;
  return snapshot.job.kind === "create" ? snapshot.job.metadata : undefined;
}

export function includesGlobalState(snapshot: ListedSnapshot): boolean | undefined {
  if (!snapshot.job) return snapshot.includeGlobalState;
  return snapshot.job.kind === "create" ? snapshot.job.includeGlobalState : undefined;
}

export function durationOf(snapshot: ListedSnapshot, now: number): number {
  return Math.max(0, (snapshot.job ? now : snapshot.endedAt) - snapshot.startedAt);
}

/** What holds a running snapshot up, if anything does. */
export function obstacleOf(state: ClusterState, { job, uuid }: ListedSnapshot): string | undefined {
  if (job?.trouble) return `attempt ${job.trouble.attempts} failed and will be repeated: ${job.trouble.reason}`;
  if (job?.kind !== "create") return undefined;
  const waiting = unfinishedShards(state, uuid, job).find(
    ({ indexUuid, shard }) => state.routing.get(indexUuid)?.[shard][0].state !== "started",
  );
  const index = job.indices.find((each) => each.uuid === waiting?.indexUuid);
  return waiting && `waiting for the primary of shard [${index?.name}][${waiting.shard}] to start`;
}

export function describeBriefly(snapshot: ListedSnapshot): JsonObject {
  const { job } = snapshot;
  return {
    snapshot: snapshot.name,
    uuid: snapshot.uuid,
    repository: snapshot.repository,
    indices: indexNamesOf(snapshot),
    data_streams: job ? (job.kind === "create" ? job.dataStreams : []) : snapshot.dataStreams,
    state: stateOf(snapshot),
  };
}

export function describeSnapshot(state: ClusterState, snapshot: ListedSnapshot, now: number): JsonObject {
  const endedAt = snapshot.job ? undefined : snapshot.endedAt;
  return {
    ...describeBriefly(snapshot),
    version_id: Number(CREATED_VERSION),
    version: ELASTICSEARCH_VERSION,
    include_global_state: includesGlobalState(snapshot),
    metadata: metadataOf(snapshot),
    reason: obstacleOf(state, snapshot),
    start_time: new Date(snapshot.startedAt).toISOString(),
    start_time_in_millis: snapshot.startedAt,
    end_time: endedAt && new Date(endedAt).toISOString(),
    end_time_in_millis: endedAt ?? 0,
    duration_in_millis: durationOf(snapshot, now),
    failures: (snapshot.job ? [] : snapshot.failures).map(({ index, indexUuid, shard, nodeId, reason }) => ({
      index,
      index_uuid: indexUuid,
      shard_id: shard,
      reason,
      node_id: nodeId,
      status: "INTERNAL_SERVER_ERROR",
    })),
    shards: shardCountsOf(snapshot),
    feature_states: [],
  };
}
