import type { JsonObject } from "../../../../node/base/json.js";
import { unmatchedFilters } from "../../../../node/cluster/allocation/unmatched-filters.js";
import { checkBlocks } from "../../../../node/cluster/blocks.js";
import type { NodeInfo } from "../../../../node/cluster/cluster-state.js";
import { AllocationModel, dataNode, GB } from "../../../support/allocation-model.js";

const NODES = [
  dataNode("hot-0", {
    roles: ["data_hot"],
    attributes: { box_type: "hot", zone: "x" },
    transportAddress: "10.0.0.1:9300",
  }),
  dataNode("hot-1", {
    roles: ["data_hot"],
    attributes: { box_type: "hot", zone: "y" },
    transportAddress: "[::2]:9300",
  }),
  dataNode("warm-0", { roles: ["data_warm"], attributes: { box_type: "warm", zone: "x" } }),
  dataNode("master-0", { roles: ["master"] }),
];

function used(model: AllocationModel): string[] {
  const ids = [...model.state.nodes.keys()];
  return ids.filter((_, i) => model.load()[i] > 0);
}

function refusers(model: AllocationModel, primary: boolean): Record<string, string[]> {
  const rows: { node_name: string; deciders: { decider: string }[] }[] = model.explain(
    "i",
    primary,
  ).node_allocation_decisions;
  return Object.fromEntries(rows.map((row) => [row.node_name, row.deciders.map(({ decider }) => decider)]));
}

test.each<[JsonObject, JsonObject, string[]]>([
  [{}, {}, ["hot-0", "hot-1"]],
  [{ "require.box_type": "warm" }, {}, ["warm-0"]],
  [{ "include.box_type": "hot,warm" }, {}, ["hot-0", "hot-1", "warm-0"]],
  [{ "require.box_type": "warm", "include._tier_preference": "data_content" }, {}, ["warm-0"]],
  [{ "require.box_type": "hot", "include._tier_preference": "data_warm" }, {}, []],
  [{ "require.box_type": "wram" }, {}, []],
  [{ "require.box_type": "" }, {}, ["hot-0", "hot-1"]],
  [{ "include.zone": "x" }, {}, ["hot-0"]],
  [{ "require._name": "warm-*" }, {}, ["warm-0"]],
  [{ "require.zone": "x", "require._id": "hot-1" }, {}, []],
  [{ "include.zone": "y", "include._host": "hot-0" }, {}, ["hot-0", "hot-1"]],
  [{ "require.constructor": "*" }, {}, []],
  [{ "require._tier": "data_warm" }, {}, ["warm-0"]],
  [{ "include._tier_preference": "data_cold,data_warm,data_hot" }, {}, ["warm-0"]],
  [{ "include._tier_preference": "data_cold" }, {}, []],
  [{}, { "exclude._ip": "10.0.0.*" }, ["hot-1"]],
  [{}, { "exclude._ip": "::2" }, ["hot-0"]],
  [{ "include.box_type": "*" }, { "require.zone": "x" }, ["hot-0", "warm-0"]],
  [{}, { enable: "none" }, []],
  [{ enable: "all" }, { enable: "none" }, ["hot-0", "hot-1"]],
])("an index with %j in a cluster with %j goes to %j", (allocation, cluster, expected) => {
  const model = new AllocationModel(...NODES).setCluster(cluster).create("i", 6, 0, { routing: { allocation } });
  expect(used(model.settle())).toEqual(expected);
  expect(model.health.status).toBe(expected.length > 0 ? "green" : "red");
  const isWarned = expected.length === 0 && cluster.enable === undefined;
  expect(unmatchedFilters(model.state, {}, ["i"])).toHaveLength(Number(isWarned));
});

const inZone = (name: string, zone: string): NodeInfo => dataNode(name, { attributes: { zone } });
const ZONES = { "awareness.attributes": "zone" };

test.each<[string, NodeInfo[], JsonObject, Record<string, string[]>]>([
  ["same_shard", [dataNode("a")], {}, {}],
  ["same_host", [dataNode("a"), dataNode("b", { host: "a" })], {}, { b: ["same_host"] }],
  ["awareness", [inZone("a", "x"), dataNode("b")], ZONES, { b: ["awareness"] }],
  [
    "forced awareness",
    [inZone("a", "x"), inZone("b", "x")],
    { ...ZONES, "awareness.force.zone.values": ["x", "y"] },
    { a: ["same_shard", "awareness"], b: ["awareness"] },
  ],
  ["enable", [dataNode("a"), dataNode("b")], { enable: "primaries" }, { a: ["same_shard", "enable"], b: ["enable"] }],
  ["stopping", [dataNode("a"), dataNode("b", { stopping: true })], {}, { b: ["stopping"] }],
  [
    "throttling",
    [dataNode("a"), dataNode("b")],
    { node_concurrent_recoveries: 0 },
    { a: ["same_shard", "throttling"], b: ["throttling"] },
  ],
])("%s keeps a replica unassigned, and says so", (_, nodes, cluster, expected) => {
  const model = new AllocationModel(...nodes).setCluster(cluster).create("i", 1, 1).settle();
  expect(refusers(model, false)).toEqual({ a: ["same_shard"], ...expected });
});

test("copies share a host only while that is allowed", () => {
  const model = new AllocationModel("a", dataNode("b", { host: "a" })).setCluster({ "same_shard.host": false });
  expect(model.create("i", 1, 1).settle().join("c").settle().places("i")).toEqual(["a", "b"]);
  expect(model.setCluster({ "same_shard.host": null }).settle().places("i")).toEqual(["a", "c"]);
});

test("copies double up when a zone is lost, and spread out when it is back", () => {
  const model = new AllocationModel(inZone("a", "x"), inZone("b", "x"), inZone("c", "y")).setCluster(ZONES);
  expect(model.create("i", 4, 1).settle().load()).toEqual([2, 2, 4]);
  expect(model.leave("c").pass(60_000).settle().load()).toEqual([4, 4]);
  expect(model.join(inZone("c", "y")).settle().load()).toEqual([2, 2, 4]);
});

test("zones are counted within the index's tier", () => {
  const model = new AllocationModel(...NODES, { ...NODES[2], id: "warm-1", name: "warm-1", host: "w" }).setCluster(
    ZONES,
  );
  model.create("i", 2, 1).settle().setIndex("i", { "routing.allocation.require.box_type": "warm" }).settle();
  expect(used(model)).toEqual(["warm-0", "warm-1"]);
});

test("limits on shards per node are filled exactly, and enforced when lowered", () => {
  const model = new AllocationModel("a", "b", "c").create("i", 3, 1, { "routing.allocation.total_shards_per_node": 2 });
  expect(model.settle().load()).toEqual([2, 2, 2]);
  model.setCluster({ "cluster.routing.rebalance.enable": "none", total_shards_per_node: 1 });
  expect(model.join("d").join("e").join("f").settle().load()).toEqual([1, 1, 1, 1, 1, 1]);
});

test("no node takes part in more recoveries than allowed", () => {
  const model = new AllocationModel("a").create("i", 8, 1).settle().join("b").join("c");
  expect(model.health).toMatchObject({ initializing_shards: 2, unassigned_shards: 6 });
});

test("a higher priority recovers first", () => {
  const model = new AllocationModel("a").create("low", 2, 1).create("high", 2, 1, { priority: 9 }).settle().join("b");
  expect([model.places("low")[1], model.places("high")[1]]).toEqual(["-", "b"]);
});

describe("a disk", () => {
  test("past the low watermark takes new primaries but no replicas", () => {
    const model = new AllocationModel("a", "b").fillDisk("b", 86).create("i", 2, 1).settle();
    expect([model.places("i", 0), model.places("i", 1)]).toEqual([
      ["a", "-"],
      ["b", "a"],
    ]);
    expect(refusers(model, false).b).toEqual(["disk_threshold"]);
  });

  test("past the high one sheds shards one at a time, until it has room", () => {
    const model = new AllocationModel("a", "b").create("i", 8, 0).settle().fillDisk("b", 91);
    expect(model.health.relocating_shards).toBe(1);
    expect(model.fillDisk("b", 88).settle().load()).toEqual([5, 3]);
  });

  test("that is nearly full still gets a single node its primaries, and its own replicas back", () => {
    expect(new AllocationModel("a").fillDisk("a", 94).create("i", 3, 0).settle().health.status).toBe("green");
    const model = new AllocationModel("a", "b").create("i", 1, 1).settle().fillDisk("b", 94);
    expect(model.leave("b").join("b").settle().health.status).toBe("green");
  });

  test("of several, sends away and blocks only the shards that are on it", () => {
    const model = new AllocationModel("a").create("i", 1, 0).create("j", 1, 0).settle();
    const full = { totalBytes: 10 * GB, availableBytes: 0, shards: [`${model.uuid("j")}/0`] };
    model.disks.set("a", { totalBytes: 10 * GB, availableBytes: 9 * GB, otherDisks: [full] });
    expect([...model.apply().state.indices.values()].map(({ flooded }) => flooded)).toEqual([undefined, true]);
    model.join("b").settle();
    expect([model.places("i"), model.places("j")]).toEqual([["a"], ["b"]]);
  });

  test("takes no shard that would carry it past the high watermark", () => {
    const model = new AllocationModel("a").create("i", 1, 1).settle();
    const largeShards = new Map([[`${model.uuid("i")}/0`, 3 * GB]]);
    model.disks.set("a", { totalBytes: 10 * GB, availableBytes: 5 * GB, largeShards });
    expect(model.fillDisk("b", 70).join("b").settle().health.status).toBe("yellow");
    expect(model.fillDisk("b", 50).settle().health.status).toBe("green");
  });

  test("past the flood stage blocks writes until there is room to spare", () => {
    const model = new AllocationModel("a").create("i", 1, 0).settle();
    const isBlocked = (used: number): boolean => !!model.fillDisk("a", used).state.indices.get("i")!.flooded;
    expect([94, 96, 94, 89, 96].map(isBlocked)).toEqual([false, true, true, false, true]);
    expect(() => checkBlocks(model.state, model.state.indices.get("i")!, "write")).toThrow("flood-stage");
  });

  test.each<[JsonObject, string]>([
    [{}, "green"],
    [{ "disk.watermark.low": "85%" }, "yellow"],
    [{ "disk.watermark.low": "0.85", "disk.watermark.low.max_headroom": "250gb" }, "green"],
    [{ "disk.watermark.low": "400gb" }, "yellow"],
    [{ "disk.watermark.low": "400gb", "disk.threshold_enabled": false }, "green"],
  ])("with 300gb of 10tb free, under %j, is %s", (settings, status) => {
    const model = new AllocationModel("a", "b").setCluster(settings);
    for (const id of ["a", "b"]) model.disks.set(id, { totalBytes: 10_240 * GB, availableBytes: 300 * GB });
    expect(model.create("i", 1, 1).settle().health.status).toBe(status);
  });
});

describe("the balancer", () => {
  const lopsided = (settings: JsonObject = {}): AllocationModel =>
    new AllocationModel("a", "b").setCluster(settings).create("i", 6, 1).settle().join("c");

  test("evens out a new node with the fewest moves, two at a time", () => {
    const model = lopsided();
    expect(model.health.relocating_shards).toBe(2);
    expect(model.settle().load()).toEqual([4, 4, 4]);
    expect(model.moves).toBe(4);
  });

  test.each<[JsonObject, number[]]>([
    [{ "cluster.routing.rebalance.enable": "none" }, [6, 6, 0]],
    [{ cluster_concurrent_rebalance: 0 }, [6, 6, 0]],
    [{ "balance.threshold": 3 }, [5, 5, 2]],
  ])("under %j leaves %j", (settings, load) => {
    expect(lopsided(settings).settle().load()).toEqual(load);
  });

  test("waits for copies that are delayed, but not for those that can never be placed", () => {
    const model = new AllocationModel("a", "b", "c").create("wide", 1, 9).create("i", 6, 1).settle();
    const { moves } = model;
    expect(model.leave("c").join("d").settle().moves).toBe(moves);
    expect(model.explain("i", true).can_rebalance_cluster).toBe("throttled");
    expect(model.pass(60_000).settle().join("e").settle().load()).toEqual([4, 4, 4, 4]);
  });
});
