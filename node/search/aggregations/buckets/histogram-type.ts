/** What `histogram` and `date_histogram` have in common, which is all but how they cut the line and read bounds. */
import { checkpoint } from "../../../base/checkpoint.js";
import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Scalar } from "../../../mapping/field-type.js";
import { currentBudget } from "../../query-budget.js";
import { scalarOption } from "../../query/parse-options.js";
import { NO_BUCKET, type Aggregator, type BoundAggregation, type BucketType } from "../aggregation.js";
import type { BucketJson, Layout, Parent, Period, Rendering } from "../aggregation.js";
import type { StoredPart } from "../packed-part.js";
import type { ShardJob } from "../shard-job.js";
import { reduceParts, Siblings } from "../siblings.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import { doubleText, numberPrinter, parseNumber, type KeyFormat } from "../values/key-format.js";
import type { KeysConsumer } from "../values/key-source.js";
import { roundedKeys } from "../values/number-keys.js";
import { rangeField, rangeValues } from "../values/range-values.js";
import { readerFor } from "../values/reader-for.js";
import type { Rounding } from "../values/rounding.js";
import { mergeBuckets, splitBuckets, type BucketList } from "./bucket-list.js";
import { bucketComparator, metricPaths, orderableList, parseOrder, type BucketOrder } from "./bucket-order.js";
import { BucketTable } from "./bucket-table.js";
import { dateBucketsJson } from "./date-buckets-json.js";

interface Bounds<Bound> {
  readonly min: Bound | undefined;
  readonly max: Bound | undefined;
}

/** One way to cut the line. `Interval` is plain data. */
export interface Scale<Interval> {
  readonly accepted: "number" | "date";
  parse(fields: JsonFields): Interval;
  rounding(interval: Interval): Rounding;
  /** The start of the bucket that an extended bound asks for. */
  extendedTo(interval: Interval, bound: number): number;
  /** Whether the bucket with this start lies within the hard bounds, whose open ends are infinite. */
  within(interval: Interval, min: number, max: number): (start: number) => boolean;
  period?(interval: Interval, start: number): Period;
}

export interface HistogramParams<Interval> extends FieldParams {
  readonly interval: Interval;
  readonly minDocCount: number;
  readonly extendedBounds: Bounds<Scalar>;
  readonly hardBounds: Bounds<Scalar>;
  readonly order: BucketOrder;
  readonly keyed: boolean;
}

export interface HistogramPart {
  readonly format: KeyFormat;
  readonly buckets: BucketList<number>;
  /** The starts of the buckets that the extended bounds ask for. */
  readonly extended: Bounds<number>;
  /** Each sub-aggregation's result for no documents. */
  readonly empty: readonly StoredPart[];
}

type Histogram<Interval> = BoundAggregation<HistogramParams<Interval>>;

/** A bucket's place in the lists that fill the gaps. */
const FILLED_BYTES = 56;

export function histogramType<Interval>(scale: Scale<Interval>): BucketType<HistogramParams<Interval>, HistogramPart> {
  return {
    buckets: "many",

    parse(fields, { name }) {
      const minDocCount = fields.integer("min_doc_count") ?? 0;
      if (minDocCount < 0) {
        throw illegalArgument(
          `[min_doc_count] must be greater than or equal to 0. Found [${minDocCount}] in [${name}]`,
        );
      }
      return Object.assign(parseFieldParams(fields), {
        interval: scale.parse(fields),
        minDocCount,
        extendedBounds: parseBounds(fields, "extended_bounds"),
        hardBounds: parseBounds(fields, "hard_bounds"),
        order: parseOrder(fields, []),
        keyed: fields.boolean("keyed") ?? false,
      });
    },

    aggregator: (aggregation, job, parent) => histogramAggregator(scale, aggregation, job, parent),

    reduce(aggregation, parts) {
      const { format, extended } = parts.find((part) => !part.format.unmapped) ?? parts[0];
      const lists = parts.map((part) => part.buckets);
      const empty = aggregation.children.map((child, c) =>
        reduceParts(
          child,
          parts.map((part) => part.empty[c]),
        ),
      );
      return { format, extended, empty, buckets: mergeBuckets(aggregation, lists).buckets };
    },

    layout: (aggregation, part, rendering) => layOut(scale, aggregation, part, rendering),
  };
}

function parseBounds(fields: JsonFields, key: string): Bounds<Scalar> {
  const bounds = new JsonFields(fields.any(key) ?? {}, key, fields.fail);
  const parsed = { min: scalarOption(bounds, "min"), max: scalarOption(bounds, "max") };
  bounds.finish();
  return parsed;
}

function resolveBounds(name: string, { min, max }: Bounds<Scalar>, format: KeyFormat, now: number): Bounds<number> {
  const [low, high] = [min, max].map((bound) =>
    bound === undefined || typeof bound === "number" ? bound : Number(parseNumber(format, bound, now)),
  );
  if (low !== undefined && high !== undefined && low > high) {
    throw illegalArgument(`[${name}.min][${low}] cannot be greater than [${name}.max][${high}]`);
  }
  return { min: low, max: high };
}

function histogramAggregator<Interval>(
  scale: Scale<Interval>,
  aggregation: Histogram<Interval>,
  job: ShardJob,
  parent: Parent,
): Aggregator<HistogramPart> {
  const { params, typeName } = aggregation;
  metricPaths(aggregation, params.order);
  const ranges = rangeField(job, params, scale.accepted);
  const plain = ranges && { ...params, field: undefined, format: params.format ?? ranges.datePattern };
  const values = resolveField(job, plain ?? params, typeName, scale.accepted);
  const format = ranges ? { ...values.format, unmapped: false } : values.format;
  const soft = resolveBounds("extended_bounds", params.extendedBounds, format, job.context.now);
  const { min = -Infinity, max = Infinity } = resolveBounds("hard_bounds", params.hardBounds, format, job.context.now);
  if ((soft.min ?? min) < min || (soft.max ?? max) > max) {
    throw illegalArgument(`Extended bounds have to be inside hard bounds, hard bounds: [${min}--${max}]`);
  }
  const [first, last] = [soft.min, soft.max].map((bound) =>
    bound === undefined ? undefined : scale.extendedTo(params.interval, bound),
  );
  // Ranges are cut to the bounds instead.
  const isWithin =
    ranges || (min === -Infinity && max === Infinity) ? () => true : scale.within(params.interval, min, max);
  const rounding = scale.rounding(params.interval);

  const source = roundedKeys(
    job,
    readerFor(job, ranges ? { ...values, compute: rangeValues(job, ranges, rounding, min, max) } : values),
    rounding,
  );
  const table = new BucketTable(job, parent.bucketLimit, source.size, aggregation.children.length > 0);
  const children = new Siblings(aggregation.children, job, { ...parent, bucketLimit: table.bucketLimit });
  const count: KeysConsumer = (entries, keys, key) => children.collect(table.add(table.assign(entries, keys, key)));
  const startOf = (bucket: number): number => Number(source.rank(table.key(bucket)));
  const least = parent.isFinal ? params.minDocCount : 0;

  return {
    open(segment) {
      if (!source.open(segment)) return false;
      children.open(segment);
      return true;
    },
    collect: (batch) => source.read(batch, count),
    close: () => children.close(),

    partials(parents) {
      const all: number[] = [];
      const keys: number[] = [];
      const sizes = table.countedIn(parents).map((buckets) => {
        job.addBuckets(buckets.length);
        const before = all.length;
        for (const bucket of buckets) {
          const start = startOf(bucket);
          if (table.count(bucket) < least || !isWithin(start)) continue;
          all.push(bucket);
          keys.push(start);
        }
        return all.length - before;
      });
      const parts = children.partials(all.concat(NO_BUCKET));
      const empty = parts.map((list) => list.pop()!);
      const list = { keys, counts: all.map((bucket) => table.count(bucket)), children: parts };
      return splitBuckets(list, sizes).map((buckets) => ({
        format,
        buckets,
        extended: { min: first, max: last },
        empty,
      }));
    },
  };
}

function layOut<Interval>(
  scale: Scale<Interval>,
  aggregation: Histogram<Interval>,
  part: HistogramPart,
  rendering: Rendering,
): Layout {
  const { interval, minDocCount, order, keyed } = aggregation.params;
  const rounding = scale.rounding(interval);
  const list = minDocCount === 0 ? withGapsFilled(part, rounding, rendering) : part.buckets;
  let buckets = list;
  const rows: number[] = [];
  for (let i = 0; i < list.counts.length; i++) if (list.counts[i] >= minDocCount) rows.push(i);
  const isInOrder = order[0].by === "_key" && !order[0].descending && isAscending(list.keys);
  if (!isInOrder) rows.sort(bucketComparator(aggregation, order, orderableList(list)));
  const print = numberPrinter(part.format);
  const name = print ?? (scale.accepted === "date" ? String : doubleText);
  let grown: { keys: number[]; counts: number[]; children: StoredPart[][] } | undefined;
  const layout: Omit<Layout, "buckets"> & { buckets: Layout["buckets"] } = {
    buckets,
    rows,
    keyed,
    head(i): BucketJson {
      const [key, count] = [buckets.keys[i], buckets.counts[i]];
      return print ? { key_as_string: print(key), key, doc_count: count } : { key, doc_count: count };
    },
    headsJson: (shown) => dateBucketsJson(part.format, buckets, shown),
    label: (i) => name(buckets.keys[i]),
    period: scale.period && ((i) => scale.period!(interval, buckets.keys[i])),
    append(i) {
      currentBudget().build(FILLED_BYTES + 8 * part.empty.length);
      grown ??= { keys: [...list.keys], counts: [...list.counts], children: list.children.map((parts) => [...parts]) };
      layout.buckets = buckets = grown;
      grown.children.forEach((parts, c) => parts.push(part.empty[c]));
      grown.counts.push(0);
      return grown.keys.push(rounding.next(grown.keys[i])) - 1;
    },
  };
  return layout;
}

function isAscending(keys: readonly number[]): boolean {
  for (let i = 1; i < keys.length; i++) if (keys[i - 1] > keys[i]) return false;
  return true;
}

/** Every bucket from the first to the last, ascending. */
function withGapsFilled(
  { buckets, extended, empty }: HistogramPart,
  rounding: Rounding,
  rendering: Rendering,
): BucketList<number> {
  const present = buckets.keys.map((_, i) => i);
  if (!isAscending(buckets.keys)) present.sort((a, b) => buckets.keys[a] - buckets.keys[b]);
  const keyAt = (place: number): number => (place < present.length ? buckets.keys[present[place]] : Infinity);
  const first = Math.min(extended.min ?? Infinity, keyAt(0));
  const last = Math.max(extended.max ?? -Infinity, buckets.keys[present.at(-1)!] ?? -Infinity);
  const count = first < last ? Math.floor((last - first) / rounding.interval) : 0;
  rendering.writer.expect(count);
  currentBudget().build(count * (FILLED_BYTES + 8 * buckets.children.length));
  const keys: number[] = [];
  const sources: number[] = [];
  let next = 0;
  for (let key = first; key <= last;) {
    checkpoint();
    keys.push(key);
    sources.push(keyAt(next) === key ? present[next++] : -1);
    const following = rounding.next(key);
    // Where doubles are further apart than the interval, there is nothing between two buckets.
    key = Math.min(following > key ? following : Infinity, keyAt(next));
  }
  return {
    keys,
    counts: sources.map((i) => (i < 0 ? 0 : buckets.counts[i])),
    children: buckets.children.map((parts, c) => sources.map((i) => (i < 0 ? empty[c] : parts[i]))),
  };
}
