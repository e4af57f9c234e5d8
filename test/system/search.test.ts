import { Random } from "../support/random.js";
import {
  COLOURS,
  createItemIndex,
  idsOf,
  indexItems,
  randomItems,
  WORDS,
  type Item,
} from "../support/search-corpus.js";
import { startNode, type TestNode } from "../support/start-node.js";

const items = randomItems(new Random(1), 400);
let node: TestNode;

async function search(path: string, body?: unknown): Promise<ReturnType<typeof JSON.parse>> {
  const reply = await node.request("POST", path, body);
  expect([reply.status, reply.body.error]).toEqual([200, undefined]);
  return reply.body;
}

beforeAll(async () => {
  node = await startNode();
  await Promise.all([createItemIndex(node, "one", 1), createItemIndex(node, "many", 5)]);
  await Promise.all([createItemIndex(node, "part-a", 2), createItemIndex(node, "part-b", 3)]);
  await Promise.all([indexItems(node, "one", items), indexItems(node, "many", items)]);
  await Promise.all([indexItems(node, "part-a", items.slice(0, 150)), indexItems(node, "part-b", items.slice(150))]);
}, 60_000);

function randomFilter(random: Random): [query: object, accepts: (item: Item) => boolean] {
  const [word, colour, price] = [random.pick(WORDS), random.pick(COLOURS), random.int(0, 20)];
  return random.pick<[object, (item: Item) => boolean]>([
    [{ match_all: {} }, () => true],
    [{ match: { text: word } }, (item) => item.text.includes(word)],
    [{ term: { colour } }, (item) => item.colour === colour],
    [{ range: { price: { gte: price } } }, (item) => item.price >= price],
    [{ term: { seq: price } }, (item) => item.seq === price],
  ]);
}

describe.each(["one", "many", "part-*"])("a search of %s", (index) => {
  test("agrees with a naive model on pages, totals, post filters and aggregations", async () => {
    const random = new Random(7);
    for (let round = 0; round < 40; round++) {
      const [query, matches] = randomFilter(random);
      const [postFilter, passes] = randomFilter(random);
      const [from, size, limit] = [random.int(0, 30), random.int(0, 30), random.int(0, 500)];
      const sign = random.pick([1, -1]);
      const body = await search(`/${index}/_search?batched_reduce_size=${random.int(2, 6)}`, {
        query,
        post_filter: postFilter,
        from,
        size,
        track_total_hits: limit,
        sort: [{ price: sign > 0 ? "asc" : "desc" }, "seq"],
        aggs: { total: { sum: { field: "price" } } },
      });
      const matching = items.filter(matches);
      const hits = matching.filter(passes).sort((a, b) => sign * (a.price - b.price) || a.seq - b.seq);
      expect(body.hits.hits).toEqual(
        hits.slice(from, from + size).map((item) => ({
          _index: expect.any(String),
          _id: item.id,
          _score: null,
          _source: item,
          sort: [item.price, item.seq],
        })),
      );
      expect(body.hits.total.value).toBe(Math.min(hits.length, limit));
      if (hits.length !== limit) expect(body.hits.total.relation).toBe(hits.length > limit ? "gte" : "eq");
      expect(body.aggregations.total.value).toBe(matching.reduce((sum, item) => sum + item.price, 0));
    }
  });

  test("pages through ties without a gap or a repeat", async () => {
    const whole = idsOf(await search(`/${index}/_search`, { size: 400, sort: ["colour"] }));
    const paged: string[] = [];
    for (let from = 0; from < 400; from += 57) {
      paged.push(
        ...idsOf(await search(`/${index}/_search?batched_reduce_size=2`, { from, size: 57, sort: ["colour"] })),
      );
    }
    expect(paged).toEqual(whole);
    expect(new Set(paged).size).toBe(400);
  });

  test("scores as one shard does with dfs_query_then_fetch", async () => {
    const body = { size: 400, query: { match: { text: "fox owl" } } };
    const scores = ({ hits }: { hits: { hits: { _id: string; _score: number }[] } }): Map<string, number> =>
      new Map(hits.hits.map((hit) => [hit._id, hit._score]));
    const global = await search(`/${index}/_search?search_type=dfs_query_then_fetch`, body);
    expect(scores(global)).toEqual(scores(await search("/one/_search", body)));
    expect(global.hits.max_score).toBe(global.hits.hits[0]._score);
  });

  test("counts", async () => {
    const red = items.filter((item) => item.colour === "red").length;
    expect((await search(`/${index}/_count`, { query: { term: { colour: "red" } } })).count).toBe(red);
    expect((await search(`/${index}/_count?q=red&df=colour`)).count).toBe(red);
  });

  test("stops when its time is up", async () => {
    const body = { timeout: "0ms", query: { match: { text: "fox" } }, track_total_hits: true };
    expect(await search(`/${index}/_search`, body)).toMatchObject({ timed_out: true, hits: { total: { value: 0 } } });
    expect((await search(`/${index}/_search?timeout=1m`, body)).timed_out).toBe(false);
    const strict = await node.request("POST", `/${index}/_search?allow_partial_search_results=false`, body);
    expect([strict.status, strict.body.error.reason]).toEqual([500, "Time exceeded"]);
  });
});

test("ties go by index, then shard, then order of indexing", async () => {
  const expected: string[] = [];
  for (const [index, shard] of [
    ["part-a", 0],
    ["part-a", 1],
    ["part-b", 0],
    ["part-b", 1],
    ["part-b", 2],
  ]) {
    expected.push(...idsOf(await search(`/${index}/_search?preference=_shards:${shard}`, { size: 400, sort: "seq" })));
  }
  expect(idsOf(await search("/part-b,part-a/_search?size=400"))).toEqual(expected);
});

test("search_after pages through hits sorted by _index and _id", async () => {
  const sort = [{ _index: "desc" }, "_id"];
  const first = await search("/part-*/_search", { sort, size: 300, _source: false });
  const rest = await search("/part-*/_search", { sort, size: 300, search_after: first.hits.hits.at(-1).sort });
  const ids = (from: number, to?: number): string[] =>
    items
      .slice(from, to)
      .map(({ seq }) => `item-${seq}`)
      .sort();
  expect([...idsOf(first), ...idsOf(rest)]).toEqual([...ids(150), ...ids(0, 150)]);
});

test("a field scores by its own similarity", async () => {
  const settings = { similarity: { flat: { type: "BM25", b: 0 } } };
  const properties = { flat: { type: "text", similarity: "flat" }, plain: { type: "text", similarity: "boolean" } };
  await node.request("PUT", "/similar", { settings, mappings: { properties } });
  await search(
    "/similar/_bulk?refresh",
    ["a b", "a b c c c"].flatMap((text) => [{ index: {} }, { flat: text, plain: text }]),
  );
  const scores = async (query: object): Promise<number[]> =>
    (await search("/similar/_search", { query })).hits.hits.map(({ _score }: { _score: number }) => _score);
  expect(await scores({ match: { flat: "a" } })).toEqual(Array(2).fill(expect.closeTo(Math.log(1.2))));
  expect(await scores({ match: { plain: { query: "a c", boost: 2 } } })).toEqual([4, 2]);
  expect(await scores({ match_phrase: { plain: "a b" } })).toEqual([1, 1]);
  const unknown = await node.request("PUT", "/similar/_mapping", {
    properties: { x: { type: "text", similarity: "odd" } },
  });
  expect(unknown.body.error.reason).toContain("Unknown Similarity type [odd]");
});

test("dates are read in their field's locale, and the bounds of a range with date math", async () => {
  const properties = { on: { type: "date", format: "E, d MMM yyyy", locale: "de" }, during: { type: "date_range" } };
  await node.request("PUT", "/dated", { mappings: { properties } });
  await node.request("PUT", "/dated/_doc/1?refresh", {
    on: "Mi., 6 Dez. 2000",
    during: { gt: "2000-12-06||/M", lte: "2001-01-06||/y" },
  });
  const query = { range: { on: { gte: "Di., 5 Dez. 2000" } } };
  const { hits } = await search("/dated/_search", {
    query,
    fields: [{ field: "on", format: "d MMMM yyyy" }, "during"],
  });
  expect(hits.hits[0].fields).toEqual({
    on: ["6 Dezember 2000"],
    during: [{ gt: "2000-12-31T23:59:59.999Z", lte: "2001-12-31T23:59:59.999Z" }],
  });
});

test("scores differ by shard without global statistics", async () => {
  const body = { query: { match: { text: "fox" } } };
  expect((await search("/many/_search", body)).hits.max_score).not.toBe(
    (await search("/one/_search", body)).hits.max_score,
  );
});

test("an alias's filter limits hits and aggregations but not scores", async () => {
  await node.request("PUT", "/many/_alias/reds", { filter: { term: { colour: "red" } } });
  const body = await search("/reds/_search", { aggs: { colours: { terms: { field: "colour" } } } });
  const aggs = { all: { global: {}, aggs: { colours: { terms: { field: "colour" } } } } };
  const { all } = (await search("/reds/_search", { query: { match_none: {} }, aggs })).aggregations;
  const red = items.filter((item) => item.colour === "red").length;
  expect(body.hits).toMatchObject({ total: { value: red }, max_score: 1 });
  expect(body.aggregations.colours.buckets).toEqual([{ key: "red", doc_count: red }]);
  expect(all).toEqual({ doc_count: red, ...body.aggregations });
});

test("indices_boost multiplies scores, and the first match decides", async () => {
  const body = await search("/part-*/_search", { indices_boost: [{ "part-b": 3 }, { "part-*": 2 }], size: 400 });
  const scores = body.hits.hits.map((hit: { _index: string; _score: number }) => `${hit._index} ${hit._score}`);
  expect([...new Set(scores)]).toEqual(["part-b 3", "part-a 2"]);
});

test("the URL wins over the body", async () => {
  const body = await search("/many/_search?size=2&sort=seq:desc&_source=seq&rest_total_hits_as_int&version", {
    size: 9,
  });
  expect(body.hits.total).toBe(400);
  expect(body.hits.hits).toMatchObject([{ _version: 1, sort: [399] }, { sort: [398] }]);
  expect(body.hits.hits[0]._source).toEqual({ seq: 399 });
});

test("a source comes back byte for byte, in hits and in top_hits", async () => {
  const source = '{ "n" : 1.50, "big": 9007199254740993,\t"s": "\\u00e9 é 😀" }';
  await node.request("PUT", "/exact", { settings: { number_of_shards: 2 } });
  await node.request("PUT", "/exact/_doc/%22%C3%A9?refresh=true", source);
  const reply = await node.request("POST", "/exact/_search", { aggs: { top: { top_hits: {} } } });
  expect(reply.text.split(`"_source":${source}`)).toHaveLength(3);
  expect(idsOf(reply.body)).toEqual(['"é']);
});

test("a large body is searched like a small one", async () => {
  const wanted = Array.from({ length: 5000 }, (_, i) => `item-${i * 2}`);
  expect((await search("/many/_search", { query: { terms: { id: wanted } } })).hits.total.value).toBe(200);
});

test("a terms lookup reads its values from another document", async () => {
  await node.request("PUT", "/lists/_doc/1", { wanted: { seqs: [3, 5, 8] } });
  const lookup = (id: string): object => ({ terms: { seq: { index: "lists", id, path: "wanted.seqs" } } });
  const body = { query: { bool: { should: [lookup("missing"), lookup("1")] } }, sort: "seq" };
  expect(idsOf(await search("/many/_search", body))).toEqual(["item-3", "item-5", "item-8"]);
});

test("documents are fetched for a highlight_query, and refused where they would not be", async () => {
  await node.request("PUT", "/notes/_doc/1?refresh", { text: "quick fox" });
  const like = {
    more_like_this: { like: { _id: "1" }, fields: ["text"], min_term_freq: 1, min_doc_freq: 1, include: true },
  };
  const { hits } = await search("/notes/_search", { highlight: { fields: { text: {} }, highlight_query: like } });
  expect(hits.hits[0].highlight.text).toEqual(["<em>quick</em> <em>fox</em>"]);

  const suggest = { s: { text: "quack", phrase: { field: "text", collate: { query: { source: like } } } } };
  const collated = await node.request("POST", "/notes/_search", { suggest });
  expect([collated.status, collated.text]).toEqual([400, expect.stringContaining("cannot be used here")]);
  for (const filter of [like, { terms: { text: { index: "notes", id: "1", path: "text" } } }]) {
    const { status, text } = await node.request("PUT", "/notes/_alias/some", { filter });
    expect([status, text]).toEqual([400, expect.stringContaining("cannot look up other documents")]);
  }
});

test("a geo_shape query takes its shape from another document", async () => {
  await node.request("PUT", "/shapes/_doc/square", {
    shape: {
      type: "envelope",
      coordinates: [
        [0, 5],
        [5, 0],
      ],
    },
  });
  await node.request("PUT", "/places", { mappings: { properties: { at: { type: "geo_point" } } } });
  await search(
    "/places/_bulk?refresh",
    [1, 9].flatMap((at) => [{ index: { _id: `at-${at}` } }, { at: [at, at] }]),
  );
  const within = (id: string): object => ({ query: { geo_shape: { at: { indexed_shape: { id } } } } });
  expect(idsOf(await search("/places/_search", within("square")))).toEqual(["at-1"]);
  const missing = await node.request("POST", "/places/_search", within("none"));
  expect(missing.body.error.reason).toBe("Shape with ID [none] not found");
});

test("aggregations read _id", async () => {
  const aggs = { all: { value_count: { field: "_id" } }, first: { terms: { field: "_id", size: 2 } } };
  expect((await search("/many/_search", { size: 0, aggs })).aggregations).toMatchObject({
    all: { value: items.length },
    first: { buckets: [{ key: "item-0" }, { key: "item-1" }] },
  });
});

test("top_hits shows nested documents with their place in the root", async () => {
  const leaves = { type: "nested", properties: { n: { type: "long" } } };
  await node.request("PUT", "/trees", {
    mappings: { properties: { twigs: { type: "nested", properties: { leaves } } } },
  });
  const twigs = [{ leaves: [{ n: 1 }, { n: 2 }] }, { leaves: [{ n: 3 }, { n: 9, note: "x" }, { n: 4 }] }];
  await node.request("PUT", "/trees/_doc/oak?refresh=true", { twigs });
  const top = { top_hits: { size: 1, sort: { "twigs.leaves.n": "desc" }, _source: "twigs.leaves.n" } };
  const body = await search("/trees/_search", { aggs: { all: { nested: { path: "twigs.leaves" }, aggs: { top } } } });
  const [hit] = body.aggregations.all.top.hits.hits;
  expect(hit).toMatchObject({
    _id: "oak",
    _nested: { field: "twigs", offset: 1, _nested: { field: "leaves", offset: 1 } },
  });
  expect(hit._source).toEqual({ n: 9 });
});

test("a large reply arrives whole", async () => {
  const source = { padding: "é".repeat(100_000) };
  await node.request("PUT", "/large", { mappings: { dynamic: false } });
  await node.request("PUT", "/large/_doc/1?refresh=true", source);
  expect((await search("/large/_search")).hits.hits[0]._source).toEqual(source);
  expect(await search("/large/_search?filter_path=hits.hits._id")).toEqual({ hits: { hits: [{ _id: "1" }] } });
});

test("a search of no index is empty, and still checked", async () => {
  expect(await search("/nothing-*/_search")).toMatchObject({ _shards: { total: 0 }, hits: { hits: [] } });
  expect((await node.request("POST", "/nothing-*/_search", { query: { nope: {} } })).status).toBe(400);
});

test("_msearch answers in order, and a search fails alone", async () => {
  const lines = [
    ...[{}, { size: 0 }],
    ...[{ index: "missing" }, {}],
    ...[{ indices: ["part-a", "missing"], ignore_unavailable: true }, { size: 1 }],
    ...[{ index: "one" }, { query: { nope: {} } }],
  ];
  expect((await search("/many/_msearch?max_concurrent_searches=2", lines)).responses).toMatchObject([
    { status: 200, hits: { total: { value: 400 } } },
    { status: 404, error: { type: "index_not_found_exception" } },
    { status: 200, hits: { total: { value: 150 }, hits: [{ _index: "part-a" }] } },
    { status: 400, error: { type: "parsing_exception" } },
  ]);
  expect((await node.request("POST", "/_msearch", [{ indx: "one" }, {}])).body.error.reason).toContain("[indx]");
  expect((await node.request("POST", "/_msearch", "{}\n{}")).body.error.reason).toContain("newline");
});

test("_validate/query plans without running", async () => {
  expect(await search("/many/_validate/query?explain&q=text:FOX")).toMatchObject({
    valid: true,
    explanations: [{ index: "many", valid: true, explanation: "text:fox" }],
  });
  expect(await search("/many/_validate/query?explain", { query: { term: { price: "cheap" } } })).toMatchObject({
    valid: false,
    explanations: [{ valid: false, error: expect.stringContaining("cheap") }],
  });
  expect(await search("/many/_validate/query", { query: { nope: {} } })).toEqual({ valid: false });
});

describe("errors", () => {
  test.each(["one", "many"])("a request that cannot be parsed is not a shard's failure in %s", async (index) => {
    const { status, body } = await node.request("POST", `/${index}/_search`, { knn: { field: "colour" } });
    expect([status, body.error.type]).toEqual([400, "parsing_exception"]);
    expect(body.error.reason).toContain("[knn]");
  });

  test("shards that fail alike are reported once", async () => {
    const { status, body } = await node.request("POST", "/many/_search", { from: 10_000 });
    const cause = { type: "illegal_argument_exception", reason: expect.stringContaining("index.max_result_window") };
    expect(status).toBe(400);
    expect(body.error).toMatchObject({
      type: "search_phase_execution_exception",
      reason: "all shards failed",
      phase: "query",
      root_cause: [cause],
      failed_shards: [{ index: "many", reason: cause }],
    });
  });

  test("the other shards answer when some fail, unless that is forbidden", async () => {
    await node.request("PUT", "/odd/_doc/1?refresh=true", { price: "not a number" });
    const body = await search("/part-a,odd/_search", { sort: "price", size: 3 });
    expect(body._shards).toMatchObject({ total: 3, successful: 2, failed: 1, failures: [{ index: "odd", shard: 0 }] });
    expect(body.hits.hits).toHaveLength(3);
    const strict = await node.request("POST", "/part-a,odd/_search?allow_partial_search_results=false", {
      sort: "price",
    });
    expect([strict.status, strict.body.error.reason]).toEqual([400, "Partial shards failure"]);
  });
});
