/** Aggregations restated as plainer ones that have the same buckets. */
import { EVERY_TERM } from "./aggregations.js";
import { mappingOf } from "./corpus.js";
import type { Json } from "./json.js";
import { inAggregations } from "./restate.js";

export const cardinalityAsTerms = inAggregations("cardinality", (options, { corpus }) => {
  if (mappingOf(corpus, options.field).type !== "unsigned_long") return undefined;
  return {
    aggregation: { terms: { ...options, size: EVERY_TERM } },
    restore: ({ buckets }) => ({ value: buckets.length }),
  };
});

export const rareAsTerms = inAggregations("rare_terms", ({ field, max_doc_count: most = 1 }, { aggs }) => {
  if (!aggs) return undefined;
  return {
    aggregation: { terms: { field, size: EVERY_TERM, order: { _count: "asc" }, collect_mode: "depth_first" }, aggs },
    restore: ({ buckets }) => ({ buckets: buckets.filter((bucket: Json) => bucket.doc_count <= most) }),
  };
});

export const adjacencyAsFilters = inAggregations("adjacency_matrix", ({ filters = {} }, { aggs }) => {
  const { one, two } = filters;
  const both = one && two && { bool: { filter: [one, two] } };
  return {
    aggregation: { filters: { filters: { one, "one&two": both, two } }, aggs },
    restore: ({ buckets }) => ({
      buckets: Object.entries<Json>(buckets).flatMap(([key, bucket]) =>
        bucket.doc_count > 0 ? { key, ...bucket } : [],
      ),
    }),
  };
});

/** The keys are OpenSearch's if it chose our interval. The outer filters are open, so that no document can be left out. */
export const autoDatesAsFilters = inAggregations("auto_date_histogram", (options, { responses, name, aggs }) => {
  const [ours, theirs] = responses.map((response) => response.aggregations?.[name]);
  if (!ours?.buckets?.length || ours.buckets.length > (options.buckets ?? 10)) return undefined;
  const { interval, buckets: keys } = theirs?.interval === ours.interval ? theirs : ours;
  const filters = keys.map(({ key }: Json, i: number) => ({
    range: { [options.field]: { gte: i > 0 ? key : 0, lt: keys[i + 1]?.key } },
  }));
  return {
    aggregation: { filters: { filters }, aggs },
    restore: ({ buckets }) => ({
      interval,
      buckets: buckets.map((bucket: Json, i: number) => ({
        ...bucket,
        key: keys[i].key,
        key_as_string: keys[i].key_as_string,
      })),
    }),
  };
});

/** The level of aggregations that narrows to one source's key, and how to find that key's bucket in its result. */
function narrowing(source: Json, key: Json): { level: Json; bucketOf: (result: Json) => Json } {
  const [[kind, { field, interval, ...options }]] = Object.entries<Json>(source);
  const filtering = (filter: Json): ReturnType<typeof narrowing> => ({
    level: { filter },
    bucketOf: (result) => result,
  });
  if (key === null) return filtering({ bool: { must_not: { exists: { field } } } });
  if (kind === "terms") return filtering({ term: { [field]: key } });
  if (kind === "histogram") return filtering({ range: { [field]: { gte: key, lt: key + interval } } });
  return {
    level: { date_histogram: { field, ...options, order: undefined, missing_bucket: undefined, min_doc_count: 1 } },
    bucketOf: ({ buckets }) => buckets.find((bucket: Json) => bucket.key === key || bucket.key_as_string === key),
  };
}

/** The keys are OpenSearch's own, and each bucket is counted again. */
export const compositeAsFilters = inAggregations("composite", ({ sources }, { responses, name, aggs }) => {
  const theirs = responses[1].aggregations?.[name];
  if (!theirs?.buckets?.length) return undefined;
  const chains: ReturnType<typeof narrowing>[][] = theirs.buckets.map(({ key }: Json) =>
    sources.flatMap((source: Json) => Object.keys(source).map((each) => narrowing(source[each], key[each]))),
  );
  const nest = (chain: (typeof chains)[number]): Json =>
    chain.reduceRight((inner, { level }) => ({ level: { ...level, aggs: inner } }), aggs).level;
  return {
    aggregation: {
      filter: { match_all: {} },
      aggs: Object.fromEntries(chains.map((chain, i) => [`k${i}`, nest(chain)])),
    },
    restore: (result) => ({
      ...theirs,
      buckets: chains.map((chain, i) => ({
        ...chain.reduce((outer, { bucketOf }) => outer && bucketOf(outer.level), { level: result[`k${i}`] } as Json),
        key: theirs.buckets[i].key,
        key_as_string: undefined,
      })),
    }),
  };
});
