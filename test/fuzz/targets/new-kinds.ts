import type { Json, JsonObject } from "../../../node/base/json.js";
import { AGGREGATION_TYPES } from "../../../node/search/aggregations/aggregation-types.js";
import { parseAggregations } from "../../../node/search/aggregations/parse-aggregations.js";
import { parseQuery } from "../../../node/search/query/parse-query.js";
import { QUERY_KINDS } from "../../../node/search/query/query-kinds.js";
import { Random } from "../../support/random.js";
import { JsonMutator } from "../mutate.js";
import { discover, FIELD } from "../samples/discover.js";
import { BUCKETS, METRICS, QUERIES } from "../samples/searches.js";
import { searchShards } from "../search-shards.js";
import type { Target } from "../target.js";

/** Puts a kind's body into a search. */
type Shape = (kind: string, body: JsonObject) => { query: Json } | { aggs: Json };

const FIELDS = ["title", "tag", "count", "price", "at", "place"];
const histogram = (more: JsonObject): Json => ({
  histogram: { field: "small", interval: 2 },
  aggs: { m: { sum: { field: "price" } }, ...more },
});
const QUERY_SHAPES: readonly Shape[] = [
  (kind, body) => ({ query: { [kind]: body } }),
  (kind, body) => ({ query: { [kind]: { [FIELD]: body } } }),
  (kind, body) => ({ query: { [kind]: Object.assign(body, { [FIELD]: "1,2" }) } }),
];
const AGGREGATION_SHAPES: readonly Shape[] = [
  (kind, body) => ({ aggs: { h: histogram({}), a: { [kind]: body } } }),
  (kind, body) => ({ aggs: { h: histogram({ a: { [kind]: body } }) } }),
];

function searchesFor(table: object, sampled: readonly object[], shapes: readonly Shape[]): Json[] {
  const kinds = Object.keys(table).filter((kind) => !sampled.some((sample) => kind in sample));
  return kinds.flatMap((kind) => {
    const searches = shapes.flatMap((shape) => {
      const parse = (body: JsonObject): unknown => {
        const search = shape(kind, body);
        return "query" in search ? parseQuery(search.query) : parseAggregations(search.aggs);
      };
      return discover(new Random(1), parse).map((body) => shape(kind, body));
    });
    if (searches.length === 0) console.log(`[${kind}] needs a sample in test/fuzz/samples/searches.ts`);
    return searches;
  });
}

let mutator: JsonMutator | undefined;

/** The queries and aggregations of the tables that have no sample. */
export const newKinds: Target<string> = {
  cases: 300,
  generate(random) {
    mutator ??= new JsonMutator([
      ...searchesFor(QUERY_KINDS, QUERIES, QUERY_SHAPES),
      ...searchesFor(AGGREGATION_TYPES, [...BUCKETS, ...METRICS], AGGREGATION_SHAPES),
    ]);
    return mutator.text(random).replaceAll(FIELD, random.pick(FIELDS));
  },
  check: searchShards,
};
