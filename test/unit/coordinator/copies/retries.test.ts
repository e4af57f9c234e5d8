import { corruption } from "../../../../node/base/errors.js";
import { getDocument } from "../../../../node/coordinator/documents/get-documents.js";
import { shardSearchStats } from "../../../../node/shards/search/search-stats.js";
import { buildShard } from "../../../support/build-shard.js";
import { ReadingCluster } from "../../../support/reading-cluster.js";

const shards = [0, 1].map((shard) =>
  buildShard({ segments: [[{ n: shard }, { n: shard + 2 }]], shard, firstId: 2 * shard }),
);
/** With values from columns, hits wait for the fetch phase. */
const SORTED = { sort: "n", docvalue_fields: ["n"] };
const FIRST_A = { preference: "_primary_first" };
const ADDRESS = { index: "items", id: "1", routing: undefined, version: undefined };
const READ = { realtime: true, refresh: false, ...FIRST_A };

function clusterOf(settings = {}): ReadingCluster {
  return new ReadingCluster({ nodes: { a: {}, b: {} }, indices: { items: shards }, settings });
}

function expectComplete(response): void {
  expect(response._shards).toEqual({ total: 2, successful: 2, skipped: 0, failed: 0 });
  expect(response.hits.hits.map((hit) => hit._source.n)).toEqual([0, 1, 2, 3]);
}

/** Leaves shard 0 with only its copy on `a`. */
function dropReplica(cluster: ReadingCluster): void {
  const [[primary], other] = cluster.state.routing.get("items")!;
  cluster.change({ routing: new Map([["items", [[primary], other]]]) });
}

test.each(["master", undefined])("a dead copy is replaced at once, with master %s", async (masterNodeId) => {
  const cluster = clusterOf();
  cluster.change({ masterNodeId });
  cluster.nodes.a.condition = "dead";
  const response = await cluster.search(SORTED);
  expectComplete(response);
  expect(response.took).toBe(0);
  const tried = cluster.nodes.a.count("search/query");
  await cluster.search(SORTED);
  expect([tried, cluster.nodes.a.count("search/query")]).toEqual([1, 1]);
});

test("a frozen copy costs one wait, and serves again when it thaws", async () => {
  const cluster = clusterOf();
  cluster.nodes.a.condition = "frozen";
  const [first, second] = [await cluster.search(SORTED, FIRST_A), await cluster.search(SORTED, FIRST_A)];
  [first, second].forEach(expectComplete);
  expect([first.took, second.took]).toEqual([1250, 0]);
  cluster.nodes.a.thaw();
  await cluster.clock.advance(1000);
  expectComplete(await cluster.search(SORTED, FIRST_A));
  expect(cluster.nodes.a.count("search/fetch")).toBe(2);
  await cluster.clock.advance(1000);
  expect(cluster.clock.timerCount).toBe(0);
});

test("a slow search is neither failed nor repeated", async () => {
  const cluster = clusterOf();
  cluster.nodes.a.workMillis = 20_000;
  expectComplete(await cluster.search(SORTED, FIRST_A));
  expect([cluster.nodes.a.count("search/query"), cluster.nodes.b.received]).toEqual([2, []]);
});

test("an only copy is given time to wake", async () => {
  const cluster = clusterOf();
  dropReplica(cluster);
  cluster.nodes.a.condition = "frozen";
  cluster.clock.after(3000, () => cluster.nodes.a.thaw());
  expectComplete(await cluster.search(SORTED));
});

test.each(["dead", "frozen"] as const)("when the only copy is %s, the response says so", async (condition) => {
  const cluster = clusterOf();
  dropReplica(cluster);
  cluster.nodes.a.condition = condition;
  const { _shards, hits } = await cluster.search(SORTED);
  expect(_shards).toMatchObject({ successful: 1, failed: 1, failures: [{ index: "items", shard: 0, node: "a" }] });
  expect(hits.hits.map((hit) => hit._source.n)).toEqual([1, 3]);
  await expect(cluster.search(SORTED, { allowPartial: false })).rejects.toMatchObject({ status: 503 });
  cluster.change({ persistentSettings: { "search.default_allow_partial_results": "false" } });
  await expect(cluster.search(SORTED)).rejects.toMatchObject({ message: "Partial shards failure" });
  expect((await cluster.search(SORTED, { allowPartial: true }))._shards.failed).toBe(1);
});

describe.each(["search/query", "search/fetch"])("a copy that has a snapshot and is lost before %s", (phase) => {
  test.each([
    ["dead", { condition: "dead" }],
    ["frozen", { condition: "frozen" }],
    ["closed", { closed: true }],
  ])("runs the search again if it is %s", async (_, fate) => {
    const cluster = clusterOf();
    cluster.nodes.a.onRequest = (action) => action === phase && Object.assign(cluster.nodes.a, fate);
    expectComplete(await cluster.search(SORTED, { ...FIRST_A, globalStatistics: true }));
    await cluster.clock.advance(0);
    const stats = await cluster.coordinator.transport.send("b", shardSearchStats, {
      shardId: { indexUuid: "items", shard: 0 },
    });
    expect(stats).toMatchObject({ query_total: 1, fetch_total: 1, query_current: 0, open_contexts: 0 });
  });
});

test("an only copy that has moved is found where the next state puts it", async () => {
  const cluster = clusterOf();
  dropReplica(cluster);
  cluster.nodes.a.closed = true;
  const routing = new Map([["items", [[cluster.copyOn("b")], [cluster.copyOn("b")]]]]);
  cluster.clock.after(700, () => cluster.change({ routing }));
  expectComplete(await cluster.search(SORTED));
});

test("a coordinator that has not joined yet waits, and never says that an index is missing", async () => {
  const cluster = clusterOf();
  cluster.change({ version: 0, indices: new Map() });
  const found = getDocument(cluster.coordinator, ADDRESS, READ);
  await expect(cluster.clock.until(found)).rejects.toMatchObject({ status: 503, type: "cluster_block_exception" });
});

test("a damaged copy is reported, and another answers", async () => {
  const cluster = clusterOf();
  cluster.nodes.a.fault = corruption("0.seg", "a checksum failed");
  expectComplete(await cluster.search(SORTED, FIRST_A));
  expect([cluster.nodes.a.damagedShards, cluster.nodes.b.damagedShards]).toEqual([[0, 1], []]);
});

test("a bad request is not tried on another copy", async () => {
  const cluster = clusterOf();
  await expect(cluster.search({ sort: "unmapped" }, FIRST_A)).rejects.toMatchObject({ status: 400 });
  expect(cluster.nodes.b.received).toEqual([]);
});

test.each(["dead", "frozen"] as const)("a get leaves a %s copy for another", async (condition) => {
  const cluster = new ReadingCluster({ nodes: { a: {}, b: {} }, indices: { items: [shards[0]] } });
  cluster.change({ indices: new Map([["items", { ...cluster.state.indices.get("items")!, mapping: {} }]]) });
  cluster.nodes.a.condition = condition;
  cluster.nodes.b.handlers.set("shard/get", () => [shards[0].segments[0].segment.document(1)]);
  const found = getDocument(cluster.coordinator, ADDRESS, READ);
  expect((await cluster.clock.until(found)).document?.id).toBe("1");
  expect(cluster.nodes.a.count("shard/get")).toBe(1);
});
