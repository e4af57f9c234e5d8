import { own } from "../../base/json.js";
import type { Aggregation, AggregationType, Level, Partial } from "./aggregation.js";
import { adjacencyMatrix } from "./buckets/adjacency-matrix.js";
import { autoDateHistogram } from "./buckets/auto-date-histogram.js";
import { composite } from "./buckets/composite.js";
import { dateHistogram } from "./buckets/date-histogram.js";
import { filter, filters } from "./buckets/filters.js";
import { global } from "./buckets/global.js";
import { histogram } from "./buckets/histogram.js";
import { ipRange } from "./buckets/ip-range.js";
import { children, parent } from "./buckets/join.js";
import { missing } from "./buckets/missing.js";
import { multiTerms } from "./buckets/multi-terms.js";
import { nested, reverseNested } from "./buckets/nested.js";
import { dateRange, range } from "./buckets/range.js";
import { rareTerms } from "./buckets/rare-terms.js";
import { diversifiedSampler, sampler } from "./buckets/sampler.js";
import { significantTerms, significantText } from "./buckets/significant-terms.js";
import { terms } from "./buckets/terms.js";
import { variableWidthHistogram } from "./buckets/variable-width-histogram.js";
import { geoDistance } from "./geo/geo-distance.js";
import { geohashGrid, geotileGrid } from "./geo/geo-grid.js";
import { geoBounds, geoCentroid } from "./geo/geo-metrics.js";
import { cardinality } from "./metrics/cardinality.js";
import { extendedStats } from "./metrics/extended-stats.js";
import { matrixStats } from "./metrics/matrix-stats.js";
import { percentileRanks, percentiles } from "./metrics/percentiles.js";
import { rate } from "./metrics/rate.js";
import { scriptedMetric } from "./metrics/scripted-metric.js";
import { boxplot, medianAbsoluteDeviation } from "./metrics/spread.js";
import { avg, max, min, stats, sum } from "./metrics/stats.js";
import { stringStats } from "./metrics/string-stats.js";
import { topHits } from "./metrics/top-hits.js";
import { topMetrics } from "./metrics/top-metrics.js";
import { valueCount } from "./metrics/value-count.js";
import { weightedAvg } from "./metrics/weighted-avg.js";
import { PIPELINE_TYPES } from "./pipelines/pipeline-types.js";

export const AGGREGATION_TYPES: Readonly<Record<string, AggregationType<unknown, Partial>>> = {
  adjacency_matrix: adjacencyMatrix,
  auto_date_histogram: autoDateHistogram,
  avg,
  boxplot,
  cardinality,
  composite,
  date_histogram: dateHistogram,
  date_range: dateRange,
  diversified_sampler: diversifiedSampler,
  extended_stats: extendedStats,
  filter,
  filters,
  geo_bounds: geoBounds,
  geo_centroid: geoCentroid,
  geo_distance: geoDistance,
  geohash_grid: geohashGrid,
  geotile_grid: geotileGrid,
  global,
  histogram,
  ip_range: ipRange,
  matrix_stats: matrixStats,
  max,
  median_absolute_deviation: medianAbsoluteDeviation,
  min,
  missing,
  multi_terms: multiTerms,
  nested,
  children,
  parent,
  percentile_ranks: percentileRanks,
  percentiles,
  range,
  rare_terms: rareTerms,
  rate,
  reverse_nested: reverseNested,
  sampler,
  scripted_metric: scriptedMetric,
  significant_terms: significantTerms,
  significant_text: significantText,
  stats,
  string_stats: stringStats,
  sum,
  terms,
  top_hits: topHits,
  top_metrics: topMetrics,
  value_count: valueCount,
  variable_width_histogram: variableWidthHistogram,
  weighted_avg: weightedAvg,
};

export function bindAggregations(aggregations: readonly Aggregation[]): Level {
  const isPipeline = ({ typeName }: Aggregation): boolean => own(PIPELINE_TYPES, typeName) !== undefined;
  return {
    children: aggregations
      .filter((aggregation) => !isPipeline(aggregation))
      .map((child) => ({ type: AGGREGATION_TYPES[child.typeName], ...child, ...bindAggregations(child.children) })),
    pipelines: aggregations.filter(isPipeline).map((child) => ({ type: PIPELINE_TYPES[child.typeName], ...child })),
  };
}
