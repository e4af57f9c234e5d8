import { startNode, type TestNode } from "../support/start-node.js";

let node: TestNode;

beforeAll(async () => {
  node = await startNode({ settings: { "memory.limit": "512mb" } });
  await node.request("PUT", "/large", { settings: { number_of_shards: 2 }, mappings: { dynamic: false } });
});

const padding = "x".repeat(100_000);

test("a bulk that takes several batches keeps its order, and its refresh shows all of it", async () => {
  const lines = Array.from({ length: 120 }, (_, n) => [{ index: { _id: String(n % 40) } }, { n, padding }]).flat();
  const { body } = await node.request("POST", "/large/_bulk?refresh=true", lines);
  const versions = body.items.map(({ index }) => index.forced_refresh && index._version);
  expect(versions).toEqual(Array.from({ length: 120 }, (_, n) => 1 + Math.floor(n / 40)));
  expect((await node.request("GET", "/large/_count")).body.count).toBe(40);
});

test("an _mget that takes several answers from each shard returns every document in its place", async () => {
  const ids = Array.from({ length: 45 }, (_, n) => String(n));
  const { body } = await node.request("POST", "/large/_mget", { ids });
  expect(body.docs.map(({ _source }) => _source?.n)).toEqual(ids.map((_, n) => (n < 40 ? 80 + n : undefined)));
});

test("an _mget of more items than the memory holds is refused", async () => {
  const { status, text } = await node.request("POST", "/large/_mget", { ids: new Array(500_000).fill("1") });
  expect([status, text]).toEqual([429, expect.stringContaining("[mget]")]);
});

test("JSON may be nested a thousand deep, and brackets in strings do not count", async () => {
  const deep = await node.request("POST", "/large/_mget", `${"[".repeat(1001)}${"]".repeat(1001)}`);
  expect([deep.status, deep.text]).toEqual([400, expect.stringContaining("[1000] deep")]);
  expect((await node.request("POST", "/large/_mget", { ids: [`\\"${"[".repeat(3000)}`] })).status).toBe(200);
});

test("a document too large for the memory fails alone, and rejected documents are counted", async () => {
  const lines = [{ index: {} }, { text: padding.repeat(200) }, { create: { _id: "1" } }, {}, { index: {} }, {}];
  const { body } = await node.request("POST", "/large/_bulk", lines);
  expect(body.items.map((item) => (item.index ?? item.create).status)).toEqual([413, 409, 201]);
  const [{ admission }] = Object.values((await node.request("GET", "/_nodes/stats/admission")).body.nodes);
  expect(admission.write).toMatchObject({ running: 0, size_in_bytes: 0, admitted: 2 });
  expect(admission.rejected_documents).toEqual([
    { index: "large", reason: "content_too_long_exception", count: 1 },
    { index: "large", reason: "version_conflict_engine_exception", count: 1 },
  ]);
});

test("a large source comes back whole from a get, and the sources that a bulk returns are bounded", async () => {
  const document = { text: padding.repeat(50) };
  await node.request("PUT", "/large/_doc/big", document);
  expect((await node.request("GET", "/large/_doc/big")).body._source).toEqual(document);
  const lines = [1, 2, 3, 4, 5].flatMap((n) => [{ update: { _id: "big", _source: n < 5 && "n" } }, { doc: { n } }]);
  const { body } = await node.request("POST", "/large/_bulk", lines);
  expect(body.items.map(({ update }) => update._version ?? update.status)).toEqual([2, 3, 4, 413, 5]);
  expect(body.items[3].update.error.reason).toContain("[memory.limit]");
}, 60_000);
