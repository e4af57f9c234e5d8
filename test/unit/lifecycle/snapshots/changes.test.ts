import * as copies from "../../../../node/cluster/allocation/copy-changes.js";
import { withIndices, type ClusterState, type IndexMetadata } from "../../../../node/cluster/cluster-state.js";
import type { Following } from "../../../../node/cluster/following.js";
import { changeIndexState } from "../../../../node/cluster/metadata/index-lifecycle.js";
import { releaseSuperseded } from "../../../../node/cluster/metadata/supersede.js";
import { SNAPSHOT_JOBS } from "../../../../node/cluster/snapshot-jobs.js";
import { rowsOf } from "../../../../node/cluster/tables.js";
import { addSnapshotJob } from "../../../../node/lifecycle/snapshots/job-changes.js";
import { registerRepository } from "../../../../node/lifecycle/snapshots/repository-changes.js";
import { AllocationModel } from "../../../support/allocation-model.js";

const EVERYTHING = {
  indices: [],
  ignoreUnavailable: false,
  allowNoIndices: true,
  expand: { open: true, closed: true, hidden: true },
  includeGlobalState: false,
  partial: false,
};

/** `old` is closed, and the two primaries of `new` are starting. */
function halfway(fields: (oldUuid: string) => Partial<IndexMetadata>): AllocationModel {
  const model = new AllocationModel("a").create("old", 1, 0).settle().create("new", 2, 0);
  const uuid = model.uuid("old");
  return model
    .apply((state) => changeIndexState(state, { indexUuids: [uuid], state: "close" }))
    .apply((state) => withIndices(state, [{ ...state.indices.get("new")!, ...fields(uuid) }]));
}

function start(state: ClusterState, shard: number): ClusterState {
  const shardId = { indexUuid: state.indices.get("new")!.uuid, shard };
  const allocationId = state.routing.get(shardId.indexUuid)![shard][0].allocationId!;
  return releaseSuperseded(state, copies.startPrimary(state, { shardId, allocationId }), shardId);
}

test("a snapshot takes a closed index, and waits for no follower's first copy", () => {
  const { state, context } = halfway(() => ({ following: {} as Following }));
  const taken = (from: ClusterState): unknown => {
    const registered = registerRepository(from, { name: "r", type: "fs", settings: {} });
    const next = addSnapshotJob(registered, { id: "1", repository: "r", name: "s", config: EVERYTHING }, context);
    return rowsOf(next, SNAPSHOT_JOBS).get("1");
  };
  expect(taken(start(state, 0))).toMatchObject({ indices: [{ name: "old" }] });
  expect(taken(start(start(state, 0), 1))).toHaveProperty("indices.length", 2);
});

describe("an index that a restore replaces", () => {
  const restoring = (): ClusterState => halfway((uuid) => ({ supersedes: [uuid] })).state;

  test("goes when the last shard starts", () => {
    const half = start(restoring(), 0);
    expect([half.indices.has("old"), start(half, 1).indices.has("old")]).toEqual([true, false]);
  });

  test("stays if a shard was forced", () => {
    const state = restoring();
    const { uuid } = state.indices.get("new")!;
    const [[primary], other] = state.routing.get(uuid)!;
    const routing = new Map(state.routing).set(uuid, [[{ ...primary, forced: "empty" }], other]);
    expect(start(start({ ...state, routing }, 0), 1).indices.has("old")).toBe(true);
  });

  test("stays if it has been opened", () => {
    const state = restoring();
    const opened = changeIndexState(state, { indexUuids: [state.indices.get("old")!.uuid], state: "open" });
    expect(start(start(opened, 0), 1).indices.has("old")).toBe(true);
  });
});

test("closing an index makes no room under the limit of shards", () => {
  const model = new AllocationModel("a").create("many", 1, 999);
  model.apply((state) => changeIndexState(state, { indexUuids: [model.uuid("many")], state: "close" }));
  expect(() => model.create("more", 1, 0)).toThrow("cluster.max_shards_per_node");
});
