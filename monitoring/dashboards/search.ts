import type { Dashboard } from "../dashboard.js";
import { ONE_CLUSTER, percentiles, quantile, rate, sum } from "../queries.js";

const SEARCHES = 'api=~"_search|_msearch|_count"';
const SHARE = 'share="search"';
const LATENCY = "http_request_duration_seconds";

export const search: Dashboard = {
  name: "search",
  title: "Search",
  scope: ONE_CLUSTER,
  headlines: [
    { title: "Searches", unit: "reqps", queries: { searches: rate("", "http_requests_total", SEARCHES) } },
    { title: "Latency, p50", unit: "s", queries: { p50: quantile(0.5, "", LATENCY, SEARCHES) } },
    { title: "Latency, p99", unit: "s", queries: { p99: quantile(0.99, "", LATENCY, SEARCHES) } },
    {
      title: "Failed or refused",
      unit: "reqps",
      queries: { failed: rate("", "http_requests_total", `${SEARCHES}, status=~"429|5.."`) },
    },
  ],
  rows: {
    Coordinators: [
      {
        title: "Searches by status",
        unit: "reqps",
        queries: { "{{status}}": rate("status", "http_requests_total", SEARCHES) },
      },
      { title: "Latency", unit: "s", queries: percentiles(LATENCY, SEARCHES) },
      {
        title: "Phases, p50",
        unit: "s",
        queries: { "{{phase}}": quantile(0.5, "phase", "search_phase_duration_seconds") },
      },
      {
        title: "Phases, p99",
        unit: "s",
        queries: { "{{phase}}": quantile(0.99, "phase", "search_phase_duration_seconds") },
      },
      {
        title: "Admission",
        unit: "reqps",
        queries: {
          admitted: rate("", "admission_admitted_total", SHARE),
          delayed: rate("", "admission_delayed_total", SHARE),
          rejected: rate("", "admission_rejected_total", SHARE),
        },
      },
      {
        title: "In flight",
        queries: { running: sum("", "admission_running", SHARE), waiting: sum("", "admission_waiting", SHARE) },
      },
    ],
    Shards: [
      {
        title: "Operations",
        unit: "ops",
        queries: {
          queries: rate("", "shard_queries_total"),
          fetches: rate("", "shard_fetches_total"),
          gets: rate("", "gets_total"),
        },
      },
      { title: "Queries by node", unit: "ops", queries: { "{{pod}}": rate("pod", "shard_queries_total") } },
      {
        title: "Mean time of a query",
        unit: "s",
        queries: { "{{pod}}": `${rate("pod", "shard_query_seconds_total")} / ${rate("pod", "shard_queries_total")}` },
      },
      { title: "Search queue", queries: { "{{pod}}": sum("pod", "worker_queue", 'pool="search"') } },
      { title: "Open contexts", queries: { "{{pod}}": sum("pod", "search_contexts") } },
      {
        title: "Memory",
        unit: "bytes",
        queries: {
          "{{account}}": sum("account", "memory_used_bytes", 'account=~"caches|aggregations|reader_contexts|replies"'),
        },
      },
    ],
  },
};
