import { own } from "../../base/json.js";
import type { Aggregation, AggregationType, Level, Partial } from "./aggregation.js";
import { composite } from "./buckets/composite.js";
import { dateHistogram } from "./buckets/date-histogram.js";
import { filter, filters } from "./buckets/filters.js";
import { global } from "./buckets/global.js";
import { histogram } from "./buckets/histogram.js";
import { ipRange } from "./buckets/ip-range.js";
import { missing } from "./buckets/missing.js";
import { nested, reverseNested } from "./buckets/nested.js";
import { dateRange, range } from "./buckets/range.js";
import { terms } from "./buckets/terms.js";
import { cardinality } from "./metrics/cardinality.js";
import { extendedStats } from "./metrics/extended-stats.js";
import { percentileRanks, percentiles } from "./metrics/percentiles.js";
import { rate } from "./metrics/rate.js";
import { boxplot, medianAbsoluteDeviation } from "./metrics/spread.js";
import { avg, max, min, stats, sum } from "./metrics/stats.js";
import { topHits } from "./metrics/top-hits.js";
import { valueCount } from "./metrics/value-count.js";
import { PIPELINE_TYPES } from "./pipelines/pipeline-types.js";

export const AGGREGATION_TYPES: Readonly<Record<string, AggregationType<unknown, Partial>>> = {
  avg,
  boxplot,
  cardinality,
  composite,
  date_histogram: dateHistogram,
  date_range: dateRange,
  extended_stats: extendedStats,
  filter,
  filters,
  global,
  histogram,
  ip_range: ipRange,
  max,
  median_absolute_deviation: medianAbsoluteDeviation,
  min,
  missing,
  nested,
  percentile_ranks: percentileRanks,
  percentiles,
  range,
  rate,
  reverse_nested: reverseNested,
  stats,
  sum,
  terms,
  top_hits: topHits,
  value_count: valueCount,
};

export function bindAggregations(aggregations: readonly Aggregation[]): Level {
  const isPipeline = ({ typeName }: Aggregation): boolean => own(PIPELINE_TYPES, typeName) !== undefined;
  return {
    children: aggregations
      .filter((aggregation) => !isPipeline(aggregation))
      .map((child) => ({ ...child, type: AGGREGATION_TYPES[child.typeName], ...bindAggregations(child.children) })),
    pipelines: aggregations.filter(isPipeline).map((child) => ({ ...child, type: PIPELINE_TYPES[child.typeName] })),
  };
}
