import { ok, startSecuredNode, type Requester, type SecuredNode } from "../support/secured-node.js";

let secured: SecuredNode;
let admin: Requester;

const event = (fields = {}): object => ({ "@timestamp": "2030-01-01T00:00:00Z", ...fields });
const count = async (name: string): Promise<number> => (await ok(admin("GET", `/${name}/_count`))).count;
const backing = async (name: string): Promise<string[]> =>
  (await ok(admin("GET", `/_resolve/index/${name}`))).data_streams[0].backing_indices;
const refusal = async (...request: Parameters<Requester>): Promise<string> => {
  const { status, body } = await admin(...request);
  return `${status} ${body.error?.reason}`;
};

beforeAll(async () => {
  secured = await startSecuredNode();
  ({ admin } = secured);
  const template = { settings: { number_of_replicas: 0 }, aliases: { "all-events": {} } };
  await ok(admin("PUT", "/_index_template/events", { index_patterns: "events-*", data_stream: {}, template }));
});

test("a first write makes a stream, which every API takes for its hidden indices", async () => {
  const { _index } = await ok(admin("POST", "/events-a/_doc?refresh", event()));
  expect(_index).toMatch(/^\.ds-events-a-\d{4}\.\d\d\.\d\d-000001$/);
  const { new_index } = await ok(admin("POST", "/events-a/_rollover"));
  expect((await ok(admin("POST", "/all-events/_doc?refresh", event())))._index).toBe(new_index);
  for (const name of ["events-a", "events-*", "*", "all-events", ".ds-*"]) expect(await count(name)).toBe(2);
  for (const api of ["", "/_settings", "/_mapping"]) {
    expect(Object.keys(await ok(admin("GET", `/events-a${api}`)))).toEqual([_index, new_index]);
  }
  expect(await ok(admin("GET", "/_alias/all-events"))).toEqual({ "events-a": { aliases: { "all-events": {} } } });
  expect(await ok(admin("GET", "/_cat/aliases?format=json&h=index"))).toEqual([{ index: "events-a" }]);
  expect((await ok(admin("GET", "/_data_stream"))).data_streams).toMatchObject([
    { name: "events-a", generation: 2, status: "GREEN", template: "events" },
  ]);
  expect((await ok(admin("GET", "/_data_stream/events-a/_stats"))).data_streams).toMatchObject([
    { backing_indices: 2, maximum_timestamp: Date.UTC(2030, 0) },
  ]);
});

test("a stream takes only new documents with one timestamp", async () => {
  const [old] = await backing("events-a");
  const { items } = await ok(
    admin("POST", "/events-a/_bulk", [
      ...[{ create: {} }, event(), { index: {} }, event(), { delete: { _id: "1" } }, { create: {} }, { a: 1 }],
      ...[{ create: {} }, { "@timestamp": [1, 2] }, { create: { routing: "x" } }, event()],
      ...[{ create: { _index: old } }, event(), { create: { _index: "plain", require_data_stream: true } }, event()],
      ...[{ create: { _index: "events-b", require_data_stream: true } }, event()],
    ]),
  );
  const statuses = items.map((item: object) => Object.values<{ status: number }>(item as never)[0].status);
  expect(statuses).toEqual([201, 400, 400, 400, 400, 400, 400, 404, 201]);
  expect((await admin("HEAD", "/plain")).status).toBe(404);
});

test("what would break a stream is refused", async () => {
  const [old, writer] = await backing("events-a");
  expect(await refusal("DELETE", `/${writer}`)).toMatch(/^400 .*is the write index/);
  expect(await refusal("DELETE", "/events-a")).toMatch(/^400 .*matches a data stream/);
  expect(await refusal("PUT", "/events-c")).toMatch(/^400 .*creates data streams only/);
  expect(await refusal("DELETE", "/_index_template/events")).toMatch(/^400 .*in use/);
  expect(await refusal("PUT", "/_index_template/events", { index_patterns: "events-*" })).toMatch(/no longer match/);
  expect(await refusal("PUT", `/${old}/_alias/x`)).toMatch(/^400 .*don't support aliases/);
  await ok(admin("DELETE", `/${old}`));
  expect(await backing("events-a")).toEqual([writer]);
});

test("an alias becomes a stream, and indices join and leave it", async () => {
  await ok(admin("PUT", "/old-1", { aliases: { "events-old": { is_write_index: true } } }));
  await ok(admin("POST", "/events-old/_doc?refresh", event()));
  await ok(admin("POST", "/events-old/_rollover", { mappings: { properties: { "@timestamp": { type: "date" } } } }));
  await ok(admin("POST", "/_data_stream/_migrate/events-old"));
  expect(await backing("events-old")).toEqual(["old-1", "old-000002"]);
  const modify = (kind: string): Promise<unknown> =>
    ok(
      admin("POST", "/_data_stream/_modify", { actions: [{ [kind]: { data_stream: "events-old", index: "old-1" } }] }),
    );
  await modify("remove_backing_index");
  expect([await count("events-old"), await count("old-*")]).toEqual([0, 1]);
  await modify("add_backing_index");
  expect([await count("events-old"), await count("old-*")]).toEqual([1, 0]);
  await ok(admin("DELETE", "/_data_stream/events-old"));
  expect((await admin("HEAD", "/old-1")).status).toBe(404);
});

test("a list of names that is only commas destroys nothing", async () => {
  await ok(admin("PUT", "/events-kept/_create/1?refresh", event()));
  for (const [method, path, body] of [
    ["DELETE", "/_data_stream/,"],
    ["DELETE", "/_snapshot/,"],
    ["DELETE", "/,"],
    ["POST", "/,/_delete_by_query?refresh", { query: { match_all: {} } }],
    ["POST", "/,/_update_by_query?refresh"],
  ] as const) {
    const { status, body: reply } = await admin(method, path, body);
    expect([path, status, reply.error?.reason]).toEqual([path, 400, expect.stringContaining("is missing")]);
  }
  expect((await admin("DELETE", "/_data_stream/events-*")).text).toContain("Wildcard expressions");
  expect(await count("events-kept")).toBe(1);
});

test("a privilege on a stream's name covers its indices, and no others", async () => {
  const privileges = ["create_doc", "auto_configure", "read", "view_index_metadata"];
  const tenant = await secured.newKey({ indices: [{ names: ["events-mine"], privileges }] });
  const { _index } = await ok(tenant("PUT", "/events-mine/_create/1?refresh", event()));
  expect((await ok(tenant("GET", `/${_index}/_doc/1`))).found).toBe(true);
  expect((await ok(tenant("GET", "/_count"))).count).toBe(1);
  expect((await ok(tenant("GET", "/_data_stream"))).data_streams).toMatchObject([{ name: "events-mine" }]);
  for (const name of ["events-a", ...(await backing("events-a"))]) {
    expect((await tenant("GET", `/${name}/_count`)).status).toBe(403);
  }
  expect((await tenant("POST", "/events-mine/_rollover")).status).toBe(403);
});

test("a rollover obeys its conditions, and keeps date math", async () => {
  await ok(admin("PUT", `/${encodeURIComponent("<days-{now/y{yyyy}}-1>")}`, { aliases: { days: {} } }));
  await ok(admin("POST", "/days/_doc?refresh", {}));
  const roll = (conditions: object, query = ""): ReturnType<typeof ok> =>
    ok(admin("POST", `/days/_rollover${query}`, { conditions }));
  expect(await roll({ max_docs: 1, min_age: "1d" })).toMatchObject({
    rolled_over: false,
    conditions: { "[max_docs: 1]": true, "[min_age: 1d]": false },
  });
  expect(await roll({ max_docs: 1 }, "?dry_run")).toMatchObject({ rolled_over: false, dry_run: true });
  const racing = await Promise.all([roll({ max_primary_shard_docs: 1 }), roll({ max_primary_shard_docs: 1 })]);
  expect(racing.map((each) => each.rolled_over).sort()).toEqual([false, true]);
  expect(await ok(admin("GET", "/days/_settings?filter_path=*.*.*.provided_name"))).toEqual({
    [racing.find((each) => each.rolled_over).new_index]: {
      settings: { index: { provided_name: "<days-{now/y{yyyy}}-000002>" } },
    },
  });
});

test("no write is lost or refused while a stream rolls over", async () => {
  await ok(admin("PUT", "/_data_stream/events-busy"));
  let [written, isRolling] = [0, true];
  const write = async (): Promise<void> => {
    for (; isRolling; written++) await ok(admin("POST", "/events-busy/_doc", event()));
  };
  const writers = [write(), write(), write()];
  for (let i = 0; i < 4; i++) await ok(admin("POST", "/events-busy/_rollover"));
  isRolling = false;
  await Promise.all(writers);
  await ok(admin("POST", "/events-busy/_refresh"));
  expect(await count("events-busy")).toBe(written);
});
