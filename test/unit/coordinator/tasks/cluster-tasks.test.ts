import { taskId } from "../../../../node/base/task-registry.js";
import { findTask, findTasks, listTasks } from "../../../../node/coordinator/tasks/cluster-tasks.js";
import { buildShard } from "../../../support/build-shard.js";
import { ReadingCluster } from "../../../support/reading-cluster.js";

const shards = [0, 1].map((shard) => buildShard({ segments: [[{ n: shard }]], shard }));
const SEARCHES = { actions: ["*read/search*"] };

/** A search that keeps both data nodes busy for a second. */
async function busyCluster() {
  const cluster = new ReadingCluster({ nodes: { a: {}, b: {} }, indices: { items: shards } });
  cluster.nodes.a.workMillis = cluster.nodes.b.workMillis = 1000;
  const controller = new AbortController();
  const definition = { action: "indices:data/read/search", describe: () => "all", cancel: () => controller.abort() };
  const outcome = cluster.coordinator.tasks
    .run(definition, (id) => cluster.start({}, { task: { id, signal: controller.signal, opaqueId: "mine" } }))
    .catch((error) => error);
  await cluster.clock.advance(100);
  return { cluster, node: cluster.coordinator, outcome };
}

test("a search is listed with its shards' tasks, on every node", async () => {
  const { node } = await busyCluster();
  const { tasks } = await listTasks(node, { parentId: "coordinator:1", detailed: true });
  expect(tasks).toMatchObject([
    { nodeId: "a", description: "shardId[[items][0]]", opaqueId: "mine", runningMillis: 100, cancellable: true },
    { nodeId: "b", action: "indices:data/read/search[phase/query]" },
  ]);
  expect((await listTasks(node, { nodes: ["_local", "b"] })).tasks.map(taskId)).toEqual([
    "coordinator:1",
    "coordinator:3",
    "b:1",
  ]);
});

test("cancelling a search stops it on every node", async () => {
  const { cluster, node, outcome } = await busyCluster();
  expect(await findTask(node, "coordinator:1", { cancel: true })).toMatchObject({ cancelled: true });
  expect(await outcome).toMatchObject({ status: 400, type: "task_cancelled_exception" });
  await cluster.clock.until(findTasks(node, { ...SEARCHES, waitMillis: 5000 }));
  for (const [shard, id] of ["a", "b"].entries()) {
    const stats = cluster.nodes[id].handlers.get("search/stats")({ shardId: { indexUuid: "items", shard } });
    expect(stats).toMatchObject({ query_total: 0, query_current: 0, open_contexts: 0 });
  }
  await expect(findTask(node, "coordinator:1", {})).rejects.toMatchObject({ status: 404 });
});

test("cancelling one shard's task fails that shard alone", async () => {
  const { cluster, node, outcome } = await busyCluster();
  await findTasks(node, { nodes: ["b"], cancel: true });
  const { _shards } = await cluster.clock.until(outcome);
  expect(_shards).toMatchObject({ successful: 1, failures: [{ reason: { type: "task_cancelled_exception" } }] });
});

test("a frozen node, and a wait that is too short, are failures of their nodes", async () => {
  const { cluster, node } = await busyCluster();
  cluster.nodes.b.condition = "frozen";
  const { failures } = await cluster.clock.until(listTasks(node, { nodes: ["a", "b"], waitMillis: 10 }));
  expect(failures.map(({ nodeId, error }) => [nodeId, error.type])).toEqual([
    ["a", "timeout_exception"],
    ["b", "receive_timeout_transport_exception"],
  ]);
});

test("a malformed id, and a task that cannot be cancelled, are refused", async () => {
  const { node } = await busyCluster();
  await expect(findTask(node, "a", {})).rejects.toMatchObject({ status: 400 });
  const cancelSelf = (id: string) => findTask(node, id, { cancel: true });
  await expect(node.tasks.run({ action: "steady", describe: () => "" }, cancelSelf)).rejects.toMatchObject({
    message: "task [coordinator:2] doesn't support cancellation",
  });
});
