/** The operator's metrics need an API server, so its dashboard and alerts are checked in test/kubernetes. */
import { spawnSync } from "node:child_process";
import { ManagedCluster } from "../cluster/harness/managed-cluster.js";
import { ALERTS } from "../support/alert-rules.js";
import { eventually } from "../support/eventually.js";
import { startLightLoad } from "../support/light-load.js";
import { startPrometheus, type Prometheus } from "../support/prometheus.js";

const SCOPE = { namespace: "search", cluster: "logs" };
const cluster = new ManagedCluster();
let prometheus: Prometheus;
let stopLoad: () => Promise<void>;

const valueOf = async (expression: string): Promise<number> =>
  Number((await prometheus.query(expression))[0]?.value[1]);

beforeAll(async () => {
  await cluster.prepare({ masters: 1, data: 2 });
  const static_configs = cluster.nodes.map((node) => ({
    targets: [node.address("management")],
    labels: { ...SCOPE, pod: node.name, tier: node.name.split("-")[0] },
  }));
  prometheus = await startPrometheus([{ job_name: "trawl", static_configs }]);
  cluster.start();
  await cluster.form();
  stopLoad = await startLightLoad("secret-name", (...request) => cluster.data[0].ok(...request));
});
afterAll(() => Promise.all([cluster.stop(), prometheus?.stop()]));

test.each(["cluster", "indexing", "search"])("every query of the %s dashboard returns data", (dashboard) =>
  eventually(async () => expect(await prometheus.emptyPanels(dashboard, SCOPE)).toEqual([]), 1000),
);

test("every series that an alert about nodes selects exists", async () => {
  const alerts = ALERTS.filter(({ group }) => group !== "trawl-operator");
  await eventually(async () => expect(await prometheus.missingSeries(alerts)).toEqual([]), 1000);
});

test("promtool accepts each node's metrics, and none names an index", async () => {
  for (const node of cluster.nodes) {
    const input = await (await node.probe("/metrics")).text();
    const { status, stderr } = spawnSync("promtool", ["check", "metrics"], { input, encoding: "utf8" });
    expect([status, stderr]).toEqual([0, ""]);
    expect(input).not.toContain("secret-name");
  }
});

test("the figures are those of the REST API, and no counter falls when an index is deleted", async () => {
  await stopLoad();
  const { count } = await cluster.data[0].ok("GET", "/secret-name/_count");
  const written = 'sum(trawl_indexed_documents_total{role="primary"})';
  await eventually(async () => {
    const figures = ['sum(trawl_documents{role="primary"})', written, 'sum(trawl_cluster_shards{state="active"})'];
    expect(await Promise.all(figures.map(valueOf))).toEqual([count, count, 4]);
  });
  await cluster.data[0].ok("DELETE", "/secret-name");
  await eventually(async () => expect(await valueOf("sum(trawl_documents)")).toBe(0));
  expect(await valueOf(written)).toBe(count);
});
