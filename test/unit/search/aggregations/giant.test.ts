import { opened, pack } from "../../../../node/search/aggregations/packed-part.js";
import { aggregate } from "../../../support/aggregate.js";
import { buildShard } from "../../../support/build-shard.js";
import { Random } from "../../../support/random.js";

const COUNT = 9000;
const mapping = { properties: { id: { type: "keyword" }, tag: { type: "keyword" }, n: { type: "long" } } };
const numbers = Array.from({ length: COUNT }, (_, n) => n);
const shards = [0, 1].map((shard) =>
  buildShard({ mapping, segments: [numbers.map((n) => ({ id: `é${n}`, tag: `t${n % (2 + shard)}`, n: n + shard }))] }),
);
const everyId = (aggs: object, options = {}) => ({ ids: { terms: { field: "id", size: COUNT, ...options }, aggs } });

test("packed partials and a reply written in pieces give what small ones do", () => {
  const inner = {
    tags: { terms: { field: "tag" } },
    kept: { filter: { match_all: {} }, aggs: { most: { max: { field: "n" } } } },
    distinct: { cardinality: { field: "tag" } },
  };
  const order = { "kept>most": "desc" };
  const { buckets } = aggregate(shards, everyId(inner, { order })).ids;
  expect(buckets.map(({ key }) => key)).toEqual(numbers.map((n) => `é${COUNT - 1 - n}`));
  const sample = buckets.filter((_, i) => i % 97 === 0);
  const few = aggregate(shards, everyId(inner, { order, include: sample.map(({ key }) => key) }));
  expect(sample).toEqual(few.ids.buckets);
});

test("any plain value survives packing", () => {
  const random = new Random(1);
  const leaves = [
    undefined,
    null,
    true,
    0,
    -0,
    127,
    128,
    2 ** 32 - 1,
    2 ** 32,
    -1.5,
    NaN,
    -(2n ** 64n),
    "keys",
    "é",
    "\ud800中",
  ];
  const value = (depth: number): unknown => {
    const items = () => Array.from({ length: random.int(0, 4) }, () => value(depth - 1));
    if (depth === 0)
      return random.pick([...leaves, Float64Array.of(1.5, 2), Uint8Array.of(0, 255), "x".repeat(70_000)]);
    if (random.chance(0.5)) return items();
    return Object.fromEntries(items().map((item) => [random.pick(["a", "sum", "__proto__", "中"]), item]));
  };
  for (let i = 0; i < 60; i++) {
    const part = { value: value(random.int(0, 3)) };
    expect(opened(pack(part))).toEqual(part);
  }
});

test.each([
  ["empty buckets", { h: { histogram: { field: "n", interval: 1e-4 } } }, "h"],
  ["buckets", everyId({ tags: { terms: { field: "id", size: 500, min_doc_count: 0 } } }), "ids>tags"],
  ["percentiles", everyId({ p: { percentiles: { field: "n", percents: numbers.slice(0, 100) } } }), "ids"],
  ["meta", everyId({ m: { max: { field: "n" }, meta: { text: "x".repeat(10_000) } } }), "ids"],
])("too many %s get a 429 that names the aggregation", (_, aggs, path) => {
  const message = expect.stringMatching(new RegExp(`aggregation \\[${path}.*\\[composite\\]`));
  expect(() => aggregate(shards, aggs, { limitBytes: 2 ** 23 })).toThrow(
    expect.objectContaining({ status: 429, type: "circuit_breaking_exception", message }),
  );
});
