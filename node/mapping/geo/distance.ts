import { illegalArgument } from "../../base/errors.js";
import { parseDouble } from "../types/numbers.js";
import type { GeoPoint } from "./point.js";

const EARTH_RADIUS_METERS = 6_371_008.7714;
const RADIANS_PER_DEGREE = Math.PI / 180;
export const METERS_PER_DEGREE = EARTH_RADIUS_METERS * RADIANS_PER_DEGREE;

const UNITS: readonly (readonly [meters: number, ...names: string[]])[] = [
  [0.0254, "in", "inch"],
  [0.9144, "yd", "yards"],
  [0.3048, "ft", "feet"],
  [1000, "km", "kilometers"],
  [1852, "NM", "nmi", "nauticalmiles"],
  [0.001, "mm", "millimeters"],
  [0.01, "cm", "centimeters"],
  [1609.344, "mi", "miles"],
  [1, "m", "meters"],
];

export function metersPerUnit(unit: string): number {
  const found = UNITS.find(([, ...names]) => names.includes(unit));
  if (!found) throw illegalArgument(`No distance unit match [${unit}]`);
  return found[0];
}

/** Reads `12km` as meters. A bare number is in `unit`. */
export function parseDistance(text: string, unit = "m"): number {
  const suffix = UNITS.flatMap(([, ...names]) => names).find((name) => text.endsWith(name));
  return parseDouble(suffix ? text.slice(0, -suffix.length) : text) * metersPerUnit(suffix ?? unit);
}

/** Meters along a great circle. */
export function arcDistance(a: GeoPoint, b: GeoPoint): number {
  const northward = Math.sin(((a.lat - b.lat) * RADIANS_PER_DEGREE) / 2);
  const eastward = Math.sin(((a.lon - b.lon) * RADIANS_PER_DEGREE) / 2);
  const narrowing = Math.cos(a.lat * RADIANS_PER_DEGREE) * Math.cos(b.lat * RADIANS_PER_DEGREE);
  return 2 * EARTH_RADIUS_METERS * Math.asin(Math.min(1, Math.sqrt(northward ** 2 + narrowing * eastward ** 2)));
}

/** Meters on a flat map, which is close over short distances away from the poles. */
export function planeDistance(a: GeoPoint, b: GeoPoint): number {
  const eastward = (b.lon - a.lon) * Math.cos(((a.lat + b.lat) / 2) * RADIANS_PER_DEGREE);
  return Math.hypot(eastward, b.lat - a.lat) * METERS_PER_DEGREE;
}
