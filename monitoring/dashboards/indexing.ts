import type { Dashboard } from "../dashboard.js";
import { ONE_CLUSTER, percentiles, quantile, rate, series, sum } from "../queries.js";

const BULKS = 'api="_bulk"';
const PRIMARIES = 'role="primary"';
const WRITES = 'share="write"';

export const indexing: Dashboard = {
  name: "indexing",
  title: "Indexing",
  scope: ONE_CLUSTER,
  headlines: [
    { title: "Documents", unit: "wps", queries: { documents: rate("", "indexed_documents_total", PRIMARIES) } },
    {
      title: "Bulk latency, p99",
      unit: "s",
      queries: { p99: quantile(0.99, "", "http_request_duration_seconds", BULKS) },
    },
    { title: "Documents refused", unit: "wps", queries: { refused: rate("", "documents_rejected_total") } },
    {
      title: "Replication lag",
      description: "In operations.",
      queries: { lag: `max(${series("replication_lag_operations")})` },
    },
  ],
  rows: {
    Throughput: [
      {
        title: "Documents",
        unit: "wps",
        queries: {
          "written to a {{role}}": rate("role", "indexed_documents_total"),
          deleted: rate("", "deleted_documents_total", PRIMARIES),
        },
      },
      { title: "Documents by node", unit: "wps", queries: { "{{pod}}": rate("pod", "indexed_documents_total") } },
      {
        title: "Bulks by status",
        unit: "reqps",
        queries: { "{{status}}": rate("status", "http_requests_total", BULKS) },
      },
      { title: "Bulk latency", unit: "s", queries: percentiles("http_request_duration_seconds", BULKS) },
    ],
    "Back-pressure": [
      {
        title: "Admission",
        unit: "reqps",
        queries: {
          admitted: rate("", "admission_admitted_total", WRITES),
          delayed: rate("", "admission_delayed_total", WRITES),
          rejected: rate("", "admission_rejected_total", WRITES),
        },
      },
      {
        title: "Documents refused",
        unit: "wps",
        queries: { "{{reason}}": rate("reason", "documents_rejected_total") },
      },
      { title: "Write queue", queries: { "{{pod}}": sum("pod", "worker_queue", 'pool="write"') } },
      { title: "Threads busy writing", queries: { "{{pod}}": rate("pod", "indexing_seconds_total") } },
      {
        title: "Copies held back",
        description: "By merges that are behind.",
        queries: { "{{pod}}": rate("pod", "indexing_throttled_seconds_total") },
      },
      {
        title: "Replication lag",
        description: "In operations.",
        queries: { "{{pod}}": sum("pod", "replication_lag_operations") },
      },
    ],
    Segments: [
      {
        title: "Refreshes and flushes",
        unit: "ops",
        queries: { refreshes: rate("", "refreshes_total"), flushes: rate("", "flushes_total") },
      },
      { title: "Threads busy refreshing", queries: { "{{pod}}": rate("pod", "refresh_seconds_total") } },
      { title: "Segments", queries: { "{{pod}}": sum("pod", "segments") } },
      { title: "Merged", unit: "Bps", queries: { "{{pod}}": rate("pod", "merged_bytes_total") } },
      { title: "Merges running", queries: { "{{pod}}": sum("pod", "merges_running") } },
      {
        title: "Translog",
        unit: "bytes",
        queries: { kept: sum("", "translog_bytes"), uncommitted: sum("", "translog_uncommitted_bytes") },
      },
    ],
  },
};
