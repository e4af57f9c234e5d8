import { Random } from "../support/random.js";
import { startNode, type TestNode } from "../support/start-node.js";

const random = new Random(1);
/** More than a window of documents, of which every seventh is deleted and lacks `n`. */
const all = Array.from({ length: 4500 }, (_, id) => ({
  id,
  n: id % 7 === 0 ? undefined : random.int(0, 99),
  tags: ["a", "b", "c"].filter(() => random.chance(0.5)),
  parts: id % 50 === 1 ? [{ size: id }, { size: 1 }] : undefined,
}));
const items = all.filter((item) => item.n !== undefined) as ((typeof all)[number] & { n: number })[];
type Item = (typeof items)[number];
let node: TestNode;

async function ok(method: string, path: string, body?: unknown): Promise<ReturnType<typeof JSON.parse>> {
  const reply = await node.request(method, path, body);
  expect(reply.body.error).toBeUndefined();
  return reply.body;
}

const lines = (values: unknown[]): string => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const search = (body: object): ReturnType<typeof ok> => ok("POST", "/items/_search", body);
const idsOf = (reply: { hits: { hits: { _id: string }[] } }): number[] => reply.hits.hits.map((hit) => Number(hit._id));

beforeAll(async () => {
  node = await startNode();
  const properties = {
    id: { type: "long" },
    n: { type: "long" },
    tags: { type: "keyword" },
    parts: { type: "nested" },
  };
  await ok("PUT", "/items", { settings: { number_of_shards: 1 }, mappings: { properties } });
  await ok("POST", "/items/_bulk?refresh", lines(all.flatMap((item) => [{ index: { _id: item.id } }, item])));
  await ok(
    "POST",
    "/items/_bulk?refresh",
    lines(all.flatMap(({ id, n }) => (n === undefined ? { delete: { _id: id } } : []))),
  );
}, 60_000);

const OVER_50 = { script: { script: "doc['n'].value > 50" } };
const BY_N = { script_score: { query: { match_all: {} }, script: "doc['n'].value" } };
const has = (item: Item, tag: string): number => Number(item.tags.includes(tag));

test.each<[object, (item: Item) => number | false]>([
  [OVER_50, ({ n }) => n > 50 && 1],
  [{ bool: { must_not: OVER_50, must: BY_N } }, ({ n }) => n <= 50 && n],
  [
    { bool: { should: [BY_N, { constant_score: { filter: { term: { tags: "a" } }, boost: 7 } }] } },
    (item) => item.n + 7 * has(item, "a"),
  ],
  [
    { dis_max: { queries: [BY_N, { match_all: { boost: 98 } }], tie_breaker: 0.5 } },
    ({ n }) => Math.max(n, 98) + Math.min(n, 98) / 2,
  ],
  [{ bool: { filter: { script_score: { ...BY_N.script_score, min_score: 90 } } } }, ({ n }) => n >= 90 && 0],
  [
    {
      function_score: {
        functions: [
          { filter: { term: { tags: "a" } }, weight: 4 },
          { filter: OVER_50, field_value_factor: { field: "n" } },
        ],
        score_mode: "sum",
        min_score: 2,
      },
    },
    (item) => 4 * has(item, "a") + (item.n > 50 ? item.n : 0) || false,
  ],
  [
    {
      constant_score: {
        filter: {
          terms_set: {
            tags: {
              terms: ["a", "b"],
              minimum_should_match_script: { source: "params.num_terms - doc['n'].value % 2" },
            },
          },
        },
      },
    },
    (item) => has(item, "a") + has(item, "b") >= 2 - (item.n % 2) && 1,
  ],
  [
    {
      nested: {
        path: "parts",
        score_mode: "sum",
        query: { script_score: { query: { match_all: {} }, script: "doc['parts.size'].value" } },
      },
    },
    ({ id, parts }) => parts !== undefined && id + 1,
  ],
])("%j agrees with a naive model", async (query, scoreOf) => {
  const scored = items.flatMap((item) => (scoreOf(item) === false ? [] : [[item.id, scoreOf(item) as number]]));
  const best = scored.sort((a, b) => b[1] - a[1]).slice(0, 30);
  for (const track_total_hits of [true, false]) {
    const { hits } = await search({ query, size: 30, track_total_hits });
    expect(hits.hits.map((hit: { _id: string; _score: number }) => [Number(hit._id), hit._score])).toEqual(best);
    if (track_total_hits) expect(hits.total.value).toBe(scored.length);
  }
});

test("a script's text sorts by its bytes, page after page", async () => {
  const sort = [{ _script: { type: "string", order: "desc", script: "'' + doc['id'].value" } }];
  const first = await search({ sort, size: 600, _source: false });
  const second = await search({ sort, search_after: first.hits.hits.at(-1).sort });
  expect([...idsOf(first), ...idsOf(second)]).toEqual(
    items
      .map(({ id }) => id)
      .sort()
      .reverse()
      .slice(0, 610),
  );
});

test("a sort's script sees the score", async () => {
  const sort = { _script: { type: "number", script: "_score + doc['id'].value" } };
  expect((await search({ query: { match_all: { boost: 5 } }, sort })).hits.hits[0].sort).toEqual([6]);
});

test("runtime fields can be queried, sorted, aggregated and shown", async () => {
  const runtime_mappings = {
    digit: { type: "keyword", script: "emit('d' + doc['twice'].value % 10)" },
    twice: { type: "long", script: "emit(params._source.n * 2)" },
    day: { type: "date", format: "yyyy-MM-dd", script: "emit(doc['n'].value * 86400000)" },
    n_text: { type: "keyword" },
  };
  const wanted = items.filter(({ n }) => (2 * n) % 10 === 4 && n < 31).sort((a, b) => b.n - a.n);
  const body = {
    runtime_mappings,
    query: { bool: { filter: [{ wildcard: { digit: "?4" } }, { range: { day: { lt: "1970-02-01" } } }] } },
    sort: [{ twice: "desc" }],
    fields: ["d*"],
    aggs: { digits: { terms: { field: "digit" } }, sum: { sum: { field: "twice" } } },
  };
  for (let round = 0; round < 2; round++) {
    const reply = await search(body);
    expect(idsOf(reply)).toEqual(wanted.slice(0, 10).map(({ id }) => id));
    expect(reply.hits.hits[0].fields).toEqual({ digit: ["d4"], day: ["1970-01-28"] });
    expect(reply.aggregations.digits.buckets).toEqual([{ key: "d4", doc_count: wanted.length }]);
    expect(reply.aggregations.sum.value).toBe(wanted.reduce((sum, { n }) => sum + 2 * n, 0));
  }
  const cycle = { runtime_mappings: { a: { type: "long", script: "emit(doc['a'].value)" } }, sort: "a" };
  expect((await node.request("POST", "/items/_search", cycle)).text).toContain("Cyclic dependency");
});

test("a runtime field is not served from an earlier search that would compute it otherwise", async () => {
  const greatest = async (script: string): Promise<number> => {
    const body = `{"runtime_mappings":{"r":{"type":"double","script":${script}}},"aggs":{"r":{"max":{"field":"r"}}}}`;
    return (await ok("POST", "/items/_search?size=0", body)).aggregations.r.value;
  };
  for (const source of ["emit(System.nanoTime())", "emit(Math.random())"]) {
    expect(await greatest(`"${source}"`)).not.toBe(await greatest(`"${source}"`));
  }
  const dividedBy = (by: string): Promise<number> => greatest(`{"source":"emit(1 / params.by)","params":{"by":${by}}}`);
  expect([await dividedBy("2"), await dividedBy("2.0")]).toEqual([0, 0.5]);
});

test("a mapping's runtime field hides the indexed one until it is removed", async () => {
  await ok("PUT", "/shadowed/_doc/1?refresh", { a: 1, b: "7" });
  await ok("PUT", "/shadowed/_mapping", { runtime: { a: { type: "long", script: "emit(5)" }, b: { type: "double" } } });
  const count = async (q: string): Promise<number> => (await ok("GET", `/shadowed/_count?q=${q}`)).count;
  expect([await count("a:5"), await count("a:1"), await count("b:7.0")]).toEqual([1, 0, 1]);
  expect((await ok("GET", "/shadowed/_field_caps?fields=b")).fields.b.double.aggregatable).toBe(true);
  await ok("PUT", "/shadowed/_mapping", { runtime: { a: null } });
  expect([await count("a:5"), await count("a:1")]).toEqual([0, 1]);
});

test("a bulk's scripts update, upsert, skip and delete, and a bad one fails alone", async () => {
  await ok("PUT", "/_scripts/add", { script: { lang: "painless", source: "ctx._source.n += params.by" } });
  const add = { script: { id: "add", params: { by: 2 } }, upsert: { n: 1 } };
  const updates: [string, object][] = [
    ["1", add],
    ["1", add],
    ["2", { ...add, scripted_upsert: true }],
    ["1", { script: "ctx._source[UUID.randomUUID().toString()] = ctx._version" }],
    ["1", { script: "ctx._source.n = 0; ctx.op = 'none'" }],
    ["1", { script: "ctx._source.n = 0; ctx._source.a.b" }],
    ["1", { script: "ctx._id = 'other'" }],
    ["1", { script: { id: "absent" } }],
    ["2", { script: "if (ctx._source.n == 3) ctx.op = 'delete'" }],
    ["3", { script: "ctx.op = 'none'", upsert: {}, scripted_upsert: true }],
  ];
  const { items } = await ok(
    "POST",
    "/counters/_bulk",
    lines(updates.flatMap(([_id, body]) => [{ update: { _id } }, body])),
  );
  const outcomes = items.map(
    ({ update }: { update: { result?: string; status: number } }) => update.result ?? update.status,
  );
  expect(outcomes).toEqual(["created", "updated", "created", "updated", "noop", 400, 400, 404, "deleted", "noop"]);
  const { docs } = await ok("POST", "/counters/_mget", { ids: ["1", "2", "3"] });
  expect(docs.map((doc: { _source?: object }) => doc._source && Object.values(doc._source))).toEqual([
    [3, 2],
    undefined,
    undefined,
  ]);
  expect(Object.keys((await ok("GET", "/counters/_mapping")).counters.mappings.properties)).toHaveLength(2);
});

test("searches find stored scripts and templates, until they are deleted", async () => {
  await ok("PUT", "/_scripts/is/filter", { script: { lang: "painless", source: "doc['id'].value == params.id" } });
  const source = '{"query":{"script":{"script":{"id":"is","params":{{#toJson}}wanted{{/toJson}} }}}}';
  await ok("PUT", "/_scripts/find", { script: { lang: "mustache", source } });
  const request = { id: "find", params: { wanted: { id: 8 } } };
  expect(idsOf(await ok("POST", "/items/_search/template", request))).toEqual([8]);
  await ok("DELETE", "/_scripts/is");
  const { responses } = await ok("POST", "/items/_msearch/template", lines([{}, request]));
  expect(responses[0]).toMatchObject({ status: 404, error: { reason: "unable to find script [is] in cluster state" } });
});
