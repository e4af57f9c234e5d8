import { statfsSync } from "node:fs";
import { startNode, type Reply, type TestNode } from "../support/start-node.js";

let node: TestNode;

async function ok(method: string, path: string, body?: unknown): Promise<Reply["body"]> {
  const reply = await node.request(method, path, body);
  if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.status} ${reply.text}`);
  return reply.body ?? reply.text;
}

async function ownEntry(path: string): Promise<Reply["body"]> {
  return Object.values((await ok("GET", path)).nodes)[0];
}

beforeAll(async () => {
  node = await startNode({ settings: { "node.attr.rack": "r1", "node.attr.api_key": "hush", "node.processors": "2" } });
  await ok("PUT", "/books", { settings: { number_of_shards: 2 } });
  const documents = ["a", "b", "c"].flatMap((title) => [{ index: { _id: title } }, { title }]);
  await ok("POST", "/books/_bulk?refresh", documents);
});

test("_nodes describes this process, and shows only the metrics asked for", async () => {
  const info = await ownEntry("/_nodes?flat_settings");
  expect(info).toMatchObject({
    name: "trawl-0",
    ip: "127.0.0.1",
    process: { id: node.pid },
    jvm: { version: process.versions.node },
    thread_pool: { search: { size: 2 }, write: { size: 2 } },
    settings: { "node.attr.rack": "r1" },
  });
  expect(Object.keys(info.settings)).not.toContain("node.attr.api_key");
  expect(await ownEntry("/_nodes/rack:r1/process")).not.toHaveProperty("jvm");
  expect(await ok("GET", "/_nodes/rack:r2")).toMatchObject({ _nodes: { total: 0 } });
  expect(await ownEntry("/_nodes/_local/name")).toMatchObject({ name: "trawl-0" });
});

test("node statistics are measurements", async () => {
  const before = await ownEntry("/_nodes/_local/stats?human");
  const { blocks, bsize } = statfsSync(node.data);
  expect(before).toMatchObject({
    indices: {
      docs: { count: 3 },
      indexing: { index_total: 3 },
      store: { size: expect.stringMatching(/^[\d.]+k?b$/) },
    },
    fs: { total: { total_in_bytes: blocks * bsize }, data: [{ path: node.data }] },
    transport: { rx_count: 0 },
  });
  // The main thread, a writer for each shard and one that searches. The second that searches starts when it is needed.
  expect([4, 5]).toContain(before.jvm.threads.count - before.thread_pool.merge.threads);
  expect(before.jvm.mem.heap_used_in_bytes).toBeGreaterThan(0);
  expect(before.jvm.mem.heap_used_in_bytes).toBeLessThan(before.process.mem.resident_in_bytes);
  expect(before.http.current_open).toBeGreaterThan(0);

  const body = '{"title":"d"}';
  await ok("PUT", "/books/_doc/d", body);
  const after = await ownEntry("/_nodes/stats/indexing_pressure,thread_pool,breaker");
  const written = (stats: Reply["body"]): number => stats.indexing_pressure.memory.total.coordinating_in_bytes;
  expect(written(after) - written(before)).toBe(body.length);
  expect(after.indexing_pressure.memory.current.all_in_bytes).toBe(0);
  expect(after.thread_pool.write.completed).toBeGreaterThan(before.thread_pool.write.completed);
  expect(Object.keys(after)).toEqual(expect.not.arrayContaining(["indices", "breaker"]));
});

test("a refresh or a deleted index shows at once, though node statistics are cached", async () => {
  const documents = async (): Promise<number> => (await ok("GET", "/_cluster/stats")).indices.docs.count;
  await ok("POST", "/_refresh");
  const before = await documents();
  await ok("PUT", "/notes/_doc/1?refresh", {});
  expect(await ok("GET", "/_cat/indices/notes?h=docs.count")).toBe("1\n");
  await documents();
  await ok("PUT", "/notes/_doc/2", {});
  await ok("POST", "/notes/_refresh");
  expect(await documents()).toBe(before + 2);
  const { indices } = await ownEntry("/_nodes/stats/indices/docs?level=shards");
  expect(indices.shards.notes).toEqual([{ 0: { docs: { count: 2, deleted: 0 } } }]);
  await ok("DELETE", "/notes");
  expect(await documents()).toBe(before);
});

test("searches are counted by shard", async () => {
  const queries = async (): Promise<number> => (await ok("GET", "/books/_stats/search"))._all.total.search.query_total;
  const before = await queries();
  await ok("GET", "/books/_search");
  expect(await queries()).toBe(before + 2);
});

test.each([
  ["/_nodes/stats/proces", "did you mean [process]?"],
  ["/_nodes/stats/indices/doc", "did you mean [docs]?"],
  ["/_nodes/_all/nonsense", "[nonsense]"],
  ["/_nodes/usage", "[usage]"],
  ["/_nodes/stats?level=cluster", "level"],
  ["/_stats/constructor", "[constructor]"],
  ["/_cluster/state/__proto__", "[__proto__]"],
  ["/_shard_stores?status=blue", "[blue]"],
  ["/_cat/nodes?time=weeks", "[weeks]"],
])("%s is refused by name", async (path, named) => {
  expect(await node.request("GET", path)).toMatchObject({
    status: 400,
    body: { error: { reason: expect.stringContaining(named) } },
  });
});

test("every table that /_cat lists can show all its columns, as text and as JSON", async () => {
  const paths = ((await ok("GET", "/_cat")) as string).split("\n").filter((path) => /^[^{]+$/.test(path));
  expect(paths).toContain("/_cat/thread_pool");
  for (const path of paths) {
    const names = ((await ok("GET", `${path}?help`)) as string)
      .trim()
      .split("\n")
      .map((line) => line.split(" ")[0]);
    const text = (await ok("GET", `${path}?v&h=*`)) as string;
    expect(text.split("\n")[0].trim().split(/ +/)).toEqual(names);
    expect(text).not.toMatch(/undefined|NaN|object/);
    for (const row of await ok("GET", `${path}?format=json&h=*`)) expect(Object.keys(row)).toEqual(names);
  }
});

test("tables agree with the statistics", async () => {
  await ok("POST", "/books/_forcemerge?max_num_segments=1");
  const { docs, store } = (await ok("GET", "/books/_stats"))._all.total;
  const segments: Record<string, string>[] = await ok("GET", "/_cat/segments/books?format=json");
  expect(segments.reduce((sum, row) => sum + Number(row["docs.count"]), 0)).toBe(docs.count);
  expect(await ok("GET", "/_cat/allocation?format=json&bytes=b&h=shards,disk.indices,node")).toEqual([
    { shards: "2", "disk.indices": String(store.size_in_bytes), node: "trawl-0" },
    { shards: "2", "disk.indices": null, node: "UNASSIGNED" },
  ]);
  expect(await ok("GET", "/_cat/indices/books?format=yaml&h=index,pri")).toBe('- index: "books"\n  pri: "2"\n');
  expect(await ok("GET", "/_cat/nodes?h=name,master,pid")).toBe(`trawl-0 * ${node.pid}\n`);
  expect(await ok("GET", "/_cat/indices/books?pri&format=json&h=indexing.delete_total")).toEqual([
    { "indexing.delete_total": "0", "pri.indexing.delete_total": "0" },
  ]);
});

test("a new index starts empty, and a restart replays its log", async () => {
  await ok("PUT", "/log", { settings: { number_of_replicas: 0 } });
  await ok("PUT", "/log/_doc/1", {});
  expect(await ok("GET", "/_cat/recovery/log?h=type,stage,target_node")).toBe("empty_store done trawl-0\n");
  await node.kill();
  node = await startNode({ data: node.data });
  await ok("GET", "/_cluster/health?wait_for_status=yellow");
  expect((await ok("GET", "/log/_recovery")).log.shards).toMatchObject([
    { type: "EXISTING_STORE", stage: "DONE", primary: true, translog: { recovered: 1, percent: "100.0%" } },
  ]);
  expect(await ok("GET", "/_recovery?active_only")).toEqual({});
  expect(Object.keys((await ok("GET", "/_shard_stores")).indices)).toEqual(["books"]);
});

test("searches count towards the groups that they name", async () => {
  await ok("POST", "/books/_search", { stats: ["bar", "__proto__", "bar"] });
  await ok("GET", "/books/_search?stats=bar,baz&size=0");
  const search = async (query: string): Promise<Reply["body"]> =>
    (await ok("GET", `/books/_stats${query}`))._all.total.search;
  expect(await search("")).not.toHaveProperty("groups");
  expect(Object.keys((await search("?groups=_all")).groups).sort()).toEqual(["__proto__", "bar", "baz"]);
  expect((await search("/search?groups=b*")).groups).toMatchObject({
    bar: { query_total: 4, query_current: 0 },
    baz: { query_total: 2, fetch_total: 0 },
  });
  await ok("POST", "/books/_refresh");
  expect(Object.keys((await ownEntry("/_nodes/stats/indices?groups=baz")).indices.search.groups)).toEqual(["baz"]);
  expect(await node.request("GET", `/books/_search?stats=${"x".repeat(256)}`)).toMatchObject({ status: 400 });
});

test("_cat/component_templates counts what each holds", async () => {
  const mappings = { properties: { a: { type: "long" }, b: { properties: { c: { type: "ip" }, d: { type: "ip" } } } } };
  const template = { mappings, settings: { number_of_shards: 1 }, aliases: { x: {}, y: {} } };
  await ok("PUT", "/_component_template/part", { template, version: 7, _meta: { by: "test" } });
  await ok("PUT", "/_index_template/whole", { index_patterns: ["whole*"], composed_of: ["part"] });
  expect((await ok("GET", "/_cat/component_templates/pa*")).trim()).toBe("part 7 2 3 1 1 [whole]");
});

test("what Trawl has none of is empty rather than an error", async () => {
  for (const table of ["plugins", "fielddata", "segment_replication"]) {
    expect(await ok("GET", `/_cat/${table}?format=json`)).toEqual([]);
  }
  expect(await ok("POST", "/books/_cache/clear?query=true")).toMatchObject({ _shards: { successful: 2, failed: 0 } });
  expect(await node.request("POST", "/absent/_cache/clear")).toMatchObject({ status: 404 });
});

test("a search for suggestions alone is counted apart", async () => {
  const counters = async (): Promise<Reply["body"]> => (await ok("GET", "/books/_stats/search"))._all.total.search;
  const before = await counters();
  await ok("POST", "/books/_search", { suggest: { s: { text: "b", term: { field: "title" } } } });
  expect(await counters()).toMatchObject({ suggest_total: 2, suggest_current: 0, query_total: before.query_total });
});

test("_cluster/stats counts the field types and parts of analysis in use", async () => {
  const analysis = {
    filter: { few: { type: "limit" } },
    analyzer: { own: { tokenizer: "letter", filter: ["few", "trim"] } },
  };
  const properties = {
    a: { type: "text", analyzer: "own", search_analyzer: "thai" },
    b: { type: "ip" },
    c: { type: "ip" },
  };
  await ok("PUT", "/analyzed", { settings: { analysis }, mappings: { properties } });
  const { indices } = await ok("GET", "/_cluster/stats");
  const once = (name: string): object[] => [{ name, count: 1, index_count: 1 }];
  expect(indices.mappings.field_types).toContainEqual({ name: "ip", count: 2, index_count: 1 });
  expect(indices.analysis).toMatchObject({
    filter_types: once("limit"),
    analyzer_types: once("custom"),
    built_in_filters: once("trim"),
    built_in_tokenizers: once("letter"),
    built_in_analyzers: once("thai"),
  });
});
