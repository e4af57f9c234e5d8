import { Random } from "../support/random.js";
import { createItemIndex, idsOf, indexItems, randomItems, WORDS, type Item } from "../support/search-corpus.js";
import { startNode, type TestNode } from "../support/start-node.js";

type Body = ReturnType<typeof JSON.parse>;

/** More than one window in a segment of the index with one shard. */
const items = randomItems(new Random(7), 5000);
const INDICES = ["one", "many"];
let node: TestNode;

async function post(path: string, body?: unknown): Promise<Body> {
  const reply = await node.request("POST", path, body);
  expect([reply.status, reply.body.error]).toEqual([200, undefined]);
  return reply.body;
}

async function refusal(path: string, body: unknown): Promise<string> {
  const reply = await node.request("POST", path, body);
  expect(reply.status).toBe(400);
  return JSON.stringify(reply.body.error);
}

function firstOfEach<Value>(list: readonly Value[], key: (value: Value) => unknown): Value[] {
  const seen = new Set();
  return list.filter((value) => seen.size < seen.add(key(value)).size);
}

beforeAll(async () => {
  node = await startNode();
  await Promise.all([createItemIndex(node, "one", 1), createItemIndex(node, "many", 3)]);
  await Promise.all([indexItems(node, "one", items, 4500), indexItems(node, "many", items, 2000)]);
}, 60_000);

describe.each(INDICES)("in the index %s", (index) => {
  const path = `/${index}/_search`;

  test("collapsing keeps the first of each group, with the group's inner hits", async () => {
    const random = new Random(1);
    for (let round = 0; round < 8; round++) {
      const [word, field] = [random.pick(WORDS), random.pick(["colour", "price"] as const)];
      const [from, size] = [random.int(0, 2), random.int(1, 6)];
      const query = { match: { text: word } };
      const sort = [random.pick<unknown>(["_score", { price: "desc" }, "colour"]), { seq: "desc" }];
      const all = await post(path, { query, sort, size: 5000 });
      const ranked: Item[] = all.hits.hits.map((hit: Body) => hit._source);
      const heads = firstOfEach(ranked, (item) => item[field]).slice(from, from + size);
      const inner_hits = { name: "oldest", size: 2, sort: "seq" };
      const body = await post(path, { query, sort, from, size, collapse: { field, inner_hits } });
      expect(idsOf(body)).toEqual(heads.map(({ id }) => id));
      heads.forEach((head, rank) => {
        const group = items.filter((item) => item.text.includes(word) && item[field] === head[field]);
        const { oldest } = body.hits.hits[rank].inner_hits;
        expect([oldest.hits.total.value, idsOf(oldest)]).toEqual([group.length, group.slice(0, 2).map(({ id }) => id)]);
      });
    }
  });

  test("an explanation has the hit's score, also after rescoring", async () => {
    const should = [{ match: { text: { query: "fox dog", boost: 1.7 } } }, { range: { price: { gte: 5 } } }];
    const rescore_query = { match_phrase: { text: { query: "cat owl", slop: 2 } } };
    const rescore = { window_size: 20, query: { rescore_query, query_weight: 0.3, score_mode: "avg" } };
    const { hits } = await post(path, { query: { bool: { should } }, rescore, size: 70, explain: true });
    expect(hits.hits.map((hit: Body) => hit._explanation.value)).toEqual(hits.hits.map((hit: Body) => hit._score));
    const query = { match_phrase: { text: "fox dog" } };
    const [best] = (await post(path, { query })).hits.hits;
    const { explanation } = await post(`/${index}/_explain/${best._id}`, { query });
    const [boost, idf, tf] = explanation.details[0].details.map((part: Body) => part.value);
    expect(boost * idf * tf).toBeCloseTo(best._score, 4);
    expect((await post(`/${index}/_explain/${best._id}?q=text:unicorn`)).matched).toBe(false);
  });

  test.each([2, 7])("%d slices hold each document once", async (max) => {
    const { id: pit } = await post(`/${index}/_pit?keep_alive=1m`);
    const ways = [
      (id: number): Promise<Body> => post(`${path}?scroll=1s`, { size: 5000, _source: false, slice: { id, max } }),
      (id: number): Promise<Body> =>
        post("/_search", { size: 5000, _source: false, pit: { id: pit }, slice: { id, max } }),
    ];
    for (const read of ways) {
      const slices = (await Promise.all(Array.from({ length: max }, (_, id) => read(id)))).map(idsOf);
      expect(slices.flat().sort()).toEqual(items.map(({ id }) => id).sort());
      expect(Math.min(...slices.map(({ length }) => length))).toBeGreaterThan(1500 / max);
    }
  });

  test("a profile changes no answer, and times each clause, aggregation and fetch", async () => {
    const query = {
      bool: {
        must: { match: { text: "fox dog" } },
        must_not: { term: { colour: "red" } },
        filter: { range: { price: { lt: 15 } } },
      },
    };
    const aggs = { colours: { terms: { field: "colour" }, aggs: { mean: { avg: { field: "price" } } } } };
    const [plain, timed] = await Promise.all(
      [false, true].map((profile) => post(path, { query, aggs, profile, size: 50 })),
    );
    expect([timed.hits, timed.aggregations, plain.profile]).toEqual([plain.hits, plain.aggregations, undefined]);
    expect(timed.profile.shards).toHaveLength(timed._shards.total);
    for (const { searches, aggregations, fetch } of timed.profile.shards) {
      const [root] = searches[0].query;
      expect(root.children.map(({ description }: Body) => description)).toContain("text:fox");
      for (const part of [...root.children, aggregations[0].children[0], fetch])
        expect(part.time_in_nanos).toBeGreaterThan(0);
    }
  });
});

test("rescoring with the statistics of all shards scores as one shard does", async () => {
  const rescore = { query: { rescore_query: { match: { text: "fox dog cat owl elk bee ant yak" } } } };
  const body = { query: { ids: { values: ["item-1", "item-2", "item-3"] } }, rescore };
  const [one, many] = await Promise.all(
    INDICES.map((index) => post(`/${index}/_search?search_type=dfs_query_then_fetch`, body)),
  );
  expect(many.hits.max_score).toBe(one.hits.max_score);
});

test("pinned documents come first, in their order, also from inside a wrapper", async () => {
  const pinned = { ids: ["item-9", "item-3"], organic: { term: { seq: 1 } } };
  const query = { wrapper: { query: btoa(JSON.stringify({ pinned })) } };
  expect(idsOf(await post("/many/_search", { query }))).toEqual(["item-9", "item-3", "item-1"]);
});

test("combined_fields of one field scores as match does", async () => {
  const queries = [{ match: { text: "fox dog" } }, { combined_fields: { query: "fox dog", fields: ["text"] } }];
  const [match, combined] = await Promise.all(queries.map((query) => post("/one/_search", { query })));
  expect(combined.hits.total).toEqual(match.hits.total);
  expect(combined.hits.max_score).toBeCloseTo(match.hits.max_score, 5);
});

test("rank evaluation measures templated searches, and each fails alone", async () => {
  const templates = [{ id: "below", template: { source: '{"query":{"range":{"seq":{"lt":"{{n}}"}}},"sort":"seq"}' } }];
  const ratings = ["item-1", "item-8"].map((_id) => ({ _index: "many", _id, rating: 1 }));
  const requests = [4, "x"].map((n) => ({ id: String(n), template_id: "below", params: { n }, ratings }));
  const scores = [];
  for (const name of ["precision", "recall", "mean_reciprocal_rank"]) {
    const body = await post("/many/_rank_eval", { templates, requests, metric: { [name]: {} } });
    expect(Object.keys(body.failures)).toEqual(["x"]);
    scores.push(body.metric_score);
  }
  expect(scores).toEqual([0.25, 0.5, 0.5]);
});

test.each([
  [{ collapse: { field: "text" } }, "only keywords and numbers"],
  [{ collapse: { field: "price", inner_hits: { size: 101 } } }, "index.max_inner_result_window"],
  [{ rescore: { window_size: 10_001, query: { rescore_query: { match_all: {} } } } }, "index.max_rescore_window"],
  [{ slice: { id: 0, max: 2 } }, "[slice] can only be used"],
  [{ query: { has_child: { type: "a", query: { match_all: {} } } } }, "no join field"],
])("%j is refused", async (body, reason) => {
  expect(await refusal("/many/_search", body)).toContain(reason);
});

describe("related documents", () => {
  const path = "/forum/_search";
  const questions = items.slice(0, 30);
  const answers = items.slice(30, 150).map((item) => ({ ...item, parent: questions[item.price].id }));
  const deleted = answers.splice(0, 10);
  const fox = { match: { text: "fox" } };

  beforeAll(async () => {
    const notes = { type: "nested", properties: { votes: { type: "nested" } } };
    const properties = {
      kind: { type: "join", relations: { question: "answer" } },
      colour: { type: "keyword" },
      notes,
    };
    await node.request("PUT", "/forum", {
      settings: { number_of_shards: 2, number_of_replicas: 0 },
      mappings: { properties },
    });
    const withNotes = (item: Item): object => ({
      ...item,
      kind: "question",
      notes: item.text.split(" ").map((word, n) => ({ word, votes: [{ n }, { n: n + 1 }] })),
    });
    const batches = [
      [...answers, ...deleted].flatMap(({ parent, ...item }) => [
        { index: { _id: item.id, routing: parent } },
        { ...item, kind: { name: "answer", parent } },
      ]),
      questions.flatMap((item) => [{ index: { _id: item.id } }, withNotes(item)]),
      deleted.map(({ id, parent }) => ({ delete: { _id: id, routing: parent } })),
    ];
    for (const lines of batches) expect((await post("/forum/_bulk?refresh", lines)).errors).toBe(false);
  }, 30_000);

  test("has_child sums and lists the live children that match", async () => {
    const has_child = {
      type: "answer",
      query: { constant_score: { filter: fox } },
      score_mode: "sum",
      min_children: 2,
      inner_hits: { size: 100, sort: "seq" },
    };
    const { hits } = await post(path, { query: { has_child }, size: 100, sort: "seq", track_scores: true });
    const expected = questions
      .map(
        ({ id }) =>
          [
            id,
            answers.filter((each) => each.parent === id && each.text.includes("fox")).map((each) => each.id),
          ] as const,
      )
      .filter(([, ids]) => ids.length >= 2);
    expect(expected.length).toBeGreaterThan(3);
    expect(hits.hits.map((hit: Body) => [hit._id, idsOf(hit.inner_hits.answer), hit._score])).toEqual(
      expected.map(([id, ids]) => [id, ids, ids.length]),
    );
  });

  test("has_parent and the aggregations follow the relation", async () => {
    const parents = new Set(questions.filter(({ text }) => text.includes("fox")).map(({ id }) => id));
    const children = answers.filter(({ parent }) => parents.has(parent));
    const query = { has_parent: { parent_type: "question", query: fox } };
    const aggs = { up: { parent: { type: "answer" }, aggs: { down: { children: { type: "answer" } } } } };
    const body = await post(path, { query, aggs, size: 200, sort: "seq" });
    expect(idsOf(body)).toEqual(children.map(({ id }) => id));
    expect(body.aggregations.up).toEqual({
      doc_count: new Set(children.map(({ parent }) => parent)).size,
      down: { doc_count: children.length },
    });
  });

  test("nested inner hits hold those of the level below", async () => {
    const votes = {
      path: "notes.votes",
      query: { exists: { field: "notes.votes.n" } },
      inner_hits: { size: 1, sort: { "notes.votes.n": "desc" }, fields: ["notes.votes.n"] },
    };
    const query = { bool: { must: { match: { "notes.word": "fox" } }, filter: { nested: votes } } };
    const { hits } = await post(path, { query: { nested: { path: "notes", query, inner_hits: { sort: "_doc" } } } });
    expect(hits.hits.length).toBeGreaterThan(0);
    for (const { _source, inner_hits } of hits.hits) {
      const offset = _source.text.split(" ").indexOf("fox");
      const [note] = inner_hits.notes.hits.hits;
      expect(note._source).toEqual(_source.notes[offset]);
      expect(note.inner_hits["notes.votes"].hits.hits).toMatchObject([
        {
          _nested: { field: "notes", offset, _nested: { field: "votes", offset: 1 } },
          fields: { notes: [{ votes: [{ n: [offset + 1] }] }] },
        },
      ]);
    }
  });

  test.each([
    [{ name: "answer", parent: "1" }, "[routing] is missing"],
    ["answer", "[parent] is missing"],
    ["remark", "unknown join name"],
    [["question", "question"], "only one value"],
  ])("a document of kind %j is refused", async (kind, reason) => {
    expect(await refusal("/forum/_doc", { kind })).toContain(reason);
  });
});
