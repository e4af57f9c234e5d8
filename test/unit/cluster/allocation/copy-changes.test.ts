import { nextRetryAt } from "../../../../node/cluster/allocation/allocate.js";
import * as changes from "../../../../node/cluster/allocation/copy-changes.js";
import { changeIndexState } from "../../../../node/cluster/metadata/index-lifecycle.js";
import { AllocationModel } from "../../../support/allocation-model.js";

/** One shard, with its primary on a and its replica on b. */
function pair(...more: string[]): AllocationModel {
  return new AllocationModel("a", "b", ...more).create("i", 1, 1).settle();
}

function drop(model: AllocationModel, nodeId: string): AllocationModel {
  const { allocationId } = model.state.indices.get("i")!.inSync[0].find((entry) => entry.nodeId === nodeId)!;
  const request = { ...model.asPrimary("i"), copies: [allocationId], reason: "no answer" };
  return model.apply((state, context) => changes.dropFromSync(state, request, context));
}

test("the state that removes a node has promoted its replica, and keeps the lost copy in sync", () => {
  const model = pair();
  const state = changes.removeNode(model.state, "a", model.context);
  expect(state.routing.get(model.uuid("i"))![0]).toMatchObject([
    { primary: true, state: "started", nodeId: "b" },
    { primary: false, state: "unassigned", lastNodeId: "a", unassignedReason: "NODE_LEFT" },
  ]);
  expect(state.indices.get("i")).toMatchObject({ primaryTerms: [2], inSync: [[{ nodeId: "a" }, { nodeId: "b" }]] });
});

test("a deposed primary cannot evict its successor", () => {
  const model = pair();
  const request = { ...model.asPrimary("i"), copies: [model.copies("i")[1].allocationId!], reason: "no answer" };
  model.leave("a");
  expect(() => changes.dropFromSync(model.state, request, model.context)).toThrow("no longer the primary");
});

test("a primary cannot drop itself", () => {
  expect(drop(pair(), "a").inSyncNodes("i")).toEqual(["a", "b"]);
});

test("a copy that missed writes is not made primary, however long the wait", () => {
  const model = drop(pair().leave("b"), "b").leave("a").join("b").pass(1e9).settle();
  expect(model.health.status).toBe("red");
  expect(model.explain("i", true).can_allocate).toBe("no_valid_shard_copy");
  expect(model.join("a").settle().places("i")).toEqual(["a", "b"]);
});

test("a report that is repeated changes nothing", () => {
  const model = new AllocationModel("a", "b").create("i", 1, 1);
  for (let round = 0; round < 2; round++) {
    const reports = model.reports();
    const { state } = model.deliver(...reports);
    expect(model.deliver(...reports).state).toBe(state);
  }
  expect(model.health.status).toBe("green");
});

test("a promotion restarts recoveries, so the old primary's word on them counts for nothing", () => {
  const model = pair("c").setIndex("i", { number_of_replicas: 2 });
  const { allocationId } = model.copies("i")[2];
  model.leave("a");
  model.apply((state) => changes.startReplica(state, { ...model.asPrimary("i"), replica: allocationId! }));
  expect(model.copies("i")[1]).toMatchObject({ nodeId: "c", state: "initializing" });
});

test("a primary that fails to reopen is tried on another in-sync node at once", () => {
  const model = pair();
  for (const state of ["close", "open"] as const) {
    model.apply((current) => changeIndexState(current, { indexUuids: [model.uuid("i")], state }));
  }
  expect(model.places("i")).toEqual(["a", "-"]);
  expect(model.fail("i", "a").places("i")).toEqual(["b", "-"]);
  expect(model.pass(250).settle().places("i")).toEqual(["b", "a"]);
});

test("a failing replica backs off on its own node, and then goes elsewhere", () => {
  const model = pair("c");
  const waits = [];
  while (model.fail("i", "b").places("i")[1] === "-") {
    waits.push(nextRetryAt(model.state)! - model.now);
    model.pass(waits.at(-1)!);
  }
  expect(waits).toEqual([250, 500, 1000, 2000]);
  expect(model.settle().places("i")).toEqual(["a", "c"]);
});

describe("a replica whose node has left", () => {
  test("waits for it, even if the primary noticed first", () => {
    const model = drop(pair("c"), "b").leave("b").pass(59_999);
    expect(model.health).toMatchObject({ status: "yellow", delayed_unassigned_shards: 1 });
    expect(nextRetryAt(model.state)).toBe(model.now + 1);
    expect(model.join("b").places("i")).toEqual(["a", "b"]);
  });

  test("waits longer while the cluster sets a minimum delay", () => {
    const held = (): AllocationModel => pair("c").setCluster({ "node_left.min_delay": "5m" }).leave("b").pass(60_000);
    const model = held().settle();
    expect(model.health.delayed_unassigned_shards).toBe(1);
    expect(nextRetryAt(model.state)).toBe(model.now + 240_000);
    expect(model.pass(240_000).settle().inSyncNodes("i")).toEqual(["a", "c"]);
    expect(held().setCluster({ "node_left.min_delay": null }).places("i")).toEqual(["a", "c"]);
  });

  test("goes elsewhere when the delay ends, or is shortened", () => {
    expect(pair("c").leave("b").pass(60_000).settle().inSyncNodes("i")).toEqual(["a", "c"]);
    const hurried = pair("c").leave("b").setIndex("i", { "unassigned.node_left.delayed_timeout": 0 });
    expect(hurried.places("i")).toEqual(["a", "c"]);
  });
});

describe("moving a primary", () => {
  const moving = (): AllocationModel => pair("c").setIndex("i", { "routing.allocation.exclude._name": "a" });

  test("adds a replica, hands over in a new term and drops the old copy", () => {
    const model = moving();
    expect(model.health).toMatchObject({
      status: "green",
      active_shards: 2,
      relocating_shards: 1,
      initializing_shards: 0,
    });
    const [primary, , target] = model.step().copies("i");
    expect(primary).toMatchObject({ nodeId: "a", handOverTo: target.allocationId });
    expect(model.step().places("i")).toEqual(["c", "b"]);
    expect(model.asPrimary("i").primaryTerm).toBe(2);
    expect(model.inSyncNodes("i")).toEqual(["b", "c"]);
  });

  test("is called off if the target goes while the primary drains", () => {
    const model = moving().step();
    const drained = model.reports();
    model.leave("c").deliver(...drained);
    expect(model.copies("i")).toMatchObject([{ nodeId: "a", handOverTo: undefined }, { nodeId: "b" }]);
    expect(model.asPrimary("i").primaryTerm).toBe(1);
  });

  test("leaves no vacancy if the source goes", () => {
    expect(moving().leave("a").settle().places("i")).toEqual(["b", "c"]);
  });

  test("backs off from a target that fails", () => {
    const model = moving().fail("i", "c");
    expect(model.places("i")).toEqual(["a", "b"]);
    expect(model.pass(250).places("i")).toEqual(["a", "b", "c"]);
  });
});

test("a stopping node hands over its primaries and stays a replica", () => {
  const model = pair().markStopping("a").settle();
  expect(model.places("i")).toEqual(["b", "a"]);
  expect(model.health.status).toBe("green");
  expect(model.markStopping("b").reports()).toEqual([]);
});

test("fewer replicas drops missing copies before running ones", () => {
  const model = new AllocationModel("a", "b", "c").create("i", 1, 2).settle().leave("b");
  expect(model.setIndex("i", { number_of_replicas: 1 }).places("i")).toEqual(["a", "c"]);
  expect(model.setIndex("i", { number_of_replicas: 0 }).inSyncNodes("i")).toEqual(["a"]);
});

test("auto_expand_replicas follows the nodes that the index may use", () => {
  const model = new AllocationModel("a").create("i", 1, 0, { auto_expand_replicas: "0-all" }).settle();
  expect(model.join("b").join("c").settle().places("i")).toEqual(["a", "b", "c"]);
  expect(model.setCluster({ "exclude._name": "b" }).settle().places("i")).toEqual(["a", "c"]);
  expect(model.setCluster({ "require._name": "misspelt" }).settle().places("i")).toEqual(["a", "c"]);
});

test("a closed index replaces a copy that it has lost", () => {
  const model = pair("c");
  model.apply((state) => changeIndexState(state, { indexUuids: [model.uuid("i")], state: "close" }));
  expect([model.settle().health.status, model.leave("a").health.status]).toEqual(["green", "yellow"]);
  expect(model.pass(60_000).settle().places("i")).toEqual(["b", "c"]);
});
