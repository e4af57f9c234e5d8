import type { ClusterState } from "../../../node/cluster/cluster-state.js";
import { healthOf } from "../../../node/cluster/health.js";
import * as actions from "../../../node/cluster/master-actions.js";
import { Master } from "../../../node/cluster/master.js";
import { FileStateStore } from "../../../node/cluster/store/file-state-store.js";
import { decodeState, encodeChanges } from "../../../node/cluster/store/state-codec.js";
import type { StateStore } from "../../../node/cluster/store/state-store.js";
import { context, NODE_ID, simulateCluster, uuids, type SimulatedCluster } from "../../support/cluster.js";
import { Random } from "../../support/random.js";
import { SimulatedClock } from "../../support/simulated-clock.js";
import { SimulatedDisk } from "../../support/simulated-disk.js";

let clock: SimulatedClock;
let disk: SimulatedDisk;
let store: StateStore;
let cluster: SimulatedCluster;

async function start(): Promise<void> {
  store = new FileStateStore(disk, "/data");
  cluster = await simulateCluster(store, clock);
}

const ask: SimulatedCluster["ask"] = (action, request) => clock.until(cluster.ask(action, request));

function report(state: ClusterState = cluster.view.state): actions.ShardReport {
  const { uuid } = state.indices.get("a")!;
  return { shardId: { indexUuid: uuid, shard: 0 }, allocationId: state.routing.get(uuid)![0][0].allocationId! };
}

function status(): string {
  const { state } = cluster.view;
  return healthOf(state, [...state.indices.values()]).status;
}

beforeEach(async () => {
  clock = new SimulatedClock();
  disk = new SimulatedDisk(clock, new Random(1));
  await start();
  await ask(actions.createIndex, { name: "a", settings: { "index.number_of_replicas": "0" } });
});

test("changes that arrive together share one commit, and a bad one fails alone", async () => {
  const { version } = cluster.view.state;
  const requests = [{ name: "b" }, { name: "b" }, { name: "b", auto: true }, { name: "c" }];
  const results = await clock.until(
    Promise.allSettled(requests.map((request) => cluster.ask(actions.createIndex, request))),
  );
  const done = { status: "fulfilled", value: { version: version + 1 } };
  expect(results).toMatchObject([done, { reason: { type: "resource_already_exists_exception" } }, done, done]);
});

test("a commit holds only the keys that changed, and a change of nothing is no commit", async () => {
  await ask(actions.createIndex, { name: "b" });
  const before = cluster.view.state;
  const request = { ...uuids(before, "b"), mapping: { properties: { x: { type: "long" } } } };
  const { version } = await ask(actions.putMapping, request);
  expect([...encodeChanges(before, cluster.view.state).keys()]).toEqual(["index/b"]);
  expect(await ask(actions.putMapping, request)).toEqual({ version });
  expect(decodeState(await store.load())).toEqual(cluster.view.state);
});

test("a restart keeps the metadata, raises the terms and drops what was transient", async () => {
  await ask(actions.shardStarted, report());
  await ask(actions.updateClusterSettings, {
    persistent: { "search.max_buckets": "5" },
    transient: { "search.max_buckets": "6" },
  });
  const before = cluster.view.state;
  disk = disk.afterPowerCut();
  await start();
  const { state } = cluster.view;
  expect(state).toMatchObject({ clusterUuid: before.clusterUuid, persistentSettings: { "search.max_buckets": "5" } });
  expect(state.transientSettings).toEqual({});
  const joinedAs = before.indices.get("a")!.inSync[0][0].allocationId;
  const inSync = [[{ allocationId: report().allocationId, nodeId: NODE_ID, joinedAs }]];
  expect(state.indices.get("a")).toEqual({ ...before.indices.get("a"), primaryTerms: [2], inSync });
  expect(status()).toBe("red");
  await ask(actions.shardStarted, report());
  expect(status()).toBe("green");
});

test("a failed shard is tried again, ever later, and reports about earlier starts are ignored", async () => {
  await ask(actions.shardStarted, report());
  const first = report();
  const waits: number[] = [];
  for (let attempt = 0; attempt < 3; attempt++) {
    await ask(actions.shardFailed, { ...report(), reason: "disk full" });
    expect(status()).toBe("red");
    const failedAt = clock.elapsed();
    await clock.until(cluster.view.waitFor((state) => report(state).allocationId !== undefined, Infinity));
    waits.push(Math.round((clock.elapsed() - failedAt) / 250));
  }
  expect(waits).toEqual([1, 2, 4]);
  expect(cluster.view.state.indices.get("a")).toMatchObject({
    primaryTerms: [4],
    inSync: [[{ nodeId: NODE_ID }]],
  });
  await ask(actions.shardStarted, report());
  await ask(actions.shardFailed, { ...first, reason: "late" });
  expect(status()).toBe("green");
});

test("nobody sees a change that could not be stored, and the next one succeeds", async () => {
  disk.fault = (operation) => (operation === "sync" ? "error" : undefined);
  await expect(ask(actions.createIndex, { name: "b" })).rejects.toMatchObject({ status: 503 });
  expect(cluster.view.state.indices.has("b")).toBe(false);
  disk.fault = () => undefined;
  await ask(actions.createIndex, { name: "c" });
  disk = disk.afterPowerCut();
  await start();
  expect([...cluster.view.state.indices.keys()]).toEqual(["a", "c"]);
});

test("after a commit whose answer was lost, the master goes on from what the store holds", async () => {
  const commit = store.commit.bind(store);
  store.commit = async (version, changes) => {
    store.commit = commit;
    await commit(version, changes);
    throw new Error("timed out");
  };
  await expect(ask(actions.createIndex, { name: "b" })).rejects.toMatchObject({ status: 503 });
  await ask(actions.createIndex, { name: "c" });
  expect([...cluster.view.state.indices.keys()]).toEqual(["a", "b", "c"]);
});

test("a request for a deleted index does not land on its namesake", async () => {
  const old = uuids(cluster.view.state, "a");
  await ask(actions.deleteIndices, old);
  await ask(actions.createIndex, { name: "a" });
  expect(cluster.view.state.deletedIndices).toEqual(old.indexUuids);
  await expect(ask(actions.putMapping, { ...old, mapping: {} })).rejects.toMatchObject({ status: 404 });
});

test("waiting changes are listed by their source", async () => {
  const options = { store, clock, logger: console, newId: context.newId, settings: {}, diskUsage: new Map() };
  const master = new Master(cluster.view.state, options, () => undefined);
  const done = Promise.all(["first", "second"].map((source) => master.submit(source, (state) => state)));
  expect(master.pendingTasks).toMatchObject({
    count: 2,
    tasks: [{ source: "first" }, { source: "second", insertOrder: 2 }],
  });
  await clock.until(done);
  expect(master.pendingTasks).toEqual({ count: 0, longestWaitMillis: 0, tasks: [] });
});

test("waiting ends with nothing when the time is up", async () => {
  expect(await clock.until(cluster.view.waitFor(() => false, 1000))).toBeUndefined();
  expect(clock.timerCount).toBe(0);
});
