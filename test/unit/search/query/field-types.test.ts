import type { Json, JsonObject } from "../../../../node/base/json.js";
import { versionTerm, versionText } from "../../../../node/mapping/types/version-term.js";
import { aggregate } from "../../../support/aggregate.js";
import { buildShard } from "../../../support/build-shard.js";
import { idsOf, refusal, scoresOf } from "../../../support/query-shard.js";
import { Random } from "../../../support/random.js";

const shardOf = (f: JsonObject, values: readonly Json[]) =>
  buildShard({ mapping: { properties: { f } }, segments: [values.map((value) => ({ f: value }))] });

test.each(["integer_range", "double_range"])("%s relations agree with plain comparisons", (type) => {
  const random = new Random(1);
  const interval = (): { gte: number; lte: number } => {
    const gte = random.int(0, 40) - 20;
    return { gte, lte: gte + random.int(0, 15) };
  };
  const values = Array.from({ length: 200 }, interval);
  const shard = shardOf({ type }, values);
  const where = (holds: (value: (typeof values)[0]) => boolean) =>
    values.flatMap((value, id) => (holds(value) ? id : []));
  for (const { gte, lte } of Array.from({ length: 20 }, interval)) {
    const ids = (relation: string) => idsOf(shard, { range: { f: { gte, lte, relation } } });
    expect(ids("intersects")).toEqual(where((value) => value.gte <= lte && value.lte >= gte));
    expect(ids("within")).toEqual(where((value) => value.gte >= gte && value.lte <= lte));
    expect(ids("contains")).toEqual(where((value) => value.gte <= gte && value.lte >= lte));
    expect(idsOf(shard, { term: { f: gte } })).toEqual(where((value) => value.gte <= gte && value.lte >= gte));
  }
});

test("ranges may be open, exclusive or blocks of addresses", () => {
  const dates = shardOf({ type: "date_range" }, [{ gt: "2024-01-01" }, { lt: "2024-01-01" }, {}]);
  expect(idsOf(dates, { term: { f: "2024-01-01T00:00:00.000Z" } })).toEqual([2]);
  expect(idsOf(dates, { range: { f: { gte: "2023", relation: "within" } } })).toEqual([0]);
  const addresses = shardOf({ type: "ip_range" }, ["10.0.0.0/8", { gt: "10.0.0.1", lte: "::1:0:0:0" }]);
  expect(idsOf(addresses, { terms: { f: ["10.0.0.1", "9.0.0.0"] } })).toEqual([0]);
});

test("the keys of a flattened field answer as keyword fields do", () => {
  const random = new Random(2);
  const word = () => random.pick(["a", "ab", "b", "c", "é"]) + random.int(0, 3);
  const object = () =>
    Object.fromEntries(["a", "ab", "b.c"].filter(() => random.int(0, 3) > 0).map((key) => [key, [word(), word()]]));
  const segments = [4500, 30].map((length) => Array.from({ length }, () => ({ f: object() })));
  const flat = buildShard({ mapping: { properties: { f: { type: "flattened" } } }, segments });
  const plain = buildShard({
    mapping: { dynamic_templates: [{ all: { match_mapping_type: "string", mapping: { type: "keyword" } } }] },
    segments,
  });
  for (const field of ["f.a", "f.b.c", "f.none"]) {
    for (const query of [
      { term: { [field]: "ab1" } },
      { prefix: { [field]: "a" } },
      { wildcard: { [field]: "*b?" } },
      { fuzzy: { [field]: "ac1" } },
      { range: { [field]: { gt: "b1" } } },
      { exists: { field } },
    ]) {
      expect(idsOf(flat, query).join()).toBe(idsOf(plain, query).join());
    }
    const aggs = {
      values: { terms: { field, missing: "none" }, aggs: { others: { cardinality: { field: "f.ab" } } } },
    };
    expect(aggregate([flat], aggs)).toEqual(aggregate([plain], aggs));
  }
  expect(idsOf(flat, { term: { f: "c2" } })).toEqual(idsOf(plain, { multi_match: { query: "c2", fields: ["f.*"] } }));
});

test("a constant keyword takes its first value, and then every document has it", () => {
  const shard = shardOf({ type: "constant_keyword" }, [null, "logs", null]);
  expect(idsOf(shard, { term: { f: "logs" } })).toEqual([0, 1, 2]);
  expect(aggregate([shard], { v: { terms: { field: "f" } } }).v.buckets).toEqual([{ key: "logs", doc_count: 3 }]);
  expect(() => shardOf({ type: "constant_keyword" }, ["logs", "metrics"])).toThrow(
    refusal("failed to parse field [f]"),
  );
});

test("a histogram's values count as often as it says", () => {
  const shard = shardOf({ type: "histogram" }, [
    { values: [1, 2, 9], counts: [3, 1, 0] },
    null,
    { values: [5], counts: [2] },
  ]);
  const metrics = Object.fromEntries(["sum", "max", "value_count"].map((name) => [name, { [name]: { field: "f" } }]));
  expect(aggregate([shard], metrics)).toEqual({ sum: { value: 15 }, max: { value: 5 }, value_count: { value: 6 } });
});

test("versions order by precedence", () => {
  const ordered = [
    "1.0.0-2",
    "1.0.0-11",
    "1.0.0-a",
    "1.0.0-a.1",
    "1.0.0-a-b",
    "1.0.0",
    "1.0.0+b1",
    "1.9.0",
    "1.10.0",
    "10",
    "läst",
  ];
  expect(ordered.toReversed().map(versionTerm).sort(Buffer.compare).map(versionText)).toEqual(ordered);
  const shard = shardOf({ type: "version" }, ordered);
  expect(idsOf(shard, { range: { f: { gt: "1.2", lt: "2" } } })).toEqual([7, 8]);
  expect(aggregate([shard], { v: { terms: { field: "f", size: 1 } } }).v.buckets[0].key).toBe("1.0.0-2");
});

test("rank features score by their functions", () => {
  const shard = shardOf({ type: "rank_features" }, [{ a: 2, b: 1 }, { a: 8 }, { b: 3 }]);
  expect(scoresOf(shard, { rank_feature: { field: "f.a", linear: {}, boost: 2 } })).toEqual({ 0: 4, 1: 16 });
  expect(scoresOf(shard, { rank_feature: { field: "f.a" } })).toEqual({ 0: Math.fround(1 / 3), 1: Math.fround(2 / 3) });
  const inverted = shardOf({ type: "rank_feature", positive_score_impact: false }, [2, 8]);
  expect(scoresOf(inverted, { rank_feature: { field: "f", saturation: { pivot: 8 } } })).toEqual({
    0: Math.fround(0.8),
    1: 0.5,
  });
});

test("search_as_you_type keeps shingles and their prefixes", () => {
  const shard = shardOf({ type: "search_as_you_type" }, ["Quick brown fox", "brown quick foxes"]);
  const scores = scoresOf(shard, {
    multi_match: { query: "quick br", type: "bool_prefix", fields: ["f", "f._2gram", "f._3gram"] },
  });
  expect(scores[0]).toBeGreaterThan(scores[1]);
  expect(idsOf(shard, { prefix: { "f._3gram": "brown f" } })).toEqual([0]);
});
