import type { Dashboard } from "../dashboard.js";
import { ONE_CLUSTER, quantile, rate, series, sum } from "../queries.js";

const colour = (status: string): string => `max(${series("cluster_health", `status="${status}"`)})`;

export const cluster: Dashboard = {
  name: "cluster",
  title: "Cluster",
  scope: ONE_CLUSTER,
  headlines: [
    {
      title: "Health",
      queries: { health: `${colour("yellow")} + 2 * ${colour("red")} or 3 + 0 * max(${series("master_known")})` },
      states: [
        ["green", "green"],
        ["yellow", "yellow"],
        ["red", "red"],
        ["no master", "red"],
      ],
    },
    { title: "Nodes", queries: { nodes: `max(${series("cluster_nodes")})` } },
    { title: "Indices", queries: { indices: `max(${series("cluster_indices")})` } },
    { title: "Documents", queries: { documents: sum("", "documents", 'role="primary"') } },
    { title: "Stored", unit: "bytes", description: "With replicas.", queries: { stored: sum("", "store_bytes") } },
    {
      title: "First certificate to expire",
      unit: "s",
      queries: { left: `min(${series("certificate_expiry_timestamp_seconds")}) - time()` },
    },
  ],
  rows: {
    Requests: [
      { title: "By API", unit: "reqps", queries: { "{{api}}": rate("api", "http_requests_total") } },
      { title: "By status", unit: "reqps", queries: { "{{status}}": rate("status", "http_requests_total") } },
      { title: "Connections", queries: { "{{pod}}": sum("pod", "http_connections") } },
    ],
    Shards: [
      { title: "Copies by state", queries: { "{{state}}": `max by (state) (${series("cluster_shards")})` } },
      { title: "Copies by node", queries: { "{{pod}}": sum("pod", "shard_copies") } },
      { title: "Recoveries", queries: { "{{pod}}": sum("pod", "recoveries_running") } },
      { title: "Left to recover", unit: "bytes", queries: { "{{pod}}": sum("pod", "recovery_remaining_bytes") } },
    ],
    Nodes: [
      { title: "Cores in use", queries: { "{{pod}}": rate("pod", "cpu_seconds_total") } },
      {
        title: "Main thread's delay, p99",
        unit: "s",
        queries: { "{{pod}}": quantile(0.99, "pod", "event_loop_delay_seconds") },
      },
      {
        title: "Disk in use",
        unit: "percentunit",
        queries: { "{{pod}}": `1 - ${sum("pod", "disk_available_bytes")} / ${sum("pod", "disk_size_bytes")}` },
      },
      {
        title: "Traffic between nodes",
        unit: "Bps",
        queries: { "{{pod}}": rate("pod", "transport_bytes_total", 'direction="sent"') },
      },
    ],
    Memory: [
      {
        title: "Resident, of the limit",
        unit: "percentunit",
        queries: { "{{pod}}": `${sum("pod", "memory_resident_bytes")} / ${sum("pod", "memory_limit_bytes")}` },
      },
      {
        title: "Pressure",
        unit: "percentunit",
        description: "At 100% a node admits nothing more.",
        queries: { "{{pod}}": sum("pod", "memory_pressure_ratio") },
      },
      { title: "By account", unit: "bytes", queries: { "{{account}}": sum("account", "memory_used_bytes") } },
      { title: "Refusals", unit: "ops", queries: { "{{account}}": rate("account", "memory_refusals_total") } },
    ],
    "Masters and etcd": [
      {
        title: "Leaders",
        queries: {
          "master: {{pod}}": `${series("master_elected")} == 1`,
          "etcd: {{pod}}": `${series("etcd_is_leader")} == 1`,
        },
      },
      { title: "Changes that wait", queries: { tasks: `max(${series("master_pending_tasks")})` } },
      { title: "Longest wait", unit: "s", queries: { wait: `max(${series("master_task_wait_seconds")})` } },
      {
        title: "Requests to etcd, p99",
        unit: "s",
        queries: { "{{request}}": quantile(0.99, "request", "etcd_request_duration_seconds") },
      },
      {
        title: "etcd's size",
        unit: "bytes",
        queries: { "{{pod}}": sum("pod", "etcd_size_bytes"), quota: `min(${series("etcd_quota_bytes")})` },
      },
      {
        title: "Age of etcd's last snapshot",
        unit: "s",
        queries: { "{{pod}}": sum("pod", "etcd_snapshot_age_seconds") },
      },
    ],
  },
};
