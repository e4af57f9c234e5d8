import { indexNotFound } from "../../../base/errors.js";
import type { JsonObject } from "../../../base/json.js";
import { sumBy } from "../../../base/sum.js";
import { isDataNode } from "../../../cluster/allocation/tiers.js";
import { queryMaster } from "../../../cluster/master-actions.js";
import type { DeleteJob } from "../../../cluster/snapshot-jobs.js";
import { withTimeout } from "../../../cluster/waiting.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { readSnapshotStats, runningUploads } from "../../../lifecycle/snapshots/actions.js";
import { jobsIn } from "../../../lifecycle/snapshots/job-changes.js";
import { resultOf } from "../../../lifecycle/snapshots/records.js";
import { matchRepositories, selectNames } from "../../../lifecycle/snapshots/repository-changes.js";
import { runningSnapshots, stateOf, type ListedSnapshot } from "../../../lifecycle/snapshots/snapshot-client.js";
import type { ShardSnapshotStats } from "../../../repository/format.js";
import { withUnits } from "../../human-units.js";
import { MASTER_PARAMS } from "../../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";
import { requestedSnapshots } from "./get-snapshots.js";
import { durationOf, includesGlobalState, indexNamesOf, obstacleOf } from "./snapshot-json.js";

const ANSWER_MILLIS = 5000;

interface ShardStatus {
  readonly stage: "INIT" | "STARTED" | "DONE" | "FAILURE";
  readonly stats?: ShardSnapshotStats;
  readonly node?: string;
  readonly reason?: string;
}

/** By job, index and shard. A node that does not answer leaves its shards at `INIT`. */
async function uploadsNow({ cluster, clock, transport }: NodeServices): Promise<Map<string, ShardStatus>> {
  const uploads = new Map<string, ShardStatus>();
  const ask = async (node: string): Promise<void> => {
    const running = await withTimeout(clock, ANSWER_MILLIS, (signal) =>
      transport.send(node, runningUploads, undefined, signal),
    );
    for (const { jobId, indexUuid, shard, stats } of running) {
      const millis = Math.max(0, clock.now() - stats.startedAt);
      uploads.set(`${jobId}/${indexUuid}/${shard}`, { stage: "STARTED", node, stats: { ...stats, millis } });
    }
  };
  await Promise.allSettled([...cluster.state.nodes.values()].filter(isDataNode).map(({ id }) => ask(id)));
  return uploads;
}

async function shardsOf(
  node: NodeServices,
  snapshot: ListedSnapshot,
  uploads: ReadonlyMap<string, ShardStatus>,
): Promise<(readonly [index: string, shards: ShardStatus[]])[]> {
  if (!snapshot.job) {
    const { repository, contents, failures } = snapshot;
    return (await queryMaster(node, readSnapshotStats, { repository, contents })).map(([name, shards]) => [
      name,
      shards.map((stats, number) => {
        const failure = failures.find(({ index, shard }) => index === name && shard === number);
        return stats ? { stage: "DONE", stats } : { stage: "FAILURE", node: failure?.nodeId, reason: failure?.reason };
      }),
    ]);
  }
  if (snapshot.job.kind === "clone") return [];
  return snapshot.job.indices.map(({ name, uuid, shardCount }) => [
    name,
    Array.from({ length: shardCount }, (_, shard): ShardStatus => {
      const result = resultOf(node.cluster.state, snapshot.uuid, uuid, shard);
      if (!result) return uploads.get(`${snapshot.uuid}/${uuid}/${shard}`) ?? { stage: "INIT" };
      if (result.failure === undefined) return { stage: "DONE", node: result.nodeId, stats: result.stats };
      return { stage: "FAILURE", node: result.nodeId, reason: result.failure };
    }),
  ]);
}

function describeStats(shards: readonly ShardStatus[]): JsonObject {
  const all = shards.flatMap(({ stats }) => stats ?? []);
  const sum = (part: "total" | "incremental" | "processed"): { file_count: number; size_in_bytes: number } => ({
    file_count: sumBy(all, (stats) => stats[part].files),
    size_in_bytes: sumBy(all, (stats) => stats[part].bytes),
  });
  const [incremental, processed] = [sum("incremental"), sum("processed")];
  const start = all.reduce((least, { startedAt }) => Math.min(least, startedAt), all.at(0)?.startedAt ?? 0);
  return {
    incremental,
    processed: processed.file_count === incremental.file_count ? undefined : processed,
    total: sum("total"),
    start_time_in_millis: start,
    time_in_millis: all.reduce((most, { startedAt, millis }) => Math.max(most, startedAt + millis - start), 0),
  };
}

function countStages(shards: readonly ShardStatus[]): JsonObject {
  const at = (wanted: ShardStatus["stage"]): number => shards.filter(({ stage }) => stage === wanted).length;
  const [initializing, started, done, failed] = [at("INIT"), at("STARTED"), at("DONE"), at("FAILURE")];
  return { initializing, started, finalizing: 0, done, failed, total: shards.length };
}

function describeIndex(shards: readonly ShardStatus[]): JsonObject {
  const described = shards.map((shard) => ({ ...shard, stats: describeStats([shard]) }));
  return {
    shards_stats: countStages(shards),
    stats: describeStats(shards),
    shards: Object.fromEntries(described.entries()),
  };
}

function describeDeletion({ repository, snapshots, startedAt, trouble }: DeleteJob): JsonObject {
  return {
    repository,
    snapshots: snapshots.map(({ name }) => name),
    start_time_in_millis: startedAt,
    reason: trouble?.reason,
  };
}

async function status({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { state } = node.cluster;
  const listed = params.list("snapshot")
    ? await requestedSnapshots(params, node)
    : matchRepositories(state, params.list("repository")).flatMap((name) => runningSnapshots(state, name));
  const uploads = listed.some(({ job }) => job) ? await uploadsNow(node) : new Map<string, ShardStatus>();
  const snapshots = [];
  for (const snapshot of listed) {
    const wanted = selectNames(indexNamesOf(snapshot), params.list("indices") ?? [], (name) => {
      if (!params.boolean("ignore_unavailable")) throw indexNotFound(name);
    });
    const indices = (await shardsOf(node, snapshot, uploads)).filter(([name]) => wanted.includes(name));
    const all = indices.flatMap(([, shards]) => shards);
    const time = { start_time_in_millis: snapshot.startedAt, time_in_millis: durationOf(snapshot, node.clock.now()) };
    snapshots.push({
      snapshot: snapshot.name,
      repository: snapshot.repository,
      uuid: snapshot.uuid,
      state: snapshot.job ? "STARTED" : stateOf(snapshot),
      reason: obstacleOf(node.cluster.state, snapshot),
      include_global_state: includesGlobalState(snapshot),
      shards_stats: countStages(all),
      stats: { ...describeStats(all), ...time },
      indices: Object.fromEntries(indices.map(([name, shards]) => [name, describeIndex(shards)])),
    });
  }
  const deletions = (params.list("snapshot") ? [] : matchRepositories(state, params.list("repository")))
    .flatMap((repository) => jobsIn(state, repository))
    .flatMap(([, job]) => (job.kind === "delete" ? [describeDeletion(job)] : []));
  return { json: withUnits(params, { snapshots, deletions: deletions.length > 0 ? deletions : undefined }) };
}

export const snapshotStatusRoute: Route = {
  methods: ["GET"],
  privilege: "cluster:monitor_snapshot",
  paths: [
    "/_snapshot/_status",
    "/_snapshot/{repository}/_status",
    "/_snapshot/{repository}/{snapshot}/_status",
    "/_snapshot/{repository}/{snapshot}/{indices}/_status",
  ],
  params: [...MASTER_PARAMS, "ignore_unavailable"],
  handle: status,
};
