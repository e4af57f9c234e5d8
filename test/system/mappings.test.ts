import { startNode } from "../support/start-node.js";

let node: Awaited<ReturnType<typeof startNode>>;
const get = async (path: string): Promise<unknown> => (await node.request("GET", path)).body;

beforeAll(async () => {
  node = await startNode();
  const user = { properties: { name: { type: "text", fields: { raw: { type: "keyword" } } } } };
  await node.request("PUT", "/a", { mappings: { properties: { user, size: { type: "long", meta: { unit: "b" } } } } });
  await node.request("PUT", "/b", { mappings: { properties: { size: { type: "long", doc_values: false } } } });
  await node.request("PUT", "/c/_doc/1?refresh=true", { size: 1.5 });
});

afterAll(() => node.stop());

test("a change to several mappings is made to all or to none", async () => {
  const refused = await node.request("PUT", "/b,c/_mapping", {
    properties: { size: { type: "float" }, added: { type: "ip" } },
  });
  expect(refused).toMatchObject({ status: 400, body: { error: { type: "illegal_argument_exception" } } });
  expect(await get("/c/_mappings")).toEqual({ c: { mappings: { properties: { size: { type: "float" } } } } });
});

test("typed URLs nest the mapping under the type", async () => {
  const book = { properties: { title: { type: "keyword" } } };
  await node.request("PUT", "/library");
  expect((await node.request("PUT", "/library/book/_mapping", { book })).body).toEqual({ acknowledged: true });
  expect(await get("/library/_mapping")).toEqual({ library: { mappings: book } });
  expect(await get("/library/_mapping/book")).toEqual({ library: { mappings: { book } } });
});

test("field mappings are found by pattern", async () => {
  expect(await get("/a/_mapping/field/*.raw,user")).toEqual({
    a: { mappings: { "user.name.raw": { full_name: "user.name.raw", mapping: { raw: { type: "keyword" } } } } },
  });
  expect(await get("/a/_mapping/field/size?include_defaults")).toMatchObject({
    a: { mappings: { size: { mapping: { size: { type: "long", coerce: true } } } } },
  });
});

test("field capabilities name the indices that differ", async () => {
  const common = { metadata_field: false, searchable: true };
  expect(await get("/a,b,c/_field_caps?fields=size")).toEqual({
    indices: ["a", "b", "c"],
    fields: {
      size: {
        long: {
          type: "long",
          ...common,
          aggregatable: false,
          indices: ["a", "b"],
          non_aggregatable_indices: ["b"],
          meta: { unit: ["b"] },
        },
        float: { type: "float", ...common, aggregatable: true, indices: ["c"] },
      },
    },
  });
});

test("field capabilities can be filtered", async () => {
  const names = async (query: string): Promise<string[]> =>
    Object.keys(((await get(`/a/_field_caps?${query}`)) as { fields: object }).fields).sort();
  expect(await names("fields=*.raw")).toEqual(["user", "user.name.raw"]);
  expect(await names("fields=*&filters=-metadata,-parent,-multifield")).toEqual(["size", "user.name"]);
  const filtered = await node.request("POST", "/a,b,c/_field_caps", {
    fields: "size",
    index_filter: { range: { size: { gt: 1 } } },
  });
  expect(filtered.body).toMatchObject({ indices: ["c"] });
});

test("a shipper's bulk keeps clashing labels, sets a constant and names dynamic templates", async () => {
  const mappings = {
    dynamic_templates: [{ place: { mapping: { type: "geo_point" } } }],
    properties: { dataset: { type: "constant_keyword" }, tags: { type: "flattened" } },
  };
  await node.request("PUT", "/pods", { mappings, settings: { number_of_shards: 2 } });
  const lines = [
    { labels: { "app.kubernetes.io/name": "web" }, dataset: "pods", at: [2.35, 48.85], tags: { zone: "b" } },
    { labels: { app: "web" }, dataset: "pods", at: "51.5,-0.12", "tags.zone": "a" },
    { labels: { app: "db", "app.kubernetes.io/name": "db" } },
  ].flatMap((source, id) => [{ create: { _id: id, dynamic_templates: { at: "place" } } }, source]);
  const bulk = await node.request(
    "POST",
    "/pods/_bulk?refresh",
    lines.map((line) => `${JSON.stringify(line)}\n`).join(""),
  );
  expect(bulk.body).toMatchObject({ errors: false });
  const search = async (body: object): Promise<unknown> => (await node.request("POST", "/pods/_search", body)).body;
  const hits = (...expected: object[]): object => ({ hits: { hits: expected } });
  expect(await search({ query: { match: { "labels.app": "web" } } })).toMatchObject(hits({ _id: "1" }));
  expect(await search({ query: { match: { "labels.app.kubernetes.io/name": "web" } } })).toMatchObject(
    hits({ _id: "0" }),
  );
  expect(await search({ sort: "tags.zone" })).toMatchObject(hits({ sort: ["a"] }, { sort: ["b"] }, { sort: [null] }));
  const sort = { _geo_distance: { at: "48.85,2.35", unit: "km" } };
  expect(await search({ sort, search_after: [1] })).toMatchObject(
    hits({ sort: [expect.closeTo(343, 0)] }, { sort: ["Infinity"] }),
  );
  const { pods } = (await get("/pods/_mapping")) as { pods: object };
  expect((await node.request("PUT", "/pods-copy", pods)).status).toBe(200);
  expect(await get("/pods-copy/_mapping")).toEqual({ "pods-copy": pods });
});
