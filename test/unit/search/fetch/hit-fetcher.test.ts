import { buildShard } from "../../../support/build-shard.js";
import { fetchHits } from "../../../support/fetch-hits.js";

const shard = buildShard({
  mapping: {
    dynamic: false,
    _source: { excludes: ["secret"] },
    properties: {
      name: { type: "text", store: true, copy_to: "all", fields: { raw: { type: "keyword", ignore_above: 5 } } },
      all: { type: "text" },
      secret: { type: "keyword", store: true },
      tags: { type: "keyword", null_value: "none" },
      count: { type: "integer", ignore_malformed: true },
      ratio: { type: "float" },
      day: { type: "date", format: "yyyy/MM/dd" },
      on: { type: "boolean" },
      host: { properties: { ip: { type: "ip" } } },
      place: { type: "geo_point" },
      parts: { type: "nested", properties: { sku: { type: "keyword" }, size: { type: "long" } } },
    },
  },
  segments: [
    [{ name: "Ann", secret: "s", tags: ["b", null, "a", "b"], count: "7", ratio: 0.1, day: "2024/05/01", on: "true" }],
    [
      {
        name: "Bartholomew",
        count: "many",
        "host.ip": "10.0.0.1",
        place: [
          [1, 2],
          [3, 4],
        ],
        extra: { x: [1, 2] },
      },
      { parts: [{ sku: "p", size: 1 }, { size: 2 }, { sku: "q" }] },
    ],
  ],
});

const fieldsOf = (body: object): unknown[] => fetchHits(shard, body).map((hit: { fields: unknown }) => hit.fields);

test("hits come in the order of their rank, whatever their addresses", () => {
  const hits = fetchHits(shard, { sort: { _doc: "desc" }, seq_no_primary_term: true });
  expect(hits).toMatchObject([{ _id: "2", _seq_no: 2 }, { _id: "1" }, { _id: "0", _seq_no: 0 }]);
});

test("the source is limited by the mapping and then by the request", () => {
  expect(fetchHits(shard, { _source: ["name", "sec*"] })[0]._source).toEqual({ name: "Ann" });
  expect(fetchHits(shard, { _source: false })[0]).not.toHaveProperty("_source");
});

test("_ignored names the values that were not indexed", () => {
  expect(fetchHits(shard, {}).map((hit: { _ignored: unknown }) => hit._ignored)).toEqual([
    undefined,
    ["count", "name.raw"],
    undefined,
  ]);
});

test("fields are the source's values in its order, as the mapping reads them", () => {
  expect(fieldsOf({ fields: ["*"] })).toEqual([
    {
      ...{ name: ["Ann"], "name.raw": ["Ann"], all: ["Ann"], tags: ["b", "none", "a", "b"] },
      ...{ count: [7], ratio: [0.1], day: ["2024/05/01"], on: [true] },
    },
    {
      name: ["Bartholomew"],
      all: ["Bartholomew"],
      "host.ip": ["10.0.0.1"],
      place: [
        { type: "Point", coordinates: [1, 2] },
        { type: "Point", coordinates: [3, 4] },
      ],
    },
    { parts: [{ sku: ["p"], size: [1] }, { size: [2] }, { sku: ["q"] }] },
  ]);
});

test("fields take formats, metadata and unmapped values", () => {
  const fields = [
    { field: "day", format: "epoch_second" },
    "_id",
    { field: "ex*", include_unmapped: true },
    "parts.sku",
  ];
  expect(fieldsOf({ fields })).toEqual([
    { day: ["1714521600"], _id: ["0"] },
    { _id: ["1"], "extra.x": [1, 2] },
    { _id: ["2"], parts: [{ sku: ["p"] }, { sku: ["q"] }] },
  ]);
  expect(() => fieldsOf({ fields: [{ field: "tags", format: "x" }] })).toThrow("doesn't support formats");
});

test("docvalue_fields are the column's values, sorted", () => {
  expect(fieldsOf({ docvalue_fields: ["tags", { field: "count", format: "0.0" }, "on", "h*", "unmapped"] })).toEqual([
    { tags: ["a", "b", "none"], count: ["7.0"], on: [true] },
    { "host.ip": ["10.0.0.1"] },
    undefined,
  ]);
  expect(() => fieldsOf({ docvalue_fields: ["name"] })).toThrow("[name]");
});

test("stored_fields shows only stored fields, and turns the source off", () => {
  expect(fetchHits(shard, { stored_fields: ["*"], size: 1 })).toEqual([
    { _index: expect.any(String), _id: "0", _score: 1, fields: { name: ["Ann"], secret: ["s"] } },
  ]);
  expect(Object.keys(fetchHits(shard, { stored_fields: "_none_" })[0])).toEqual(["_index", "_score"]);
});

test("matched_queries names the clauses of the query and the post filter", () => {
  const should = [{ exists: { field: "name", _name: "named" } }, { term: { count: { value: 7, _name: "seven" } } }];
  const body = { query: { bool: { should } }, post_filter: { match_all: { _name: "any" } }, sort: "_doc" };
  expect(fetchHits(shard, body).map((hit: { matched_queries: string[] }) => hit.matched_queries)).toEqual([
    ["named", "seven", "any"],
    ["named", "any"],
  ]);
});
