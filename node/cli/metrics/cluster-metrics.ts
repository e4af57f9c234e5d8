import { parseBytes, parseDuration } from "../../base/units.js";
import type { Settings } from "../../base/settings.js";
import { ETCD_REQUESTS } from "../../base/timings.js";
import type { MemberMaintenance } from "../../cluster/etcd/etcd-maintenance.js";
import { dataNodeCount, healthOf, STATUSES, type Health } from "../../cluster/health.js";
import { pendingTasks } from "../../cluster/master-actions.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { lastSnapshotTime } from "../etcd/snapshots.js";
import { byKey, type MetricSet } from "./metric-set.js";
import { Sampled } from "./sampled.js";

/** Only the elected master shows what is true of the whole cluster, so that no sum counts it twice. */
export function addClusterMetrics(metrics: MetricSet, { cluster, transport }: NodeServices): void {
  const isElected = (): boolean => cluster.state.masterNodeId === transport.localNodeId;
  const queue = new Sampled(() => transport.send(transport.localNodeId, pendingTasks, undefined));
  let health: Health | undefined;
  metrics.beforeScrape(() => {
    health = isElected() ? healthOf(cluster.state, [...cluster.state.indices.values()]) : undefined;
    return queue.refresh();
  });

  metrics.add("master_known", "1 if this node follows a master, or is it.", () =>
    Number(cluster.state.masterNodeId !== undefined),
  );
  metrics.add("master_elected", "1 if this node is the elected master.", () => Number(isElected()));
  metrics.addBy("status", "cluster_health", "1 for the cluster's colour, and 0 for the others.", () =>
    byKey(STATUSES, (status) => health && Number(health.status === status)),
  );
  metrics.addBy("state", "cluster_shards", "Copies of shards. One that is relocating is also active.", () =>
    byKey(["active", "relocating", "initializing", "unassigned"], (state) => health?.[`${state}_shards`]),
  );
  metrics.add("cluster_nodes", "Members of the cluster.", () => health && cluster.state.nodes.size);
  metrics.add("cluster_data_nodes", "Those that hold shards.", () => health && dataNodeCount(cluster.state));
  metrics.add("cluster_indices", "Indices, open or closed.", () => health && cluster.state.indices.size);
  metrics.add("cluster_state_version", "Rises by 1 with each commit.", () => health && cluster.state.version);
  metrics.add("master_pending_tasks", "Changes that wait for the master.", () => queue.value?.count);
  metrics.add(
    "master_task_wait_seconds",
    "How long the oldest has waited.",
    () => queue.value && queue.value.longestWaitMillis / 1000,
  );
}

/** About the member beside this master. */
export function addEtcdMetrics(metrics: MetricSet, settings: Settings, member: MemberMaintenance): void {
  const condition = new Sampled(() => member.condition());
  metrics.beforeScrape(() => condition.refresh());
  const flag = (name: "hasLeader" | "isLeader" | "isOutOfSpace") => () =>
    condition.value && Number(condition.value[name]);
  metrics.add("etcd_up", "1 if the member answers.", () => Number(condition.value !== undefined));
  metrics.add("etcd_has_leader", "1 if it knows of a leader.", flag("hasLeader"));
  metrics.add("etcd_is_leader", "1 if it is etcd's leader.", flag("isLeader"));
  metrics.add("etcd_out_of_space", "1 while etcd refuses writes for want of space.", flag("isOutOfSpace"));
  metrics.add("etcd_size_bytes", "Its database's file.", () => condition.value?.sizeBytes);
  metrics.add("etcd_used_bytes", "What defragmenting would leave of it.", () => condition.value?.usedBytes);
  metrics.add("etcd_quota_bytes", "The setting etcd.quota.", () =>
    parseBytes(String(settings["etcd.quota"]), "etcd.quota"),
  );
  metrics.watch(ETCD_REQUESTS, "request", "etcd_request_duration_seconds", "This master's requests to etcd.");
  metrics.add("etcd_snapshot_age_seconds", "Since the last snapshot on this volume.", () => {
    const time = lastSnapshotTime(settings);
    return time === undefined ? undefined : (Date.now() - time) / 1000;
  });
  const interval = parseDuration(String(settings["etcd.snapshots.interval"]), "etcd.snapshots.interval");
  metrics.add("etcd_snapshot_interval_seconds", "The setting etcd.snapshots.interval, unless it is off.", () =>
    interval > 0 ? interval / 1000 : undefined,
  );
}
