import { stoppedBy } from "../../../node/base/checkpoint.js";
import { analyzeText } from "../../../node/coordinator/analyze.js";
import { ordinalMap } from "../../../node/engine/segment/ordinal-map.js";
import { parseAggregations } from "../../../node/search/aggregations/parse-aggregations.js";
import { reduceAggregations, renderAggregations } from "../../../node/search/aggregations/reduce-aggregations.js";
import { aggregateShard } from "../../../node/search/aggregations/shard-aggregations.js";
import type { Deadline } from "../../../node/search/deadline.js";
import { runSearch } from "../../../node/search/execution/run-search.js";
import { HitFetcher } from "../../../node/search/fetch/hit-fetcher.js";
import { parseQuery } from "../../../node/search/query/parse-query.js";
import { planQuery } from "../../../node/search/query/plan-query.js";
import { parseSearchRequest } from "../../../node/search/request/search-request.js";
import { buildShard } from "../../support/build-shard.js";
import { asTask } from "../../support/search-task.js";

const times = <Item>(length: number, make: (i: number) => Item): Item[] => Array.from({ length }, (_, i) => make(i));
const words = (count: number, from = 0): string[] => times(count, (i) => `w${from + i}`);
const mapping = { properties: { k: { type: "keyword" }, t: { type: "text" }, n: { type: "long" } } };
const reader = buildShard({
  mapping,
  segments: times(12, (n) => [{ k: words(1000, 1000 * n), t: words(200).join(" "), n }, { n }]),
});

class Stopped extends Error {}

function contextOf(deadline: Pick<Deadline, "check">) {
  return { reader, now: 0, deadline: deadline as Deadline };
}
const unhurried = contextOf({ check() {} });
const HITS = { size: 1, sort: [], trackTotalHits: Infinity, trackScores: false };
const search = (context, query, collector?) =>
  runSearch(context, planQuery(parseQuery(query), context), { ...HITS, collector });

function collected(aggs) {
  const aggregations = parseAggregations(aggs);
  const collector = aggregateShard(unhurried, aggregations, () => []);
  search(unhurried, { match_all: {} }, collector);
  return { aggregations, collector };
}

function fetching(body: object, count: number) {
  return (context) => {
    const request = parseSearchRequest({ api: "search", body: JSON.stringify(body), overrides: undefined });
    const fetcher = new HitFetcher(context, request.fetch, request);
    return () => fetcher.fetch(times(count, (segment) => ({ segment, doc: 0 })));
  };
}

const analyzing = (body: object) => () => () =>
  analyzeText({ body: Buffer.from(JSON.stringify(body)), index: undefined });
const everyTerm = { a: { terms: { field: "k", size: 500 } } };

/** Each prepares in peace, and returns the one step that has to notice. */
const STEPS: Record<string, (context) => () => unknown> = {
  "parsing a query": () => () => parseQuery({ bool: { should: times(50, () => ({ match_all: {} })) } }),
  "parsing aggregations": () => () => parseAggregations(Object.fromEntries(words(50).map((w) => [w, { global: {} }]))),
  planning: (context) => {
    const query = parseQuery({ match: { t: words(50).join(" ") } });
    return () => planQuery(query, context);
  },
  "building an automaton": (context) => () => planQuery(parseQuery({ regexp: { k: "(a|b)*c".repeat(20) } }), context),
  "expanding terms": (context) => () =>
    planQuery(parseQuery({ prefix: { k: { value: "w", rewrite: "top_terms_5" } } }), context),
  "mapping ordinals": () => () =>
    ordinalMap(
      reader.segments.map(({ segment }) => segment),
      "k",
    ),
  collecting: (context) => () => search(context, { range: { n: { gte: 0 } } }),
  "building partials": () => {
    const { collector } = collected(everyTerm);
    return () => collector.partials();
  },
  reducing: () => {
    const { aggregations, collector } = collected(everyTerm);
    const partials = collector.partials();
    return () => reduceAggregations(aggregations, [partials, partials]);
  },
  rendering: () => {
    const { aggregations, collector } = collected({ h: { histogram: { field: "n", interval: 0.01 } } });
    const partials = collector.partials();
    return () => renderAggregations(aggregations, partials, { typedKeys: false });
  },
  fetching: fetching({}, 12),
  highlighting: fetching({ query: { wildcard: { t: "*1" } }, highlight: { fields: { t: {} } } }, 1),
  tokenizing: analyzing({ text: words(50).join(" "), tokenizer: "pattern" }),
  "filtering tokens": analyzing({ text: "a", tokenizer: "standard", filter: times(50, () => "lowercase") }),
};

test.each(Object.keys(STEPS))("%s stops part of the way through", (name) => {
  let checksLeft = Infinity;
  const deadline = {
    check() {
      if (checksLeft-- <= 0) throw new Stopped();
    },
  };
  asTask(() => {
    const step = STEPS[name](contextOf(deadline));
    // More than the few checks on the way in, so only one inside the loop can stop it.
    checksLeft = 10;
    expect(() => stoppedBy(deadline, step)).toThrow(Stopped);
  });
});
