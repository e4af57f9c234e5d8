import type { Json } from "../../../../node/base/json.js";
import { buildShard } from "../../../support/build-shard.js";
import { scoresOf } from "../../../support/query-shard.js";
import { Random } from "../../../support/random.js";

type Scores = Record<string, number>;

const random = new Random(1);
const WORDS = ["a", "b", "c", "d", "e"];
const text = () => Array.from({ length: random.int(1, 4) }, () => random.pick(WORDS)).join(" ");
const mixed = buildShard({ segments: [0, 1].map(() => Array.from({ length: 20 }, () => ({ t: text() }))) });
const IDS = Array.from({ length: 40 }, (_, id) => String(id));

function expectScores(actual: Scores, expected: Scores, about?: Json) {
  const close = Object.fromEntries(Object.entries(expected).map(([id, score]) => [id, expect.closeTo(score, 3)]));
  expect({ about, scores: actual }).toEqual({ about, scores: close });
}

/** A random query together with its scores, worked out one document at a time from those of its leaves. */
function draw(depth: number): { query: Json; scores: Scores } {
  const each = (score: (id: string) => number | undefined): Scores =>
    Object.fromEntries(IDS.map((id) => [id, score(id)]).filter(([, value]) => value !== undefined));
  const sum = (scores: number[]) => scores.reduce((total, score) => total + score, 0);
  const some = (most: number) =>
    Array.from({ length: random.chance(0.5) ? random.int(1, most) : 0 }, () => draw(depth - 1));
  const matching = (clauses: { scores: Scores }[], id: string) => clauses.flatMap(({ scores }) => scores[id] ?? []);
  const queries = (clauses: { query: Json }[]) => clauses.map(({ query }) => query);
  const boost = random.pick([1, 1, 0.5, 2]);

  if (depth === 0 || random.chance(0.3)) {
    const query = random.chance(0.8)
      ? { term: { t: random.pick(WORDS) } }
      : random.pick([{ match_all: {} }, { match_none: {} }]);
    return { query, scores: scoresOf(mixed, query) };
  }
  if (random.chance(0.15)) {
    const { query, scores } = draw(depth - 1);
    return {
      query: { constant_score: { filter: query, boost } },
      scores: each((id) => (id in scores ? boost : undefined)),
    };
  }
  if (random.chance(0.15)) {
    const [clauses, tie] = [some(3), random.pick([0, 0.3, 1])];
    const score = (found: number[]) =>
      found.length > 0 ? (1 - tie) * Math.max(...found) + tie * sum(found) : undefined;
    return {
      query: { dis_max: { queries: queries(clauses), tie_breaker: tie } },
      scores: each((id) => score(matching(clauses, id))),
    };
  }
  const [must, filter, should, mustNot] = [some(2), some(1), some(3), some(1)];
  const minimum = random.pick([0, 0, 0, 1, 2]);
  const required = [...must, ...filter];
  const scores = each((id) => {
    if (required.length + should.length + mustNot.length === 0) return boost;
    const needed = Math.max(minimum, Number(required.length === 0 && should.length > 0));
    if (matching(required, id).length < required.length || matching(should, id).length < needed) return undefined;
    return matching(mustNot, id).length > 0 ? undefined : boost * sum(matching([...must, ...should], id));
  });
  const clauses = { must: queries(must), filter: queries(filter), should: queries(should), must_not: queries(mustNot) };
  return { query: { bool: { ...clauses, minimum_should_match: minimum, boost } }, scores };
}

test("simplified plans match and score as the queries were written", () => {
  for (let round = 0; round < 300; round++) {
    const { query, scores } = draw(3);
    expectScores(scoresOf(mixed, query), scores, query);
  }
});

test("a word that stands twice scores twice", () => {
  const should = [{ term: { t: { value: "a", boost: 2 } } }, { term: { t: "b" } }];
  expectScores(scoresOf(mixed, { match: { t: "a b a" } }), scoresOf(mixed, { bool: { should } }));
});

describe("where every field has one word, a score is the word's rarity", () => {
  const rarity = (frequency: number, docs = 6) => Math.log(1 + (docs - frequency + 0.5) / (frequency + 0.5));
  const shard = buildShard({
    mapping: { properties: { tag: { type: "keyword", use_similarity: true } } },
    segments: [
      [
        { w: "brown", other: "x", tag: "a", on: true },
        { w: "crown", other: "brown", tag: "b", on: false },
        { w: "frown" },
      ],
      [
        { w: "brown", on: false },
        { w: "brow", other: "y" },
        { w: "crown", other: "z", tag: "b" },
      ],
    ],
  });

  test("but a keyword scores 1 by default", () => {
    expectScores(scoresOf(shard, { term: { "w.keyword": "brown" } }), { 0: 1, 3: 1 });
  });

  test("keywords with use_similarity, and booleans", () => {
    expectScores(scoresOf(shard, { term: { tag: "a" } }), { 0: rarity(1, 3) });
    expectScores(scoresOf(shard, { term: { on: false } }), { 1: rarity(2, 3), 3: rarity(2, 3) });
  });

  test("a boolean that a document repeats counts once", () => {
    const scores = (on: Json): Scores =>
      scoresOf(buildShard({ segments: [[{ on }, { on: false }, { on: [true, false] }]] }), { term: { on: true } });
    expect(scores([true, true, true])).toEqual(scores(true));
  });

  test("an interval that repeats a word scores as if one were a gap", () => {
    const words = buildShard({ segments: [[{ t: "a a" }]] });
    expectScores(scoresOf(words, { intervals: { t: { match: { query: "a a" } } } }), { 0: 1 / 3 });
  });

  test("fuzzy terms share the highest frequency and weigh by likeness", () => {
    const [exact, near, shorter] = [1, 1 - 1 / 5, 1 - 1 / 4].map((likeness) => likeness * rarity(2));
    expectScores(scoresOf(shard, { fuzzy: { w: "brown" } }), {
      0: exact,
      1: near,
      2: near,
      3: exact,
      4: shorter,
      5: near,
    });
    expectScores(scoresOf(shard, { fuzzy: { w: { value: "brown", max_expansions: 2 } } }), {
      0: exact,
      1: near,
      3: exact,
      5: near,
    });
  });

  test("cross_fields counts a word as a little more common where it is rarer", () => {
    const scores = scoresOf(shard, { multi_match: { query: "brown", fields: ["w", "other"], type: "cross_fields" } });
    expectScores(scores, { 0: rarity(2), 1: rarity(3, 4), 3: rarity(2) });
  });

  test("boosting demotes without excluding", () => {
    const boosting = { positive: { term: { w: "brown" } }, negative: { term: { tag: "a" } }, negative_boost: 0.1 };
    expectScores(scoresOf(shard, { boosting }), { 0: 0.1 * rarity(2), 3: rarity(2) });
  });

  test("boosting demotes the finished score of a function_score", () => {
    const summed = { function_score: { query: { ids: { values: ["0", "3"] } }, weight: 2, boost_mode: "sum" } };
    for (const positive of [summed, { dis_max: { queries: [summed, { ids: { values: ["0"] } }] } }]) {
      const boosting = { positive, negative: { term: { tag: "a" } }, negative_boost: 0.25, boost: 2 };
      expectScores(scoresOf(shard, { boosting }), { 0: 1.5, 3: 6 });
    }
  });
});

test("in intervals, a removed first word takes up a place like any other", () => {
  const mapping = { properties: { t: { type: "text", analyzer: "stop" } } };
  const stopped = buildShard({ mapping, segments: [[{ t: "quick fox" }, { t: "very quick fox" }]] });
  const match = { query: "the quick fox", ordered: true, filter: { overlapping: { match: { query: "very" } } } };
  expect(Object.keys(scoresOf(stopped, { intervals: { t: { match } } }))).toEqual(["1"]);
});

test("simple_query_string adds up a word's fields, but takes a phrase's best", () => {
  const twice = buildShard({ segments: [[{ t: "a b", u: "a b" }]] });
  const score = (query: string, fields: string[]) => scoresOf(twice, { simple_query_string: { query, fields } })[0];
  expect(score("a", ["t", "u"])).toBeCloseTo(2 * score("a", ["t"]));
  expect(score('"a b"', ["t", "u"])).toBeCloseTo(score('"a b"', ["t"]));
});

test("in simple_query_string, the sign before a removed word joins the next one", () => {
  const mapping = { properties: { t: { type: "text", analyzer: "stop" } } };
  const stopped = buildShard({ mapping, segments: [[{ t: "quick fox" }, { t: "quick" }, { t: "fox" }]] });
  const matches = (query: string) => Object.keys(scoresOf(stopped, { simple_query_string: { query, fields: ["t"] } }));
  expect(matches("quick + the fox")).toEqual(["0"]);
  expect(matches("quick + the | fox")).toEqual(["0"]);
  expect(matches("the + quick fox")).toEqual(["0", "1", "2"]);
});
