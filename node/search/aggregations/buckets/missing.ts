import { andWindow } from "../../../kernels/bitsets.js";
import type { AggregationType } from "../aggregation.js";
import type { ColumnReader } from "../values/column-reader.js";
import { ComputedReader } from "../values/computed-reader.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import { readerFor } from "../values/reader-for.js";
import type { Narrow } from "./batch-filter.js";
import { reduceFixed, singleLayout, type FixedPart } from "./fixed-buckets.js";
import { TestedBuckets } from "./tested-buckets.js";

export const missing: AggregationType<FieldParams, FixedPart> = {
  buckets: "one",
  parse: (fields) => parseFieldParams(fields),

  aggregator(aggregation, job, parent) {
    const reader = readerFor(job, resolveField(job, aggregation.params, "missing", "any"));
    return new TestedBuckets(aggregation, job, parent, 1, (segment) => {
      reader.open(segment);
      return [lacksValue(reader)];
    });
  },

  reduce: reduceFixed,
  layout: singleLayout,
};

export function lacksValue(reader: ColumnReader): Narrow {
  if (reader.values.missing !== undefined) return () => 0;
  if (!(reader instanceof ComputedReader)) return (window, bitset) => andWindow(bitset, reader.matchMissing(window));
  return (window, bitset, scores) => reader.narrow(window, bitset, scores, ({ length }) => length === 0);
}
