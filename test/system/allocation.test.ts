import { startNode, type TestNode } from "../support/start-node.js";

let node: TestNode;

beforeAll(async () => {
  node = await startNode();
  await node.request("PUT", "/books", { settings: { number_of_replicas: 1 } });
  await node.request("PUT", "/books/_doc/1?refresh=true", { title: "Emma" });
});

test("an unassigned replica is explained", async () => {
  const { body } = await node.request("GET", "/_cluster/allocation/explain");
  expect(body).toMatchObject({
    index: "books",
    primary: false,
    can_allocate: "no",
    unassigned_info: { reason: "INDEX_CREATED" },
  });
  expect(body.node_allocation_decisions[0].deciders[0]).toMatchObject({ decider: "same_shard", decision: "NO" });
});

test("a filter that no node matches is accepted with a warning", async () => {
  const set = (value: string | null) =>
    node.request("PUT", "/books/_settings", { "routing.allocation.require.box_type": value });
  expect((await set("wram")).headers.warning).toContain("no data node can hold index [books]");
  expect((await set(null)).headers.warning).toBeUndefined();
});

test("a primary that is cancelled reopens with its data, and a dry run changes nothing", async () => {
  const commands = [{ cancel: { index: "books", shard: 0, node: "trawl-0", allow_primary: true } }];
  const term = async (query: string): Promise<number> => {
    const { body } = await node.request("POST", `/_cluster/reroute?metric=metadata&${query}`, { commands });
    return body.state.metadata.indices.books.primary_terms[0];
  };
  expect([await term("dry_run"), await term("dry_run"), await term("")]).toEqual([2, 2, 2]);
  expect((await node.request("GET", "/_cluster/health?wait_for_status=yellow")).status).toBe(200);
  expect((await node.request("GET", "/books/_doc/1")).body.found).toBe(true);
});

test("the only node may not stop unasked, and cannot be drained", async () => {
  const path = "/_cluster/nodes/trawl-0";
  expect((await node.request("GET", `${path}/_may_stop`)).body.may_stop).toBe(false);
  expect((await node.request("GET", `${path}/_may_stop?allow_unreplicated`)).body.may_stop).toBe(true);
  expect((await node.request("PUT", `${path}/_drain`)).body).toMatchObject({ status: "stalled", shards_remaining: 1 });
  await node.request("DELETE", `${path}/_drain`);
  expect((await node.request("GET", `${path}/_drain`)).body.status).toBe("not_started");
});

test.each<[string, string, unknown, number, string]>([
  ["POST", "/_cluster/reroute", { commands: [{ shove: {} }] }, 400, "[shove]"],
  ["POST", "/_cluster/reroute", { commands: [{ move: { index: "books" } }] }, 400, "[shard]"],
  ["POST", "/_cluster/reroute?metric=bogus", undefined, 400, "[bogus]"],
  ["POST", "/_cluster/allocation/explain", { index: "books" }, 400, "shard must be specified"],
  ["POST", "/_cluster/allocation/explain", { index: "books", shard: -1, primary: true }, 404, "no such shard"],
  ["GET", "/_cluster/nodes/nobody/_drain", undefined, 404, "[nobody]"],
  [
    "PUT",
    "/_cluster/settings",
    { transient: { "cluster.routing.allocation.disk.watermark.low": "120%" } },
    400,
    "[120%]",
  ],
  ["PUT", "/_cluster/settings", { transient: { "cluster.routing.allocation.balance.threshold": 0.5 } }, 400, ">= 1"],
  ["PUT", "/books/_settings", { "routing.allocation.include._tier_preference": "data_tepid" }, 400, "data_tepid"],
])("%s %s with %j is a %i", async (method, path, body, status, reason) => {
  const reply = await node.request(method, path, body);
  expect([reply.status, reply.body.error.reason]).toEqual([status, expect.stringContaining(reason)]);
});
