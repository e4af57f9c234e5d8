import type { Numeric, Scalar } from "../../../mapping/field-type.js";
import { scalarOption } from "../../query/parse-options.js";
import type { AggregationType, Aggregator } from "../aggregation.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import {
  canonicalInteger,
  compareKeys,
  doubleText,
  numberPrinter,
  parseNumber,
  type KeyFormat,
} from "../values/key-format.js";
import { readerFor } from "../values/reader-for.js";
import type { FieldValues } from "../values/value-source.js";
import { reduceFixed, labelledLayout, type FixedPart, type Label } from "./fixed-buckets.js";
import { parseRanges, rangeBuckets, type Span } from "./range-buckets.js";

interface RangeParams extends FieldParams {
  readonly ranges: readonly (Span<Scalar> & { readonly key: string | undefined })[];
  readonly keyed: boolean;
}

interface RangePart extends FixedPart {
  readonly format: KeyFormat;
  /** The ranges of the request, read with that format. */
  readonly spans: readonly Span<Numeric>[];
}

export const range = rangeType("number");
export const dateRange = rangeType("date");

function rangeType(accepted: "number" | "date"): AggregationType<RangeParams, RangePart> {
  return {
    buckets: "many",

    parse: (fields) => ({
      ...parseFieldParams(fields),
      keyed: fields.boolean("keyed") ?? false,
      ranges: parseRanges(fields, (one) => ({
        key: one.string("key"),
        from: scalarOption(one, "from"),
        to: scalarOption(one, "to"),
      })),
    }),

    aggregator(aggregation, job, parent): Aggregator<RangePart> {
      const { params, typeName } = aggregation;
      const values = resolveField(job, params, typeName, accepted);
      const { format } = values;
      const read = (bound: Scalar | undefined): Numeric | undefined =>
        bound === undefined ? undefined : parseNumber(format, bound, job.context.now);
      const spans = params.ranges.map(({ from, to }) => ({ from: read(from), to: read(to) }));
      const reader = readerFor(job, values);
      const buckets = rangeBuckets(aggregation, job, parent, reader, spans, (span) => storedRange(values, span));
      return {
        open: (segment) => buckets.open(segment),
        collect: (batch) => buckets.collect(batch),
        close: () => buckets.close(),
        partials: (parents) => buckets.partials(parents).map((part) => ({ ...part, format, spans })),
      };
    },

    reduce(aggregation, parts) {
      const { format, spans } = parts.find((part) => !part.format.unmapped) ?? parts[0];
      return { ...reduceFixed(aggregation, parts), format, spans };
    },

    layout: (aggregation, part) => labelledLayout(part, labels(aggregation.params, part), aggregation.params.keyed),
  };
}

function storedRange({ type, format }: FieldValues, { from, to }: Span<Numeric>): readonly [Numeric, Numeric] {
  if (type?.storage === "number" && format.family === "float") {
    // The field rounds the bounds as it rounded the values.
    return type.range({ from, to, includeFrom: true, includeTo: false }, { now: 0 }) ?? [1, 0];
  }
  const ceiling = (bound: Numeric): bigint => (typeof bound === "bigint" ? bound : BigInt(Math.ceil(bound)));
  return [
    from === undefined ? -Infinity : canonicalInteger(ceiling(from)),
    to === undefined ? Infinity : canonicalInteger(ceiling(to) - 1n),
  ];
}

function labels({ ranges }: RangeParams, { format, spans }: RangePart): Label[] {
  const print = numberPrinter(format);
  const text = (bound: Numeric | undefined): string => (bound === undefined ? "*" : (print ?? doubleText)(bound));
  const end = (name: string, bound: Numeric | undefined): Label["details"] =>
    bound === undefined ? {} : { [name]: Number(bound), ...(print && { [`${name}_as_string`]: print(bound) }) };
  return spans
    .map((span, place) => ({ ...span, place }))
    .sort(
      (a, b) =>
        compareKeys(a.from ?? -Infinity, b.from ?? -Infinity) || compareKeys(a.to ?? Infinity, b.to ?? Infinity),
    )
    .map(({ place, from, to }) => ({
      place,
      key: ranges[place].key ?? `${text(from)}-${text(to)}`,
      details: { ...end("from", from), ...end("to", to) },
    }));
}
