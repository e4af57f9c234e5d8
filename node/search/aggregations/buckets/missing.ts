import { andWindow } from "../../../kernels/bitsets.js";
import type { AggregationType } from "../aggregation.js";
import { ColumnReader } from "../values/column-reader.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import type { Narrow } from "./batch-filter.js";
import { reduceFixed, renderSingle, type FixedPart } from "./fixed-buckets.js";
import { TestedBuckets } from "./tested-buckets.js";

export const missing: AggregationType<FieldParams, FixedPart> = {
  buckets: "one",
  parse: parseFieldParams,

  aggregator(aggregation, job, parent) {
    const reader = new ColumnReader(job, resolveField(job, aggregation.params, "missing", "any"));
    const lacksValue: Narrow = (window, bitset) =>
      reader.values.missing === undefined ? andWindow(bitset, reader.matchMissing(window)) : 0;
    return new TestedBuckets(aggregation, job, parent, 1, (segment) => {
      reader.open(segment);
      return [lacksValue];
    });
  },

  reduce: reduceFixed,
  render: renderSingle,
};
