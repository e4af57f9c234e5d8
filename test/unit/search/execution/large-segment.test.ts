import { withScratch } from "../../../../node/kernels/heap.js";
import { runSearch, type SearchOptions, type SearchResult } from "../../../../node/search/execution/run-search.js";
import type { Plan } from "../../../../node/search/plan.js";
import { bool } from "../../../../node/search/query/combine-plans.js";
import { buildShard } from "../../../support/build-shard.js";
import { Random } from "../../../support/random.js";
import { contextOf } from "./corpus.js";
import { bytes } from "./random-plans.js";

// Bitsets are filled, and terms are ranked, 65,536 documents at a time.
const DOC_COUNT = 70_000;
const random = new Random(1);
const bodies = Array.from({ length: DOC_COUNT }, (_, doc) => {
  // A few are long enough for their positions to be read in place, and for a frequency past 255.
  const length = doc % 9000 === 7 ? 1500 : random.int(1, 3);
  return Array.from({ length }, () => (random.chance(0.004) ? "rare" : random.pick(doc > 66_000 ? "bc" : "ab"))).join(
    " ",
  );
});
const context = contextOf(
  buildShard({
    mapping: { properties: { body: { type: "text" }, place: { type: "long" } } },
    segments: [bodies.map((body, place) => ({ body, place }))],
  }),
);

const term = (word: string): Plan => ({ kind: "term", field: "body", term: bytes(word) });
const phrase = (text: string): Plan => ({
  kind: "phrase",
  field: "body",
  slop: 0,
  slots: text.split(" ").map((word, position) => ({ position, terms: [bytes(word)] })),
});

function search(plan: Plan, options: Partial<SearchOptions>): SearchResult {
  const defaults = { size: 20, sort: [], trackTotalHits: Infinity, trackScores: false };
  return withScratch(() => runSearch(context, plan, { ...defaults, ...options }));
}

test.each<[string, Plan, RegExp]>([
  ["a term of the last stretch only", term("c"), /c/],
  ["either term", bool({ should: [term("rare"), term("c")] }), /rare|c/],
  ["a rare term and a dense one", bool({ must: [term("rare"), term("b")] }), /rare.*b|b.*rare/],
  ["a phrase", phrase("b a b"), /b a b/],
  ["a phrase with a rare lead", phrase("b rare"), /b rare/],
])("%s is counted and ranked alike on either side of a stretch's end", (_, scored, pattern) => {
  for (const min of [65_000, 0]) {
    const plan = bool({
      must: [scored],
      filter: min > 0 ? [{ kind: "number_range", field: "place", min, max: 1e9 }] : [],
    });
    const { hits, total } = search(plan, {});
    expect(total).toBe(bodies.slice(min).filter((body) => pattern.test(body)).length);
    // A least score sends the search through every window.
    expect(hits).toEqual(search(plan, { minScore: 0 }).hits);
  }
});
