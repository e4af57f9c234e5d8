import { f64, i32 } from "../../../kernels/heap.js";
import type { AggregationType } from "../aggregation.js";
import { BucketArray } from "../bucket-array.js";
import type { ValuesConsumer } from "../values/column-reader.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import { readerFor } from "../values/reader-for.js";
import { preAggregated } from "./pre-aggregated.js";

interface CountPart {
  readonly value: number;
}

export const valueCount: AggregationType<FieldParams, CountPart> = {
  buckets: "none",
  parse: (fields) => parseFieldParams(fields),

  aggregator(aggregation, job) {
    const { params } = aggregation;
    const summed = preAggregated(aggregation, job);
    if (summed)
      return { ...summed, partials: (buckets) => summed.partials(buckets).map(({ count }) => ({ value: count })) };
    // Every document has one id, as it has one index; ids have no column to read.
    const field = params.field === "_id" ? "_index" : params.field;
    const reader = readerFor(job, resolveField(job, { ...params, field }, "value_count", "any"));
    const counts = new BucketArray(job, 8);
    const add: ValuesConsumer = ({ docs, buckets, bucket }) => {
      const first = counts.address >> 3;
      if (buckets === 0) f64[first + bucket] += docs.count;
      else for (let i = 0; i < docs.count; i++) f64[first + i32[(buckets >> 2) + i]]++;
    };
    return {
      open: (segment) => reader.open(segment),
      collect(batch) {
        const { window, whole } = batch.docs;
        const { column, values } = reader;
        counts.reserve(batch.limit);
        if (batch.buckets === 0 && whole && column && values.missing === undefined) {
          f64[counts.at(batch.bucket) >> 3] += column.valueCounts[window];
        } else if (reader.isFull(window) && !reader.hasSeveral(window)) add(batch, 0);
        else reader.read(batch, add);
      },
      partials: (buckets) => buckets.map((bucket) => ({ value: f64[counts.at(bucket) >> 3] })),
    };
  },

  reduce: (_, parts) => ({ value: parts.reduce((sum, { value }) => sum + value, 0) }),
  render: (_, { value }) => ({ value }),
  metric: (_, key) => ((key ?? "value") === "value" ? ({ value }) => value : undefined),
};
