import { illegalArgument } from "../../../base/errors.js";
import { isArray, isObject } from "../../../base/json.js";
import { windowFilter } from "../../execution/window-filter.js";
import type { Plan } from "../../plan.js";
import { parseQuery } from "../../query/parse-query.js";
import { planQuery } from "../../query/plan-query.js";
import type { Query } from "../../query/query.js";
import type { AggregationType, BoundAggregation, Parent } from "../aggregation.js";
import type { ShardJob } from "../shard-job.js";
import { compareKeys } from "../values/key-format.js";
import { reduceFixed, labelledLayout, singleLayout, type FixedPart } from "./fixed-buckets.js";
import { TestedBuckets } from "./tested-buckets.js";

interface FiltersParams {
  readonly queries: readonly Query[];
  /** Nothing if the filters came as an array. */
  readonly names: readonly string[] | undefined;
  /** The name of a bucket for the documents that match no filter. */
  readonly otherKey: string | undefined;
  readonly keyed: boolean;
}

export const filter: AggregationType<Query, FixedPart> = {
  buckets: "one",
  parse(fields) {
    for (const key of Object.keys(fields.source)) fields.any(key);
    return parseQuery(fields.source);
  },
  queries: (query) => [query],
  aggregator: (aggregation, job, parent) => queryBuckets(aggregation, job, parent, [aggregation.params], false),
  needsScores: () => false,
  reduce: reduceFixed,
  layout: singleLayout,
};

export const filters: AggregationType<FiltersParams, FixedPart> = {
  buckets: "many",

  parse(fields) {
    const given = fields.any("filters") ?? [];
    if (!isArray(given) && !isObject(given)) throw fields.fail("[filters] must be an object or an array");
    const named = isArray(given) ? undefined : Object.entries(given).sort(([a], [b]) => compareKeys(a, b));
    const queries = (isArray(given) ? given : named!.map(([, query]) => query ?? null)).map(parseQuery);
    if (queries.length === 0) throw illegalArgument("[filters] cannot be empty.");
    const otherKey = fields.string("other_bucket_key");
    const withOther = fields.boolean("other_bucket") ?? otherKey !== undefined;
    return {
      queries,
      names: named?.map(([name]) => name),
      otherKey: withOther ? (otherKey ?? "_other_") : undefined,
      keyed: (fields.boolean("keyed") ?? true) && named !== undefined,
    };
  },

  queries: ({ queries }) => queries,

  aggregator(aggregation, job, parent) {
    const { queries, otherKey } = aggregation.params;
    return queryBuckets(aggregation, job, parent, queries, otherKey !== undefined);
  },

  reduce: reduceFixed,

  layout(aggregation, part) {
    const { names, otherKey, keyed } = aggregation.params;
    const labels = part.buckets.keys.map((place) => ({ place, key: names && (names[place] ?? otherKey) }));
    return labelledLayout(part, labels, keyed);
  },
};

export function planFilters(job: ShardJob, { nestedPath }: Parent, queries: readonly Query[]): Plan[] {
  let plans = queries.map((): Plan => ({ kind: "none" }));
  job.whileTimeRemains(() => (plans = queries.map((query) => planQuery(query, job.context, nestedPath))));
  return plans;
}

function queryBuckets(
  aggregation: BoundAggregation,
  job: ShardJob,
  parent: Parent,
  queries: readonly Query[],
  withRest: boolean,
): TestedBuckets {
  const { context } = job;
  const plans = planFilters(job, parent, queries);
  return new TestedBuckets(
    aggregation,
    job,
    parent,
    plans.length,
    (segment) =>
      plans.map((plan) => {
        const matcher = windowFilter(context, plan, segment);
        return (window, bitset) => matcher.narrow(window, bitset);
      }),
    withRest,
  );
}
