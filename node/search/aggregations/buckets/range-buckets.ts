import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { WINDOW_BYTES } from "../../../engine/segment/segment.js";
import { andWindow, orWindow } from "../../../kernels/bitsets.js";
import type { Numeric } from "../../../mapping/field-type.js";
import type { BoundAggregation, Parent } from "../aggregation.js";
import type { ShardJob } from "../shard-job.js";
import type { ColumnReader } from "../values/column-reader.js";
import { ComputedReader } from "../values/computed-reader.js";
import type { BucketKey } from "../values/key-format.js";
import { TestedBuckets } from "./tested-buckets.js";

/** `from` is included and `to` is not. Nothing stands for an open end. */
export interface Span<Bound> {
  readonly from: Bound | undefined;
  readonly to: Bound | undefined;
}

export function parseRanges<Range>(fields: JsonFields, parseRange: (range: JsonFields) => Range): Range[] {
  const ranges = (fields.list("ranges") ?? []).map((json) => {
    const range = new JsonFields(json, "ranges", fields.fail);
    const parsed = parseRange(range);
    range.finish();
    return parsed;
  });
  if (ranges.length === 0) throw illegalArgument(`No [ranges] specified for the [${fields.owner}] aggregation`);
  return ranges;
}

/** `inColumn` gives the least and greatest value of the reader's open column that lie in a span. */
export function rangeBuckets<Bound extends BucketKey>(
  aggregation: BoundAggregation,
  job: ShardJob,
  parent: Parent,
  reader: ColumnReader,
  spans: readonly Span<Bound>[],
  inColumn: (span: Span<Bound>) => readonly [Numeric, Numeric],
): TestedBuckets {
  const { missing } = reader.values;
  const inRange = job.take(WINDOW_BYTES);
  return new TestedBuckets(aggregation, job, parent, spans.length, (segment) => {
    reader.open(segment);
    return spans.map((span) => {
      const { from, to } = span;
      const holds = (value: BucketKey): boolean => (from ?? value) <= value && (to === undefined || value < to);
      if (reader instanceof ComputedReader) {
        return (window, bitset, scores) => reader.narrow(window, bitset, scores, (values) => values.some(holds));
      }
      const [min, max] = inColumn(span);
      const holdsMissing = missing !== undefined && holds(missing);
      return (window, bitset) => {
        reader.matchRange(window, min, max, inRange);
        if (holdsMissing) orWindow(inRange, reader.matchMissing(window));
        return andWindow(bitset, inRange);
      };
    });
  });
}
