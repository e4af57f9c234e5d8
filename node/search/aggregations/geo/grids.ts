/** Ways to cut the Earth into cells. A cell is a whole number, and cells order as Elasticsearch's do. */
import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Numeric } from "../../../mapping/field-type.js";
import { parseDistance } from "../../../mapping/geo/distance.js";
import { GEOHASH_DIGITS, lengthWithin, MAX_GEOHASH_LENGTH } from "../../../mapping/geo/geohash.js";
import { parseBox } from "../../../mapping/geo/parse-box.js";
import type { GeoBox, GeoPoint } from "../../../mapping/geo/point.js";
import type { ShardJob } from "../shard-job.js";
import { canonicalInteger, compareKeys } from "../values/key-format.js";
import { computedValues, type FieldValues } from "../values/value-source.js";
import { documentPoints, type PointParams } from "./points.js";

export interface GridParams {
  readonly precision: number;
  readonly bounds: GeoBox | undefined;
}

export interface Grid {
  readonly typeName: string;
  readonly bitsPerLevel: number;
  parsePrecision(fields: JsonFields): number;
  cellOf(point: GeoPoint, precision: number): Numeric;
  /** Whether a point's cell overlaps a box that does not cross the date line. */
  overlaps(point: GeoPoint, precision: number, box: GeoBox): boolean;
  name(cell: Numeric, precision: number): string;
}

const MAX_ZOOM = 29;
const MAX_EXACT_BITS = 52;

export const geohashes: Grid = {
  typeName: "geohash_grid",
  bitsPerLevel: 5,

  parsePrecision(fields) {
    const text = fields.string("precision") ?? "5";
    const length = /^-?\d+$/.test(text) ? Number(text) : lengthWithin(parseDistance(text));
    if (length >= 1 && length <= MAX_GEOHASH_LENGTH) return length;
    throw illegalArgument(
      `Invalid geohash aggregation precision of ${length}. Must be between 1 and ${MAX_GEOHASH_LENGTH}.`,
    );
  },

  cellOf({ lat, lon }, length) {
    const axes = [step((lon + 180) / 360, 2 ** 30), step((lat + 90) / 180, 2 ** 30)];
    const bits = (from: number, to: number): number => {
      let value = 0;
      for (let i = from; i < to; i++) value = 2 * value + ((axes[i & 1] >> (29 - (i >> 1))) & 1);
      return value;
    };
    const all = 5 * length;
    return all <= MAX_EXACT_BITS ? bits(0, all) : joined(bits(0, 30), bits(30, all), all - 30);
  },

  overlaps({ lat, lon }, length, { west, south, east, north }) {
    const [columns, rows] = [2 ** Math.ceil(2.5 * length), 2 ** Math.floor(2.5 * length)];
    return (
      spans((lon + 180) / 360, (west + 180) / 360, (east + 180) / 360, columns) &&
      spans((lat + 90) / 180, (south + 90) / 180, (north + 90) / 180, rows)
    );
  },

  name: (cell, length) =>
    Array.from(cell.toString(32).padStart(length, "0"), (digit) => GEOHASH_DIGITS[parseInt(digit, 32)]).join(""),
};

export const geotiles: Grid = {
  typeName: "geotile_grid",
  bitsPerLevel: 2,

  parsePrecision(fields) {
    const zoom = fields.integer("precision") ?? 7;
    if (zoom >= 0 && zoom <= MAX_ZOOM) return zoom;
    throw illegalArgument(`Invalid geotile_grid precision of ${zoom}. Must be between 0 and ${MAX_ZOOM}.`);
  },

  cellOf: ({ lat, lon }, zoom) => joined(step((lon + 180) / 360, 2 ** zoom), step(mercator(lat), 2 ** zoom), zoom),

  overlaps: ({ lat, lon }, zoom, { west, south, east, north }) =>
    spans((lon + 180) / 360, (west + 180) / 360, (east + 180) / 360, 2 ** zoom) &&
    spans(mercator(lat), mercator(north), mercator(south), 2 ** zoom),

  name: (cell, zoom) => `${zoom}/${BigInt(cell) >> BigInt(zoom)}/${BigInt.asUintN(zoom, BigInt(cell))}`,
};

export function parseGridParams(grid: Grid, fields: JsonFields): GridParams {
  const precision = grid.parsePrecision(fields);
  const json = fields.any("bounds");
  if (json === undefined) return { precision, bounds: undefined };
  const box = new JsonFields(json, "bounds", fields.fail);
  const bounds = parseBox(box);
  box.finish();
  if (bounds.north < bounds.south)
    throw illegalArgument(`top is below bottom corner: ${bounds.north} vs. ${bounds.south}`);
  return { precision, bounds };
}

/** The cells of each document's points. */
export function cellValues(job: ShardJob, grid: Grid, params: GridParams & PointParams): FieldValues {
  const { precision, bounds } = params;
  const pointsOf = documentPoints(job, params, grid.typeName);
  const boxes =
    bounds &&
    (bounds.west <= bounds.east
      ? [bounds]
      : [
          { ...bounds, east: 180 },
          { ...bounds, west: -180 },
        ]);
  return computedValues(precision * grid.bitsPerLevel <= MAX_EXACT_BITS ? "float" : "integer", (address) => {
    const cells: Numeric[] = [];
    for (const point of pointsOf(address)) {
      if (boxes?.some((box) => grid.overlaps(point, precision, box)) !== false)
        cells.push(grid.cellOf(point, precision));
    }
    return cells.length > 1 ? cells.sort(compareKeys) : cells;
  });
}

/** Reads `zoom/x/y`. */
export function parseTile(text: string, zoom: number): Numeric {
  const [level, x, y] = /^\d+\/\d+\/\d+$/.test(text) ? text.split("/").map(Number) : [];
  if (level === zoom && x < 2 ** zoom && y < 2 ** zoom) return joined(x, y, zoom);
  throw illegalArgument(`Invalid geotile_grid hash string of ${text}. Must be three integers in a form "${zoom}/x/y".`);
}

/** Which of `steps` equal parts of 0..1 holds `share`. */
function step(share: number, steps: number): number {
  return Math.max(0, Math.min(steps - 1, Math.floor(share * steps)));
}

/** Whether the part that holds `share` overlaps `from..to` by more than an edge. */
function spans(share: number, from: number, to: number, steps: number): boolean {
  const own = step(share, steps);
  return own >= step(from, steps) && (own < to * steps || own === step(from, steps));
}

function joined(upper: number, lower: number, lowerBits: number): Numeric {
  const sum = upper * 2 ** lowerBits + lower;
  return Number.isSafeInteger(sum) ? sum : canonicalInteger((BigInt(upper) << BigInt(lowerBits)) + BigInt(lower));
}

/** How far down the web's square map a latitude lies, from 0 to 1. */
function mercator(lat: number): number {
  const sine = Math.sin((lat * Math.PI) / 180);
  return 0.5 - Math.log((1 + sine) / (1 - sine)) / (4 * Math.PI);
}
