import type { Json, JsonObject } from "../../../base/json.js";
import type { Numeric } from "../../../mapping/field-type.js";
import { currentBudget, weigh } from "../../query-budget.js";
import type { AggregationType } from "../aggregation.js";
import { geotiles } from "../geo/grids.js";
import { readsScore } from "../values/field-values.js";
import {
  checkComparable,
  commonFormat,
  compareKeys,
  holdsTerms,
  keyJson,
  numberPrinter,
} from "../values/key-format.js";
import type { BucketKey, KeyFormat } from "../values/key-format.js";
import { mergeBuckets, pickBuckets } from "./bucket-list.js";
import { CompositeAggregator } from "./composite-aggregator.js";
import { parseCompositeParams, type CompositeKey, type CompositeParams } from "./composite-params.js";
import type { CompositePart, CompositeSource } from "./composite-params.js";

export const composite: AggregationType<CompositeParams, CompositePart> = {
  buckets: "many",
  parse: parseCompositeParams,
  needsScores: ({ sources }) => sources.some(readsScore),
  aggregator: (aggregation, job, parent) => new CompositeAggregator(aggregation, job, parent),

  reduce(aggregation, parts) {
    const { sources, size } = aggregation.params;
    const formats = sources.map((_, i) => {
      const candidates = parts.map((part) => ({ format: part.formats[i] }));
      const mapped = candidates.map(({ format }) => format).filter(({ unmapped }) => !unmapped);
      checkComparable(aggregation.name, mapped);
      return commonFormat(candidates);
    });
    const identity = (key: CompositeKey): string => JSON.stringify(key.map((value) => value === null || String(value)));
    const lists = parts.map((part) => part.buckets);
    const { buckets } = mergeBuckets(aggregation, lists, identity);
    const order = buckets.keys.map((_, i) => i).sort((a, b) => compare(sources, buckets.keys[a], buckets.keys[b]));
    return { formats, buckets: pickBuckets(buckets, order.slice(0, size)) };
  },

  layout(aggregation, { formats, buckets }) {
    const { sources } = aggregation.params;
    const writers = formats.map((format, i) => keyWriter(format, sources[i]));
    const keyAt = (row: number): JsonObject =>
      Object.fromEntries(
        buckets.keys[row].map((value, i) => [sources[i].name, value === null ? null : writers[i](value)]),
      );
    const rows = buckets.keys.map((_, row) => row);
    const dates = sources.flatMap(({ grouping }, place) =>
      grouping.kind === "date_histogram" ? [{ interval: grouping.interval, place }] : [],
    );
    const namesBytes = weigh(sources.map(({ name }) => name));
    return {
      buckets,
      rows,
      summary: rows.length > 0 ? { after_key: keyAt(rows.length - 1) } : undefined,
      head(row) {
        currentBudget().build(namesBytes + weigh(buckets.keys[row]));
        return { key: keyAt(row), doc_count: buckets.counts[row] };
      },
      label(row) {
        const pairs = Object.entries(keyAt(row)).map(([name, value]) => `${name}=${value as string}`);
        return `{${pairs.join(", ")}}`;
      },
      period:
        dates.length === 1 ? (row) => ({ ...dates[0], start: Number(buckets.keys[row][dates[0].place]) }) : undefined,
    };
  },
};

function compare(sources: readonly CompositeSource[], a: CompositeKey, b: CompositeKey): number {
  for (const [i, { descending, missingBucket }] of sources.entries()) {
    const [x, y] = [a[i], b[i]];
    if (x === y) continue;
    if (x === null || y === null) return (x === null) === (missingBucket === "first") ? -1 : 1;
    const order = descending ? compareKeys(y, x) : compareKeys(x, y);
    if (order !== 0) return order;
  }
  return 0;
}

/** Writes a key in the form that `after` reads. */
function keyWriter(format: KeyFormat, { grouping }: CompositeSource): (key: BucketKey) => Json {
  if (grouping.kind === "geotile_grid") return (key) => geotiles.name(key as Numeric, grouping.precision);
  if (format.family === "boolean") return (key) => key !== 0;
  const print = format.pattern === undefined || holdsTerms(format) ? undefined : numberPrinter(format);
  return (key) => (print && typeof key !== "string" ? print(key) : keyJson(format, key));
}
