import { eventually } from "../support/eventually.js";
import { startCluster, type TestCluster } from "../support/start-cluster.js";

const HOT = ["hot-0", "hot-1"];
const COUNT = 300;
const STRICT = "allow_partial_search_results=false";

let cluster: TestCluster;

const range = (length: number): number[] => Array.from({ length }, (_, i) => i);
const idsOf = (body): string[] => body.hits.hits.map((hit) => hit._id);

async function bulk(index: string, documents: [id: number, source: object][]): Promise<void> {
  const lines = documents.flatMap(([id, source]) => [{ index: { _id: String(id) } }, source]);
  expect((await cluster.ok("POST", `/${index}/_bulk?refresh=true`, lines)).errors).toBe(false);
}

/** By node name. */
async function searchStats(): Promise<Record<string, Record<string, number>>> {
  const { nodes } = await cluster.ok("GET", "/_nodes/hot-*/stats/indices/search");
  return Object.fromEntries(Object.values<{ name; indices }>(nodes).map(({ name, indices }) => [name, indices.search]));
}

async function searchTasks(): Promise<{ node: string; id: number; action: string; parent_task_id?: string }[]> {
  return (await cluster.ok("GET", "/_tasks?actions=*read/*search*&group_by=none")).tasks;
}

beforeAll(async () => {
  cluster = await startCluster({ coordinators: 2 });
  await cluster.ok("PUT", "/items", { settings: { number_of_shards: 2, number_of_replicas: 0 } });
  const item = (id: number): [number, object] => [id, { group: id % 3 }];
  await bulk("items", range(COUNT).map(item));
  await bulk(
    "items",
    range(COUNT / 3).map((i) => item(3 * i + 1)),
  );
  await cluster.ok("PUT", "/items/_settings", { number_of_replicas: 1 });
  await cluster.green();
  await cluster.ok("POST", "/items/_refresh");
}, 120_000);

test("a preference decides which node does the work", async () => {
  const primary = await cluster.primaryNode("items");
  const replica = HOT.find((name) => name !== primary)!;
  const expected = {
    _primary: [primary],
    _replica: [replica],
    [`_prefer_nodes:${replica}`]: [replica],
    "_only_nodes:hot-1": ["hot-1"],
  };
  for (const [preference, workers] of Object.entries(expected)) {
    const before = await searchStats();
    await cluster.ok("GET", `/items/_search?preference=_shards:0|${preference}`);
    await eventually(async () => {
      const after = await searchStats();
      expect(HOT.filter((name) => after[name].query_total > before[name].query_total)).toEqual(workers);
    });
  }
  expect((await cluster.request("GET", "/items/_search?preference=_only_local")).status).toBe(503);
}, 60_000);

test("an update that returns a large source from another node is applied once", async () => {
  const blob = "é".repeat(600_000);
  await cluster.ok("PUT", "/large", { mappings: { dynamic: false } });
  await cluster.green();
  await cluster.ok("PUT", "/large/_doc/1", { blob, n: 0 });
  const reply = await cluster.ok("POST", "/large/_update/1?_source=true", { script: "ctx._source.n++" });
  expect(reply).toMatchObject({ result: "updated", _version: 2, get: { _source: { blob, n: 1 } } });
  expect(reply._shards).toEqual({ total: 2, successful: 2, failed: 0 });
  for (const preference of ["_primary", "_replica", "_replica&refresh=true"]) {
    expect((await cluster.ok("GET", `/large/_doc/1?preference=${preference}`))._source).toEqual({ blob, n: 1 });
  }
  await cluster.ok("DELETE", "/large");
}, 60_000);

test("ties come in the same order from copies with different segments", async () => {
  // Only the copies on one node refresh between these writes.
  for (const id of range(6)) {
    await cluster.ok("PUT", `/items/_doc/${id % 2}`, { group: 0 });
    await cluster.ok("GET", `/items/_doc/${id % 2}?refresh=true&preference=_only_nodes:hot-0`);
  }
  await cluster.ok("POST", "/items/_refresh");
  for (const sort of [undefined, "group", "_doc", [{ group: "desc" }, { _doc: "desc" }]]) {
    const hitsOn = async (name: string) =>
      (await cluster.ok("POST", `/items/_search?preference=_only_nodes:${name}`, { sort, size: COUNT })).hits.hits;
    const hits = await hitsOn("hot-0");
    expect(hits).toHaveLength(COUNT);
    expect(await hitsOn("hot-1")).toEqual(hits);
  }
}, 60_000);

test("a scroll and a point in time go on through another coordinator", async () => {
  const other = cluster.through("coordinator-1");
  const all = idsOf(await cluster.ok("GET", `/items/_search?sort=group&size=${COUNT}`));
  const first = await cluster.ok("GET", "/items/_search?sort=group&size=200&scroll=1m");
  const rest = await other.ok("POST", "/_search/scroll", { scroll_id: first._scroll_id });
  expect([...idsOf(first), ...idsOf(rest)]).toEqual(all);
  const { id } = await cluster.ok("POST", "/items/_pit?keep_alive=1m");
  expect(idsOf(await other.ok("POST", "/_search", { pit: { id }, sort: "group", size: COUNT }))).toEqual(all);
  expect(await other.ok("DELETE", "/_pit", { id })).toEqual({ succeeded: true, num_freed: 2 });
}, 60_000);

test("shards outside a time range are skipped", async () => {
  for (const day of [1, 2, 3]) await bulk(`logs-${day}`, [[day, { at: `2030-01-0${day}T12:00:00Z` }]]);
  const query = { range: { at: { gte: "2030-01-02", lt: "2030-01-03" } } };
  const body = await cluster.ok("POST", "/logs-*/_search", { query, sort: "at" });
  expect([body._shards, idsOf(body)]).toEqual([{ total: 3, successful: 3, skipped: 2, failed: 0 }, ["2"]]);
  await cluster.green();
}, 60_000);

describe("a slow search", () => {
  const text = range(500)
    .map((i) => `w${i % 2}`)
    .join(" ");
  const phrase = (slop: number) => ({ match_phrase: { text: { query: text.slice(0, 59), slop } } });
  const body = JSON.stringify({ query: { bool: { should: range(150).map((i) => phrase(50 + i)) } } });

  async function startSlowSearch(signal?: AbortSignal) {
    const headers = { "content-type": "application/json" };
    const reply = fetch(`${cluster.url}/slow/_search`, { method: "POST", headers, body, signal }).catch(
      () => undefined,
    );
    const tasks = await eventually(async () => {
      const running = await searchTasks();
      expect(running).toHaveLength(3);
      return running;
    });
    return { reply, tasks };
  }

  async function expectStopped(): Promise<void> {
    await eventually(async () => expect(await searchTasks()).toEqual([]));
    const { _all } = await cluster.ok("GET", "/slow/_stats/search");
    expect(_all.total.search).toMatchObject({ query_total: 0 });
  }

  beforeAll(async () => {
    await cluster.ok("PUT", "/slow", { settings: { number_of_shards: 2, number_of_replicas: 0 } });
    await bulk(
      "slow",
      range(1000).map((id) => [id, { text }]),
    );
  }, 60_000);

  test("stops on the data nodes when its client hangs up", async () => {
    const client = new AbortController();
    await startSlowSearch(client.signal);
    client.abort();
    await expectStopped();
  }, 60_000);

  test("is cancelled through another coordinator", async () => {
    const { reply, tasks } = await startSlowSearch();
    const parentId = tasks.find((task) => task.parent_task_id)!.parent_task_id!;
    const tree = await cluster.ok("GET", "/_tasks?group_by=parents&detailed");
    expect(tree.tasks[parentId].children).toHaveLength(2);
    await cluster.through("coordinator-1").ok("POST", `/_tasks/${parentId}/_cancel`);
    expect(await (await reply)!.json()).toMatchObject({ status: 400, error: { type: "task_cancelled_exception" } });
    await expectStopped();
  }, 60_000);
});

test("without a master, reads leave a frozen and then a killed copy for the other", async () => {
  async function expectWhole(preferred: string): Promise<void> {
    const preference = `preference=_prefer_nodes:${preferred}`;
    const [found, document] = await Promise.all([
      cluster.ok("GET", `/items/_search?size=${COUNT}&${STRICT}&${preference}`),
      cluster.ok("GET", `/items/_doc/5?${preference}`),
    ]);
    expect([found.hits.hits.length, document._source]).toEqual([COUNT, { group: 2 }]);
  }

  await cluster.node("master-0").kill();
  cluster.node("hot-0").freeze();
  await expectWhole("hot-0");
  cluster.node("hot-0").thaw();
  await cluster.node("hot-1").kill();
  await expectWhole("hot-1");

  const partial = await cluster.ok("GET", "/slow/_count");
  expect(partial._shards).toMatchObject({ total: 2, successful: 1, failed: 1 });
  expect((await cluster.request("GET", `/slow/_search?${STRICT}`)).status).toBe(503);
}, 60_000);
