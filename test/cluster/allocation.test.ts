import { eventually } from "../support/eventually.js";
import { startCluster } from "../support/start-cluster.js";

const DOCUMENTS = 200;

let cluster: Awaited<ReturnType<typeof startCluster>>;

async function holders(): Promise<(string | null)[]> {
  await cluster.green();
  return [...new Set((await cluster.copies("logs")).map(({ node }) => node))].sort();
}

async function count(): Promise<number> {
  await cluster.ok("POST", "/logs/_refresh");
  return (await cluster.ok("GET", "/logs/_count")).count;
}

beforeAll(async () => {
  cluster = await startCluster({ warm: 1 });
  await cluster.ok("PUT", "/logs", { settings: { number_of_shards: 2, number_of_replicas: 0 } });
  await cluster.ok("POST", "/logs/_bulk", Array.from({ length: DOCUMENTS }, (_, n) => [{ index: {} }, { n }]).flat());
}, 120_000);

test("an index starts on the hot nodes, and follows its box_type", async () => {
  expect(await holders()).toEqual(["hot-0", "hot-1"]);
  await cluster.ok("PUT", "/logs/_settings", { "routing.allocation.require.box_type": "warm" });
  expect(await holders()).toEqual(["warm-0"]);
  expect(await count()).toBe(DOCUMENTS);
}, 60_000);

test("a drained node is emptied, even of a closed index, and may then stop", async () => {
  await cluster.ok("POST", "/logs/_close");
  const path = "/_cluster/nodes/warm-0";
  expect(await cluster.ok("PUT", `${path}/_drain`)).toMatchObject({ status: "stalled", shards_remaining: 2 });
  expect((await cluster.ok("GET", `${path}/_may_stop`)).may_stop).toBe(false);
  await cluster.ok("PUT", "/logs/_settings", { "routing.allocation.require.box_type": null });
  await eventually(async () => expect((await cluster.ok("GET", `${path}/_drain`)).status).toBe("complete"));
  expect((await cluster.ok("GET", `${path}/_may_stop`)).may_stop).toBe(true);
  expect((await cluster.ok("GET", "/_cluster/nodes/master-0/_may_stop")).may_stop).toBe(false);
  await cluster.ok("POST", "/logs/_open");
  expect(await count()).toBe(DOCUMENTS);
}, 60_000);

test("shards without an in-sync copy stay red until they are forced, and then the old primary gives way", async () => {
  const [first, second] = ["hot-0", "hot-1"];
  const create = (index: string, settings: object): Promise<unknown> =>
    cluster.ok("PUT", `/${index}?wait_for_active_shards=all`, { settings });
  await create("stale", { number_of_replicas: 1 });
  await create("lost", { number_of_replicas: 0, "routing.allocation.require._name": first });
  for (const index of ["stale", "lost"]) await cluster.ok("PUT", `/${index}/_doc/early`, {});
  await cluster.node(second).kill();
  await cluster.ok("PUT", "/stale/_doc/late", {});
  await cluster.node(first).kill();
  await cluster.left(first);
  await cluster.node(second).start();
  await cluster.joined(second);
  const explained = await cluster.ok("GET", "/_cluster/allocation/explain?index=stale&shard=0&primary=true");
  expect(explained.can_allocate).toBe("no_valid_shard_copy");

  const place = { shard: 0, node: second, accept_data_loss: true };
  const commands = [
    { allocate_stale_primary: { index: "stale", ...place } },
    { allocate_empty_primary: { index: "lost", ...place } },
  ];
  const { state } = await cluster.ok("POST", "/_cluster/reroute?dry_run", { commands });
  expect(state.routing_table.indices.stale.shards[0][0].state).toBe("INITIALIZING");
  await cluster.ok("POST", "/_cluster/reroute", { commands });
  await cluster.ok("GET", "/_cluster/health/stale,lost?wait_for_active_shards=2");
  await cluster.node(first).start();
  await cluster.green();
  const found = async (path: string): Promise<boolean> =>
    (await cluster.request("GET", `${path}?preference=_only_nodes:${first}`)).body.found;
  const paths = ["/stale/_doc/early", "/stale/_doc/late", "/lost/_doc/early"];
  expect(await Promise.all(paths.map(found))).toEqual([true, false, false]);
}, 60_000);
