import { eventually } from "../support/eventually.js";
import { startCluster, type TestCluster } from "../support/start-cluster.js";
import type { Reply } from "../support/start-node.js";

const DOCUMENTS = 50;
const TIMEOUT_MILLIS = 120_000;

let cluster: TestCluster;

function get(path: string): Promise<Reply["body"]> {
  return cluster.ok("GET", path);
}

async function byName(path: string): Promise<Reply["body"]> {
  const entries = Object.values<{ name: string }>((await get(path)).nodes);
  return Object.fromEntries(entries.map((entry) => [entry.name, entry]));
}

beforeAll(async () => {
  cluster = await startCluster();
  await cluster.ok("PUT", "/logs", { settings: { number_of_shards: 2, number_of_replicas: 0, refresh_interval: -1 } });
  await cluster.ok("POST", "/logs/_bulk", Array.from({ length: DOCUMENTS }, (_, n) => [{ index: {} }, { n }]).flat());
  await cluster.ok("PUT", "/logs/_settings", { number_of_replicas: 1 });
  await cluster.green();
}, TIMEOUT_MILLIS);

test(
  "refresh and statistics reach every copy, and count primaries apart",
  async () => {
    await cluster.ok("PUT", "/logs/_doc/last", { n: DOCUMENTS });
    const everyCopy = { total: 4, successful: 4, failed: 0 };
    for (const api of ["_refresh", "_flush", "_forcemerge?max_num_segments=1"]) {
      expect((await cluster.ok("POST", `/logs/${api}`))._shards).toEqual(everyCopy);
    }
    const count = DOCUMENTS + 1;
    expect(await get("/logs/_stats/docs")).toMatchObject({
      _shards: everyCopy,
      _all: { primaries: { docs: { count } }, total: { docs: { count: 2 * count } } },
    });
    expect(await get("/_cluster/stats")).toMatchObject({
      _nodes: { successful: 4 },
      indices: { count: 1, docs: { count }, shards: { total: 4, primaries: 2, replication: 1 } },
      nodes: { count: { total: 4, master: 1, coordinating_only: 1 } },
    });
    expect(await get("/_cat/allocation?format=json&h=node,shards")).toEqual([
      { node: "hot-0", shards: "2" },
      { node: "hot-1", shards: "2" },
    ]);
  },
  TIMEOUT_MILLIS,
);

test(
  "each node speaks for itself",
  async () => {
    const infos = await byName("/_nodes/process");
    expect(new Set(cluster.nodeNames.map((name) => infos[name].process.id)).size).toBe(4);
    expect(Object.keys(await byName("/_nodes/_master/stats/os"))).toEqual(["master-0"]);
    expect(Object.keys(await byName("/_nodes/data:true/http")).sort()).toEqual(["hot-0", "hot-1"]);
    const stats = await byName("/_nodes/stats");
    expect(stats["master-0"]).toMatchObject({
      indices: { docs: { count: 0 } },
      thread_pool: { write: { threads: 0 } },
    });
    expect(stats["hot-0"]).not.toHaveProperty("http");
    expect(stats["hot-0"].transport.rx_size_in_bytes).toBeGreaterThan(0);
    expect(stats["coordinator-0"].indexing_pressure.memory.total.coordinating_in_bytes).toBeGreaterThan(0);
    expect(stats["coordinator-0"].indexing_pressure.memory.total.primary_in_bytes).toBe(0);
  },
  TIMEOUT_MILLIS,
);

test(
  "a replica's recovery names its source",
  async () => {
    const rows: Record<string, string>[] = await get("/_cat/recovery/logs?format=json&s=type");
    expect(rows.map(({ type, stage }) => `${type} ${stage}`)).toEqual([
      "empty_store done",
      "empty_store done",
      "peer done",
      "peer done",
    ]);
    for (const row of rows.slice(2)) expect(row.source_node).toBe(await cluster.primaryNode("logs", Number(row.shard)));
  },
  TIMEOUT_MILLIS,
);

test(
  "a frozen node is reported as failed, even with no master to remove it",
  async () => {
    const frozen = ["master-0", "hot-1"];
    for (const name of frozen) cluster.node(name).freeze();
    const paths = ["/_nodes/stats?timeout=1ms", "/_nodes/stats", "/_cluster/stats", "/logs/_stats", "/logs/_refresh"];
    const [hurried, nodes, totals, stats, refresh, table, health] = await Promise.all(
      [...paths, "/_cat/nodes?format=json&h=name,pid", "/_cat/health?format=json"].map(get),
    );
    expect(hurried._nodes.failed).toBeGreaterThanOrEqual(2);
    for (const { _nodes } of [nodes, totals]) {
      const failure = { type: "failed_node_exception" };
      expect(_nodes).toMatchObject({ total: 4, successful: 2, failed: 2, failures: [failure, failure] });
    }
    for (const { _shards } of [stats, refresh]) expect(_shards).toMatchObject({ total: 4, successful: 2, failed: 2 });
    const silent = (table as Record<string, string | null>[]).filter(({ pid }) => pid === null);
    expect(silent.map(({ name }) => name)).toEqual(frozen.toSorted());
    expect(health).toMatchObject([{ pending_tasks: "-" }]);
    for (const name of frozen) cluster.node(name).thaw();
    await cluster.green();
  },
  TIMEOUT_MILLIS,
);

test(
  "the copies of a dead node show why they are unassigned",
  async () => {
    await cluster.node("hot-1").kill();
    await eventually(async () => {
      const lost = { state: "UNASSIGNED", "unassigned.reason": "NODE_LEFT" };
      const rows = await get("/_cat/shards/logs?format=json&h=state,unassigned.reason&s=state:desc");
      expect(rows).toMatchObject([lost, lost, { state: "STARTED" }, { state: "STARTED" }]);
    });
    await eventually(async () =>
      expect((await get("/logs/_stats"))._shards).toEqual({ total: 4, successful: 2, failed: 0 }),
    );
    expect(Object.keys((await get("/logs/_shard_stores")).indices.logs.shards)).toEqual(["0", "1"]);
  },
  TIMEOUT_MILLIS,
);
