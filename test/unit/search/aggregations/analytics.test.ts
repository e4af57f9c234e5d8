import { systemClock } from "../../../../node/base/clock.js";
import { Deadline } from "../../../../node/search/deadline.js";
import { aggregate } from "../../../support/aggregate.js";
import { buildShard } from "../../../support/build-shard.js";
import { Random } from "../../../support/random.js";

/** Deals the documents out to shards of two segments each. */
function index(types, documents, shardCount = 3) {
  const properties = Object.fromEntries(
    Object.entries(types).map(([name, type]) => [name, type.type ? type : { type }]),
  );
  return Array.from({ length: shardCount }, (_, shard) => {
    const own = documents.filter((__, i) => i % shardCount === shard);
    const segments = [own.slice(0, 2), own.slice(2)].filter(({ length }) => length > 0);
    return buildShard({ mapping: { properties }, segments, shard });
  });
}
const values = (...all) => all.map((v) => ({ v }));
const one = (shards, aggregation, options) => aggregate(shards, { a: aggregation }, options).a;
const rows = ({ buckets }, key = "key") => buckets.map((bucket) => [bucket[key], bucket.doc_count]);

test.each([1, 4])("auto_date_histogram on %d shards holds what ranges with its keys hold", (shardCount) => {
  const random = new Random(shardCount);
  for (const span of [5e4, 7e6, 4e8, 9e9, 5e11]) {
    const documents = Array.from({ length: 60 }, () => ({
      t: 1.6e12 + random.int(0, 1000) * (span / 1000),
      k: `k${random.int(0, 5)}`,
    }));
    const shards = index({ t: "date", k: "keyword" }, documents, shardCount);
    const aggs = { k: { terms: { field: "k", size: 2 } } };
    const target = random.int(2, 12);
    const { buckets } = one(shards, {
      auto_date_histogram: { field: "t", buckets: target, time_zone: "Europe/Paris" },
      aggs,
    });
    const ranges = buckets.map(({ key }, i) => ({ from: i === 0 ? undefined : key, to: buckets[i + 1]?.key }));
    const contents = (bucket) => [bucket.doc_count, bucket.k.buckets];
    expect(buckets.length).toBeLessThanOrEqual(target);
    expect(buckets.map(contents)).toEqual(
      one(shards, { date_range: { field: "t", ranges }, aggs }).buckets.map(contents),
    );
  }
});

test("variable_width_histogram finds clusters that each shard has a part of", () => {
  const shards = index({ v: "long" }, values(1, 2, 3, 50, 51, 52, 90, 92));
  const { buckets } = one(shards, {
    variable_width_histogram: { field: "v", buckets: 3 },
    aggs: { s: { sum: { field: "v" } } },
  });
  expect(buckets.map(({ min, key, max, doc_count: count, s }) => [min, key, max, count, s.value])).toEqual([
    [1, 2, 3, 3, 6],
    [50, 51, 52, 3, 153],
    [90, 91, 92, 2, 182],
  ]);
});

test.each([
  ["significant_terms", "keyword"],
  ["significant_terms", { type: "text", fielddata: true }],
  ["significant_text", "text"],
])("%s on %j compares with the documents of all shards", (typeName, type) => {
  const documents = Array.from({ length: 12 }, (_, i) => ({ bad: i < 3, v: i < 6 ? ["disk", "the"] : ["the"] }));
  const answer = one(
    index({ bad: "boolean", v: type }, documents),
    { [typeName]: { field: "v" } },
    { query: { term: { bad: true } } },
  );
  expect(answer).toEqual({
    doc_count: 3,
    bg_count: 12,
    buckets: [{ key: "disk", doc_count: 3, bg_count: 6, score: 1 }],
  });
});

test("a diversified sample takes the best documents, and few with one value", () => {
  const documents = ["a", "a", "a", "b", "b", "c"].map((k, v) => ({ k, v }));
  const query = {
    bool: { must: { match_all: {} }, should: { constant_score: { filter: { range: { v: { gte: 2 } } } } } },
  };
  const sample = { diversified_sampler: { field: "k", shard_size: 2 }, aggs: { v: { terms: { field: "v" } } } };
  expect(rows(one(index({ k: "keyword", v: "long" }, documents, 1), sample, { query }).v)).toEqual([
    [2, 1],
    [3, 1],
  ]);
});

test("buckets count a document as its _doc_count says", () => {
  const shards = index(
    { v: "keyword" },
    [{ v: "a", _doc_count: 2 ** 32 }, { v: "b" }, { v: "b", _doc_count: 4 }, { v: "a" }],
    2,
  );
  expect(rows(one(shards, { terms: { field: "v" } }))).toEqual([
    ["a", 2 ** 32 + 1],
    ["b", 5],
  ]);
  expect(one(shards, { filter: { term: { v: "b" } } }).doc_count).toBe(5);
  expect(one(shards, { composite: { sources: [{ v: { terms: { field: "v" } } }] } }).buckets[1].doc_count).toBe(5);
  expect(() => index({}, [{ _doc_count: 0 }], 1)).toThrow("must be a positive integer");
});

test("a range counts in every bucket that it reaches into", () => {
  const shards = index(
    { v: "long_range" },
    values({ gte: 5, lt: 30 }, [
      { gte: 12, lte: 13 },
      { gte: 18, lte: 31 },
    ]),
  );
  expect(rows(one(shards, { histogram: { field: "v", interval: 10 } }))).toEqual([
    [0, 1],
    [10, 2],
    [20, 2],
    [30, 1],
  ]);
  expect(() =>
    one(index({ v: "double_range" }, values({ gte: 5 })), { histogram: { field: "v", interval: 10 } }),
  ).toThrow("hard_bounds");
});

describe("metrics", () => {
  const documents = [1, 2, 3, 4, 100].map((v, i) => ({ v, w: -2 * v, k: ["ab", "a", "b", "abab", "ba"][i] }));
  const shards = index({ v: "long", w: "double", k: "keyword" }, documents);

  test.each([
    [{ boxplot: { field: "v" } }, { min: 1, max: 100, q1: 2, q2: 3, q3: 4, lower: 1, upper: 4 }],
    [{ median_absolute_deviation: { field: "v" } }, { value: 1 }],
    [
      { percentiles: { field: "v", percents: [100], hdr: { number_of_significant_value_digits: 1 } } },
      { values: { "100.0": 103.9375 } },
    ],
    [{ string_stats: { field: "k" } }, { count: 5, min_length: 1, max_length: 4, avg_length: 2, entropy: 1 }],
    [
      { top_metrics: { metrics: [{ field: "k" }, { field: "w" }, { field: "none" }], sort: { v: "desc" } } },
      { top: [{ sort: [100], metrics: { k: "ba", w: -200, none: null } }] },
    ],
    [{ max: { script: "doc.v.value * _score" } }, { value: 100 }],
    [
      {
        scripted_metric: {
          params: { unit: 20_000_000 },
          init_script: "state.sum = 0L",
          map_script: "state.sum += doc.v.value * params.unit",
          combine_script: "state.sum",
          reduce_script: "def all = 0; for (one in states) all = all + one; return all",
        },
      },
      { value: 2_200_000_000 },
    ],
  ])("%j", (aggregation, expected) => expect(one(shards, aggregation)).toEqual(expected));

  test("matrix_stats is the same however the documents are sharded", () => {
    const request = { matrix_stats: { fields: ["v", "w"] } };
    const [[split], [whole]] = [shards, index({ v: "long", w: "double" }, documents, 1)].map(
      (some) => one(some, request).fields,
    );
    for (const key of ["mean", "variance", "skewness", "kurtosis"]) expect(split[key]).toBeCloseTo(whole[key], 9);
    expect([split.mean, split.variance, split.correlation.w]).toEqual(
      [22, 1902.5, -1].map((value) => expect.closeTo(value, 9)),
    );
  });
});

describe("points", () => {
  const shards = index(
    { v: "geo_point" },
    values("52.374,4.912", "52.369,4.901", "48.861,2.336", "-17,179", "-18,-179"),
  );

  test("fall in cells", () => {
    expect(rows(one(shards, { geohash_grid: { field: "v", precision: 3, size: 1 } }))).toEqual([["u17", 2]]);
    const bounds = { top_left: "-10,170", bottom_right: "-20,-170" };
    expect(rows(one(shards, { geotile_grid: { field: "v", precision: 2, bounds } }))).toEqual([
      ["2/3/2", 1],
      ["2/0/2", 1],
    ]);
  });

  test("page through a composite", () => {
    const sources = [{ tile: { geotile_grid: { field: "v", precision: 2 } } }];
    expect(rows(one(shards, { composite: { sources, size: 1, after: { tile: "2/0/2" } } }))).toEqual([
      [{ tile: "2/2/1" }, 3],
    ]);
  });

  test("have the narrower bounds across the date line, and can be counted", () => {
    const { bounds } = one(shards, { geo_bounds: { field: "v" } });
    expect([bounds.top_left.lon, bounds.bottom_right.lon]).toEqual([expect.closeTo(2.336, 5), expect.closeTo(-179, 5)]);
    expect(one(shards, { cardinality: { field: "v" } }).value).toBe(5);
  });
});

describe("bounds", () => {
  const documents = Array.from({ length: 300 }, (_, v) => ({ v, r: { gte: 0, lte: 1e9 } }));
  const shards = index({ v: "long", r: "long_range" }, documents, 1);
  const hoarder = { init_script: "state.all = []", combine_script: "0", reduce_script: "0" };

  test.each([
    { terms: { script: "def s = '' + doc.v.value; for (int i = 0; i < 14; i++) s += s; return s" } },
    { scripted_metric: { ...hoarder, map_script: "state.all.add(new long[20000])" } },
    { histogram: { field: "r", interval: 1 } },
  ])("%j stops at the memory budget", (aggregation) => {
    expect(() => one(shards, aggregation, { limitBytes: 2 ** 22 })).toThrow("aggregation [a]");
  });

  test("a scripted aggregation can be cancelled", () => {
    const cancelled = new Int32Array(1);
    const watch = (collector) => ({
      ...collector,
      forSegment(segment) {
        cancelled[0] = segment;
        return collector.forSegment(segment);
      },
    });
    const deadline = new Deadline(systemClock, Infinity, cancelled);
    expect(() => one(shards, { sum: { script: "doc.v.value" } }, { deadline, watch })).toThrow("cancelled");
  });
});

test("significant_terms refuses ids, which have no background", () => {
  const shards = index({ v: "long" }, [{ v: 1 }]);
  expect(() => one(shards, { significant_terms: { field: "_id" } })).toThrow("[_id] is not supported");
});
