import { startCluster, type TestCluster } from "../support/start-cluster.js";
import { rollingRestart } from "./harness/rolling-restart.js";
import { Workload } from "./harness/workload.js";

let cluster: TestCluster;

beforeAll(async () => {
  // Each shard has a node to spare, to which a hasty master could move it.
  cluster = await startCluster({ masters: 3, hot: 3, coordinators: 2 });
});

test("a rolling restart of every node under load fails no request and moves no shard", async () => {
  const workload = await Workload.start(cluster, "rolled", { settings: { number_of_shards: 3 } });
  const { moves } = await rollingRestart(cluster, workload);
  await workload.verify();
  expect(workload.failures).toEqual([]);
  expect(moves).toEqual([]);
}, 300_000);

test.each([
  ["stopped", async () => expect(await cluster.stop()).toBe(0)],
  ["killed", () => cluster.kill()],
])("a whole cluster that is %s under load comes back with its data", async (index, end) => {
  await cluster.ok("PUT", `/_index_template/${index}`, { index_patterns: [`${index}-*`] });
  const workload = await Workload.start(cluster, index, { settings: { number_of_shards: 3 } });
  const { cluster_uuid } = await cluster.ok("GET", "/");
  await end();
  await cluster.start();
  await workload.progress();
  await workload.verify();
  expect(await cluster.ok("GET", "/")).toMatchObject({ cluster_uuid });
  expect((await cluster.ok("GET", `/_index_template/${index}`)).index_templates).toHaveLength(1);
});
