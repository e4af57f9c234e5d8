import { andWindow } from "../../../kernels/bitsets.js";
import type { AggregationType } from "../aggregation.js";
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
    const lacksValue: Narrow = (window, bitset) =>
      reader.values.missing === undefined ? andWindow(bitset, reader.matchMissing(window)) : 0;
    return new TestedBuckets(aggregation, job, parent, 1, (segment) => {
      reader.open(segment);
      return [lacksValue];
    });
  },

  reduce: reduceFixed,
  layout: singleLayout,
};
