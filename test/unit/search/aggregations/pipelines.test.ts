import { aggregate } from "../../../support/aggregate.js";
import { buildShard } from "../../../support/build-shard.js";

const mapping = {
  properties: { x: { type: "long" }, v: { type: "long" }, k: { type: "keyword" }, t: { type: "date" } },
};
const row = (x, v, k) => ({ x, v, k, t: Date.UTC(2024, x) });
/** The sums by `x` are 3, 10, a gap, 4 and 12. */
const shards = [
  [row(0, 1, "a"), row(1, 10, "a")],
  [row(0, 2, "b"), row(4, 5, "a")],
  [row(3, 4, "c")],
  [row(4, 7, "c")],
].map((documents) => buildShard({ mapping, segments: [documents] }));
const sum = { sum: { field: "v" } };
const histogram = (aggs, options = {}) => ({
  histogram: { field: "x", interval: 1, ...options },
  aggs: { sum, ...aggs },
});
const buckets = (aggs) => aggregate(shards, { h: histogram(aggs) }).h.buckets;
const _ = undefined;

test.each([
  ["derivative", {}, [_, 7, null, null, 8]],
  ["derivative", { gap_policy: "insert_zeros" }, [_, 7, -10, 4, 8]],
  ["derivative", { buckets_path: "_count" }, [_, -1, -1, 1, 1]],
  ["cumulative_sum", {}, [3, 13, 13, 17, 29]],
  ["serial_diff", { lag: 3 }, [_, _, _, 1, 2]],
  ["moving_fn", { window: 2, script: "MovingFunctions.unweightedAvg(values)" }, [null, 3, _, 6.5, 7]],
  [
    "moving_fn",
    { window: 2, shift: 1, gap_policy: "keep_values", script: "MovingFunctions.max(values)" },
    [3, 10, 10, 4, 12],
  ],
  ["moving_avg", { window: 2, predict: 2 }, [_, 3, _, 6.5, 7, 8, 8]],
  ["normalize", { method: "rescale_0_100" }, [0, 700 / 9, null, 100 / 9, 100]],
  ["bucket_script", { buckets_path: { s: "sum", n: "_count" }, script: "params.s / params.n" }, [1.5, 10, _, 4, 6]],
])("%s with %j", (type, options, expected) => {
  expect(buckets({ p: { [type]: { buckets_path: "sum", ...options } } }).map(({ p }) => p?.value)).toEqual(expected);
});

test("pipelines run after those that they read, and see what a selector left", () => {
  const shown = buckets({
    top: { bucket_sort: { sort: [{ total: "desc" }], size: 2 } },
    total: { cumulative_sum: { buckets_path: "sum" } },
    small: { bucket_selector: { buckets_path: "sum", script: "params._value < 12" } },
  });
  expect(shown.map(({ key, total }) => [key, total.value])).toEqual([[3, 17]]);
});

test("cumulative_cardinality joins the sketches of all shards and earlier buckets", () => {
  const shown = buckets({ n: { cardinality: { field: "k" } }, p: { cumulative_cardinality: { buckets_path: "n" } } });
  expect(shown.map(({ p }) => p.value)).toEqual([2, 2, 2, 3, 3]);
});

test("a sibling reads through single buckets, named buckets and other pipelines", () => {
  const h = histogram({ d: { derivative: { buckets_path: "sum" } } });
  const answer = aggregate(
    shards,
    {
      all: { filter: { match_all: {} }, aggs: { h } },
      k: { terms: { field: "k" }, aggs: { h } },
      steepest: { max_bucket: { buckets_path: "all>h>d", format: "0.0" }, meta: { unit: "m" } },
      ofA: { stats_bucket: { buckets_path: "k['a']>h>sum.value" } },
      widths: { percentiles_bucket: { buckets_path: "k>h._bucket_count", percents: [0, 100] } },
    },
    { typedKeys: true },
  );
  expect(answer).toMatchObject({
    "bucket_metric_value#steepest": { meta: { unit: "m" }, value: 8, value_as_string: "8.0", keys: ["4.0"] },
    "stats_bucket#ofA": { count: 3, min: 1, max: 10, sum: 16 },
    "percentiles_bucket#widths": { values: { "0.0": 1, "100.0": 5 } },
  });
});

test("rate divides by the length of the enclosing month, also from further in", () => {
  const rate = { rate: { field: "v", unit: "day" } };
  const aggs = { rate, yearly: { rate: { unit: "year" } }, k: { terms: { field: "k" }, aggs: { rate } } };
  const [, february] = aggregate(shards, { h: { date_histogram: { field: "t", calendar_interval: "month" }, aggs } }).h
    .buckets;
  expect([february.rate.value, february.yearly.value, february.k.buckets[0].rate.value]).toEqual([
    10 / 29,
    12,
    10 / 29,
  ]);
});

const derivative = (path) => ({ derivative: { buckets_path: path } });

test.each([
  [{ p: derivative("_count") }, "must have a histogram, date_histogram or auto_date_histogram as parent"],
  [{ h: histogram({ p: derivative("sum") }, { min_doc_count: 1 }) }, "must have min_doc_count of 0"],
  [{ h: histogram({ p: derivative("nothing") }) }, "No aggregation found for path [nothing]"],
  [{ h: histogram({ p: derivative("q"), q: derivative("p") }) }, "Cyclical dependency"],
  [{ h: histogram({ s: { stats: { field: "v" } }, p: derivative("s") }) }, "[s] contains multiple values"],
  [{ h: histogram({ p: { ...derivative("sum"), aggs: { sum } } }) }, "cannot define sub-aggregations"],
  [{ sum, p: { max_bucket: { buckets_path: "sum" } } }, "must be a multi-bucket aggregation"],
  [{ h: histogram({ p: { moving_avg: { buckets_path: "sum", predict: 1e9 } } }) }, "aggregation [h>p]"],
  [{ r: { rate: {} } }, "only be used inside a date histogram"],
])("refuses %j", (aggs, reason) => {
  expect(() => aggregate(shards, aggs, { limitBytes: 2 ** 24 })).toThrow(reason);
});
