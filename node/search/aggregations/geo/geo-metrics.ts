import type { AggregationType } from "../aggregation.js";
import { perDocument } from "../metrics/per-document.js";
import { compensatedSum } from "../metrics/summary.js";
import { documentPoints, parsePointParams, type PointParams } from "./points.js";

/** The least and the greatest. */
type Extent = [number, number];

/** Longitudes are kept apart by sign, to tell whether a box across the date line is narrower. */
interface BoundsPart {
  readonly latitudes: Extent;
  readonly western: Extent;
  readonly eastern: Extent;
}

/** `lat` and `lon` are sums. */
interface CentroidPart {
  count: number;
  lat: number;
  lon: number;
}

export const geoBounds: AggregationType<PointParams & { readonly wraps: boolean }, BoundsPart> = {
  buckets: "none",
  parse: (fields) => ({ ...parsePointParams(fields), wraps: fields.boolean("wrap_longitude") ?? true }),

  aggregator({ params }, job) {
    const pointsOf = documentPoints(job, params, "geo_bounds");
    return perDocument(job, {
      bytes: 300,
      start: noBounds,
      add({ latitudes, western, eastern }, address) {
        for (const { lat, lon } of pointsOf(address)) {
          widen(latitudes, lat, lat);
          widen(lon < 0 ? western : eastern, lon, lon);
        }
      },
      finish: (part) => part,
    });
  },

  reduce(_, parts) {
    const all = noBounds();
    for (const part of parts)
      for (const key of ["latitudes", "western", "eastern"] as const) widen(all[key], ...part[key]);
    return all;
  },

  render({ params }, { latitudes: [bottom, top], western, eastern }) {
    if (bottom > top) return {};
    let [left, right] = [Math.min(western[0], eastern[0]), Math.max(western[1], eastern[1])];
    if (params.wraps && 360 - (eastern[0] - western[1]) < right - left && Number.isFinite(eastern[0] - western[1])) {
      [left, right] = [eastern[0], western[1]];
    }
    return { bounds: { top_left: { lat: top, lon: left }, bottom_right: { lat: bottom, lon: right } } };
  },
};

export const geoCentroid: AggregationType<PointParams, CentroidPart> = {
  buckets: "none",
  parse: parsePointParams,

  aggregator({ params }, job) {
    const pointsOf = documentPoints(job, params, "geo_centroid");
    return perDocument(job, {
      bytes: 150,
      start: (): CentroidPart => ({ count: 0, lat: 0, lon: 0 }),
      add(sums, address) {
        for (const { lat, lon } of pointsOf(address)) {
          sums.count++;
          sums.lat += lat;
          sums.lon += lon;
        }
      },
      finish: (part) => part,
    });
  },

  reduce(_, parts) {
    const [count, lat, lon] = (["count", "lat", "lon"] as const).map((key) =>
      compensatedSum(parts.map((part) => part[key])),
    );
    return { count, lat, lon };
  },

  render: (_, { count, lat, lon }) => ({
    location: count > 0 ? { lat: lat / count, lon: lon / count } : undefined,
    count,
  }),

  metric(_, key) {
    if (key === "lat" || key === "lon") return (part) => part[key] / part.count;
    return key === "count" ? ({ count }) => count : undefined;
  },
};

function noBounds(): BoundsPart {
  return { latitudes: [Infinity, -Infinity], western: [Infinity, -Infinity], eastern: [Infinity, -Infinity] };
}

function widen(extent: Extent, least: number, greatest: number): void {
  extent[0] = Math.min(extent[0], least);
  extent[1] = Math.max(extent[1], greatest);
}
