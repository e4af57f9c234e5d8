import { arcDistance, metersPerUnit, planeDistance } from "../../../mapping/geo/distance.js";
import { checkPoint, parsePoint } from "../../../mapping/geo/parse-point.js";
import type { GeoPoint } from "../../../mapping/geo/point.js";
import type { AggregationType } from "../aggregation.js";
import { labelledLayout, reduceFixed, type FixedPart } from "../buckets/fixed-buckets.js";
import { parseRanges, rangeBuckets } from "../buckets/range-buckets.js";
import { compareKeys, doubleText } from "../values/key-format.js";
import { readerFor } from "../values/reader-for.js";
import { computedValues } from "../values/value-source.js";
import { documentPoints, parsePointParams, type PointParams } from "./points.js";

interface DistanceParams extends PointParams {
  readonly origin: GeoPoint;
  readonly unitMeters: number;
  readonly isFlat: boolean;
  /** Ascending. */
  readonly rings: readonly {
    readonly key: string | undefined;
    readonly from: number;
    readonly to: number | undefined;
  }[];
  readonly keyed: boolean;
}

export const geoDistance: AggregationType<DistanceParams, FixedPart> = {
  buckets: "many",

  parse: (fields) => ({
    ...parsePointParams(fields),
    origin: checkPoint(parsePoint(fields.any("origin") ?? fields.any("center") ?? fields.missing("origin")), "origin"),
    unitMeters: metersPerUnit(fields.string("unit") ?? "m"),
    isFlat: fields.choice("distance_type", ["arc", "plane"]) === "plane",
    rings: parseRanges(fields, (ring) => ({
      key: ring.string("key"),
      from: ring.number("from") ?? 0,
      to: ring.number("to"),
    })).sort((a, b) => a.from - b.from || compareKeys(a.to ?? Infinity, b.to ?? Infinity)),
    keyed: fields.boolean("keyed") ?? false,
  }),

  aggregator(aggregation, job, parent) {
    const { origin, unitMeters, isFlat, rings } = aggregation.params;
    const pointsOf = documentPoints(job, aggregation.params, "geo_distance");
    const measure = isFlat ? planeDistance : arcDistance;
    const distances = computedValues("float", (address) =>
      pointsOf(address)
        .map((point) => measure(origin, point) / unitMeters)
        .sort(compareKeys),
    );
    return rangeBuckets(aggregation, job, parent, readerFor(job, distances), rings, ({ from = 0, to = Infinity }) => [
      from,
      to,
    ]);
  },

  reduce: reduceFixed,

  layout({ params: { rings, keyed } }, part) {
    const labels = rings.map(({ key, from, to }, place) => ({
      place,
      key: key ?? `${from === 0 ? "*" : doubleText(from)}-${to === undefined ? "*" : doubleText(to)}`,
      details: { from, to },
    }));
    return labelledLayout(part, labels, keyed);
  },
};
