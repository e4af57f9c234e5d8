import { eventually } from "../support/eventually.js";
import { startCluster, type TestCluster } from "../support/start-cluster.js";
import { Workload } from "./harness/workload.js";

let cluster: TestCluster;

beforeAll(async () => {
  cluster = await startCluster({ masters: 1, hot: 3, warm: 2 });
});

async function primaryTerm(index: string): Promise<number> {
  const { metadata } = await cluster.ok("GET", `/_cluster/state/metadata/${index}`);
  return metadata.indices[index].primary_terms[0];
}

test("kill -9 of a primary's node, and then of its successor's, fails no request", async () => {
  const workload = await Workload.start(cluster, "killed");
  for (let round = 0; round < 2; round++) {
    const [victim, term] = [await cluster.primaryNode("killed"), await primaryTerm("killed")];
    await cluster.node(victim).kill();
    await workload.progress();
    expect(await cluster.primaryNode("killed")).not.toBe(victim);
    expect(await primaryTerm("killed")).toBeGreaterThan(term);
    await cluster.node(victim).start();
    await cluster.green();
    await workload.progress();
  }
  await workload.verify();
  expect(workload.failures).toEqual([]);
});

test("a frozen primary is replaced, and comes back as a replica when it thaws", async () => {
  const workload = await Workload.start(cluster, "frozen", { settings: { number_of_replicas: 2 } });
  const victim = await cluster.primaryNode("frozen");
  cluster.node(victim).freeze();
  await workload.progress();
  expect(await cluster.primaryNode("frozen")).not.toBe(victim);
  cluster.node(victim).thaw();
  await cluster.green();
  await workload.progress();
  await workload.verify();
  expect(await cluster.copies("frozen")).toContainEqual({ shard: 0, primary: false, state: "STARTED", node: victim });
  expect(workload.failures).toEqual([]);
});

test("a copy that missed writes is not promoted: the shard waits for the one that has them", async () => {
  const workload = await Workload.start(cluster, "stale", { settings: { number_of_shards: 1 }, timeout: "1s" });
  const current = await cluster.primaryNode("stale");
  const stale = (await cluster.copies("stale")).find((copy) => !copy.primary)!.node!;
  await cluster.node(stale).kill();
  await workload.progress();
  await cluster.node(current).kill();
  await cluster.left(current);
  await cluster.node(stale).start();
  await cluster.joined(stale);

  const refused = await cluster.request("DELETE", "/stale/_doc/absent?timeout=1s");
  expect([refused.status, refused.body.error.type]).toEqual([503, "unavailable_shards_exception"]);
  expect((await cluster.copies("stale")).map((copy) => copy.state)).toEqual(["UNASSIGNED", "UNASSIGNED"]);

  await cluster.node(current).start();
  await workload.progress();
  await workload.verify();
});

test("an index moves from hot to warm nodes under writes", async () => {
  const boxType = "index.routing.allocation.require.box_type";
  const workload = await Workload.start(cluster, "moved", { settings: { [boxType]: "hot" } });
  const tiers = async () => (await cluster.copies("moved")).map(({ state, node }) => `${state} ${node?.split("-")[0]}`);
  expect(await tiers()).toEqual(Array(4).fill("STARTED hot"));
  // So that there are files to copy as well as operations to follow.
  await cluster.ok("POST", "/moved/_flush");
  await cluster.ok("PUT", "/moved/_settings", { [boxType]: "warm" });
  await eventually(async () => expect(await tiers()).toEqual(Array(4).fill("STARTED warm")));
  await workload.progress();
  await workload.verify();
  expect(workload.failures).toEqual([]);
});
