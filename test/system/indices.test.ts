import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startNode, type Reply, type TestNode } from "../support/start-node.js";

let node: TestNode;
const config = mkdtempSync(join(tmpdir(), "trawl-config-"));

async function ok(method: string, path: string, body?: unknown): Promise<Reply["body"]> {
  const reply = await node.request(method, path, body);
  if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.status} ${reply.text}`);
  return reply.body ?? reply.text;
}

beforeAll(async () => {
  node = await startNode({ settings: { "path.conf": config } });
  await ok("PUT", "/_component_template/two", {
    template: { settings: { number_of_shards: 2, number_of_replicas: 0 } },
  });
  await ok("PUT", "/_index_template/logs", {
    index_patterns: "logs-*",
    composed_of: ["two"],
    template: { aliases: { errors: { filter: { term: { level: "error" } } } } },
  });
  const documents = ["error", "info", "info"].flatMap((level) => [{ index: {} }, { level }]);
  await ok("POST", "/logs-1/_bulk?refresh", documents);
});

afterAll(() => rmSync(config, { recursive: true }));

test("the handshake and sniffing describe this node", async () => {
  expect(await ok("GET", "/")).toMatchObject({ cluster_name: "trawl", version: { number: "8.19.0" } });
  for (const path of ["/_nodes/http", "/_nodes/_all/http"]) {
    const { nodes } = await ok("GET", path);
    expect(Object.values(nodes)).toMatchObject([{ http: { publish_address: new URL(node.url).host } }]);
  }
  for (const path of ["/_index_template/x", "/_template/x", "/_data_stream/x", "/_ilm/policy/x", "/_alias/x", "/x"]) {
    expect([path, (await node.request("HEAD", path)).status]).toEqual([path, 404]);
  }
});

test("a first write takes its template, whose alias filters searches", async () => {
  expect(await ok("GET", "/errors/_count")).toMatchObject({ count: 1, _shards: { total: 2 } });
});

test("statistics add up over the shards", async () => {
  const stats = await ok("GET", "/logs-1/_stats/docs,indexing?level=shards");
  expect(stats._all.primaries).toMatchObject({ docs: { count: 3 }, indexing: { index_total: 3 } });
  expect(stats._all.primaries.store).toBeUndefined();
  expect(Object.keys(stats.indices["logs-1"].shards)).toEqual(["0", "1"]);
  expect((await ok("POST", "/logs-1/_forcemerge?max_num_segments=1"))._shards).toEqual({
    total: 2,
    successful: 2,
    failed: 0,
  });
});

test("_cat tables select, sort and align their columns", async () => {
  await ok("PUT", "/a");
  expect(await ok("GET", "/_cat/indices/a,logs-1?v&h=index,dc,health&s=docs.count:desc")).toBe(
    "index  dc health\nlogs-1  3 green\na       0 yellow\n",
  );
  const size = (await ok("GET", "/logs-1/_stats/store"))._all.total.store.size_in_bytes;
  expect(await ok("GET", "/_cat/indices/logs-1?format=json&h=store.*&bytes=b")).toEqual([
    { "store.size": String(size) },
  ]);
  const admitted = async (): Promise<number> =>
    Object.values<{ admission: { search: { admitted: number } } }>((await ok("GET", "/_nodes/stats")).nodes)[0]
      .admission.search.admitted;
  const before = await admitted();
  expect(await ok("GET", "/_cat/count/errors?h=count")).toBe("1\n");
  expect(await admitted()).toBe(before + 1);
  expect(await ok("GET", "/_cat/shards/a?h=prirep,state")).toBe("p STARTED\nr UNASSIGNED\n");
  expect((await node.request("GET", "/_cat/indices?s=nonsense")).status).toBe(400);
});

test("a changed list of words is read when its index is opened again", async () => {
  const analysis = { analyzer: { default: { type: "standard", stopwords_path: "stop.txt" } } };
  const count = async (word: string): Promise<number> => (await ok("GET", `/worded/_count?q=text:${word}`)).count;
  writeFileSync(join(config, "stop.txt"), "old");
  await ok("PUT", "/worded", { settings: { number_of_replicas: 0, analysis } });
  await ok("POST", "/worded/_doc?refresh", { text: "old newer" });
  expect([await count("old"), await count("newer")]).toEqual([0, 1]);
  await ok("POST", "/worded/_close");
  writeFileSync(join(config, "stop.txt"), "newer");
  await ok("POST", "/worded/_open");
  await ok("POST", "/worded/_doc?refresh", { text: "old newer" });
  expect([await count("old"), await count("newer")]).toEqual([1, 0]);
  await ok("DELETE", "/worded");
});

test("health waits for an index to appear and turn green, or answers 408", async () => {
  const waiting = ok("GET", "/_cluster/health/later?wait_for_status=green&wait_for_nodes=ge(1)");
  await ok("PUT", "/later");
  const early = await node.request("GET", "/_cluster/health/later?wait_for_status=green&timeout=1ms");
  expect(early).toMatchObject({ status: 408, body: { status: "yellow", timed_out: true, unassigned_shards: 1 } });
  await ok("PUT", "/later/_settings", { number_of_replicas: 0 });
  expect(await waiting).toMatchObject({ status: "green", timed_out: false });
});

test("the cluster state shows blocks, terms and copies", async () => {
  await ok("PUT", "/a/_block/write");
  expect((await node.request("PUT", "/a/_doc/1", {})).status).toBe(403);
  const state = await ok("GET", "/_cluster/state/_all/a");
  expect(Object.keys(state.blocks.indices.a)).toEqual(["8"]);
  expect(state.metadata.indices.a.primary_terms).toEqual({ 0: 1 });
  expect(state.routing_table.indices.a.shards[0]).toMatchObject([{ node: state.master_node }, { state: "UNASSIGNED" }]);
});

test("by default, deleting needs the index's own name", async () => {
  for (const path of ["/*", "/_all", "/logs-*", "/errors", "/,"]) {
    expect([path, (await node.request("DELETE", path)).status]).toEqual([path, 400]);
  }
});

test("closing and opening keeps the documents", async () => {
  await ok("PUT", "/logs-2/_doc/1", { level: "info" });
  const pit = await ok("POST", "/logs-2/_pit?keep_alive=1m");
  await ok("POST", "/logs-2/_close");
  expect((await node.request("POST", "/_search", { pit: { id: pit.id } })).status).toBeGreaterThanOrEqual(400);
  expect((await node.request("PUT", "/logs-2/_doc/2", {})).body.error.type).toBe("index_closed_exception");
  expect((await node.request("GET", "/logs-2/_doc/1")).body.error.type).toBe("index_closed_exception");
  await ok("POST", "/logs-2/_open");
  expect(await ok("GET", "/logs-2/_doc/1")).toMatchObject({ found: true });
});

test("everything acknowledged is there after kill -9, in a higher term", async () => {
  await ok("PUT", "/_cluster/settings", { persistent: { "search.max_buckets": 7 } });
  await ok("PUT", "/shut");
  await ok("POST", "/shut/_close");
  await ok("PUT", "/gone/_doc/1", {});
  await ok("DELETE", "/gone");
  const paths = [
    "/",
    "/_nodes?filter_path=nodes.*.name",
    "/*?expand_wildcards=all",
    "/_index_template",
    "/_component_template",
  ];
  const describe = (): Promise<unknown[]> =>
    Promise.all(
      [...paths, "/_cluster/settings", "/_resolve/index/*?expand_wildcards=all"].map((path) => ok("GET", path)),
    );
  const before = await describe();
  await node.kill();
  node = await startNode({ data: node.data });
  await ok("GET", "/_cluster/health?wait_for_status=yellow");
  expect(await describe()).toEqual(before);
  expect(await ok("GET", "/logs-1/_count")).toMatchObject({ count: 3 });
  expect(await ok("POST", "/logs-1/_doc", {})).toMatchObject({ _primary_term: 2 });
});

test("a node refuses to start on a damaged cluster state", async () => {
  await node.stop();
  const path = join(node.data, "cluster-state");
  writeFileSync(path, readFileSync(path).fill(0, 40, 50));
  await expect(startNode({ data: node.data })).rejects.toThrow("cluster-state");
});
