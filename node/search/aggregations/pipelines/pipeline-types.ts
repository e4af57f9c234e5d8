import type { PipelineType } from "../aggregation.js";
import { avgBucket, extendedStatsBucket, maxBucket, minBucket } from "./bucket-metrics.js";
import { percentilesBucket, statsBucket, sumBucket } from "./bucket-metrics.js";
import { bucketSort } from "./bucket-sort.js";
import { cumulativeCardinality, cumulativeSum } from "./cumulative.js";
import { derivative, serialDiff } from "./differences.js";
import { movingAvg } from "./moving-avg.js";
import { normalize } from "./normalize.js";
import { bucketScript, bucketSelector, movingFn } from "./scripted.js";

export const PIPELINE_TYPES: Readonly<Record<string, PipelineType<unknown>>> = {
  avg_bucket: avgBucket,
  bucket_script: bucketScript,
  bucket_selector: bucketSelector,
  bucket_sort: bucketSort,
  cumulative_cardinality: cumulativeCardinality,
  cumulative_sum: cumulativeSum,
  derivative,
  extended_stats_bucket: extendedStatsBucket,
  max_bucket: maxBucket,
  min_bucket: minBucket,
  moving_avg: movingAvg,
  moving_fn: movingFn,
  normalize,
  percentiles_bucket: percentilesBucket,
  serial_diff: serialDiff,
  stats_bucket: statsBucket,
  sum_bucket: sumBucket,
};
