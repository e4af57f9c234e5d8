/** Each case gives the series of a sick cluster and of a well one. The alert must fire for the first alone. */
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ALERTS, ALERTS_FILE } from "../support/alert-rules.js";
import { scratchDirectory } from "../support/start-node.js";

/** The values are in promtool's notation, one a minute. A number stays as it is, and `+N` rises by N from 0. */
type Values = number | string;
type Series = readonly [selector: string, sick: Values, well: Values];

const MINUTES = 40;
const DAY = 86_400;
const requests: Series = ['trawl_http_requests_total{status="200"}', "+100", "+100"];
const diskSize: Series = ["trawl_disk_size_bytes", 100, 100];
const quota: Series = ["trawl_etcd_quota_bytes", 100, 100];
const expiry = "trawl_certificate_expiry_timestamp_seconds";
const interval: Series = ["trawl_etcd_snapshot_interval_seconds", 3600, 3600];

/** Half of the sick one's events are slower than `high`, and all of the well one's faster than `low`. */
const slow = (bucket: (le: string) => string, low: string, high: string): Series[] => [
  [bucket(low), "+50", "+100"],
  [bucket(high), "+50", "+100"],
  [bucket("+Inf"), "+100", "+100"],
];

const CASES: readonly (readonly [alert: string, ...series: Series[]])[] = [
  ["TrawlClusterRed", ['trawl_cluster_health{status="red"}', 1, "0x38 1 1"]],
  ["TrawlClusterYellow", ['trawl_cluster_health{status="yellow"}', 1, "0x20 1x20"]],
  ["TrawlNoMaster", ['trawl_master_known{pod="a"}', 0, 0], ['trawl_master_known{pod="b"}', 0, 1]],
  ["TrawlMasterBehind", ["trawl_master_task_wait_seconds", 30, 1]],
  [
    "TrawlRequestsFailing",
    requests,
    ['trawl_http_requests_total{status="503"}', "+10", "+1"],
    ['trawl_http_requests_total{status="404"}', 0, "+50"],
  ],
  ["TrawlRequestsRejected", requests, ["trawl_admission_rejected_total", "+10", "+1"]],
  [
    "TrawlDocumentsRejected",
    ['trawl_documents_rejected_total{reason="document_parsing_exception"}', "+1", 7],
    ['trawl_documents_rejected_total{reason="version_conflict_engine_exception"}', 0, "+100"],
  ],
  [
    "TrawlSearchesSlow",
    ...slow((le) => `trawl_http_request_duration_seconds_bucket{api="_search",le="${le}"}`, "1", "10"),
  ],
  ["TrawlNodeDown", ['up{job="trawl"}', 0, 1], ['up{job="other"}', 1, 0]],
  ["TrawlNodeCutOff", ['trawl_master_known{pod="a"}', 0, 0], ['trawl_master_elected{pod="b"}', 1, 0]],
  ["TrawlNodeRestarting", ["trawl_start_time_seconds", "1x20 2x5 3x5 4x10", "1x20 2x20"]],
  ["TrawlDiskFilling", diskSize, ["trawl_disk_available_bytes", 14, 16]],
  ["TrawlDiskFilling", ["trawl_disk_size_bytes", 4e12, 4e12], ["trawl_disk_available_bytes", 1e11, 4e11]],
  ["TrawlDiskFull", diskSize, ["trawl_disk_available_bytes", 5, 10]],
  ["TrawlMemoryPressure", ["trawl_memory_pressure_ratio", 0.95, 0.7]],
  ["TrawlMemoryPressure", ["trawl_memory_shedding", 1, 0]],
  [
    "TrawlMainThreadSlow",
    ["trawl_event_loop_delay_seconds_sum", "+40", "+1"],
    ["trawl_event_loop_delay_seconds_count", "+200", "+590"],
  ],
  ["TrawlReplicationLagging", ["trawl_replication_lag_operations", 500_000, 5000]],
  [
    "TrawlCertificateExpiring",
    [expiry, 10 * DAY, 20 * DAY],
    ["trawl_certificate_lifetime_seconds", 365 * DAY, 365 * DAY],
  ],
  ["TrawlCertificateExpiring", [expiry, 0, DAY / 2], ["trawl_certificate_lifetime_seconds", DAY, DAY]],
  ["TrawlEtcdMemberDown", ["trawl_etcd_up", 0, 1]],
  ["TrawlEtcdMemberDown", ["trawl_etcd_up", 1, 1], ["trawl_etcd_has_leader", 0, 1]],
  ["TrawlEtcdFilling", quota, ["trawl_etcd_size_bytes", 85, 50]],
  ["TrawlEtcdFilling", quota, ["trawl_etcd_size_bytes", 50, 50], ["trawl_etcd_out_of_space", 1, 0]],
  [
    "TrawlEtcdSlow",
    ...slow((le) => `trawl_etcd_request_duration_seconds_bucket{request="commit",le="${le}"}`, "0.1", "1"),
  ],
  ["TrawlEtcdSnapshotOld", interval, ["trawl_etcd_snapshot_age_seconds", 9000, 3700]],
  ["TrawlEtcdSnapshotOld", interval, ["trawl_etcd_snapshot_age_seconds", `_x${MINUTES}`, 60]],
  [
    "TrawlOperatorFailing",
    ["trawl_operator_reconciles_total", "+10", "+10"],
    ["trawl_operator_reconcile_errors_total", "+5", "+1"],
  ],
  [
    "TrawlClusterNotReady",
    ['trawl_operator_cluster_condition{condition="Ready"}', 0, 1],
    ['trawl_operator_cluster_condition{condition="Degraded"}', 0, 0],
  ],
];

function spelled(values: Values): string {
  if (typeof values === "number") return `${values}x${MINUTES}`;
  return values.startsWith("+") ? `0${values}x${MINUTES}` : values;
}

function inputs(series: readonly Series[]): object[] {
  return series.flatMap(([selector, sick, well]) =>
    Object.entries({ sick, well }).map(([namespace, values]) => {
      const [name, labels] = selector.replace("}", "").split("{");
      return { series: `${name}{namespace="${namespace}",cluster="logs",${labels ?? ""}}`, values: spelled(values) };
    }),
  );
}

function firing(alert: string, minute: number, namespaces: readonly string[]): object {
  return {
    expr: `group by (namespace) (ALERTS{alertname="${alert}", alertstate="firing"})`,
    eval_time: `${minute}m`,
    exp_samples: namespaces.map((namespace) => ({ labels: namespace ? `{namespace="${namespace}"}` : "{}", value: 1 })),
  };
}

const TESTS = [
  ...CASES.map(([name, ...series]) => ({
    name,
    input_series: inputs(series),
    promql_expr_test: [firing(name, MINUTES, ["sick"])],
  })),
  {
    name: "TrawlOperatorDown",
    input_series: [{ series: "trawl_operator_leader", values: "1x20 0x20" }],
    promql_expr_test: [firing("TrawlOperatorDown", 25, []), firing("TrawlOperatorDown", MINUTES, [""])],
  },
  {
    name: "TrawlChangeStuck",
    input_series: inputs([['trawl_operator_cluster_condition{condition="Progressing"}', "1x400", "1x200 0 1x200"]]),
    promql_expr_test: [firing("TrawlChangeStuck", 400, ["sick"])],
  },
];

function promtool(...args: string[]): void {
  const { status, stdout, stderr } = spawnSync("promtool", args, { encoding: "utf8" });
  if (status !== 0) throw new Error(`promtool ${args.join(" ")}:\n${stdout}${stderr}`);
  expect(stdout).toContain("SUCCESS");
}

test("every alert has a case", () => {
  expect(new Set(TESTS.map(({ name }) => name))).toEqual(new Set(ALERTS.map(({ alert }) => alert)));
});

test("promtool accepts the rules, and each fires when it should and not otherwise", () => {
  const file = join(scratchDirectory(), "cases.yml");
  const tests = TESTS.map((each) => ({ ...each, interval: "1m" }));
  writeFileSync(file, JSON.stringify({ rule_files: [ALERTS_FILE], evaluation_interval: "1m", tests }));
  promtool("check", "rules", "--lint-fatal", ALERTS_FILE);
  promtool("test", "rules", file);
});
