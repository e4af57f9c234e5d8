import { ok, startSecuredNode, type Requester, type SecuredNode } from "../support/secured-node.js";

let secured: SecuredNode;
let admin: Requester;

const put = (id: string, ...processors: object[]): Promise<unknown> =>
  ok(admin("PUT", `/_ingest/pipeline/${id}`, { processors }));
const mark = (value: string): object => ({ append: { field: "seen", value } });
const sourceOf = async (index: string, id: string): Promise<unknown> =>
  (await ok(admin("GET", `/${index}/_doc/${id}`)))._source;
const itemsOf = (reply: { items: object[] }): ReturnType<typeof JSON.parse>[] =>
  reply.items.map((item) => Object.values(item)[0]);

beforeAll(async () => {
  secured = await startSecuredNode();
  ({ admin } = secured);
  for (const name of ["default", "final", "named"]) await put(name, mark(name));
  await put("send", { set: { field: "_index", copy_from: "to" } });
  const settings = { default_pipeline: "default", final_pipeline: "final" };
  await ok(admin("PUT", "/_index_template/piped", { index_patterns: ["piped*"], template: { settings } }));
});

test("a named pipeline takes the place of the default one, and the final one always runs", async () => {
  const actions = [{}, { pipeline: "named" }, { pipeline: "_none" }].map((more, _id) => ({ index: { _id, ...more } }));
  await ok(
    admin(
      "POST",
      "/piped/_bulk",
      actions.flatMap((action) => [action, {}]),
    ),
  );
  await ok(admin("PUT", "/piped-too/_doc/1", {}));
  expect(await sourceOf("piped", "0")).toEqual({ seen: ["default", "final"] });
  expect(await sourceOf("piped", "1")).toEqual({ seen: ["named", "final"] });
  expect(await sourceOf("piped", "2")).toEqual({ seen: ["final"] });
  expect(await sourceOf("piped-too", "1")).toEqual({ seen: ["default", "final"] });
});

test("a large bulk keeps its order, and each item has its own fate", async () => {
  await put(
    "fates",
    { drop: { if: "ctx.n % 5 == 1" } },
    { convert: { if: "ctx.n % 5 == 2", field: "padding", type: "long" } },
    { set: { if: "ctx.n % 5 == 3", field: "_index", value: "piped-large" } },
    { set: { field: "_id", value: "n{{n}}" } },
  );
  const numbers = Array.from({ length: 1000 }, (_, n) => n);
  const lines = numbers.flatMap((n) =>
    n % 5 === 4 ? [{ delete: { _id: `n${n - 4}` } }] : [{ index: {} }, { n, padding: "x".repeat(300) }],
  );
  const items = itemsOf(await ok(admin("POST", "/large/_bulk?pipeline=fates", lines)));
  const fates = (n: number): string[] => [
    `large n${n} created`,
    "large auto-generated noop",
    "large null 400",
    `piped-large n${n} created`,
    `large n${n - 4} deleted`,
  ];
  expect(items.map((item) => `${item._index} ${item._id} ${item.result ?? item.status}`)).toEqual(
    numbers.map((n) => fates(n)[n % 5]),
  );
  expect(await sourceOf("piped-large", "n998")).toMatchObject({ seen: ["final"] });
  const { nodes } = await ok(admin("GET", "/_nodes/stats/ingest"));
  const { fates: stats } = (Object.values(nodes)[0] as ReturnType<typeof JSON.parse>).ingest.pipelines;
  expect(stats).toMatchObject({ count: 800, failed: 200, current: 0 });
  expect(stats.processors[1]).toMatchObject({ convert: { type: "conditional", stats: { count: 200, failed: 200 } } });
});

test("reroute leads into a data stream that does not exist yet, and through its pipelines", async () => {
  const template = { settings: { default_pipeline: "default" } };
  await ok(admin("PUT", "/_index_template/shop", { index_patterns: ["events-shop-*"], data_stream: {}, template }));
  await put("route", { reroute: { dataset: ["{{app}}", "other"] } }, mark("never"));
  const written = await ok(admin("POST", "/events-all-eu/_doc?pipeline=route", { app: "Shop", "@timestamp": 1 }));
  expect(written._index).toMatch(/^\.ds-events-shop-eu/);
  expect(await sourceOf(written._index, written._id)).toMatchObject({
    seen: ["default"],
    data_stream: { dataset: "shop" },
  });
  expect((await admin("GET", "/events-all-eu")).status).toBe(404);
});

test("a document cannot go round in circles, nor be moved by a final pipeline", async () => {
  for (const [from, destination] of [
    ["ping", "pong"],
    ["pong", "ping"],
  ]) {
    await put(from, { reroute: { destination } });
    await ok(admin("PUT", `/${from}`, { settings: { default_pipeline: from } }));
  }
  expect((await admin("POST", "/ping/_doc", {})).body.error.reason).toMatch(
    /index cycle detected.*\[ping, pong, ping\]/,
  );
  await ok(admin("PUT", "/fixed", { settings: { final_pipeline: "send" } }));
  expect((await admin("POST", "/fixed/_doc", { to: "away" })).body.error.reason).toContain(
    "can't change the target index",
  );
});

test("a redirected document needs the privilege where it arrives, and where it was sent", async () => {
  const writer = await secured.newKey({
    indices: [{ names: ["mine*"], privileges: ["create_doc", "auto_configure"] }],
  });
  await put("name", { set: { field: "_id", value: "1" } });
  const lines = [
    ...[{ index: {} }, { to: "mine-too" }, { index: {} }, { to: "theirs" }],
    ...[{ index: { _index: "theirs" } }, { to: "mine" }, { index: { pipeline: "name" } }, {}],
  ];
  const items = itemsOf(await ok(writer("POST", "/mine/_bulk?pipeline=send", lines)));
  expect(items.map(({ status }) => status)).toEqual([201, 403, 403, 403]);
  expect((await writer("POST", "/mine/_doc?pipeline=send", { to: "theirs" })).status).toBe(403);
  await ok(writer("POST", "/mine/_doc?pipeline=named", { _index: "theirs" }));
  expect((await admin("GET", "/theirs")).status).toBe(404);
});

test("updates of one document go through its pipelines, and none is lost", async () => {
  const count = { script: "ctx._source.n++", upsert: { n: 1 } };
  await ok(admin("POST", "/piped/_update/counter", count));
  await Promise.all([1, 2, 3, 4].map(() => ok(admin("POST", "/piped/_update/counter", count))));
  const last = await ok(admin("POST", "/piped/_update/counter?_source", { doc: { seen: [] } }));
  expect(last).toMatchObject({
    result: "updated",
    _version: 6,
    get: { _source: { n: 5, seen: ["default", "final"] } },
  });
  expect((await ok(admin("POST", "/piped/_update/counter", { doc: { n: 5 } }))).result).toBe("noop");
  expect((await admin("POST", "/piped/_update/counter?if_seq_no=0&if_primary_term=1", { doc: { n: 0 } })).status).toBe(
    409,
  );
  expect((await ok(admin("POST", "/piped/_update/counter", { script: "ctx.op = 'delete'" }))).result).toBe("deleted");
  expect((await admin("POST", "/piped/_update/counter", { doc: {} })).body.error.type).toBe(
    "document_missing_exception",
  );
});

test("a change to a pipeline or to its stored script holds for the next write", async () => {
  await put("changing", mark("old"));
  await ok(admin("PUT", "/plain/_doc/1?pipeline=changing", {}));
  for (const n of [1, 2]) {
    await ok(
      admin("PUT", "/_scripts/step/ingest", {
        script: { lang: "painless", source: `ctx.n = Processors.bytes('${n}kb')` },
      }),
    );
    await put("changing", { script: { id: "step" } });
    await ok(admin("PUT", "/plain/_doc/1?pipeline=changing", {}));
    expect(await sourceOf("plain", "1")).toEqual({ n: 1024 * n });
  }
  expect(
    (await admin("PUT", "/_ingest/pipeline/changing?if_version=3", { processors: [] })).body.error.reason,
  ).toContain("version conflict");
  await ok(admin("DELETE", "/_ingest/pipeline/chang*"));
  expect((await admin("PUT", "/plain/_doc/1?pipeline=changing", {})).status).toBe(400);
});
