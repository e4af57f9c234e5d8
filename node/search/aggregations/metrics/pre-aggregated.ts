/** Aggregations of an `aggregate_metric_double`, which answer as they would have of the values that it sums up. */
import { illegalArgument } from "../../../base/errors.js";
import { own } from "../../../base/json.js";
import { SUMMARY_METRICS, type SummaryMetric } from "../../../mapping/field-type.js";
import type { Aggregator, BoundAggregation } from "../aggregation.js";
import type { ShardJob } from "../shard-job.js";
import type { FieldParams } from "../values/field-values.js";
import { parseKey, type KeyFormat } from "../values/key-format.js";
import { SummaryAggregator, type SummaryPart } from "./summary.js";

const NEEDED: Readonly<Record<string, readonly SummaryMetric[]>> = {
  min: ["min"],
  max: ["max"],
  sum: ["sum"],
  value_count: ["value_count"],
  avg: ["sum", "value_count"],
  stats: SUMMARY_METRICS,
};

/** Nothing for any other type of field. */
export function preAggregated(
  aggregation: BoundAggregation<FieldParams>,
  job: ShardJob,
): Aggregator<SummaryPart> | undefined {
  const { params, typeName } = aggregation;
  const field = params.field === undefined ? undefined : job.context.reader.mapping.field(params.field);
  const metrics = own(NEEDED, typeName);
  if (field?.storage !== "number" || !field.parts || !metrics || params.script) return undefined;
  const format: KeyFormat = { family: "float", unmapped: false, pattern: params.format, timeZone: undefined };
  const missing = params.missing === undefined ? undefined : parseKey(format, params.missing, job.context.now);
  const columns = metrics.map((metric) => {
    const type = field.parts![metric];
    if (!type)
      throw illegalArgument(`Field [${params.field}] has no metric [${metric}], which aggregation [${typeName}] needs`);
    const values = { type, format, missing: metric === "value_count" && missing !== undefined ? 1 : missing };
    return new SummaryAggregator(aggregation, job, [metric === "value_count" ? "sum" : metric], values);
  });
  return {
    // A document has all of the metrics or none, and so has a segment.
    open: (segment) => columns.every((column) => column.open(segment)),
    collect: (batch) => columns.forEach((column) => column.collect(batch)),
    partials(buckets) {
      const found = new Map(metrics.map((metric, i) => [metric, columns[i].partials(buckets)]));
      return buckets.map((_, i) => ({
        format,
        count: found.get("value_count")?.[i].sum ?? 0,
        min: found.get("min")?.[i].min ?? Infinity,
        max: found.get("max")?.[i].max ?? -Infinity,
        sum: found.get("sum")?.[i].sum ?? 0,
        squares: 0,
      }));
    },
  };
}
