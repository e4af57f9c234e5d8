import { eventually } from "../support/eventually.js";
import { startCluster, type TestCluster } from "../support/start-cluster.js";
import { scratchDirectory, type Reply } from "../support/start-node.js";

const WAIT = "?wait_for_completion=true";
const STALLED = "1b";

let cluster: TestCluster;
let written = 0;

/** A rate of one byte a second holds a job where it is, until the test has done its worst. */
function setRates(snapshot: string, restore: string): Promise<unknown> {
  const settings = { location: "r", max_snapshot_bytes_per_sec: snapshot, max_restore_bytes_per_sec: restore };
  return cluster.ok("PUT", "/_snapshot/r?verify=false", { type: "fs", settings });
}

async function write(): Promise<void> {
  const lines = Array.from({ length: 50 }, (_, i) => [{ index: { _id: written + i } }, { n: written + i }]).flat();
  expect((await cluster.ok("POST", "/logs/_bulk", lines)).errors).toBe(false);
  written += 50;
}

function restore(snapshot: string, as: string): Promise<{ snapshot: object }> {
  return cluster.ok("POST", `/_snapshot/r/${snapshot}/_restore${WAIT}`, {
    rename_pattern: "logs",
    rename_replacement: as,
  });
}

async function countBelow(index: string, limit: number): Promise<number> {
  return (await cluster.ok("POST", `/${index}/_count`, { query: { range: { n: { lt: limit } } } })).count;
}

async function killAndStart(...names: string[]): Promise<void> {
  for (const name of names) await cluster.node(name).kill();
  for (const name of names) await cluster.node(name).start();
}

beforeAll(async () => {
  cluster = await startCluster({ settings: { "path.repo": scratchDirectory() } });
  await cluster.ok("PUT", "/logs?wait_for_active_shards=all", { settings: { number_of_shards: 2 } });
  await setRates("0", "0");
  await write();
  await cluster.ok("PUT", `/_snapshot/r/first${WAIT}`, { indices: "logs" });
});

test("a snapshot outlives a primary's node and the master, and holds every write from before it", async () => {
  expect(Object.keys((await cluster.ok("POST", "/_snapshot/r/_verify")).nodes)).toHaveLength(3);
  await write();
  const acknowledged = written;
  await setRates(STALLED, "0");
  const snapshotting = cluster.ok("PUT", `/_snapshot/r/second${WAIT}`, { indices: "logs" });
  await eventually(async () => {
    expect((await cluster.ok("GET", "/_snapshot/_status")).snapshots).toMatchObject([{ shards_stats: { started: 2 } }]);
  });
  await killAndStart(await cluster.primaryNode("logs"));
  await write();
  await killAndStart("master-0");
  await setRates("0", STALLED);
  expect((await snapshotting).snapshot).toMatchObject({ state: "SUCCESS", shards: { successful: 2 } });

  await cluster.green();
  const restoring = restore("second", "copy");
  const victim = await eventually(async () => {
    const { shards } = (await cluster.ok("GET", "/copy/_recovery")).copy;
    expect(shards[0]).toMatchObject({ type: "SNAPSHOT", stage: "INDEX", source: { snapshot: "second" } });
    return shards[0].target.name as string;
  });
  await killAndStart(victim);
  await setRates("0", "0");
  expect((await restoring).snapshot).toMatchObject({ shards: { successful: 2, failed: 0 } });
  await cluster.green();
  expect(await countBelow("copy", acknowledged)).toBe(acknowledged);
});

test("a deletion outlives the master, and harms no other snapshot", async () => {
  await cluster.ok("PUT", `/_snapshot/r/third${WAIT}`, { indices: "logs" });
  await cluster.ok("DELETE", "/_snapshot/r/first,second?wait_for_completion=false");
  await killAndStart("master-0");
  await eventually(async () => expect((await cluster.ok("GET", "/_snapshot/r/_all")).total).toBe(1));
  await cluster.green();
  await restore("third", "last");
  expect(await countBelow("last", written)).toBe(written);
  expect((await cluster.ok("POST", "/_snapshot/r/_verify_integrity?verify_blob_contents")).results.result).toBe("pass");
});

test("a mounted index moves, gains a replica and outlives its node without copying a segment", async () => {
  const settings = { "unassigned.node_left.delayed_timeout": "0s", "routing.allocation.require._name": "hot-0" };
  await cluster.ok("POST", `/_snapshot/r/third/_mount${WAIT}`, {
    index: "logs",
    renamed_index: "old",
    index_settings: settings,
  });
  await cluster.ok("PUT", "/old/_settings", { "routing.allocation.require._name": "hot-1" });
  await cluster.green();
  expect(await cluster.primaryNode("old")).toBe("hot-1");
  await cluster.node("hot-1").kill();
  await cluster.ok("PUT", "/old/_settings", { "routing.allocation.require._name": null, number_of_replicas: 1 });
  await eventually(async () => expect(await countBelow("old", written)).toBe(written));
  await cluster.node("hot-1").start();
  await cluster.green();
  const { nodes } = await cluster.ok("GET", "/_searchable_snapshots/hot-1/cache/stats");
  const { count } = await cluster.ok("GET", "/old/_count?preference=_only_nodes:hot-1&q=n:7");
  const { nodes: after } = await cluster.ok("GET", "/_searchable_snapshots/hot-1/cache/stats");
  expect(count).toBe(1);
  expect([nodes, after].map((each) => Object.values<Reply["body"]>(each)[0].shared_cache.writes > 0)).toEqual([
    false,
    true,
  ]);
});
