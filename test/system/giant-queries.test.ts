import { request as httpRequest } from "node:http";
import { eventually } from "../support/eventually.js";
import { startNode, type TestNode } from "../support/start-node.js";

let node: TestNode;
const search = (body: unknown, query = "") => node.request("POST", `/wide/_search${query}`, body);
const histogram = (interval: number) => ({ size: 0, aggs: { gaps: { histogram: { field: "n", interval } } } });
const nested = (depth: number) =>
  `{"query":${'{"bool":{"must":['.repeat(depth)}{"term":{"n":0}}${"]}}".repeat(depth)}}`;

beforeAll(async () => {
  node = await startNode({ settings: { "memory.limit": "512mb" } });
  await node.request("PUT", "/wide", { settings: { number_of_shards: 2 } });
  const documents = [0, 1, 2, 70_000].flatMap((n) => [{ index: { _id: n } }, { n, text: "a b" }]);
  await node.request("POST", "/wide/_bulk?refresh", documents);
});

test("search.max_buckets applies only when it is set, and a large reply is filtered and laid out", async () => {
  const { text, body } = await search(histogram(1), "?pretty&filter_path=**.key");
  expect(text.startsWith('{\n  "aggregations" : {\n    "gaps" : {')).toBe(true);
  const { buckets } = body.aggregations.gaps;
  expect([buckets.length, buckets.at(-1)]).toEqual([70_001, { key: 70_000 }]);
  await node.request("PUT", "/_cluster/settings", { transient: { "search.max_buckets": 1000 } });
  expect((await search(histogram(1))).body.error.type).toBe("too_many_buckets_exception");
  await node.request("PUT", "/_cluster/settings", { transient: { "search.max_buckets": null } });
});

test("an aggregation that cannot fit is refused by name", async () => {
  const { status, body } = await search(histogram(0.001));
  expect([status, body.error.root_cause[0].type]).toEqual([429, "circuit_breaking_exception"]);
  expect(body.error.root_cause[0].reason).toMatch(/aggregation \[gaps\].*\[composite\]/);
});

test("300 levels of bool work", async () => {
  expect((await search(nested(300))).body.hits.total.value).toBe(1);
});

test.each([
  ["bool levels", nested(321), /nested depth.*\[320\]/],
  ["levels of JSON", nested(5000), /depth|deep/],
  ["parentheses", { query: { query_string: { query: `${"(".repeat(15_000)}a${")".repeat(15_000)}` } } }, /100 levels/],
  ["clauses", { query: { bool: { should: Array(4097).fill({ term: { n: 1 } }) } } }, /maxClauseCount/],
  ["terms", { query: { terms: { n: Array(65_537).fill(1) } } }, /index.max_terms_count/],
  ["characters in a regexp", { query: { regexp: { text: "a".repeat(1001) } } }, /index.max_regex_length/],
  ["hits", { from: 10_000 }, /index.max_result_window/],
  ["sort keys", { sort: Array(1001).fill("n") }, /\[1000\] keys/],
])("too many %s get a 400 that names the limit", async (_, body, reason) => {
  const { status, text } = await search(body);
  expect(text).toMatch(reason);
  expect(status).toBe(400);
});

test.each(["hanging up", "the tasks API"])("an _analyze that would run for minutes is stopped by %s", async (way) => {
  const slow = { type: "pattern_replace", pattern: "(.)", replacement: "$1" };
  const body = JSON.stringify({
    text: "a".repeat(50_000),
    tokenizer: "keyword",
    char_filter: Array(100).fill(slow),
    explain: true,
    filter: Array(100).fill("lowercase"),
  });
  const tasks = async () => (await node.request("GET", "/_tasks?actions=*analyze&group_by=none")).body.tasks;
  const request = httpRequest(`${node.url}/_analyze`, {
    method: "POST",
    headers: { "content-type": "application/json" },
  });
  const status = new Promise((resolve) =>
    request.on("response", (reply) => resolve(reply.resume().statusCode)).on("error", () => resolve("gone")),
  );
  request.end(body);
  await eventually(async () => expect(await tasks()).toHaveLength(1));
  if (way === "hanging up") request.destroy();
  else await node.request("POST", "/_tasks/_cancel?actions=*analyze");
  expect(await status).toBe(way === "hanging up" ? "gone" : 400);
  await eventually(async () => expect(await tasks()).toHaveLength(0));
});
