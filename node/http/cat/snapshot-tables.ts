import { repositoryRow } from "../../lifecycle/snapshots/records.js";
import { matchRepositories } from "../../lifecycle/snapshots/repository-changes.js";
import { stateOf, type ListedSnapshot } from "../../lifecycle/snapshots/snapshot-client.js";
import { requestedSnapshots } from "../routes/snapshots/get-snapshots.js";
import { durationOf, indexNamesOf, obstacleOf, shardCountsOf } from "../routes/snapshots/snapshot-json.js";
import { column, EXTRA, MILLIS, type CatTable } from "./table.js";

export const repositoriesTable: CatTable<{ readonly name: string; readonly type: string }> = {
  paths: ["/_cat/repositories"],
  privilege: "cluster:monitor_snapshot",
  columns: [
    column("id repoId", "repository name", (row) => row.name),
    column("type t", "repository type", (row) => row.type),
  ],
  rows: (_, { cluster: { state } }) =>
    matchRepositories(state, undefined).map((name) => ({ name, type: repositoryRow(state, name).type })),
};

type Row = ListedSnapshot & { readonly millis: number; readonly reason: string | undefined };

const epoch = (millis: number): string => String(Math.floor(millis / 1000));
const timeOfDay = (millis: number): string => new Date(millis).toISOString().slice(11, 19);
const endOf = (row: Row): number => (row.job ? 0 : row.endedAt);

/** It has no column for the repository: scripts read these by position. */
export const snapshotsTable: CatTable<Row> = {
  paths: ["/_cat/snapshots", "/_cat/snapshots/{repository}"],
  privilege: "cluster:monitor_snapshot",
  params: ["ignore_unavailable", "repository"],
  columns: [
    column("id snapshot", "snapshot name", (row) => row.name),
    column("status s", "how far it is", stateOf),
    column("start_epoch ste startEpoch", "start in seconds since 1970", (row) => epoch(row.startedAt)),
    column("start_time sti startTime", "start as a time of day", (row) => timeOfDay(row.startedAt)),
    column("end_epoch ete endEpoch", "end in seconds since 1970", (row) => epoch(endOf(row))),
    column("end_time eti endTime", "end as a time of day", (row) => timeOfDay(endOf(row))),
    column("duration dur", "how long it has taken", (row) => row.millis, MILLIS),
    column("indices i", "number of indices", (row) => indexNamesOf(row).length),
    column("successful_shards ss", "shards that it holds", (row) => shardCountsOf(row).successful),
    column("failed_shards fs", "shards that it lacks", (row) => shardCountsOf(row).failed),
    column("total_shards ts", "both together", (row) => shardCountsOf(row).total),
    column("reason r", "why it waits, or why a shard failed", (row) => row.reason, EXTRA),
  ],
  rows: async ({ params }, node) =>
    (await requestedSnapshots(params, node)).map((snapshot) => ({
      ...snapshot,
      millis: durationOf(snapshot, node.clock.now()),
      reason: snapshot.job ? obstacleOf(node.cluster.state, snapshot) : snapshot.failures.at(0)?.reason,
    })),
};
