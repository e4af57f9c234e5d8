import type { Json } from "../../../../node/base/json.js";
import { withScratch } from "../../../../node/kernels/heap.js";
import type { Scalar } from "../../../../node/mapping/field-type.js";
import { compareSortValues } from "../../../../node/search/execution/compare-hits.js";
import { formatSortValues } from "../../../../node/search/execution/format-sort.js";
import { parseSort } from "../../../../node/search/execution/parse-sort.js";
import { runSearch } from "../../../../node/search/execution/run-search.js";
import { buildShard } from "../../../support/build-shard.js";
import { contextOf } from "./corpus.js";

const LONG_MAX = 2n ** 63n - 1n;
const types = {
  price: "float",
  day: "date",
  exact: "date_nanos",
  ip: "ip",
  name: "keyword",
  big: "long",
  note: "text",
};
const parts = { type: "nested", properties: { weight: { type: "long" } } };
const offers = { type: "nested", properties: { cost: { type: "long" }, shop: { type: "keyword" }, parts } };
const context = contextOf(
  buildShard({
    mapping: {
      properties: { ...Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }])), offers },
    },
    segments: [
      [
        {
          price: 12.34,
          day: "2024-05-02",
          ip: "10.0.0.9",
          name: "😀",
          big: LONG_MAX - 1n,
          offers: [
            { cost: 9, shop: "a", parts: { weight: 5 } },
            { cost: 1, shop: "b", parts: { weight: 1 } },
          ],
        },
        {
          exact: "1970-01-01T00:00:00.002000001Z",
          offers: { cost: 4, shop: "a", parts: [{ weight: 3 }, { weight: 8 }] },
        },
      ],
      [
        {
          price: 0.1,
          day: "2024-05-01",
          exact: "1970-01-01T00:00:00.001Z",
          ip: "10.0.0.10",
          name: "ｚ",
          big: LONG_MAX - 2n,
        },
      ],
    ],
  }),
);

/** The first sort value of each hit, as a response shows it. */
function sorted(json: Json, searchAfter?: (Scalar | null)[]): Json[] {
  const sort = parseSort(json);
  const options = { size: 10, sort, searchAfter, trackTotalHits: 0, trackScores: false };
  const { hits } = withScratch(() => runSearch(context, { kind: "all" }, options));
  return hits.map((hit) => formatSortValues(context, sort)(hit.sortValues)[0]);
}

const shopA = { term: { "offers.shop": "a" } };

test.each<[Json, Json[]]>([
  ["price", [0.1, 12.34, "Infinity"]],
  [{ price: { order: "desc", missing: 5 } }, [12.34, 5, 0.1]],
  [{ price: { numeric_type: "long" } }, [0, 12, LONG_MAX]],
  ["big", [LONG_MAX - 2n, LONG_MAX - 1n, LONG_MAX]],
  [{ day: "desc" }, [1714608000000, 1714521600000, -LONG_MAX - 1n]],
  [{ day: { format: "yyyy/MM/dd" } }, ["2024/05/01", "2024/05/02", LONG_MAX]],
  [{ day: { numeric_type: "date_nanos" } }, [1714521600000000000n, 1714608000000000000n, LONG_MAX]],
  [{ exact: "desc" }, [2000001, 1000000, 0]],
  [{ exact: { numeric_type: "date" } }, [1, 2, LONG_MAX]],
  ["ip", ["10.0.0.9", "10.0.0.10", null]],
  [{ name: { missing: "_first" } }, [null, "ｚ", "😀"]],
  [{ name: { order: "desc", missing: "😁" } }, ["😁", "😀", "ｚ"]],
  [{ _doc: "desc" }, [2, 1, 0]],
  [{ "offers.cost": { nested: { path: "offers" } } }, [1, 4, LONG_MAX]],
  [{ "offers.cost": { mode: "sum", nested: { path: "offers" } } }, [4, 10, LONG_MAX]],
  [{ "offers.cost": { nested: { path: "offers", filter: shopA } } }, [4, 9, LONG_MAX]],
  [{ "offers.cost": { nested_path: "offers", nested_filter: shopA } }, [4, 9, LONG_MAX]],
  [{ "offers.cost": { nested: { path: "offers", max_children: 1 } } }, [4, 9, LONG_MAX]],
  [{ "offers.shop": { order: "desc", nested: { path: "offers" } } }, ["b", "a", null]],
  [
    { "offers.parts.weight": { nested: { path: "offers", filter: shopA, nested: { path: "offers.parts" } } } },
    [3, 5, LONG_MAX],
  ],
])("sorts by %j, and search_after takes back what it shows", (sort, expected) => {
  expect(sorted(sort)).toEqual(expected);
  expected.forEach((value, i) => expect(sorted(sort, [value as Scalar | null])).toEqual(expected.slice(i + 1)));
});

test("an unmapped field with a type is missing everywhere", () => {
  expect(sorted({ absent: { unmapped_type: "long" } })).toEqual([LONG_MAX, LONG_MAX, LONG_MAX]);
  expect(sorted({ absent: { unmapped_type: "keyword" } })).toEqual([null, null, null]);
});

test("the best score alone is the default order", () => {
  expect(parseSort(["_score"])).toEqual([]);
  expect(parseSort({ _score: "asc" })).toEqual([{ field: "_score", descending: false }]);
});

test.each<[Json, Scalar[] | undefined, string]>([
  ["absent", undefined, "No mapping found for [absent]"],
  ["note", undefined, "Fielddata is disabled on [note]"],
  ["offers.cost", undefined, "[nested] option"],
  [{ "offers.cost": { nested: { path: "name" } } }, undefined, "nested object under path [name]"],
  [{ name: { mode: "sum" } }, undefined, "number based fields"],
  [{ price: "up" }, undefined, "[order]"],
  [{ price: { unit: "km" } }, undefined, "unknown field [unit]"],
  [{ price: { missing: "cheap" } }, undefined, "[cheap]"],
  [{ _script: {} }, undefined, "[_script]"],
  [[7], undefined, "malformed sort"],
  ["price", [1, 2], "search_after has 2 value(s) but sort has 1"],
  ["big", ["many"], "[many]"],
  [[], [1], "at least one field"],
])("refuses the sort %j after %j", (sort, searchAfter, reason) => {
  expect(() => sorted(sort, searchAfter)).toThrow(
    expect.objectContaining({ status: 400, message: expect.stringContaining(reason) }),
  );
});

test("hits of different shards compare exactly, unless their types clash", () => {
  const compare = compareSortValues(parseSort([{ a: "desc" }, "b"]));
  expect(compare([2n ** 53n + 1n, null], [2 ** 53, null])).toBeLessThan(0);
  expect(compare([1, null], [1n, Buffer.from("z")])).toBeGreaterThan(0);
  expect(compare([1, Buffer.from("z")], [1, Buffer.from("z")])).toBe(0);
  expect(() => compare([1, null], [Buffer.from("1"), null])).toThrow("incompatible sort types");
});

test("the filter of a later, nested key leaves the first key's candidates alone", () => {
  const properties = { offers: { type: "nested", properties: { note: { type: "text" }, cost: { type: "long" } } } };
  const docs = Array.from({ length: 30 }, (_, i) => ({ rank: i % 3, offers: [{ note: "on sale", cost: 30 - i }] }));
  const shard = contextOf(buildShard({ mapping: { properties }, segments: [docs] }));
  const nested = { path: "offers", filter: { match_phrase: { "offers.note": "on sale" } } };
  const sort = parseSort(["rank", { "offers.cost": { nested } }]);
  const options = { size: 30, sort, trackTotalHits: 0, trackScores: false };
  const { hits } = withScratch(() => runSearch(shard, { kind: "all" }, options));
  const expected = docs.map(({ rank, offers }) => [rank, offers[0].cost]).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  expect(hits.map((hit) => hit.sortValues)).toEqual(expected);
});
