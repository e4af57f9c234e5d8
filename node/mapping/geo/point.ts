/**
 * Points as a column holds them: one signed 64-bit integer, with the latitude in its upper half and the longitude in its
 * lower. Each is rounded down to one of 2^32 steps, about a centimetre, as in Lucene. Stored points order by latitude.
 */
import type { Numeric } from "../field-type.js";
import { toNumeric } from "../types/numbers.js";

export interface GeoPoint {
  readonly lat: number;
  readonly lon: number;
}

/** If `west` is greater than `east`, it crosses the date line. */
export interface GeoBox {
  readonly west: number;
  readonly south: number;
  readonly east: number;
  readonly north: number;
}

const STEPS = 2 ** 32;
const LAST_STEP = 2 ** 31 - 1;
const LATITUDE_STEP = 180 / STEPS;
const LONGITUDE_STEP = 360 / STEPS;
const halves = new DataView(new ArrayBuffer(8));

function stepOf(degrees: number, size: number): number {
  return Math.max(-LAST_STEP - 1, Math.min(LAST_STEP, Math.floor(degrees / size)));
}

function join(upper: number, lower: number): Numeric {
  halves.setInt32(0, upper);
  halves.setInt32(4, lower);
  return toNumeric(halves.getBigInt64(0));
}

export function encodePoint({ lat, lon }: GeoPoint): Numeric {
  return join(stepOf(lat, LATITUDE_STEP), stepOf(lon, LONGITUDE_STEP));
}

/** Takes a column's exact value, not its rounding to a double. */
export function decodePoint(stored: Numeric): GeoPoint {
  halves.setBigInt64(0, BigInt(stored));
  return { lat: halves.getInt32(0) * LATITUDE_STEP, lon: halves.getInt32(4) * LONGITUDE_STEP };
}

/** The least and the greatest stored value of the points between two latitudes. */
export function latitudeBand(south: number, north: number): { min: Numeric; max: Numeric } {
  return { min: join(stepOf(south, LATITUDE_STEP), 0), max: join(stepOf(north, LATITUDE_STEP), -1) };
}

/** The same place, with its latitude within ±90 and its longitude within ±180. */
export function normalizePoint(point: GeoPoint): GeoPoint {
  const centred = (degrees: number): number =>
    Math.abs(degrees) <= 180 ? degrees : degrees - 360 * Math.ceil((degrees - 180) / 360);
  const lat = centred(point.lat);
  if (Math.abs(lat) <= 90) return { lat, lon: centred(point.lon) };
  return { lat: Math.sign(lat) * 180 - lat, lon: centred(point.lon + 180) };
}
