import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { Json } from "../../base/json.js";
import { SUMMARY_METRICS, type NumberFieldType, type SummaryMetric } from "../field-type.js";
import { unlessRefused } from "../mapping-errors.js";
import { asWritten } from "./column-mappers.js";
import type { FieldKind } from "./field-kind.js";
import { double } from "./float.js";
import { COMMON_PARAMETERS, IGNORE_MALFORMED, metricKind, type Parameter } from "./parameters.js";

/** Keeps the columns of the metrics apart from any field that a user would name. */
const PART_SEPARATOR = "\x01";

const METRICS: Parameter = {
  read(fields, name) {
    const metrics = fields.strings(name) ?? [];
    if (metrics.length === 0) throw fields.fail(`Property [${name}] is required for field [${fields.owner}].`);
    const unknown = metrics.find((metric) => !SUMMARY_METRICS.includes(metric as SummaryMetric));
    if (unknown !== undefined) throw fields.fail(`Metric [${unknown}] is not supported.`);
    return SUMMARY_METRICS.filter((metric) => metrics.includes(metric));
  },
};

const DEFAULT_METRIC: Parameter = {
  read(fields, name) {
    const metrics = fields.strings("metrics") ?? [];
    const metric = fields.string(name) ?? (metrics.length === 1 ? metrics[0] : undefined);
    if (metric === undefined) throw fields.fail(`Property [${name}] is required for field [${fields.owner}].`);
    if (metrics.includes(metric)) return metric;
    throw fields.fail(`Default metric [${metric}] is not defined in the metrics of field [${fields.owner}].`);
  },
};

/** A summary of many numbers, with a column for each metric. The field's own is that of `default_metric`. */
export const aggregateMetricDouble: FieldKind = {
  parameters: {
    metrics: METRICS,
    default_metric: DEFAULT_METRIC,
    time_series_metric: metricKind("gauge"),
    ignore_malformed: IGNORE_MALFORMED,
    meta: COMMON_PARAMETERS.meta,
  },
  takes: "objects",
  build(context) {
    const { common, definition } = context;
    const metrics = definition.metrics as SummaryMetric[];
    const shown = metrics.indexOf(definition.default_metric as SummaryMetric);
    const plain = double.build(context).type as NumberFieldType;
    const parts = metrics.map((metric, i) =>
      i === shown ? plain : { ...plain, path: common.path + PART_SEPARATOR + metric },
    );
    const type: NumberFieldType = {
      ...plain,
      parts: Object.fromEntries(metrics.map((metric, i) => [metric, parts[i]])),
      presenter: asWritten(common),
      fromSource: (json) => unlessRefused(() => readSummary(json, metrics, common.path)[shown]),
    };
    return {
      type,
      index({ json }, into) {
        readSummary(json, metrics, common.path).forEach((value, i) => into.addNumber(parts[i], value));
        return true;
      },
    };
  },
};

function readSummary(json: Json, metrics: readonly SummaryMetric[], path: string): number[] {
  const fields = new JsonFields(json, path, illegalArgument);
  const unknown = Object.keys(fields.source).find((key) => !metrics.includes(key as SummaryMetric));
  if (unknown !== undefined)
    throw illegalArgument(`Aggregate metric [${unknown}] does not exist in the mapping of field [${path}]`);
  return metrics.map((metric) => {
    const value = fields.number(metric);
    if (value === undefined)
      throw illegalArgument(`Aggregate metric field [${path}] must contain all metrics [${metrics.join(", ")}]`);
    if (!Number.isFinite(value))
      throw illegalArgument(`Aggregate metric [${metric}] of field [${path}] must be finite`);
    if (metric === "value_count" && !(Number.isSafeInteger(value) && value >= 0)) {
      throw illegalArgument(
        `Aggregate metric [value_count] of field [${path}] cannot be a negative number or a fraction`,
      );
    }
    return value + 0;
  });
}
