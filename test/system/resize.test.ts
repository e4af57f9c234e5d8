import { startNode, type Reply, type TestNode } from "../support/start-node.js";

const IDS = Array.from({ length: 120 }, (_, i) => i);
const LIVE = IDS.filter((i) => i % 7 !== 0);
const routingOf = (i: number): string | undefined => (i % 3 === 0 ? `owner-${i % 11}` : undefined);
let node: TestNode;

async function ok(method: string, path: string, body?: unknown): Promise<Reply["body"]> {
  const reply = await node.request(method, path, body);
  if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.status} ${reply.text}`);
  return reply.body;
}

/** Pages by `_doc` with every sort key tied, which goes wrong if sequence numbers repeat or are out of order. */
async function scrolled(index: string): Promise<number[]> {
  const numbers: number[] = [];
  let page = await ok("POST", `/${index}/_search?scroll=1m`, { size: 17, sort: ["tied"] });
  while (page.hits.hits.length > 0) {
    for (const hit of page.hits.hits) numbers.push(hit._source.n);
    page = await ok("POST", "/_search/scroll", { scroll: "1m", scroll_id: page._scroll_id });
  }
  return numbers.sort((a, b) => a - b);
}

async function expectEveryDocument(index: string): Promise<void> {
  const docs = IDS.map((i) => ({ _id: String(i), routing: routingOf(i) }));
  const got = (await ok("POST", `/${index}/_mget`, { docs })).docs;
  expect(got.flatMap((doc: Reply["body"]) => doc._source?.n ?? [])).toEqual(LIVE);
  expect(await scrolled(index)).toEqual(LIVE);
  const query = { nested: { path: "parts", query: { term: { "parts.of": 9 } } } };
  const search = { query, seq_no_primary_term: true, sort: ["_seq_no"] };
  const { hits } = (await ok("POST", `/${index}/_search?routing=${routingOf(9)}`, search)).hits;
  expect(hits).toMatchObject([{ _id: "9", sort: [got[9]._seq_no], _seq_no: got[9]._seq_no }]);
  expect((await ok("GET", `/${index}/_stats/docs`))._all.primaries.docs.count).toBe(3 * LIVE.length);
}

beforeAll(async () => {
  node = await startNode();
  const mappings = { properties: { parts: { type: "nested" } } };
  await ok("PUT", "/source", { settings: { number_of_shards: 4, number_of_replicas: 0 }, mappings });
  const address = (i: number): object => ({ _id: i, routing: routingOf(i) });
  for (const some of [IDS.slice(0, 70), IDS.slice(50)]) {
    const lines = some.flatMap((n) => [{ index: address(n) }, { n, tied: 1, parts: [{ of: n }, { of: -1 }] }]);
    await ok("POST", "/source/_bulk?refresh", lines);
  }
  const deletes = IDS.filter((i) => i % 7 === 0).map((i) => ({ delete: address(i) }));
  await ok("POST", "/source/_bulk", deletes);
});

test("the source must take no writes, and the numbers of shards must fit", async () => {
  const reason = async (kind: string, shards: number): Promise<string> =>
    (await node.request("PUT", `/source/_${kind}/bad`, { settings: { number_of_shards: shards } })).body.error.reason;
  expect(await reason("shrink", 2)).toContain("must be read-only");
  await ok("PUT", "/source/_block/write");
  expect(await reason("shrink", 3)).toContain("must be a multiple of [3]");
  expect(await reason("split", 6)).toContain("must be a factor of [6]");
  expect(await reason("split", 12)).toContain("routing shards [1024]");
  expect(await reason("clone", 2)).toContain("must be the same");
});

test.each([
  ["shrink", "source", "two", 2],
  ["shrink", "two", "one", 1],
  ["split", "one", "three", 3],
  ["split", "source", "eight", 8],
  ["clone", "three", "twin", 3],
])("%s %s into %s keeps every document where its routing finds it", async (kind, source, target, shards) => {
  const settings = { number_of_shards: shards, number_of_replicas: 0 };
  expect(await ok("PUT", `/${source}/_${kind}/${target}`, { settings })).toMatchObject({ shards_acknowledged: true });
  await expectEveryDocument(target);
});

test("a resized index takes writes, and outlives its source and a crash", async () => {
  await ok("PUT", "/two/_settings", { "index.blocks.write": null });
  const { _seq_no, _primary_term, _source } = await ok("GET", "/two/_doc/1");
  await ok("PUT", `/two/_doc/1?refresh&if_seq_no=${_seq_no}&if_primary_term=${_primary_term}`, _source);
  await ok("DELETE", "/source");
  await node.kill();
  node = await startNode({ data: node.data });
  await ok("GET", "/_cluster/health/two?wait_for_status=green");
  await expectEveryDocument("two");
});
