import fc from "fast-check";
import { filterPaths } from "../../../node/http/filter-path.js";
import { prettyJson } from "../../../node/http/pretty-json.js";

const REPLY =
  '{"took":1,"items":[{"index":{"status":201,"n":1.50}},{"delete":{"error":{"type":"x"}}}],"a.b":[],"none":{}}';

test.each([
  ["took", '{"took":1}'],
  ["items.*.status,items.*.error", '{"items":[{"index":{"status":201}},{"delete":{"error":{"type":"x"}}}]}'],
  ["**.n", '{"items":[{"index":{"n":1.50}}]}'],
  ["items.**.ty*", '{"items":[{"delete":{"error":{"type":"x"}}}]}'],
  ["-items,-took", '{"a.b":[],"none":{}}'],
  ["items.index,-**.status", '{"items":[{"index":{"n":1.50}}]}'],
  ["a\\.b", '{"a.b":[]}'],
  ["missing", "{}"],
])("filter_path=%s", (filters, expected) => {
  expect(Buffer.from(filterPaths(Buffer.from(REPLY), filters.split(","))).toString()).toBe(expected);
});

test("pretty lays out as Elasticsearch does and keeps spelling", () => {
  expect(prettyJson(Buffer.from('{"a":[1.50,{ }],"é":[]}')).toString()).toBe(
    '{\n  "a" : [\n    1.50,\n    { }\n  ],\n  "é" : [ ]\n}\n',
  );
});

test("pretty never changes a value", () => {
  const property = fc.property(fc.json(), (json) => {
    expect(JSON.parse(prettyJson(Buffer.from(json)).toString())).toEqual(JSON.parse(json));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
