import { own, type Json, type JsonObject } from "../../../base/json.js";
import type { AggregationType } from "../aggregation.js";
import { parseFieldParams, type FieldParams } from "../values/field-values.js";
import { numberPrinter, type KeyFormat } from "../values/key-format.js";
import { preAggregated } from "./pre-aggregated.js";
import { reduceSummaries, SummaryAggregator, type Need, type SummaryPart } from "./summary.js";

type Reading = (part: SummaryPart) => number;

export const STATS: Readonly<Record<string, Reading>> = {
  count: ({ count }) => count,
  min: (part) => part.min,
  max: (part) => part.max,
  avg: (part) => part.sum / part.count,
  sum: (part) => part.sum,
};

export const min = singleValue("min", STATS.min, (part) => part.min !== Infinity);
export const max = singleValue("max", STATS.max, (part) => part.max !== -Infinity);
export const avg = singleValue("sum", STATS.avg, (part) => part.count > 0);
export const sum = singleValue("sum", STATS.sum, () => true);

export const stats: AggregationType<FieldParams, SummaryPart> = {
  buckets: "none",
  parse: (fields) => parseFieldParams(fields),
  aggregator: (aggregation, job) =>
    preAggregated(aggregation, job) ?? new SummaryAggregator(aggregation, job, ["min", "max", "sum"]),
  reduce: reduceSummaries,
  render: (_, part) => renderStats(part),
  metric: (_, key) => own(STATS, key ?? ""),
};

export function renderStats(part: SummaryPart): JsonObject {
  const { count, format } = part;
  if (count === 0) return { count, min: null, max: null, avg: null, sum: 0 };
  const values = { min: part.min, max: part.max, avg: part.sum / count, sum: part.sum };
  return { count, ...asJson(values), ...asStrings(values, format) };
}

/** JSON has no infinity, so a sum that overflowed is written as Java writes it. */
export function numberJson(value: number): Json {
  return Number.isFinite(value) ? value : String(value);
}

export function asJson(values: Readonly<Record<string, number>>): JsonObject {
  if (Object.values(values).every(Number.isFinite)) return values;
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, numberJson(value)]));
}

/** The `_as_string` twin of each value, if the format has any. */
export function asStrings(
  values: Readonly<Record<string, number>>,
  format: KeyFormat,
  suffix = "_as_string",
): JsonObject | undefined {
  const print = numberPrinter(format);
  if (!print) return undefined;
  const text = (value: number): string => (Number.isFinite(value) ? print(value) : String(value));
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name + suffix, text(value)]));
}

function singleValue(
  need: Need,
  read: Reading,
  exists: (part: SummaryPart) => boolean,
): AggregationType<FieldParams, SummaryPart> {
  return {
    buckets: "none",
    parse: (fields) => parseFieldParams(fields),
    aggregator: (aggregation, job) =>
      preAggregated(aggregation, job) ?? new SummaryAggregator(aggregation, job, [need]),
    reduce: reduceSummaries,
    render(_, part) {
      if (!exists(part)) return { value: null };
      const value = read(part);
      return { value: numberJson(value), ...asStrings({ value }, part.format) };
    },
    metric: (_, key) => ((key ?? "value") === "value" ? read : undefined),
  };
}
