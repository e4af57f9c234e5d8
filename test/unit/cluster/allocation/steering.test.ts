import type { Command, MayStopRequest } from "../../../../node/cluster/allocation/allocation-actions.js";
import { changeDraining, describeDrain } from "../../../../node/cluster/allocation/drain.js";
import { checkStop } from "../../../../node/cluster/allocation/may-stop.js";
import { applyReroute, previewReroute } from "../../../../node/cluster/allocation/reroute.js";
import type { NamedVerdict } from "../../../../node/cluster/allocation/verdict.js";
import { changeIndexState } from "../../../../node/cluster/metadata/index-lifecycle.js";
import { AllocationModel, dataNode } from "../../../support/allocation-model.js";

const SHARD = { index: "i", shard: 0 };
const PLAIN = { commands: [], retryFailed: false, dryRun: false, explain: false };

/** The primary is on a, the replica on b, and c is empty. */
function trio(): AllocationModel {
  return new AllocationModel("a", "b", "c").create("i", 1, 1).settle();
}

function run(model: AllocationModel, ...commands: Command[]): AllocationModel {
  return model.apply((state, context) => applyReroute(state, { ...PLAIN, commands }, context).state);
}

describe("reroute", () => {
  const move: Command = { kind: "move", ...SHARD, from_node: "b", to_node: "c" };
  const cancel = (node: string, allow_primary = false): Command => ({ kind: "cancel", ...SHARD, node, allow_primary });

  test("moves a copy even while allocation is off, and cancels a move", () => {
    expect(
      run(trio().setCluster({ enable: "none" }), move)
        .settle()
        .places("i"),
    ).toEqual(["a", "c"]);
    expect(run(run(trio(), move), cancel("c")).places("i")).toEqual(["a", "b"]);
    expect(run(trio(), cancel("a", true)).settle().places("i")).toEqual(["b", "a"]);
  });

  test.each<[Command, string]>([
    [{ ...move, to_node: "a" }, "already holds a copy"],
    [{ ...move, from_node: "c" }, "no started copy"],
    [{ ...move, to_node: "z" }, "no matching nodes"],
    [{ ...move, shard: -1 }, "no such shard"],
    [{ ...move, index: "j" }, "no such index"],
    [cancel("a"), "allow_primary"],
    [{ kind: "allocate_replica", ...SHARD, node: "c" }, "no unassigned replica"],
    [{ kind: "allocate_empty_primary", ...SHARD, node: "c", accept_data_loss: true }, "already assigned"],
  ])("refuses %j", (command, reason) => {
    expect(() => run(trio(), command)).toThrow(reason);
  });

  test("a dry run shows the result and leaves no trace", () => {
    const model = trio();
    const { state } = model;
    const { changes } = previewReroute(state, { ...PLAIN, commands: [move] }, model.context);
    expect(changes!.routing.get(model.uuid("i"))![0]).toHaveLength(3);
    expect(model.apply().state).toBe(state);
  });

  test("allocate_replica ends a delay, and retry_failed a back-off", () => {
    expect(run(trio().leave("b"), { kind: "allocate_replica", ...SHARD, node: "c" }).places("i")).toEqual(["a", "c"]);
    const model = trio().fail("i", "b");
    model.apply((state, context) => applyReroute(state, { ...PLAIN, retryFailed: true }, context).state);
    expect(model.places("i")).toEqual(["a", "b"]);
  });

  test.each(["stale", "empty"] as const)(
    "a %s primary needs consent, and replaces the in-sync set once it starts",
    (forced) => {
      const model = trio().leave("b").leave("a");
      const command: Command = { kind: `allocate_${forced}_primary`, ...SHARD, node: "c", accept_data_loss: true };
      expect(() => run(model, { ...command, accept_data_loss: false })).toThrow("accept_data_loss");
      expect(run(model, command).copies("i")[0]).toMatchObject({ nodeId: "c", forced });
      expect(model.fail("i", "c").inSyncNodes("i")).toEqual(["a", "b"]);
      expect(run(model, command).settle().inSyncNodes("i")).toEqual(["c"]);
    },
  );
});

describe("a node may stop", () => {
  function objections(model: AllocationModel, node: string, options: Partial<MayStopRequest> = {}): string[] {
    const request = { node, allowUnreplicated: false, voters: 1, learners: [], silent: [], ...options };
    const answer = checkStop(model.state, request, model.context);
    const names = (answer.deciders as NamedVerdict[]).flatMap((one) => (one.decision === "YES" ? [] : one.decider));
    expect(answer.may_stop).toBe(names.length === 0);
    return names;
  }

  test("only once the last one is back in sync", () => {
    const model = trio();
    expect(objections(model, "a")).toEqual([]);
    for (const next of [() => model.markStopping("b"), () => model.leave("b"), () => model.join("b")]) {
      expect(objections(next(), "a")).toEqual(["last_copy", "recovering"]);
      expect(objections(model, "c")).toEqual([]);
    }
    expect(objections(model.settle(), "a")).toEqual([]);
  });

  test("with a shard that cannot have a replica only if that is accepted", () => {
    const model = new AllocationModel("a").create("i", 1, 1).settle();
    expect(objections(model, "a")).toEqual(["unreplicated"]);
    expect(objections(model, "a", { allowUnreplicated: true })).toEqual([]);
  });

  test("not with the last copy of a shard that has lost its replica", () => {
    const model = trio().leave("c").leave("b").pass(1e6);
    expect(objections(model, "a", { allowUnreplicated: true })).toEqual(["last_copy"]);
  });

  test("if a majority of the masters remains", () => {
    const model = new AllocationModel(...["m0", "m1", "m2"].map((name) => dataNode(name, { roles: ["master"] })));
    expect(objections(model, "m0", { voters: 3 })).toEqual([]);
    expect(objections(model, "m0", { voters: 2, learners: ["m2"] })).toEqual(["master_quorum"]);
    expect(objections(model, "m0", { voters: 3, silent: ["m2"] })).toEqual(["master_quorum"]);
    expect(objections(model, "m2", { voters: 3, silent: ["m2"] })).toEqual([]);
    expect(objections(model.leave("m2"), "m0", { voters: 3 })).toEqual(["master_quorum"]);
    expect(() => objections(model, "m2")).toThrow("no node [m2]");
  });
});

describe("a drain", () => {
  const drain = (model: AllocationModel, node: string, draining = true): AllocationModel =>
    model.apply((state) => changeDraining(state, { node, draining }));
  const progress = (model: AllocationModel, node: string): object =>
    describeDrain(model.state, { node }, model.context);

  test("empties the node, and outlasts its restart", () => {
    const model = drain(trio(), "a");
    expect(progress(model, "a")).toMatchObject({ status: "in_progress", shards_remaining: 1, shards_moving: 1 });
    expect(progress(model.settle().leave("a"), "a")).toMatchObject({ status: "complete" });
    expect(model.join("a").create("j", 6, 0).settle().load()).toEqual([4, 4, 0]);
  });

  test("that cannot finish names the decider, and can be taken back", () => {
    const model = drain(trio().leave("c"), "a").settle();
    expect(progress(model, "a")).toMatchObject({
      status: "stalled",
      blocked: [{ deciders: [{ decider: "same_shard" }] }],
    });
    expect(progress(drain(model, "a", false), "a")).toMatchObject({ status: "not_started" });
    expect(model.state.persistentSettings).toEqual({});
  });

  test("moves a closed index as any other", () => {
    const model = trio();
    model.apply((state) => changeIndexState(state, { indexUuids: [model.uuid("i")], state: "close" }));
    expect(progress(drain(model.settle(), "a"), "a")).toMatchObject({ status: "in_progress" });
    expect(progress(model.settle(), "a")).toMatchObject({ status: "complete" });
  });

  test("is not complete while the node has left with a last copy", () => {
    const lone = drain(new AllocationModel("a", "b").create("i", 1, 0).settle(), "a").leave("a");
    expect(progress(lone, "a")).toMatchObject({ status: "stalled", shards_remaining: 1 });
  });
});
