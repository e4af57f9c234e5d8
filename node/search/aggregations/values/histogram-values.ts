import { parseJson, type JsonObject } from "../../../base/json.js";
import type { FieldType } from "../../../mapping/field-type.js";
import { readHistogram } from "../../../mapping/types/histogram.js";
import { unlessRefused } from "../../../mapping/mapping-errors.js";
import { fieldValues } from "../../fetch/source-values.js";
import type { ShardJob } from "../shard-job.js";
import type { DocumentValues } from "./value-source.js";

const IGNORE_COUNTS = ["min", "max"];
const USE_COUNTS = ["sum", "avg", "value_count", "percentiles", "percentile_ranks", "boxplot"];
/** A value in this list, and in the batch that it is copied to. */
const VALUE_BYTES = 32;

/** A `histogram` field's values, each as often as it was counted. Nothing for other fields, or other aggregations. */
export function histogramValues(
  job: ShardJob,
  field: FieldType | undefined,
  aggregation: string,
): DocumentValues | undefined {
  if (field?.type !== "histogram" || field.nestedPath !== undefined) return undefined;
  const mostRepeats = USE_COUNTS.includes(aggregation) ? Infinity : 1;
  if (mostRepeats === 1 && !IGNORE_COUNTS.includes(aggregation)) return undefined;
  return ({ segment, doc }) => {
    const { segment: stored } = job.context.reader.segments[segment];
    if (!stored.column(field.path) || !isRoot(stored.roots(), doc)) return [];
    const bins = fieldValues(parseJson(stored.document(doc).source) as JsonObject, field)
      .flatMap((json) => unlessRefused(() => readHistogram(json, field.path)) ?? [])
      .map(({ value, count }) => ({ value, count: Math.min(count, mostRepeats) }))
      .sort((a, b) => a.value - b.value);
    job.budget.expect(VALUE_BYTES * bins.reduce((total, { count }) => total + count, 0));
    return bins.flatMap(({ value, count }) => new Array<number>(count).fill(value));
  };
}

function isRoot(roots: Uint8Array | undefined, doc: number): boolean {
  return !roots || ((roots[doc >> 3] >> (doc & 7)) & 1) === 1;
}
