import { eventually } from "../support/eventually.js";
import { ok, startSecuredNode, type Requester, type SecuredNode } from "../support/secured-node.js";
import type { Reply } from "../support/start-node.js";

let secured: SecuredNode;
let admin: Requester;

const EVENT = { "@timestamp": "2030-01-01T00:00:00Z", message: "a line of text" };
const putPolicy = (name: string, phases: object, as = admin): Promise<unknown> =>
  ok(as("PUT", `/_ilm/policy/${name}`, { policy: { phases } }));
const explain = async (name: string): Promise<Reply["body"][]> =>
  Object.values((await ok(admin("GET", `/${name}/_ilm/explain`))).indices);
const reaches = (name: string, ...expected: object[]): Promise<void> =>
  eventually(async () => expect(await explain(name)).toMatchObject(expected), 20);
const create = (name: string, settings: object, aliases = {}): Promise<unknown> =>
  ok(admin("PUT", `/${name}`, { settings, aliases }));
const isDeleted = (name: string): Promise<void> =>
  eventually(async () => expect((await admin("HEAD", `/${name}`)).status).toBe(404), 20);

beforeAll(async () => {
  secured = await startSecuredNode({ "indices.lifecycle.poll_interval": "100ms" });
  ({ admin } = secured);
});

test("logs go to a stream whose policy deletes nothing", async () => {
  const labels = { app: "web" };
  await ok(admin("POST", "/logs-generic-default/_doc?refresh", { ...EVENT, labels }));
  const otel = { "@timestamp": "1893456000000.123456", body: { text: "a" }, attributes: { app: "a", "app.name": "b" } };
  const bulk = [{ create: { _index: "logs-generic.otel-default", require_data_stream: true } }, otel];
  expect(await ok(admin("POST", "/_bulk", bulk))).toMatchObject({ errors: false });
  const query = { bool: { filter: [{ match: { message: "LINE" } }, { term: { "labels.app": "web" } }] } };
  expect((await ok(admin("POST", "/logs-*/_count", { query }))).count).toBe(1);
  await reaches("logs-generic-default", { policy: "logs", phase: "hot", step: "check-rollover-ready" });
  const { logs } = await ok(admin("GET", "/_ilm/policy/logs"));
  expect(Object.keys(logs.policy.phases)).toEqual(["hot"]);
  expect(logs.in_use_by).toMatchObject({
    data_streams: ["logs-generic-default", "logs-generic.otel-default"],
    composable_templates: ["logs"],
  });
  expect((await admin("DELETE", "/_ilm/policy/logs")).status).toBe(400);
});

test.each([
  [{ tepid: {} }, "does not support phase [tepid]"],
  [{ hot: { actions: { delete: {} } } }, "invalid action [delete] defined in phase [hot]"],
  [{ hot: { actions: { readonly: {} } } }, "without an accompanying [rollover]"],
  [{ hot: { actions: { rollover: { min_docs: 1 } } } }, "At least one max_*"],
  [{ warm: { actions: { shrink: { shards: 1 } } } }, "Exactly one of"],
  [{ warm: { actions: { readonly: { x: 1 } } } }, "unknown field [x]"],
  [{ warm: { actions: { explode: {} } } }, "unknown field [explode]"],
  [{ warm: { min_age: "2d" }, delete: { min_age: "1d" } }, "before the warm phase"],
])("the policy %j is refused", async (phases, reason) => {
  const { status, body } = await admin("PUT", "/_ilm/policy/bad", { policy: { phases } });
  expect([status, body.error.reason]).toEqual([400, expect.stringContaining(reason)]);
});

test("an alias's index rolls over, shrinks and merges on one node, and every count is right meanwhile", async () => {
  const warm = {
    set_priority: { priority: 5 },
    shrink: { number_of_shards: 1 },
    forcemerge: { max_num_segments: 1, index_codec: "best_compression" },
  };
  const phases = { hot: { actions: { rollover: { max_docs: 20 } } }, warm: { actions: warm } };
  await putPolicy("ages", phases);
  const settings = { number_of_shards: 2, "lifecycle.name": "ages", "lifecycle.rollover_alias": "app" };
  await ok(admin("PUT", "/_index_template/app", { index_patterns: "app-*", template: { settings } }));
  await create("app-1", {}, { app: { is_write_index: true } });
  await ok(admin("POST", "/app/_bulk?refresh", Array.from({ length: 20 }, () => [{ index: {} }, EVENT]).flat()));
  const counts = new Set<number>();
  await eventually(async () => {
    for (const name of ["app", "app-*", "*app*"]) counts.add((await admin("GET", `/${name}/_count`)).body.count);
    expect(await explain("app-1")).toMatchObject([{ index: expect.stringMatching(/^shrink-/), action: "complete" }]);
  }, 0);
  expect([...counts]).toEqual([20]);
  const [{ settings: shrunk }] = Object.values<Reply["body"]>(await ok(admin("GET", "/app-1/_settings")));
  expect(shrunk.index).toMatchObject({
    number_of_shards: "1",
    priority: "5",
    codec: "best_compression",
    hidden: "false",
  });
  expect((await ok(admin("GET", "/app-1/_stats/segments")))._all.primaries.segments.count).toBe(1);

  await putPolicy("ages", { ...phases, delete: { actions: { delete: {} } } });
  await isDeleted("app-1");
  await reaches("app", { index: "app-000002", step: "check-rollover-ready" });
});

test("a merge with best_compression rewrites even a single segment", async () => {
  await putPolicy("packs", {
    warm: { actions: { forcemerge: { max_num_segments: 1, index_codec: "best_compression" } } },
  });
  await ok(admin("POST", "/packed/_doc?refresh", EVENT));
  await ok(admin("PUT", "/packed/_settings", { "index.lifecycle.name": "packs" }));
  await reaches("packed", { phase: "warm", action: "complete" });
  expect((await ok(admin("GET", "/packed/_stats/merge")))._all.primaries.merges.total).toBe(1);
});

test("a failed step says why, and goes on once the cause is gone", async () => {
  await putPolicy("rolls", { hot: { actions: { rollover: { max_age: "0ms", min_docs: 0 } } } });
  await create("lost-1", { "lifecycle.name": "rolls" }, { lost: {} });
  const step_info = { reason: expect.stringContaining("rollover_alias") };
  await reaches("lost-1", { step: "ERROR", failed_step: "check-rollover-ready", step_info });
  expect(Object.keys((await ok(admin("GET", "/*/_ilm/explain?only_errors"))).indices)).toEqual(["lost-1"]);
  await ok(admin("POST", "/_ilm/stop"));
  expect(await ok(admin("GET", "/_ilm/status"))).toEqual({ operation_mode: "STOPPED" });
  await ok(admin("PUT", "/lost-1/_settings", { "index.lifecycle.rollover_alias": "lost" }));
  await ok(admin("POST", "/lost-1/_ilm/retry"));
  expect((await admin("POST", "/lost-1/_ilm/retry")).status).toBe(400);
  await ok(admin("POST", "/_ilm/start"));
  await reaches("lost-*", { index: "lost-000002", managed: false }, { index: "lost-1", action: "complete" });
});

test("a phase is kept as it was entered, unless only its options change", async () => {
  const warm = (rack: string, more = {}): object => ({
    warm: { actions: { allocate: { require: { rack } }, ...more } },
  });
  await putPolicy("moves", warm("a"));
  await create("stuck", { "lifecycle.name": "moves" });
  await reaches("stuck", {
    step: "check-allocation",
    step_info: { message: expect.stringContaining("no node matches") },
  });
  await putPolicy("moves", warm("b", { readonly: {} }));
  await create("later", { "lifecycle.name": "moves" });
  await reaches("later,stuck", { phase_execution: { version: 2 } }, { phase_execution: { version: 1 } });
  await putPolicy("moves", warm(""));
  await reaches("stuck", { action: "complete", phase_execution: { version: 3 } });
  await ok(admin("POST", "/later/_ilm/remove"));
  await reaches("later", { managed: false });
});

test("age counts from the origination date, and an index can be moved on by hand", async () => {
  await putPolicy("month", { delete: { min_age: "30d", actions: { delete: {} } } });
  await create("dated-2020.01.31-1", { "lifecycle.name": "month", "lifecycle.parse_origination_date": true });
  await create("backfilled", { "lifecycle.name": "month", "lifecycle.origination_date": 0 });
  await create("young", { "lifecycle.name": "month" });
  for (const name of ["dated-2020.01.31-1", "backfilled"]) await isDeleted(name);
  await reaches("young", { phase: "new", step_info: { message: "phase [delete] begins at the age of [30d]" } });
  const move = (phase: string): ReturnType<Requester> =>
    admin("POST", "/_ilm/move/young", {
      current_step: { phase, action: "complete", name: "complete" },
      next_step: { phase: "delete" },
    });
  expect((await move("hot")).status).toBe(400);
  await ok(move("new"));
  await isDeleted("young");
});

test("a policy does nothing to an index that its last author may not manage", async () => {
  await putPolicy("shared", {});
  for (const name of ["theirs", "mine"]) await create(name, { "lifecycle.name": "shared" });
  const tenant = await secured.newKey({ cluster: ["manage_ilm"], indices: [{ names: ["mine"], privileges: ["all"] }] });
  await putPolicy("shared", { delete: { actions: { delete: {} } } }, tenant);
  await isDeleted("mine");
  await reaches("theirs", { step: "ERROR", step_info: { type: "security_exception" } });
});
