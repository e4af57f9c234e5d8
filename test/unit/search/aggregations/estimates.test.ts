import { aggregate } from "../../../support/aggregate.js";
import { buildShard } from "../../../support/build-shard.js";
import { Random } from "../../../support/random.js";

const SHARD_DOCS = [40_000, 9000, 500];
const random = new Random(5);
const SHAPES = {
  skewed: () => Math.exp(8 * random.float() * random.float()),
  centred: () => random.float() + random.float() - 1,
  discrete: () => random.pick([200, 200, 200, 200, 304, 404, 500]),
  rising: (serial) => 1.7e12 + serial,
};
const doubles = Object.fromEntries(Object.keys(SHAPES).map((name) => [name, { type: "double" }]));
const mapping = { properties: { ...doubles, user: { type: "keyword" }, serial: { type: "long" } } };

let serial = 0;
const perShard = SHARD_DOCS.map((size) =>
  Array.from({ length: size }, () => ({
    ...Object.fromEntries(Object.entries(SHAPES).map(([name, make]) => [name, make(serial)])),
    user: `user-${random.int(0, 60_000)}`,
    odd: serial % 2 === 1,
    serial: serial++,
  })),
);
const documents = perShard.flat();
const shards = perShard.map((all) => buildShard({ mapping, segments: [all.slice(0, 300), all.slice(300)] }));
const firstDocuments = (count) => ({ range: { serial: { lt: count } } });

describe("cardinality", () => {
  const counts = (field, query, options = {}) => {
    const distinct = { cardinality: { field, ...options } };
    const answer = aggregate(
      shards,
      { distinct, by: { terms: { field: "odd", order: { _key: "asc" } }, aggs: { distinct } } },
      { query },
    );
    return [answer.distinct.value, answer.by.buckets[0].distinct.value];
  };
  const truth = (field, some) =>
    [some, some.filter(({ odd }) => !odd)].map((part) => new Set(part.map((each) => each[field])).size);

  test.each(["user", "skewed"])("of %s is exact up to the threshold", (field) => {
    expect(counts(field, firstDocuments(3000))).toEqual(truth(field, documents.slice(0, 3000)));
    const last = { range: { serial: { gte: 10_000 } } };
    expect(counts(field, last, { precision_threshold: 40_000 })).toEqual(truth(field, documents.slice(10_000)));
  });

  test.each(["user", "skewed", "rising"])("of %s is close beyond it", (field) => {
    for (const count of [3500, 8000, 41_000, documents.length]) {
      const expected = truth(field, documents.slice(0, count));
      counts(field, firstDocuments(count)).forEach((value, i) =>
        expect(Math.abs(value / expected[i] - 1)).toBeLessThan(0.015),
      );
    }
  });
});

describe("percentiles", () => {
  const percents = [0, 0.1, 1, 25, 50, 75, 95, 99, 99.9, 100];
  const sorted = (field, some) => some.map((each) => each[field]).sort((a, b) => a - b);

  test("interpolate exactly among 2,000 values from several shards", () => {
    const query = { range: { serial: { gte: 39_000, lt: 41_000 } } };
    const values = sorted("skewed", documents.slice(39_000, 41_000));
    const { p } = aggregate(shards, { p: { percentiles: { field: "skewed", percents, keyed: false } } }, { query });
    expect(p.values.map(({ key }) => key)).toEqual(percents);
    for (const { key, value } of p.values) {
      const rank = (key / 100) * 1999;
      const [below, above] = [values[Math.floor(rank)], values[Math.ceil(rank)]];
      expect(value).toBeCloseTo(below + (above - below) * (rank % 1), 9);
    }
  });

  test.each(Object.keys(SHAPES))(
    "of %s values are within a quarter percent by rank, and closer at the ends",
    (field) => {
      const p = { percentiles: { field, percents, keyed: false } };
      const answer = aggregate(shards, { p, by: { terms: { field: "odd", order: { _key: "asc" } }, aggs: { p } } });
      const cases = [
        [answer.p, documents],
        [answer.by.buckets[0].p, documents.filter(({ odd }) => !odd)],
      ];
      for (const [{ values: rows }, some] of cases) {
        const values = sorted(field, some);
        expect([rows[0].value, rows.at(-1).value]).toEqual([values[0], values.at(-1)]);
        for (const { key, value } of rows) {
          const share = key / 100;
          const slack = 0.005 * Math.sqrt(share * (1 - share)) + 2 / values.length;
          expect(values.findIndex((each) => each >= value) / values.length).toBeLessThanOrEqual(share + slack);
          expect((values.findLastIndex((each) => each <= value) + 1) / values.length).toBeGreaterThanOrEqual(
            share - slack,
          );
        }
      }
    },
  );

  test("ranks are their inverse", () => {
    const values = sorted("skewed", documents);
    const points = [0, values[495], values[24_750], values[49_005], 1e9];
    const { r } = aggregate(shards, { r: { percentile_ranks: { field: "skewed", values: points, keyed: false } } });
    [0, 1, 50, 99, 100].forEach((percent, i) => expect(Math.abs(r.values[i].value - percent)).toBeLessThan(0.25));
  });
});
