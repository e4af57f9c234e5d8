import type { Json } from "../../../../node/base/json.js";
import { parseQuery } from "../../../../node/search/query/parse-query.js";
import { namedQueries } from "../../../../node/search/query/plan-query.js";
import { pendingLookups, resolveTermsLookups } from "../../../../node/search/query/terms-lookup.js";
import { buildShard } from "../../../support/build-shard.js";
import { idsOf, planOf, refusal } from "../../../support/query-shard.js";

const shard = buildShard({
  settings: { "index.max_terms_count": "5", "index.max_regex_length": "20" },
  mapping: {
    properties: {
      title: { type: "text" },
      body: { type: "text", analyzer: "english" },
      heading: { type: "alias", path: "title" },
      tag: { type: "keyword" },
      code: { type: "keyword", normalizer: "lowercase" },
      count: { type: "long" },
      at: { type: "date" },
      ip: { type: "ip" },
      on: { type: "boolean" },
      user: { properties: { name: { type: "text" } } },
      notes: { type: "nested", properties: { by: { type: "keyword" }, stars: { type: "integer" } } },
    },
  },
  segments: [
    [
      {
        title: "Quick brown fox",
        body: "The foxes are running",
        tag: "Red",
        count: 1,
        at: "2024-03-09T23:30:00Z",
        on: true,
      },
      { title: "Brown quick dog", tag: ["red", "a*b"], code: "AB-1", count: 9007199254740993n, ip: "10.1.2.3" },
    ],
    [
      {
        title: "Lazy dog",
        body: "A fox in the box",
        count: 5,
        at: "2024-03-10T08:00:00Z",
        user: { name: "Wi-Fi Ann" },
      },
      {
        ip: "10.2.0.1",
        on: false,
        notes: [
          { by: "ann", stars: 1 },
          { by: "bob", stars: 5 },
        ],
      },
    ],
  ],
});

const noted = (by: string, stars: number): Json => ({
  nested: {
    path: "notes",
    query: { bool: { filter: [{ term: { "notes.by": by } }, { term: { "notes.stars": stars } }] } },
  },
});

test.each<[Json, number[]]>([
  [{ match: { heading: "FOX dog" } }, [0, 1, 2]],
  [{ match: { title: { query: "dog quick", operator: "AND" } } }, [1]],
  [{ match: { title: { query: "quick brown dog lazy", minimum_should_match: "2<-25%" } } }, [1]],
  [{ match: { title: { query: "dog dog fox", minimum_should_match: 2 } } }, [1, 2]],
  [{ match: { title: { query: "quikc", fuzziness: "AUTO" } } }, [0, 1]],
  [{ match: { title: { query: "quikc", fuzziness: "AUTO", fuzzy_transpositions: false } } }, []],
  [{ match: { title: { query: "foxes", analyzer: "english" } } }, [0]],
  [{ match: { body: "the" } }, []],
  [{ match: { body: { query: "the", zero_terms_query: "all" } } }, [0, 1, 2, 3]],
  [{ match: { count: { query: "many", lenient: true } } }, []],
  [{ match_phrase: { title: "quick brown" } }, [0]],
  [{ match_phrase: { title: { query: "quick brown", slop: 2 } } }, [0, 1]],
  [{ match_phrase: { body: "fox on a box" } }, [2]],
  [{ match_phrase_prefix: { title: "quick b" } }, [0]],
  [{ match_bool_prefix: { title: { query: "dog la", operator: "and" } } }, [2]],
  [{ match_bool_prefix: { title: { query: "dog la ", operator: "and" } } }, []],
  [{ multi_match: { query: "5" } }, [2]],
  [{ multi_match: { query: "lazy ann", fields: ["title", "user.*"], operator: "and" } }, []],
  [{ multi_match: { query: "lazy ann", fields: ["title", "user.*"], operator: "and", type: "cross_fields" } }, [2]],
  [{ term: { tag: "red" } }, [1]],
  [{ term: { tag: { value: "RED", case_insensitive: true } } }, [0, 1]],
  [{ term: { code: "Ab-1" } }, [1]],
  [{ term: { count: 9007199254740993n } }, [1]],
  [{ term: { count: 9007199254740992n } }, []],
  [{ term: { at: "2024-03-10" } }, [2]],
  [{ term: { on: "false" } }, [3]],
  [{ term: { _index: "te*" } }, [0, 1, 2, 3]],
  [{ term: { constructor: "x" } }, []],
  [{ terms: { count: [5, "1", 1.5, 5] } }, [0, 2]],
  [{ terms: { tag: ["zz", "a*b", "Red"] } }, [0, 1]],
  [{ terms: { ip: ["10.1.0.0/16", "10.2.0.1"] } }, [1, 3]],
  [{ terms: { _id: [3, "0"] } }, [0, 3]],
  [{ ids: { values: ["2", "nope"] } }, [2]],
  [{ range: { count: { from: 1, include_lower: false, to: 5 } } }, [2]],
  [{ range: { at: { gte: "now/d" } } }, [2]],
  [{ range: { at: { gte: "10.03.2024", format: "dd.MM.yyyy", time_zone: "Europe/Berlin" } } }, [0, 2]],
  [{ range: { tag: { gt: "Red", lt: "b" } } }, [1]],
  [{ range: { ip: { gte: null } } }, [1, 3]],
  [{ exists: { field: "user" } }, [2]],
  [{ exists: { field: "o*" } }, [0, 3]],
  [{ prefix: { code: "AB" } }, [1]],
  [{ wildcard: { tag: "a\\*?" } }, [1]],
  [{ regexp: { title: "(f|d)o." } }, [0, 1, 2]],
  [{ bool: { must_not: { exists: { field: "title" } } } }, [3]],
  [{ bool: { filter: { match_all: {} }, should: { term: { tag: "red" } } } }, [0, 1, 2, 3]],
  [{ bool: { should: { term: { nope: 1 } }, must_not: { term: { tag: "red" } } } }, []],
  [noted("bob", 5), [3]],
  [noted("ann", 5), []],
  [{ nested: { path: "nope", ignore_unmapped: true, query: { match_all: {} } } }, []],
])("query %# finds its documents", (query, ids) => {
  expect(idsOf(shard, query)).toEqual(ids);
});

describe("query_string", () => {
  test.each<[string, number[], object?]>([
    ["fox", [0, 2]],
    ["title:(fox lazy)", [0, 2]],
    ["title:(quick dog)", [1], { default_operator: "AND" }],
    ["fox OR lazy quick", [0, 1], { default_operator: "AND", default_field: "title" }],
    ["fox OR lazy AND dog", [2], { default_field: "title" }],
    ["+quick -fox", [1]],
    ["NOT title:dog", [0, 3]],
    ["quick && (!fox)", [1]],
    ["quick brown lazy", [0, 1], { default_field: "title", minimum_should_match: 2 }],
    ["body:(the AND box)", [2]],
    ['"brown quick"', [1]],
    ['"brown quick"~2^3', [0, 1]],
    ["title:QU*", [0, 1]],
    ["title:?O?", [0, 1, 2]],
    ["body:foxes*", []],
    ["body:foxes*", [0, 2], { analyze_wildcard: true }],
    ["title:/l[a-z]+/", [2]],
    ["title:lasy~1", [2]],
    ["count:[1 TO 5}", [0]],
    ["count:>=5", [1, 2]],
    ["count:(>1 AND <6)", [2]],
    ['at:["2024-03-10T00:00:00" TO *]', [0, 2], { time_zone: "+01:00" }],
    ["at:2024-03-10", [0, 2], { time_zone: "+01:00" }],
    ["_exists_:user OR ip:*", [1, 2, 3]],
    ["user.\\*:wi-fi", [2]],
    ["tag:a\\*b", [1]],
    ["a*b", [1], { escape: true, fields: ["tag"] }],
    ["_id:3", [3]],
    ["*:*", [0, 1, 2, 3]],
    ["count:many", []],
    [" ", []],
  ])("%s", (query, ids, options = {}) => {
    expect(idsOf(shard, { query_string: { query, ...options } })).toEqual(ids);
  });

  test.each(["(a", "a)", '"a', "a AND", "OR a", "a:", "[1 2]", "a^", "/a", "a\\", "()", "(".repeat(5000)])(
    "faulty syntax %# is refused",
    (query) => {
      expect(() => idsOf(shard, { query_string: { query } })).toThrow(
        refusal("Failed to parse query", "query_shard_exception"),
      );
    },
  );
});

test.each<[string, number[], object?]>([
  ["fox | lazy + dog", [2]],
  ["fox | (lazy + dog)", [0, 2]],
  ["quick -fox", [1], { default_operator: "and" }],
  ['"brown quick"~2 + fo*', [0]],
  ["lasy~1", [2]],
  ['+(fox "', [0]],
  ["fox + dog", [0, 1, 2], { flags: "OR|WHITESPACE" }],
  ["quick brown lazy", [0, 1], { minimum_should_match: 2 }],
  ["*", [0, 1, 2, 3]],
])("simple_query_string %s", (query, ids, options = {}) => {
  expect(idsOf(shard, { simple_query_string: { query, fields: ["title"], ...options } })).toEqual(ids);
});

test.each<[Json, string]>([
  [{ mach: {} }, "unknown query [mach]"],
  [{}, "empty clause"],
  [{ bool: { must: [[]] } }, "must start with start_object"],
  [{ term: { a: 1 }, boost: 2 }, "malformed query"],
  [{ term: { a: 1, b: 2 } }, "doesn't support multiple fields"],
  [{ term: { a: [1] } }, "array of values"],
  [{ terms: { a: [null] } }, "only strings, numbers and booleans"],
  [{ match: { a: { query: "x", slop: 1 } } }, "unknown field [slop]"],
  [{ match: { a: { query: "x", fuzziness: 3 } } }, "Valid edit distances"],
  [{ match_all: { boost: -1 } }, "negative [boost]"],
  [{ bool: { minimum_should_match: "most" } }, "minimum_should_match"],
  [Array.from({ length: 320 }).reduce<Json>((must) => ({ bool: { must } }), { match_all: {} }), "nested depth"],
  [{ match: { count: "many" } }, "failed to create query"],
  [{ match: { title: { query: "x", analyzer: "nope" } } }, "analyzer [nope] not found"],
  [{ match: { title: { query: "a ".repeat(5000), lenient: true } } }, "maxClauseCount"],
  [{ prefix: { count: "1" } }, "Can only use prefix queries on keyword and text fields"],
  [{ wildcard: { tag: "?".repeat(40_000) } }, "may have at most"],
  [{ terms: { tag: [1, 2, 3, 4, 5, 6] } }, "index.max_terms_count"],
  [{ regexp: { tag: "a".repeat(21) } }, "index.max_regex_length"],
  [{ nested: { path: "user", query: { match_all: {} } } }, "failed to find nested object"],
  [{ query_string: { query: "*x", allow_leading_wildcard: false } }, "not allowed as first character"],
  [{ query_string: { query: "count:many", default_field: "title" } }, "failed to create query"],
])("faulty query %# is refused", (query, message) => {
  expect(() => idsOf(shard, query)).toThrow(refusal(message));
});

test("wrappers that change nothing leave no trace in the plan", () => {
  const term = { term: { title: "fox" } };
  const wrapped = {
    bool: { must: { dis_max: { queries: [term, { term: { nope: 1 } }] } }, filter: { match_all: {} }, boost: 1 },
  };
  expect(planOf(shard, wrapped)).toEqual(planOf(shard, term));
  expect(planOf(shard, { bool: { must: term, must_not: { bool: {} } } })).toEqual({ kind: "none" });
});

test("named queries are found at any depth", () => {
  const inner = { constant_score: { filter: { terms: { tag: ["a"], _name: "tags" } } } };
  const query = parseQuery({
    bool: { must_not: inner, should: { match: { a: { query: "x", _name: "text" } } }, _name: "all" },
  });
  expect(namedQueries(query).map(([name, { kind }]) => `${name} ${kind}`)).toEqual([
    "all bool",
    "text match",
    "tags terms",
  ]);
});

test("a terms lookup takes its values from another document", async () => {
  const query = parseQuery({ bool: { filter: { terms: { tag: { index: "i", id: "1", path: "a.b" } } } } });
  const [terms] = pendingLookups(query);
  resolveTermsLookups(query, ({ id }) => Buffer.from(`{"a":[{"b":["x",null]},{"b":${id}}],"a.b":"y","b":"z"}`));
  expect([terms.values, pendingLookups(query)]).toEqual([["x", 1, "y"], []]);
});
