import type { JsonObject } from "../../../../node/base/json.js";
import { parseSearchRequest, type SearchRequest } from "../../../../node/search/request/search-request.js";
import { outlineSearch, type SearchSource } from "../../../../node/search/request/search-source.js";

function parse(body: object, api: SearchSource["api"] = "search", overrides?: JsonObject): SearchRequest {
  return parseSearchRequest({ api, body: JSON.stringify(body), overrides });
}

const sortFields = (request: SearchRequest): string[] => request.sort.map(({ field }) => field);

test("an empty body asks for the first ten of everything", () => {
  expect(parseSearchRequest({ api: "search", body: " \n", overrides: undefined })).toMatchObject({
    query: { kind: "match_all" },
    from: 0,
    size: 10,
    trackTotalHits: 10_000,
    timeoutMillis: Infinity,
    fetch: { metadata: true, source: { enabled: true } },
  });
});

test("the URL replaces the body's keys, but adds to its sort", () => {
  const request = parse({ size: 3, from: 1, sort: "a" }, "search", { size: 5, sort: [{ b: "desc" }] });
  expect([request.from, request.size, sortFields(request)]).toEqual([1, 5, ["a", "b"]]);
});

test.each([
  [true, Infinity],
  [false, undefined],
  [-1, undefined],
  ["25", 25],
])("track_total_hits %p counts up to %p", (value, limit) => {
  expect(parse({ track_total_hits: value }).trackTotalHits).toBe(limit);
});

test.each([
  [{}, []],
  [{ sort: "a" }, ["a", "_shard_doc"]],
  [{ sort: "_score" }, ["_score", "_shard_doc"]],
  [{ sort: "_shard_doc" }, ["_shard_doc"]],
  [{ sort: "a", search_after: [1, 2] }, ["a", "_shard_doc"]],
  [{ sort: "a", search_after: [1] }, ["a"]],
])("in a point in time, %j sorts by %j", (body, fields) => {
  expect(sortFields(parse({ pit: { id: "x" }, ...body }))).toEqual(fields);
});

test("search_after keeps 64-bit values exact", () => {
  const body = '{"sort":"a","search_after":[9007199254740993]}';
  expect(parseSearchRequest({ api: "search", body, overrides: undefined }).searchAfter).toEqual([9007199254740993n]);
});

test("features that are named but empty or off are accepted", () => {
  expect(parse({ script_fields: {}, runtime_mappings: {}, explain: false, profile: false }).size).toBe(10);
});

test.each<[SearchSource["api"], object, string]>([
  ["search", [], "JSON object"],
  ["search", { rescore: {} }, "[rescore]"],
  ["search", { typed_keys: true }, "[typed_keys]"],
  ["search", { knn: {} }, "[knn]"],
  ["search", { script_fields: { a: {} } }, "[script_fields]"],
  ["search", { size: -1 }, "[size] parameter cannot be negative"],
  ["search", { size: "many" }, "[size]"],
  ["search", { timeout: 5 }, "[timeout]"],
  ["search", { sort: "_shard_doc" }, "[point in time]"],
  ["search", { search_after: [1] }, "Sort must contain"],
  ["search", { sort: "a", search_after: [1, 2] }, "2 value(s) but sort has 1"],
  ["search", { sort: "a", search_after: [1], from: 1 }, "[from]"],
  ["search", { stored_fields: "_none_", _source: true }, "[stored_fields]"],
  ["search", { highlight: { fields: { a: { type: "postings" } } } }, "postings"],
  ["search", { highlight: { pre_tags: ["<b>"] } }, "post_tags"],
  ["scroll", { size: 0 }, "[size] cannot be [0]"],
  ["scroll", { from: 1 }, "[from]"],
  ["scroll", { track_total_hits: false }, "[track_total_hits]"],
  ["count", { size: 1 }, "does not support [size]"],
])("a %s of %j is refused", (api, body, reason) => {
  expect(() => parse(body, api)).toThrow(
    expect.objectContaining({ status: 400, message: expect.stringContaining(reason) }),
  );
});

test("the outline has what decides the shards and their weights", () => {
  const body = JSON.stringify({ pit: { id: "x", keep_alive: "2s" }, indices_boost: [{ a: 2 }, { "b*": "0.5" }] });
  expect(outlineSearch({ api: "search", body, overrides: undefined })).toEqual({
    onlySuggests: false,
    pointInTime: { id: "x", keepAliveMillis: 2000 },
    indexBoosts: [
      ["a", 2],
      ["b*", 0.5],
    ],
    hasQuery: false,
    expandsGroups: false,
    sortsByField: false,
  });
  expect(outlineSearch({ api: "search", body: '{"query":{}}', overrides: { sort: [{ at: "desc" }] } })).toMatchObject({
    hasQuery: true,
    sortsByField: true,
  });
});
