import { isUnknown } from "../../../../node/cluster/cluster-state.js";
import * as actions from "../../../../node/cluster/master-actions.js";
import { SimulatedEtcd, type Backup } from "../../../simulation/world/simulated-etcd.js";
import { BareCluster } from "../../../support/bare-cluster.js";
import type { SimulatedClock } from "../../../support/simulated-clock.js";

const ALL = ["m0", "m1", "m2", "d0", "d1"];
const without = (...names: string[]): string[] => ALL.filter((name) => !names.includes(name));

let cluster: BareCluster;
let clock: SimulatedClock;

function create(name: string, through = "d0", timeoutMillis?: number): Promise<actions.Committed> {
  return clock.until(cluster.node(through).ask(actions.createIndex, { name }, timeoutMillis));
}

beforeEach(async () => {
  cluster = new BareCluster();
  clock = cluster.clock;
  for (const name of ALL) await cluster.start(name, { "cluster.found": "m0" });
  await cluster.settle(...ALL);
});

describe("a restore of etcd", () => {
  async function restore(backup: Backup): Promise<void> {
    cluster.etcd.restore(backup);
    await clock.until(cluster.node("d0").ask(actions.waitForTasks, undefined));
    await cluster.settle(...ALL);
  }

  test("is noticed by a master whose election key and head are in the backup", async () => {
    await create("a");
    cluster.etcd.restore(cluster.etcd.backUp());
    await create("b");
    await cluster.settle(...ALL);
    const { epoch, indices } = cluster.node("d1").state;
    expect(epoch).toBeGreaterThan(1);
    expect(isUnknown(indices.get("a")!.inSync[0])).toBe(true);
  });

  test("reuses no version or term, even if one backup is restored twice", async () => {
    await create("a");
    const backup = cluster.etcd.backUp();
    for (const name of ["b", "c"]) {
      await create(name);
      const before = cluster.node("d0").state;
      await restore(backup);
      const { epoch, indices } = cluster.node("d0").state;
      expect([...indices.keys()]).toEqual(["a"]);
      expect(epoch).toBeGreaterThan(before.version);
      expect(indices.get("a")!.primaryTerms[0]).toBeGreaterThan(before.indices.get("a")!.primaryTerms[0]);
    }
  });

  test("begins one epoch, which the next master keeps", async () => {
    await restore(cluster.etcd.backUp());
    const { epoch, masterNodeId } = cluster.node("d0").state;
    cluster.node(masterNodeId!).kill();
    await cluster.settle(...without(masterNodeId!));
    expect(cluster.node("d0").state.epoch).toBe(epoch);
  });
});

describe("election", () => {
  test("the founder leads, and every node has a user's change when it is acknowledged", async () => {
    await create("a");
    for (const name of ALL) expect(cluster.node(name).state).toEqual(cluster.node("m0").state);
    expect(cluster.node("d1").state).toMatchObject({
      masterNodeId: "m0",
      indices: new Map([["a", expect.anything()]]),
    });
    expect(cluster.node("d1").running.view.received).toMatchObject({ fullStates: 1, incompatibleDiffs: 0 });
  });

  test("a killed master is replaced without waiting for its lease, and returns as a follower", async () => {
    cluster.node("m0").kill();
    expect(await cluster.settle(...without("m0"))).toBeLessThan(200);
    await cluster.start("m0");
    await cluster.settle(...ALL);
    expect(cluster.node("m0").state.masterNodeId).not.toBe("m0");
  });

  test("a master that leaves resigns, and is removed", async () => {
    const { running } = cluster.node("m0");
    await clock.until(running.handOver());
    await clock.until(running.leave());
    expect(await cluster.settle(...without("m0"))).toBeLessThan(50);
    await expect(create("a", "m0")).rejects.toMatchObject({ type: "node_closed_exception" });
  });

  test("a frozen master is replaced, and on waking commits nothing and fails nobody", async () => {
    const frozen = cluster.node("m0");
    const change = frozen.ask(actions.createIndex, { name: "a" });
    await clock.advance(1);
    frozen.freeze();
    expect(await cluster.settle(...without("m0"))).toBeLessThan(6500);
    await create("a");
    const { nodes } = cluster.node("d0").state;
    frozen.thaw();
    await expect(clock.until(change)).rejects.toMatchObject({ type: "resource_already_exists_exception" });
    await cluster.settle(...ALL);
    expect(cluster.node("d0").state.nodes.get("d1")).toBe(nodes.get("d1"));
  });

  test("a master that loses etcd steps down and follows the next", async () => {
    cluster.node("m0").reachesEtcd = false;
    await create("a");
    await cluster.settle(...ALL);
    expect(cluster.node("m0").state.masterNodeId).not.toBe("m0");
  });

  test("a master that reaches only etcd is deposed by the others", async () => {
    cluster.node("m0").isIsolated = true;
    await clock.advance(5000);
    await cluster.settle(...without("m0"));
  });

  test("one master node that is cut off does not depose the master", async () => {
    cluster.node("m1").isIsolated = true;
    const election = cluster.etcd.entries.get("trawl/election");
    await clock.advance(15_000);
    expect(cluster.etcd.entries.get("trawl/election")).toBe(election);
    expect(cluster.node("m1").state.masterNodeId).toBeUndefined();
  });

  test("without a quorum nothing is decided, and the cluster recovers with it", async () => {
    cluster.etcd.hasQuorum = false;
    await expect(create("a", "d0", 6000)).rejects.toMatchObject({
      status: 503,
      type: "master_not_discovered_exception",
    });
    for (const name of ALL) expect(cluster.node(name).state.masterNodeId).toBeUndefined();
    cluster.etcd.hasQuorum = true;
    await create("a");
    await cluster.settle(...ALL);
  });

  test("a change whose master died before answering is made once", async () => {
    cluster.etcd.onCommit = (writes) => {
      if (writes.some(({ key }) => key.endsWith("index/a"))) cluster.node("m0").kill();
    };
    await create("a");
    expect(cluster.node("m0").isAlive).toBe(false);
    await expect(create("a")).rejects.toMatchObject({ type: "resource_already_exists_exception" });
  });
});

describe("failure detection", () => {
  test("a silent node is removed within four seconds, and rejoins by itself", async () => {
    cluster.node("d1").freeze();
    const millis = await cluster.settle(...without("d1"));
    expect(millis).toBeGreaterThan(3000);
    expect(millis).toBeLessThan(4100);
    await create("a");
    cluster.node("d1").thaw();
    await cluster.settle(...ALL);
    expect(cluster.node("d1").state).toEqual(cluster.node("m0").state);
  });

  test("a slow node delays no commit, stays a member, and gets what it missed together", async () => {
    const slow = cluster.node("d1");
    const diffs = slow.running.view.received!.compatibleDiffs;
    slow.freeze();
    for (const name of ["a", "b", "c", "d"]) {
      void cluster.node("d0").ask(actions.createIndex, { name });
      await clock.advance(600);
      expect(cluster.node("d0").state.indices.has(name)).toBe(true);
    }
    slow.thaw();
    await cluster.settle(...ALL);
    expect(slow.running.view.received).toEqual({ fullStates: 1, compatibleDiffs: diffs + 2, incompatibleDiffs: 0 });
  });

  test("a pause of the whole machine fails nobody", async () => {
    const { version } = cluster.node("m0").state;
    for (const node of cluster.nodes.values()) node.freeze();
    cluster.etcd.hasQuorum = false;
    await clock.advance(60_000);
    cluster.etcd.hasQuorum = true;
    for (const node of cluster.nodes.values()) node.thaw();
    await clock.advance(5000);
    for (const name of ALL) expect(cluster.node(name).state).toMatchObject({ version, masterNodeId: "m0" });
  });

  test("a node that restarts replaces its earlier incarnation, and never sees it", async () => {
    const earlier = cluster.node("d1").state.nodes.get("d1")!.incarnation;
    cluster.node("d1").kill();
    const seen = new Set<string | undefined>();
    (await cluster.start("d1")).running.view.onChange((state) => seen.add(state.nodes.get("d1")?.incarnation));
    await create("a");
    await cluster.settle(...ALL);
    expect(seen.size).toBe(1);
    expect(seen.has(earlier)).toBe(false);
  });

  test("a second node with a running node's id is refused", async () => {
    const twin = await cluster.start("twin", {}, "d1");
    await clock.advance(4000);
    expect(twin.warnings.join()).toContain("was its data copied?");
    await cluster.settle(...ALL);
  });
});

describe("founding", () => {
  test("a whole cluster that stops comes back as itself, without its transient settings", async () => {
    await create("a");
    const settings = { "search.max_buckets": "5" };
    await clock.until(
      cluster.node("d0").ask(actions.updateClusterSettings, { persistent: settings, transient: settings }),
    );
    const { clusterUuid } = cluster.node("d0").state;
    for (const name of ALL) cluster.node(name).kill();
    for (const name of without("m0")) await cluster.start(name);
    await cluster.settle(...without("m0"));
    const { state } = cluster.node("d0");
    expect(state).toMatchObject({ clusterUuid, persistentSettings: settings });
    expect(state.transientSettings).toEqual({});
    expect([...state.indices.keys()]).toEqual(["a"]);
  });

  test("with an empty etcd, neither a former member nor an empty master without permission founds", async () => {
    for (const name of ALL) cluster.node(name).kill();
    cluster.etcd = new SimulatedEtcd(clock);
    cluster.disks.delete("m1");
    const former = await cluster.start("m0", { "cluster.found": "true" });
    const empty = await cluster.start("m1", { "cluster.found": "m0" });
    await clock.advance(4000);
    expect(cluster.etcd.entries.size).toBe(0);
    expect(former.warnings.join()).toContain("cannot found another");
    expect(empty.warnings.join()).toContain("[cluster.found] does not let this node [m1]");
  });

  test("nodes refuse a cluster with another UUID or name", async () => {
    for (const name of without("d0")) cluster.node(name).kill();
    cluster.etcd = new SimulatedEtcd(clock);
    cluster.disks.delete("m0");
    await cluster.start("m0", { "cluster.found": "true" });
    const stranger = await cluster.start("d2", { "cluster.name": "other" });
    await clock.advance(4000);
    await cluster.settle("m0");
    expect(cluster.node("d0").warnings.join()).toContain("belongs to cluster");
    expect(stranger.warnings.join()).toContain("[cluster.name] [other]");
  });
});

test("in a large cluster a change goes first to the nodes that it concerns, and to the others in a batch", async () => {
  const added = Array.from({ length: 32 }, (_, i) => `e${i}`);
  for (const name of added) await cluster.start(name);
  await cluster.settle(...ALL, ...added);
  const { masterNodeId } = cluster.node("d0").state;
  const knowing = (): string[] => [...ALL, ...added].filter((name) => cluster.node(name).state.indices.has("a"));
  const created = cluster.node("m0").ask(actions.createIndex, { name: "a" });
  await clock.advance(50);
  const [[[primary]]] = cluster.node(masterNodeId!).state.routing.values();
  expect(knowing()).toEqual([masterNodeId, primary.nodeId]);
  await clock.until(created);
  expect(knowing()).toEqual([...ALL, ...added]);
});

test("a node that joins gets a state of many indices whole, and diffs from then on", async () => {
  for (let i = 0; i < 40; i++) await create(`index-${i}`);
  await cluster.start("d2");
  await cluster.settle(...ALL, "d2");
  await create("last");
  const [early, late] = [cluster.node("d0"), cluster.node("d2")];
  expect([...late.state.indices]).toEqual([...early.state.indices]);
  expect([...late.state.routing]).toEqual([...early.state.routing]);
  expect(late.running.view.received).toMatchObject({ fullStates: 1, incompatibleDiffs: 0 });
});
