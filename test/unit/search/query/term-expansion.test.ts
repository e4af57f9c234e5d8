import type { Json } from "../../../../node/base/json.js";
import { withScratch } from "../../../../node/kernels/heap.js";
import { TimedOut } from "../../../../node/search/deadline.js";
import type { Plan, TermSetPlan } from "../../../../node/search/plan.js";
import { parseQuery } from "../../../../node/search/query/parse-query.js";
import { planQuery } from "../../../../node/search/query/plan-query.js";
import { buildShard } from "../../../support/build-shard.js";
import { editDistance } from "../../../support/edit-distance.js";
import { contextFor, planOf } from "../../../support/query-shard.js";
import { Random } from "../../../support/random.js";

const random = new Random(1);
const LETTERS = [..."aabbcdez\0é\uffee😀\u{10ffff}"];
const word = (most = 6) => Array.from({ length: random.int(0, most) }, () => random.pick(LETTERS)).join("");
const byBytes = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));
const decode = (term: Uint8Array) => Buffer.from(term).toString();

const dictionaries = [1500, 300].map((size) => [...new Set(Array.from({ length: size }, () => word()))].sort(byBytes));
const shard = buildShard({
  mapping: { properties: { k: { type: "keyword" } } },
  segments: dictionaries.map((k) => [{ k }]),
});

/** The walk over the first segment and the test of single terms must both find exactly the terms that fit. */
function expectTerms(query: Json, fits: (term: string) => boolean) {
  const plan = planOf(shard, query) as TermSetPlan;
  const walked: string[] = [];
  withScratch(() => {
    const cursor = shard.segments[0].segment.terms("k")!.cursor();
    plan.forEachTerm(cursor, () => walked.push(decode(cursor.term())));
  });
  const expected = dictionaries[0].filter(fits);
  const sample = dictionaries[0].filter((_, i) => i % 10 === 0);
  expect([query, walked]).toEqual([query, expected]);
  expect(sample.filter((term) => plan.accepts(Buffer.from(term)))).toEqual(sample.filter(fits));
}

test("lists, prefixes, wildcards and regular expressions find what a scan finds", () => {
  for (let round = 0; round < 60; round++) {
    const [prefix, list] = [word(2), ["", "zzzzzzz", ...Array.from({ length: 40 }, () => word(3))]];
    expectTerms({ prefix: { k: prefix } }, (term) => term.startsWith(prefix));
    expectTerms({ terms: { k: list } }, (term) => list.includes(term));
    const pattern = `${word(1)}${random.pick(["*", "?", "??", "?*"])}${word(1)}${random.pick(["", "*", "?"])}a`;
    const source = pattern.replaceAll("?", ".").replaceAll("*", ".*");
    const regexp = new RegExp(`^${source}$`, "su");
    expectTerms({ wildcard: { k: pattern } }, (term) => regexp.test(term));
    expectTerms({ regexp: { k: `(${source})&~(b.*)` } }, (term) => regexp.test(term) && !term.startsWith("b"));
  }
});

function leaves(plan: Plan): string[] {
  if (plan.kind === "bool") return plan.should.flatMap(leaves);
  if (plan.kind === "boost") return leaves(plan.plan);
  return plan.kind === "term" ? [decode(plan.term)] : [];
}

test("fuzzy terms are the likest of all segments, by signatures and by the walk alike", () => {
  const all = [...new Set(dictionaries.flat())].sort(byBytes);
  for (let round = 0; round < 40; round++) {
    const value = `${random.pick(LETTERS)}${word(5)}`;
    const [fuzziness, transpositions, size] = [random.int(1, 2), random.chance(0.7), random.pick([3, 50])];
    const edits = new Map(all.map((term) => [term, editDistance(value, term, transpositions)]));
    const isNear = (term: string) => edits.get(term)! <= fuzziness;
    const likeness = (term: string) => 1 - edits.get(term)! / Math.min([...term].length, [...value].length);
    const best = all.filter(isNear).sort((a, b) => likeness(b) - likeness(a));
    const options = { value, fuzziness, transpositions };
    expect(leaves(planOf(shard, { fuzzy: { k: { ...options, max_expansions: size } } }))).toEqual(best.slice(0, size));
    expectTerms({ fuzzy: { k: { ...options, rewrite: "constant_score" } } }, isNear);
  }
});

test("no long term is ruled out by its first letters", () => {
  const long = (): string => Array.from({ length: random.int(5, 9) }, () => random.pick([..."abcé"])).join("");
  const k = [...new Set(Array.from({ length: 3000 }, long))];
  const longTerms = buildShard({ mapping: { properties: { k: { type: "keyword" } } }, segments: [[{ k }]] });
  for (let round = 0; round < 20; round++) {
    const [value, fuzziness] = [long(), random.int(1, 2)];
    const found = leaves(planOf(longTerms, { fuzzy: { k: { value, fuzziness, max_expansions: 1000 } } }));
    expect(found.sort()).toEqual(k.filter((term) => editDistance(value, term, true) <= fuzziness).sort());
  }
});

test("a walk stops when the time is up", () => {
  const context = contextFor(shard);
  const plan = withScratch(() => planQuery(parseQuery({ wildcard: { k: "*a" } }), context)) as TermSetPlan;
  let visited = 0;
  context.deadline.check = () => {
    if (visited > 0) throw new TimedOut();
  };
  expect(() =>
    withScratch(() => plan.forEachTerm(shard.segments[0].segment.terms("k")!.cursor(), () => visited++)),
  ).toThrow(TimedOut);
  expect(visited).toBeLessThan(dictionaries[0].filter((term) => term.endsWith("a")).length);
});
