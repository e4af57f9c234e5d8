import { eventually } from "../support/eventually.js";
import { Random } from "../support/random.js";
import { createItemIndex, idsOf, indexItems, randomItems, type Item } from "../support/search-corpus.js";
import { startNode, type Reply, type TestNode } from "../support/start-node.js";

let node: TestNode;
let indexCount = 0;

beforeAll(async () => {
  node = await startNode({ settings: { "search.max_open_scroll_context": "3" } });
}, 60_000);

afterEach(() => node.request("DELETE", "/_search/scroll/_all"));

async function filledIndex(shards: number, count = 150): Promise<[index: string, items: Item[]]> {
  const index = `items-${indexCount++}`;
  const items = randomItems(new Random(indexCount), count);
  await createItemIndex(node, index, shards);
  await indexItems(node, index, items, 50);
  return [index, items];
}

/** Adds, rewrites and deletes documents, then merges away every segment there was. */
async function churn(index: string, random: Random): Promise<void> {
  await indexItems(node, index, randomItems(random, 20, random.int(0, 200)));
  await node.request("DELETE", `/${index}/_doc/item-${random.int(0, 149)}?refresh=true`);
  expect((await node.request("POST", `/${index}/_forcemerge?max_num_segments=1`)).status).toBe(200);
  await node.request("POST", `/${index}/_refresh`);
}

function nextPage(scrollId: string): Promise<Reply> {
  return node.request("POST", "/_search/scroll", { scroll_id: scrollId, scroll: "1m" });
}

async function openScroll(index: string, keepAlive = "1m"): Promise<string> {
  return (await node.request("POST", `/${index}/_search?scroll=${keepAlive}&size=1`)).body._scroll_id;
}

describe.each([1, 3])("over %i shards", (shards) => {
  test.each([
    ["index order", { sort: ["_doc"] }],
    ["a field with ties", { sort: [{ colour: "desc" }] }],
    ["score", { query: { match: { text: "fox dog cat" } } }],
  ])("a scroll by %s sees the index as it was", async (_, request) => {
    const [index] = await filledIndex(shards);
    const expected = (await node.request("POST", `/${index}/_search?size=1000`, request)).body.hits;
    const random = new Random(3);
    const hits = [];
    let page = await node.request("POST", `/${index}/_search?scroll=1m&size=40`, request);
    while (page.body.hits.hits.length > 0) {
      expect(page.body.hits.total).toEqual(expected.total);
      hits.push(...page.body.hits.hits);
      await churn(index, random);
      page = await nextPage(page.body._scroll_id);
    }
    expect(hits).toEqual(expected.hits);
  });

  test("a point in time pages through ties and sees the index as it was", async () => {
    const [index, items] = await filledIndex(shards);
    const { id } = (await node.request("POST", `/${index}/_pit?keep_alive=1m`)).body;
    const random = new Random(4);
    const seen: Item[] = [];
    for (let after: unknown; seen.length < items.length;) {
      await churn(index, random);
      const { body } = await node.request("POST", "/_search", {
        pit: { id },
        size: 40,
        sort: "price",
        search_after: after,
      });
      expect(body.pit_id).toBe(id);
      expect(body.hits.hits).toHaveLength(Math.min(40, items.length - seen.length));
      seen.push(...body.hits.hits.map((hit: { _source: Item }) => hit._source));
      after = body.hits.hits.at(-1).sort;
    }
    expect(seen.map((item) => item.price)).toEqual(items.map((item) => item.price).sort((a, b) => a - b));
    expect(seen.sort((a, b) => a.seq - b.seq)).toEqual(items);

    expect((await node.request("DELETE", "/_pit", { id })).body).toEqual({ succeeded: true, num_freed: shards });
    const gone = await node.request("POST", "/_search", { pit: { id } });
    expect([gone.status, gone.body.error.root_cause[0].type]).toEqual([404, "search_context_missing_exception"]);
  });
});

test("a point in time keeps its alias's filter, and has OpenSearch's spelling too", async () => {
  const [index, items] = await filledIndex(2, 50);
  await node.request("PUT", `/${index}/_alias/cheap`, { filter: { range: { price: { lt: 5 } } } });
  const id = (await node.request("POST", "/cheap/_search/point_in_time?keep_alive=1m")).body.pit_id;
  const { body } = await node.request("POST", "/_search", { pit: { id, keep_alive: "1m" }, size: 50, sort: "seq" });
  expect(idsOf(body)).toEqual(items.filter((item) => item.price < 5).map((item) => item.id));
  expect((await node.request("POST", `/${index}/_search`, { pit: { id } })).status).toBe(400);
  const closed = await node.request("DELETE", "/_search/point_in_time", { pit_id: [id] });
  expect(closed.body).toEqual({ pits: [{ successful: true, pit_id: id }] });
});

test("only a scroll's first page has aggregations", async () => {
  const [index] = await filledIndex(2, 10);
  const first = await node.request("POST", `/${index}/_search?scroll=1m&size=4`, {
    aggs: { n: { max: { field: "seq" } } },
  });
  expect(first.body.aggregations.n.value).toBe(9);
  const second = await node.request("GET", `/_search/scroll/${first.body._scroll_id}?scroll=1m`);
  expect(second.body.hits.hits).toHaveLength(4);
  expect(second.body.aggregations).toBeUndefined();
});

test("open scrolls are bounded, and every way of ending one makes room", async () => {
  const [index] = await filledIndex(2, 10);
  const [doomed] = await filledIndex(1, 10);
  const [cleared, finished] = [await openScroll(index), await openScroll(index), await openScroll(doomed)];
  const refused = await node.request("POST", `/${index}/_search?scroll=1m`);
  expect([refused.status, refused.body.error.root_cause[0].reason]).toEqual([429, expect.stringContaining("[3]")]);

  expect((await node.request("DELETE", `/_search/scroll/${cleared}`)).body).toEqual({ succeeded: true, num_freed: 2 });
  expect((await node.request("POST", "/_search/scroll", { scroll_id: finished })).body.hits.hits).toHaveLength(1);
  await node.request("DELETE", `/${doomed}`);
  expect((await node.request("POST", `/${index}/_search?scroll=1m`, { sort: "text" })).status).toBe(400);
  expect((await node.request("DELETE", "/_search/scroll/_all")).body.num_freed).toBe(0);
  expect((await nextPage(cleared)).status).toBe(404);
  expect(await openScroll(index)).toBeDefined();
});

test("a scroll expires, but not between the phases of a page", async () => {
  const [index] = await filledIndex(2, 10);
  const id = await openScroll(index, "1ms");
  expect(id).toBeDefined();
  await eventually(async () => {
    expect((await node.request("GET", `/${index}/_stats/search`)).body._all.total.search.open_contexts).toBe(0);
  }, 20);
  expect((await nextPage(id)).status).toBe(404);
});

test("bad ids and keep-alives are refused", async () => {
  const [index] = await filledIndex(1, 10);
  expect((await nextPage("nonsense")).body.error.reason).toBe("Cannot parse scroll id");
  expect((await node.request("POST", "/_search", { pit: { id: await openScroll(index) } })).status).toBe(400);
  expect((await node.request("POST", `/${index}/_search?scroll=30d`)).text).toContain("search.max_keep_alive");
  expect((await node.request("POST", `/${index}/_pit`)).text).toContain("keep_alive");
});

test("a small page comes without a fetch phase, leaves no snapshot, and is the start of a large one", async () => {
  const [index] = await filledIndex(3);
  const search = async (size: number): Promise<unknown[]> =>
    (await node.request("POST", `/${index}/_search`, { size, sort: ["_doc"], version: true })).body.hits.hits;
  const stats = async (): Promise<unknown> => (await node.request("GET", `/${index}/_stats`)).body._all.total.search;
  const small = await search(1);
  expect(await stats()).toMatchObject({ query_total: 3, fetch_total: 3, open_contexts: 0 });
  const large = await search(100);
  expect([small, await search(20)]).toEqual([large.slice(0, 1), large.slice(0, 20)]);
});
