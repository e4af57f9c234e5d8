import { illegalArgument } from "../../../base/errors.js";
import { WINDOW_BYTES } from "../../../engine/segment/segment.js";
import { andWindow } from "../../../kernels/bitsets.js";
import { windowFilter } from "../../execution/window-filter.js";
import { parseQuery } from "../../query/parse-query.js";
import type { Query } from "../../query/query.js";
import type { AggregationType } from "../aggregation.js";
import { compareKeys } from "../values/key-format.js";
import { planFilters } from "./filters.js";
import { labelledLayout, reduceFixed, type FixedPart } from "./fixed-buckets.js";
import { TestedBuckets } from "./tested-buckets.js";

interface AdjacencyParams {
  readonly names: readonly string[];
  readonly queries: readonly Query[];
  readonly separator: string;
  readonly onlyPairs: boolean;
}

const MAX_FILTERS = 100;

export const adjacencyMatrix: AggregationType<AdjacencyParams, FixedPart> = {
  buckets: "many",

  parse(fields, { name }) {
    const named = Object.entries(fields.object("filters") ?? {}).sort(([a], [b]) => compareKeys(a, b));
    if (named.length === 0) throw illegalArgument(`[${name}] is missing : filters parameter`);
    if (named.length > MAX_FILTERS) {
      throw illegalArgument(
        `Number of filters is too large, must be less than or equal to: [${MAX_FILTERS}] but was [${named.length}].`,
      );
    }
    return {
      names: named.map(([key]) => key),
      queries: named.map(([, query]) => parseQuery(query ?? null)),
      separator: fields.string("separator") ?? "&",
      onlyPairs: fields.boolean("show_only_intersecting") ?? false,
    };
  },

  queries: ({ queries }) => queries,

  aggregator(aggregation, job, parent) {
    const plans = planFilters(job, parent, aggregation.params.queries);
    const pairs = cells(aggregation.params);
    const bitsets = job.take(plans.length * WINDOW_BYTES);
    return new TestedBuckets(aggregation, job, parent, pairs.length, (segment) => {
      const matchers = plans.map((plan) => windowFilter(job.context, plan, segment));
      let filled = -1;
      return pairs.map(([a, b]) => (window, bitset) => {
        // Each filter runs once for a window, however many pairs it is in.
        if (window !== filled) matchers.forEach((matcher, i) => matcher.fill(window, bitsets + i * WINDOW_BYTES));
        filled = window;
        andWindow(bitset, bitsets + a * WINDOW_BYTES);
        return andWindow(bitset, bitsets + b * WINDOW_BYTES);
      });
    });
  },

  reduce: reduceFixed,

  layout({ params }, part) {
    const { names, separator } = params;
    const labels = cells(params)
      .map(([a, b], place) => ({ place, key: a === b ? names[a] : names[a] + separator + names[b] }))
      .filter(({ place }) => part.buckets.counts[place] > 0)
      .sort((a, b) => compareKeys(a.key, b.key));
    return labelledLayout(part, labels, false);
  },
};

/** The matrix's upper half. A filter paired with itself stands for the filter alone. */
function cells({ names, onlyPairs }: AdjacencyParams): [number, number][] {
  const places = names.map((_, i) => i);
  return places.flatMap((a) => places.slice(onlyPairs ? a + 1 : a).map((b): [number, number] => [a, b]));
}
