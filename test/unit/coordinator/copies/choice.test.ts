import { buildShard } from "../../../support/build-shard.js";
import { ReadingCluster, type Layout } from "../../../support/reading-cluster.js";

const shard = buildShard({ segments: [[{ n: 1 }]] });
const THREE = { a: { box: "hot" }, b: { box: "warm" }, c: { box: "warm" } };
const ZONES = { coordinator: { zone: "east" }, a: { zone: "west" }, b: { zone: "east" }, c: { zone: "east" } };

function clusterOf(nodes: Layout["nodes"], settings = {}): ReadingCluster {
  return new ReadingCluster({ nodes, indices: { items: [shard] }, settings });
}

/** The node that served each of some searches, one after another. */
async function served(cluster: ReadingCluster, searches: number, preference?: string): Promise<string> {
  let ids = "";
  for (const [id, node] of Object.entries(cluster.nodes)) {
    node.onRequest = (action) => (ids += action === "search/whole" ? id : "");
  }
  for (let i = 0; i < searches; i++) await cluster.search({}, { preference });
  return ids;
}

test("equal copies take turns", async () => {
  expect(await served(clusterOf(THREE), 6)).toBe("abcabc");
});

test("among equals the coordinator's zone comes first, or else its awareness attributes", async () => {
  expect(await served(clusterOf(ZONES), 4)).toBe("bcbc");
  const racks = { ...ZONES, coordinator: { zone: "east", rack: "1" }, a: { rack: "1" } };
  expect(await served(clusterOf(racks, { "cluster.routing.allocation.awareness.attributes": "rack" }), 2)).toBe("aa");
});

test("a slow copy is avoided, and tried again once that is old news", async () => {
  const cluster = clusterOf(THREE);
  cluster.nodes.b.workMillis = 200;
  expect(await served(cluster, 9)).toBe("abcacacac");
  cluster.nodes.b.workMillis = 0;
  await cluster.clock.advance(30_000);
  expect(await served(cluster, 6)).toMatch(/^b..b..$/);
});

test("without adaptive selection a slow copy keeps its turn", async () => {
  const cluster = clusterOf(THREE, { "cluster.routing.use_adaptive_replica_selection": "false" });
  cluster.nodes.b.workMillis = 200;
  expect(await served(cluster, 6)).toBe("abcabc");
});

test("outstanding requests spill over to another zone", async () => {
  const cluster = clusterOf(ZONES);
  for (const id of "abc") cluster.nodes[id].workMillis = 50;
  expect(await served(cluster, 4)).toBe("bcbc");
  await cluster.clock.until(Promise.all(Array.from({ length: 12 }, () => cluster.start({}))));
  expect(cluster.nodes.a.count("search/whole")).toBeGreaterThanOrEqual(2);
});

test("a stopping node comes last, and a copy that has not started never", async () => {
  const cluster = clusterOf(THREE);
  const [[a, b, c]] = cluster.state.routing.get("items")!;
  cluster.change({
    nodes: new Map(cluster.state.nodes).set("a", { ...cluster.state.nodes.get("a")!, stopping: true }),
    routing: new Map([["items", [[a, b, { ...c, state: "initializing" }]]]]),
  });
  expect(await served(cluster, 3)).toBe("bbb");
  cluster.nodes.b.condition = "dead";
  expect(await served(cluster, 1)).toBe("ba");
});

test.each([
  ["_primary", "aaaa"],
  ["_primary_first", "aaaa"],
  ["_replica", "bcbc"],
  ["_replica_first", "bcbc"],
  ["_local", "abca"],
  ["_prefer_nodes:c,nobody", "cccc"],
  ["_prefer_nodes:nobody", "abca"],
  ["_only_nodes:box:warm", "bcbc"],
  ["_only_nodes:a*,c", "acac"],
  ["_shards:0|_only_nodes:b", "bbbb"],
  ["_shards:9", ""],
])("preference %s is served by %s", async (preference, expected) => {
  expect(await served(clusterOf(THREE), 4, preference)).toBe(expected);
});

test("a preferred copy has a fallback, and a required one has none", async () => {
  const cluster = clusterOf(THREE);
  cluster.nodes.a.condition = "dead";
  expect(await served(cluster, 1, "_primary_first")).toBe("ab");
  await expect(cluster.search({}, { preference: "_primary" })).rejects.toMatchObject({ status: 503 });
  await expect(cluster.search({}, { preference: "_only_local" })).rejects.toMatchObject({ status: 503 });
});

test("a custom string keeps its copy when another is lost, and strings spread over all copies", async () => {
  const cluster = clusterOf(THREE);
  const users = Array.from({ length: 20 }, (_, i) => `user-${i}`);
  const homes: string[] = [];
  for (const user of users) homes.push(await served(cluster, 2, user));
  expect(new Set(homes)).toEqual(new Set(["aa", "bb", "cc"]));
  const [[, b, c]] = cluster.state.routing.get("items")!;
  cluster.change({ routing: new Map([["items", [[{ ...c, primary: true }, b]]]]) });
  for (const [i, user] of users.entries()) if (homes[i] !== "aa") expect(await served(cluster, 2, user)).toBe(homes[i]);
});
