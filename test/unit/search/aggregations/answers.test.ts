import { Deadline } from "../../../../node/search/deadline.js";
import { aggregate } from "../../../support/aggregate.js";
import { buildShard } from "../../../support/build-shard.js";

function index(types, ...perShard) {
  const properties = Object.fromEntries(
    Object.entries(types).map(([name, type]) => [name, type.type ? type : { type }]),
  );
  return perShard.map((documents) => buildShard({ mapping: { properties }, segments: [documents] }));
}
const values = (...all) => all.map((v) => ({ v }));
const one = (shards, aggregation, options) => aggregate(shards, { a: aggregation }, options).a;
const rows = ({ buckets }, key = "key") => buckets.map((bucket) => [bucket[key], bucket.doc_count]);

describe("date_histogram", () => {
  const autumn = values(
    "2023-10-28T21:59:59Z",
    "2023-10-29T02:30:00+02:00",
    "2023-10-29T02:30:00+01:00",
    "2023-10-29T22:59:59Z",
  );
  const inMadrid = (documents, options) =>
    rows(
      one(index({ v: "date" }, documents), { date_histogram: { field: "v", time_zone: "Europe/Madrid", ...options } }),
      "key_as_string",
    );

  test("has a day of 25 hours when clocks go back", () => {
    expect(inMadrid(autumn, { calendar_interval: "day", extended_bounds: { max: "2023-10-30" } })).toEqual([
      ["2023-10-28T00:00:00.000+02:00", 1],
      ["2023-10-29T00:00:00.000+02:00", 3],
      ["2023-10-30T00:00:00.000+01:00", 0],
    ]);
  });

  test("has the repeated hour twice, whether or not the shard spans few enough hours to list them", () => {
    const options = { calendar_interval: "hour", min_doc_count: 1, format: "HH:mmxxx" };
    const expected = [
      ["23:00+02:00", 1],
      ["02:00+02:00", 1],
      ["02:00+01:00", 1],
      ["23:00+01:00", 1],
    ];
    expect(inMadrid(autumn, options)).toEqual(expected);
    expect(inMadrid([...autumn, { v: "2030-01-01T00:00:00Z" }], options)).toEqual([...expected, ["01:00+01:00", 1]]);
  });

  test("keeps within hard bounds, and fills gaps with empty sub-aggregations", () => {
    const shards = index({ v: "date" }, values("2024-01-01", "2024-01-02", "2024-01-04", "2024-01-05"));
    const body = {
      field: "v",
      fixed_interval: "1d",
      format: "MM-dd-yyyy",
      keyed: true,
      hard_bounds: { min: "01-02-2024", max: "01-05-2024" },
    };
    const { buckets } = one(shards, { date_histogram: body, aggs: { last: { max: { field: "v" } } } });
    expect(Object.entries(buckets).map(([key, { last }]) => [key, last.value_as_string ?? last.value])).toEqual([
      ["01-02-2024", "2024-01-02T00:00:00.000Z"],
      ["01-03-2024", null],
      ["01-04-2024", "2024-01-04T00:00:00.000Z"],
    ]);
  });
});

describe("terms", () => {
  test("bounds what the shards left out", () => {
    const shards = index({ v: "keyword" }, values(..."aaaabbbc"), values(..."ccccaab"));
    const body = { field: "v", size: 2, shard_size: 2, show_term_doc_count_error: true };
    expect(one(shards, { terms: body })).toEqual({
      doc_count_error_upper_bound: 5,
      sum_other_doc_count: 5,
      buckets: [
        { key: "a", doc_count: 6, doc_count_error_upper_bound: 0 },
        { key: "c", doc_count: 4, doc_count_error_upper_bound: 3 },
      ],
    });
    expect(one(shards, { terms: { ...body, order: { _count: "asc" } } }).doc_count_error_upper_bound).toBe(-1);
  });

  test.each(["keyword", "long", "double"])("puts each %s in exactly one partition", (type) => {
    const shards = index({ v: type }, values(...Array(40).keys()));
    const parts = [0, 1, 2].map((partition) =>
      one(shards, { terms: { field: "v", size: 40, include: { partition, num_partitions: 3 } } }),
    );
    expect(parts.every(({ buckets }) => buckets.length > 5)).toBe(true);
    expect(parts.flatMap(({ buckets }) => buckets.map(({ key }) => Number(key))).sort((a, b) => a - b)).toEqual([
      ...Array(40).keys(),
    ]);
  });

  test("keeps unsigned keys exact, and counts a document with more values than a window has documents", () => {
    const top = 2n ** 64n - 1n;
    const shards = index({ v: "unsigned_long" }, values([top, top - 1n, top], Array(9000).fill(7), top));
    expect(rows(one(shards, { terms: { field: "v" } }))).toEqual([
      [top, 2],
      [7, 1],
      [top - 1n, 1],
    ]);
    expect(one(shards, { cardinality: { field: "v" } }).value).toBe(3);
  });

  test("joins indices that map the field as different numbers or not at all, but not as a keyword", () => {
    const shards = [index({}, [{}]), index({ v: "long" }, values(1, 2)), index({ v: "double" }, values(1, 2.5))].flat();
    expect(rows(aggregate(shards, { a: { terms: { field: "v" } } }, { typedKeys: true })["dterms#a"])).toEqual([
      [1, 2],
      [2, 1],
      [2.5, 1],
    ]);
    expect(() => one([...shards, ...index({ v: "keyword" }, values("1"))], { terms: { field: "v" } })).toThrow(
      /different types/,
    );
  });

  test("lists unmatched terms in each bucket of its parent when min_doc_count is 0", () => {
    const shards = index({ v: "keyword" }, values("a", "b", "b"));
    const { buckets } = one(shards, {
      terms: { field: "v" },
      aggs: { all: { terms: { field: "v", min_doc_count: 0 } } },
    });
    expect(buckets.map(({ all }) => rows(all))).toEqual([
      [
        ["b", 2],
        ["a", 0],
      ],
      [
        ["a", 1],
        ["b", 0],
      ],
    ]);
  });
});

test("ranges of addresses, dates and floats", () => {
  const addresses = index({ v: "ip" }, values("10.0.0.255", ["10.0.1.0", "10.0.1.1"], "::1"));
  expect(
    one(addresses, { ip_range: { field: "v", ranges: [{ from: "10.0.1.0" }, { mask: "10.0.0.0/24" }] } }).buckets,
  ).toEqual([
    { key: "10.0.0.0/24", from: "10.0.0.0", to: "10.0.1.0", doc_count: 1 },
    { key: "10.0.1.0-*", from: "10.0.1.0", doc_count: 1 },
  ]);
  const dates = index({ v: "date_nanos" }, values("2024-01-31T23:59:59.999999999Z", "2024-02-01T00:00:00Z"));
  const months = { field: "v", format: "yyyy-MM", ranges: [{ to: "2024-02" }, { from: "2024-01||+1M" }] };
  expect(rows(one(dates, { date_range: months }))).toEqual([
    ["*-2024-02", 1],
    ["2024-02-*", 1],
  ]);
  const floats = index({ v: "float" }, values(0.7, 1.3));
  expect(rows(one(floats, { range: { field: "v", ranges: [{ from: 0.7, to: 1.3 }] } }))).toEqual([["0.7-1.3", 1]]);
});

test("reverse_nested counts a root once in each bucket", () => {
  const parts = { type: "nested", properties: { name: { type: "keyword" } } };
  const named = (price, ...names) => ({ price, parts: names.map((name) => ({ name })) });
  const shards = index({ price: "long", parts }, [
    named(1, "a", "b", "a"),
    named(10),
    named(100, ...Array(5000).fill("a")),
  ]);
  const roots = { reverse_nested: {}, aggs: { price: { sum: { field: "price" } } } };
  const { names } = one(shards, {
    nested: { path: "parts" },
    aggs: { names: { terms: { field: "parts.name" }, aggs: { roots } } },
  });
  expect(names.buckets).toEqual([
    { key: "a", doc_count: 5002, roots: { doc_count: 2, price: { value: 101 } } },
    { key: "b", doc_count: 1, roots: { doc_count: 1, price: { value: 1 } } },
  ]);
});

test("top_hits ranks by score, also when it waits for the winning terms", () => {
  const shards = index(
    { v: "keyword", text: "text" },
    ["fox and a dog", "fox", "dog"].map((text) => ({ v: "a", text })),
  );
  for (const mode of ["depth_first", "breadth_first"]) {
    const terms = { terms: { field: "v", collect_mode: mode }, aggs: { best: { top_hits: {} } } };
    const { hits } = one(shards, terms, { query: { match: { text: "fox" } } }).buckets[0].best;
    expect(hits.hits.map(({ _id }) => _id)).toEqual(["1", "0"]);
    expect(hits.max_score).toBe(hits.hits[0]._score);
  }
});

test("extended_stats, sums without rounding drift, meta and awkward names", () => {
  const shards = index({ v: "double" }, values(2, 4, 4, 4), values(5, 5, 7, 9));
  expect(one(shards, { extended_stats: { field: "v", sigma: 1 } })).toMatchObject({
    avg: 5,
    sum_of_squares: 232,
    variance: 4,
    variance_sampling: 32 / 7,
    std_deviation_bounds: { upper: 7, lower: 3 },
  });
  expect(one(index({ v: "double" }, values(...Array(10).fill(0.1))), { sum: { field: "v" } }).value).toBe(1);
  const answer = aggregate(shards, JSON.parse('{"__proto__": {"min": {"field": "v"}, "meta": {"unit": "s"}}}'));
  expect(JSON.stringify(answer)).toBe('{"__proto__":{"meta":{"unit":"s"},"value":2}}');
});

test("work after the last match stops at the deadline, and says so", () => {
  const shard = buildShard({ segments: Array.from({ length: 40 }, () => values(1)) });
  let now = 0;
  let watched;
  const deadline = new Deadline({ elapsed: () => now }, 1);
  const watch = (collector) => ({ ...(watched = collector), forSegment: () => void (now = 1) });
  expect(one([shard], { global: {} }, { deadline, watch }).doc_count).toBeLessThan(20);
  expect(watched.hasTimedOut()).toBe(true);
});

const wide = { histogram: { field: "n", interval: 1, extended_bounds: { min: 0, max: 7000 } } };

test.each([
  [{ histogram: { field: "n", interval: 1e-7 } }, /too many buckets/],
  [{ date_histogram: { field: "d", fixed_interval: "1s", time_zone: "Europe/Paris" } }, /too many buckets/],
  [{ ...wide, aggs: { wide } }, /too many buckets/],
  [{ histogram: { field: "n", interval: 1e-320 } }, /cannot be rounded/],
  [{ date_histogram: { field: "d", calendar_interval: "1M", extended_bounds: { max: 1e300 } } }, /too far from 1970/],
  [{ histogram: { field: "n", interval: 0 } }, /\[interval\] must be >0/],
  [{ date_histogram: { field: "d", calendar_interval: "2d" } }, /\[2d\] could not be parsed as a calendar interval/],
  [{ terms: { field: "t" } }, /Fielddata is disabled on \[t\]/],
  [{ terms: { field: "k", sise: 3 } }, /unknown field \[sise\]/],
  [{ terms: { field: "k", order: { nothing: "asc" } } }, /Invalid aggregation order path \[nothing\]/],
  [{ terms: { field: "n", include: "1.*" } }, /only be applied to string fields/],
  [{ avg: { field: "k" } }, /Field \[k\] of type \[keyword\] is not supported for aggregation \[avg\]/],
  [{ avg: { field: "n", missing: "many" } }, /"many"/],
  [{ avg: { field: "n" }, aggs: { wide } }, /cannot accept sub-aggregations/],
  [{ terms: { field: "k" }, aggs: { all: { global: {} } } }, /only be defined as top level/],
  [{ constructor: {} }, /Unknown aggregation type \[constructor\]/],
])("refuses %j", (aggregation, message) => {
  const shards = index({ n: "long", d: "date", k: "keyword", t: "text" }, [
    { n: 0, d: "2020-01-01" },
    { n: 5, d: "2022-01-01" },
  ]);
  expect(() => one(shards, aggregation, { maxBuckets: 65_536 })).toThrow(
    expect.objectContaining({ status: 400, message: expect.stringMatching(message) }),
  );
});
