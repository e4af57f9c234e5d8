import type { Dashboard } from "../dashboard.js";

const rate = (by: string, metric: string): string =>
  `sum by (${by}) (rate(trawl_operator_${metric}[$__rate_interval]))`;
const duration = (share: number): string =>
  `histogram_quantile(${share}, ${rate("le", "reconcile_duration_seconds_bucket")})`;
const condition = (name: string): string =>
  `max by (namespace, cluster) (trawl_operator_cluster_condition{condition="${name}"})`;
const CLUSTER = "{{namespace}}/{{cluster}}";

export const operator: Dashboard = {
  name: "operator",
  title: "Operator",
  headlines: [
    {
      title: "Leader",
      queries: { leader: "max(trawl_operator_leader) or vector(0)" },
      states: [
        ["none", "red"],
        ["elected", "green"],
      ],
    },
    { title: "Clusters", queries: { clusters: `count(${condition("Ready")})` } },
    { title: "Ready", queries: { ready: `sum(${condition("Ready")})` } },
    { title: "Degraded", queries: { degraded: `sum(${condition("Degraded")})` } },
  ],
  rows: {
    Clusters: [
      { title: "Ready", queries: { [CLUSTER]: condition("Ready") } },
      { title: "Progressing", queries: { [CLUSTER]: condition("Progressing") } },
      {
        title: "First certificate to expire",
        unit: "s",
        queries: {
          [CLUSTER]: "min by (namespace, cluster) (trawl_operator_certificate_expiry_timestamp_seconds) - time()",
        },
      },
    ],
    Reconciles: [
      { title: "By result", unit: "ops", queries: { "{{result}}": rate("result", "reconciles_total") } },
      { title: "Duration", unit: "s", queries: { p50: duration(0.5), p99: duration(0.99) } },
      {
        title: "Queue",
        queries: { waiting: "sum(trawl_operator_queue_depth)", running: "sum(trawl_operator_reconciles_running)" },
      },
      { title: "Steps", unit: "ops", queries: { "{{step}}: {{result}}": rate("step, result", "steps_total") } },
    ],
    Process: [
      {
        title: "Requests to Kubernetes",
        unit: "reqps",
        queries: { "{{method}} {{code}}": rate("method, code", "api_requests_total") },
      },
      {
        title: "Age of the caches",
        unit: "s",
        queries: { "{{resource}}": "max by (resource) (trawl_operator_cache_age_seconds)" },
      },
      { title: "Memory", unit: "bytes", queries: { "{{pod}}": 'process_resident_memory_bytes{job="trawl-operator"}' } },
      {
        title: "Cores in use",
        queries: { "{{pod}}": 'rate(process_cpu_seconds_total{job="trawl-operator"}[$__rate_interval])' },
      },
    ],
  },
};
