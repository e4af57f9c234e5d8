import { systemClock } from "../../node/base/clock.js";
import { parseJson } from "../../node/base/json.js";
import { parseAggregations } from "../../node/search/aggregations/parse-aggregations.js";
import { reduceAggregations, renderAggregations } from "../../node/search/aggregations/reduce-aggregations.js";
import { aggregateShard } from "../../node/search/aggregations/shard-aggregations.js";
import { Deadline } from "../../node/search/deadline.js";
import { runSearch } from "../../node/search/execution/run-search.js";
import { parseQuery } from "../../node/search/query/parse-query.js";
import { planQuery } from "../../node/search/query/plan-query.js";
import { asTask } from "./search-task.js";

/**
 * Runs a request's aggregations as a search does: on each shard, then reduced in two batches. A `top_hits` hit has only
 * its id. `watch` may wrap each shard's collector.
 */
export function aggregate(
  shards,
  aggs,
  { query = { match_all: {} }, typedKeys = false, deadline, watch, maxBuckets, limitBytes } = {},
) {
  const aggregations = structuredClone(parseAggregations(aggs));
  const perShard = shards.map((reader) =>
    asTask(() => {
      const context = { reader, now: 0, deadline: deadline ?? new Deadline(systemClock, Infinity) };
      const fetchHits = (_, hits) =>
        hits.map(({ segment, doc }) => ({ _id: reader.segments[segment].segment.document(doc).id }));
      const collector = aggregateShard(context, aggregations, fetchHits, { onlyShard: shards.length === 1 });
      runSearch(context, planQuery(parseQuery(query), context), {
        size: 0,
        sort: [],
        trackTotalHits: 0,
        trackScores: false,
        collector: watch?.(collector) ?? collector,
      });
      return structuredClone(collector.partials());
    }, limitBytes),
  );
  return asTask(() => {
    const batches = [perShard.slice(0, 2), perShard.slice(2)].map((some) => reduceAggregations(aggregations, some));
    return parseJson(
      renderAggregations(aggregations, reduceAggregations(aggregations, batches), { typedKeys, maxBuckets }),
    );
  }, limitBytes);
}
