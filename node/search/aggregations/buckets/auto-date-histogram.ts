/**
 * A shard first finds the span of its dates, and then runs a date histogram in the finest unit that could be shown.
 * Partials are joined in the coarsest of their units, and at the end neighbours are grouped.
 */
import { illegalArgument } from "../../../base/errors.js";
import { f64, i32 } from "../../../kernels/heap.js";
import type { RoundingOptions } from "../../../mapping/dates/rounding.js";
import {
  NO_BUCKET,
  type AggregationType,
  type Aggregator,
  type BoundAggregation,
  type Parent,
} from "../aggregation.js";
import { BucketArray } from "../bucket-array.js";
import type { ShardJob } from "../shard-job.js";
import { needsScores } from "../siblings.js";
import type { ValuesConsumer } from "../values/column-reader.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import { readerFor } from "../values/reader-for.js";
import type { Rounding } from "../values/rounding.js";
import { dateHistogram, dateScale } from "./date-histogram.js";
import { histogramType, type HistogramParams, type HistogramPart } from "./histogram-type.js";
import { Recording, Winners } from "./recording.js";

interface AutoParams extends FieldParams {
  readonly target: number;
  /** An index into `LADDER`, as every unit here is. */
  readonly leastUnit: number;
}

interface AutoPart extends HistogramPart {
  readonly unit: number;
}

type Auto = BoundAggregation<AutoParams>;

const LADDER = [
  { name: "second", letter: "s", multiples: [1, 5, 10, 30] },
  { name: "minute", letter: "m", multiples: [1, 5, 10, 30] },
  { name: "hour", letter: "h", multiples: [1, 3, 12] },
  { name: "day", letter: "d", multiples: [1, 7] },
  { name: "month", letter: "M", multiples: [1, 3] },
  { name: "year", letter: "y", multiples: [1, 5, 10, 20, 50, 100] },
] as const;
const OPEN = { min: undefined, max: undefined };

export const autoDateHistogram: AggregationType<AutoParams, AutoPart> = {
  buckets: "many",

  parse(fields, { name }) {
    const target = fields.integer("buckets") ?? 10;
    if (target < 1) throw illegalArgument(`buckets must be greater than 0 for [${name}]`);
    const names = LADDER.map((unit) => unit.name);
    const least = fields.choice("minimum_interval", names) ?? "second";
    return { ...parseFieldParams(fields), target, leastUnit: names.indexOf(least) };
  },

  aggregator: autoAggregator,

  reduce(aggregation, parts) {
    const starts = parts.flatMap(({ buckets }) => buckets.keys);
    const coarsest = parts.reduce((most, part) => Math.max(most, part.unit), 0);
    const unit = unitFor(aggregation.params, coarsest, ...extremes(starts));
    const rounding = roundingIn(aggregation.params, unit);
    const rounded = parts.map((part) => (part.unit === unit ? part : rekeyed(part, (key) => rounding.round(key))));
    return { ...dateHistogram.reduce(asHistogram(aggregation, unit), rounded), unit };
  },

  layout(aggregation, part, rendering) {
    const { letter, multiples } = LADDER[part.unit];
    const rounding = roundingIn(aggregation.params, part.unit);
    const [first, last] = extremes(part.buckets.keys);
    const count = first <= last ? stepsBetween(rounding, first, last) + 1 : 0;
    const multiple = multiples.find((one) => count <= one * aggregation.params.target) ?? multiples.at(-1)!;
    const onwards = (start: number, steps: number): number =>
      steps === 0 ? start : rounding.round(start + (steps + 0.5) * rounding.interval);
    const groupOf = (key: number): number => {
      const steps = stepsBetween(rounding, first, key);
      return onwards(first, steps - (steps % multiple));
    };
    const next = (start: number): number => groupOf(onwards(start, multiple));
    const grouped = histogramType({
      ...dateScale,
      rounding: () =>
        multiple === 1 ? rounding : { round: groupOf, next, interval: multiple * rounding.interval, origin: undefined },
    });
    const histogram = asHistogram(aggregation, part.unit);
    const joined = multiple === 1 ? part : grouped.reduce(histogram, [rekeyed(part, groupOf)]);
    return Object.assign(grouped.layout(histogram, joined, rendering), {
      summary: { interval: `${multiple}${letter}` },
    });
  },
};

function autoAggregator(aggregation: Auto, job: ShardJob, parent: Parent): Aggregator<AutoPart> {
  const { params, typeName } = aggregation;
  const reader = readerFor(job, resolveField(job, params, typeName, "date"));
  const recording = new Recording(job, needsScores([aggregation]));
  const spans = new BucketArray(job, 16, [Infinity, -Infinity]);
  const widen: ValuesConsumer = ({ docs: { count }, buckets, bucket }, indexes) => {
    const values = reader.doubles(indexes, count) >> 3;
    for (let i = 0; i < count; i++) {
      const at = (spans.address >> 3) + 2 * (buckets === 0 ? bucket : i32[(buckets >> 2) + i]);
      if (f64[values + i] < f64[at]) f64[at] = f64[values + i];
      if (f64[values + i] > f64[at + 1]) f64[at + 1] = f64[values + i];
    }
  };

  const histogramsOf = (parents: readonly number[], unit: number): HistogramPart[] => {
    const real = parents.filter((bucket) => bucket !== NO_BUCKET);
    const inner = { ...parent, bucketLimit: real.length, isFinal: false };
    const histogram = dateHistogram.aggregator(asHistogram(aggregation, unit), job, inner);
    const winners = new Winners(real, job.perEntry(8));
    recording.replay({
      open: (segment) => real.length > 0 && histogram.open(segment),
      collect(batch) {
        const selected = winners.select(batch);
        if (selected) histogram.collect(selected);
      },
      close: () => histogram.close?.(),
    });
    let next = 0;
    return histogram.partials(parents.map((bucket) => (bucket === NO_BUCKET ? bucket : next++)));
  };

  return {
    open: (segment) => reader.open(segment),
    collect(batch) {
      recording.add(reader.segment, batch);
      spans.reserve(batch.limit);
      reader.read(batch, widen);
    },
    partials(parents) {
      const units = parents.map((bucket) => {
        const at = spans.at(bucket) >> 3;
        return unitFor(params, params.leastUnit, f64[at], f64[at + 1]);
      });
      const parts = new Array<AutoPart>(parents.length);
      for (const unit of new Set(units)) {
        const places = units.flatMap((own, i) => (own === unit ? [i] : []));
        const some = places.map((i) => parents[i]);
        histogramsOf(some, unit).forEach((part, i) => (parts[places[i]] = { ...part, unit }));
      }
      return parts;
    },
  };
}

/** The finest unit from `least` on in which the span can be grouped into the buckets that were asked for. */
function unitFor(params: AutoParams, least: number, min: number, max: number): number {
  let unit = least;
  for (; min <= max && unit < LADDER.length - 1; unit++) {
    const rounding = roundingIn(params, unit);
    const steps = stepsBetween(rounding, rounding.round(min), rounding.round(max));
    if (steps < params.target * LADDER[unit].multiples.at(-1)!) break;
  }
  return unit;
}

/** No calendar strays from its mean by half a unit. */
function stepsBetween({ interval }: Rounding, first: number, last: number): number {
  return Math.round((last - first) / interval);
}

function extremes(keys: readonly number[]): [number, number] {
  return [keys.reduce((a, b) => Math.min(a, b), Infinity), keys.reduce((a, b) => Math.max(a, b), -Infinity)];
}

function rekeyed(part: AutoPart, keyOf: (key: number) => number): AutoPart {
  return { ...part, buckets: { ...part.buckets, keys: part.buckets.keys.map(keyOf) } };
}

function intervalIn({ timeZone }: AutoParams, unit: number): RoundingOptions {
  return { calendarUnit: LADDER[unit].name, timeZone };
}

function roundingIn(params: AutoParams, unit: number): Rounding {
  return dateScale.rounding(intervalIn(params, unit));
}

function asHistogram(aggregation: Auto, unit: number): BoundAggregation<HistogramParams<RoundingOptions>> {
  const { params } = aggregation;
  return {
    ...aggregation,
    params: {
      ...params,
      interval: intervalIn(params, unit),
      minDocCount: 0,
      extendedBounds: OPEN,
      hardBounds: OPEN,
      order: [{ by: "_key", descending: false }],
      keyed: false,
    },
  };
}
