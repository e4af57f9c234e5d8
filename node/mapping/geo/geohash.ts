import { parseError } from "../../base/errors.js";
import type { GeoBox, GeoPoint } from "./point.js";

export const GEOHASH_DIGITS = "0123456789bcdefghjkmnpqrstuvwxyz";
export const MAX_GEOHASH_LENGTH = 12;
const [EQUATOR_METERS, MERIDIAN_METERS] = [2 * Math.PI * 6_378_137, Math.PI * 6_356_752.314245];

/** The shortest geohash whose cells are no more than this across their diagonal. */
export function lengthWithin(meters: number): number {
  const diagonal = (length: number): number =>
    Math.hypot(EQUATOR_METERS / 2 ** Math.ceil(2.5 * length), MERIDIAN_METERS / 2 ** Math.floor(2.5 * length));
  let length = 1;
  while (length <= MAX_GEOHASH_LENGTH && diagonal(length) > meters) length++;
  return length;
}

export function geohashOf({ lat, lon }: GeoPoint, length: number): string {
  const axes = [(lon + 180) / 360, (lat + 90) / 180].map((share) => Math.min(Math.floor(share * 2 ** 30), 2 ** 30 - 1));
  return Array.from({ length }, (_, digit) => {
    let value = 0;
    for (let i = 5 * digit; i < 5 * digit + 5; i++) value = 2 * value + ((axes[i & 1] >> (29 - (i >> 1))) & 1);
    return GEOHASH_DIGITS[value];
  }).join("");
}

/** A geohash's bits halve the longitudes and the latitudes in turn. */
export function geohashCell(hash: string): GeoBox {
  const corner = [-180, -90];
  const size = [360, 180];
  let axis = 0;
  if (hash === "") throw parseError("empty geohash");
  for (const symbol of hash.slice(0, MAX_GEOHASH_LENGTH)) {
    const bits = GEOHASH_DIGITS.indexOf(symbol);
    if (bits < 0) throw parseError(`unsupported symbol [${symbol}] in geohash [${hash}]`);
    for (let bit = 16; bit > 0; bit >>= 1, axis ^= 1) {
      size[axis] /= 2;
      if (bits & bit) corner[axis] += size[axis];
    }
  }
  return { west: corner[0], south: corner[1], east: corner[0] + size[0], north: corner[1] + size[1] };
}

/** A cell and the up to eight around it. */
export function withNeighbours(hash: string): string[] {
  const { west, south, east, north } = geohashCell(hash);
  return [0.5, -0.5, 1.5].flatMap((up) =>
    [0.5, -0.5, 1.5].flatMap((right) => {
      const [lat, lon] = [south + up * (north - south), west + right * (east - west)];
      return Math.abs(lat) > 90 ? [] : geohashOf({ lat, lon: ((lon + 540) % 360) - 180 }, hash.length);
    }),
  );
}
