import { startNode, type Reply, type TestNode } from "../support/start-node.js";

let node: TestNode;

const SONGS = [
  ["Nirvana", "rock", "the quick brown fox jumps over the lazy dog"],
  ["Nevermind", "rock", "a quick brown bear"],
  ["Nina Simone", "jazz", "nobel prize winner"],
  ["Nirvana", "rock", "the nobel prize for a quick fox"],
  ["Norah Jones", "jazz", "noble warriors"],
  ["New Order", "pop", "running dogs"],
];

beforeAll(async () => {
  node = await startNode();
  const vectors = { type: "text", term_vector: "with_positions_offsets" };
  const properties = {
    name: { type: "completion", fields: { raw: { type: "keyword" } } },
    placed: { type: "completion", contexts: [{ name: "genre", type: "category", path: "genre" }] },
    genre: { type: "keyword" },
    text: { ...vectors, fields: { english: { ...vectors, analyzer: "english" } } },
  };
  const aliases = { jazz: { filter: { term: { genre: "jazz" } } } };
  await node.request("PUT", "/songs", { settings: { number_of_shards: 3 }, mappings: { properties }, aliases });
  const lines = SONGS.flatMap(([input, genre, text], id) => [
    { index: { _id: String(id) } },
    { name: { input, weight: id + 1 }, placed: input, genre, text },
  ]);
  const gone = [{ index: { _id: "gone" } }, { name: { input: "Nobody", weight: 99 } }, { delete: { _id: "gone" } }];
  expect((await node.request("POST", "/songs/_bulk?refresh=true", [...lines, ...gone])).body.errors).toBe(false);
});

async function search(body: object, index = "songs"): Promise<Reply["body"]> {
  const reply = await node.request("POST", `/${index}/_search`, body);
  expect(reply.body).toMatchObject({ _shards: { failed: 0 } });
  return reply.body;
}

async function suggested(suggestion: object, index?: string): Promise<string[]> {
  const [entry] = (await search({ suggest: { it: suggestion } }, index)).suggest.it;
  return entry.options.map(({ text }: { text: string }) => text);
}

test.each<[object, object, string[]]>([
  [{ prefix: "ni" }, {}, ["Nirvana", "Nina Simone", "Nirvana"]],
  [{ prefix: "ni" }, { skip_duplicates: true }, ["Nirvana", "Nina Simone"]],
  [{ prefix: "n" }, { size: 2 }, ["New Order", "Norah Jones"]],
  [{ prefix: "nina s" }, {}, ["Nina Simone"]],
  [{ prefix: "nevr" }, { fuzzy: {} }, ["Nevermind"]],
  [{ regex: "n[eo][rw]" }, {}, ["New Order", "Norah Jones"]],
  [
    { prefix: "n" },
    { field: "placed", contexts: { genre: ["pop", { context: "ja", prefix: true, boost: 2 }] } },
    ["Nina Simone", "Norah Jones", "New Order"],
  ],
])("completing %j with %j gives the heaviest live inputs of all shards", async (text, options, expected) => {
  expect(await suggested({ ...text, completion: { field: "name", ...options } })).toEqual(expected);
});

test("an alias shows only its own documents' completions", async () => {
  expect(await suggested({ prefix: "n", completion: { field: "name" } }, "jazz")).toEqual([
    "Norah Jones",
    "Nina Simone",
  ]);
});

test("a completion field and its multi-field can be searched", async () => {
  for (const query of [{ match: { name: "nirvana" } }, { term: { "name.raw": "Nirvana" } }]) {
    expect((await search({ query })).hits.total.value).toBe(2);
  }
});

test("a correction's frequency is summed over the shards", async () => {
  const { suggest } = await search({ suggest: { it: { text: "qiuck", term: { field: "text" } } } });
  expect(suggest.it).toEqual([
    { text: "qiuck", offset: 0, length: 5, options: [{ text: "quick", score: 0.8, freq: 3 }] },
  ]);
});

test("collate keeps the phrases that match", async () => {
  const collate = { query: { source: { match_phrase: { text: "{{suggestion}}" } } } };
  expect(
    await suggested({ text: "qiuck brwn", phrase: { field: "text", max_errors: 2, confidence: 0, collate } }),
  ).toEqual(["quick brown"]);
});

test("more_like_this finds a document's kin on other shards", async () => {
  const like = { like: { _id: "2" }, fields: ["text"], min_term_freq: 1, min_doc_freq: 1 };
  const ids = async (more: object): Promise<string[]> =>
    (await search({ query: { more_like_this: { ...like, ...more } } })).hits.hits.map(
      ({ _id }: { _id: string }) => _id,
    );
  expect(await ids({})).toEqual(["3"]);
  expect(await ids({ unlike: "nobel prize", include: true })).toEqual(["2"]);
  expect(await ids({ like: { _index: "absent", _id: "2" } })).toEqual([]);
});

test("term vectors run on across values, and each of several can fail alone", async () => {
  const docs = [{ doc: { text: ["a b", "b"] }, fields: ["text"] }, { _id: "absent" }, { _index: "absent", _id: "1" }];
  const [made, missing, failed] = (await node.request("POST", "/songs/_mtermvectors", { docs })).body.docs;
  expect(made.term_vectors.text.terms.b.tokens).toEqual([
    { position: 1, start_offset: 2, end_offset: 3 },
    { position: 102, start_offset: 4, end_offset: 5 },
  ]);
  expect(missing.found).toBe(false);
  expect(failed.error.type).toBe("index_not_found_exception");
});

const phrase = { match_phrase: { text: "brown fox" } };

test.each<[object, object, string[]]>([
  [phrase, { type: "fvh", fragment_size: 18 }, ["quick <em>brown fox</em> jumps"]],
  [phrase, { type: "plain", fragment_size: 20 }, ["the quick <em>brown</em> <em>fox</em>"]],
  [{ match: { "text.english": "run" } }, { matched_fields: ["text.english"] }, ["<em>running</em> dogs"]],
  [
    { intervals: { text: { match: { query: "the dog", max_gaps: 1 } } } },
    {},
    ["the quick brown fox jumps over <em>the</em> lazy <em>dog</em>"],
  ],
])("%j is highlighted with %j", async (query, options, expected) => {
  expect((await search({ query, highlight: { fields: { text: options } } })).hits.hits[0].highlight.text).toEqual(
    expected,
  );
});
