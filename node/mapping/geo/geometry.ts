/** Shapes as GeoJSON spells them, read from that or from well-known text. */
import { createRequire } from "node:module";
import { illegalArgument, parseError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isArray, type Json } from "../../base/json.js";
import { checkPoint, parseDegrees, parsePoint } from "./parse-point.js";

export type Position = readonly [lon: number, lat: number];
export type Line = readonly Position[];
/** The outline, then the holes. Each ends where it began. */
export type Polygon = readonly Line[];

export type Geometry =
  | { readonly type: "Point"; readonly coordinates: Position }
  | { readonly type: "MultiPoint" | "LineString" | "Envelope"; readonly coordinates: Line }
  | { readonly type: "MultiLineString" | "Polygon"; readonly coordinates: readonly Line[] }
  | { readonly type: "MultiPolygon"; readonly coordinates: readonly Polygon[] }
  | { readonly type: "GeometryCollection"; readonly geometries: readonly Geometry[] };

const MAX_DEPTH = 20;

/** With `closesRings`, a polygon need not end where it began. */
export function parseGeometry(json: Json | undefined, closesRings = false, depth = 0): Geometry {
  if (depth > MAX_DEPTH) throw parseError(`collections of shapes may be nested at most [${MAX_DEPTH}] deep`);
  const fields = new JsonFields(typeof json === "string" ? fromWellKnownText(json) : json, "shape", parseError);
  const type = fields.string("type") ?? fields.missing("type");
  const coordinates = fields.any("coordinates");
  const polygon = (rings: Json | undefined): Polygon => listOf(rings, 1, (each) => ring(each, closesRings));
  switch (type.toLowerCase()) {
    case "point":
      return { type: "Point", coordinates: position(coordinates) };
    case "multipoint":
      return { type: "MultiPoint", coordinates: listOf(coordinates, 1, position) };
    case "linestring":
      return { type: "LineString", coordinates: listOf(coordinates, 2, position) };
    case "multilinestring":
      return { type: "MultiLineString", coordinates: listOf(coordinates, 1, (line) => listOf(line, 2, position)) };
    case "polygon":
      return { type: "Polygon", coordinates: polygon(coordinates) };
    case "multipolygon":
      return { type: "MultiPolygon", coordinates: listOf(coordinates, 1, polygon) };
    case "envelope": {
      const corners = listOf(coordinates, 2, position);
      if (corners.length === 2 && corners[0][1] >= corners[1][1]) return { type: "Envelope", coordinates: corners };
      throw parseError("an envelope is its top left and then its bottom right corner");
    }
    case "geometrycollection": {
      const geometries = listOf(fields.any("geometries"), 1, (each) => parseGeometry(each, closesRings, depth + 1));
      return { type: "GeometryCollection", geometries };
    }
    default:
      throw parseError(`the shape type [${type}] is not supported`);
  }
}

function listOf<Item>(json: Json | undefined, least: number, read: (item: Json) => Item): Item[] {
  if (isArray(json) && json.length >= least) return json.map((item) => read(item));
  throw parseError(`a part of the shape must be a list of at least [${least}]`);
}

function position(json: Json | undefined): Position {
  if (!isArray(json)) throw parseError("a position must be a list of numbers");
  const { lon, lat } = checkPoint(parsePoint(json), "a shape");
  return [lon, lat];
}

function ring(json: Json, closes: boolean): Line {
  const corners = listOf(json, closes ? 3 : 4, position);
  if (corners[0].every((degrees, axis) => degrees === corners.at(-1)![axis])) return corners;
  if (closes) return [...corners, corners[0]];
  throw parseError("first and last points of the linear ring must be the same (it must close itself)");
}

function fromWellKnownText(text: string): Json {
  const box = /^BBOX *\((.*)\)$/i.exec(text.trim())?.[1].split(",").map(parseDegrees);
  if (box)
    return {
      type: "envelope",
      coordinates: [
        [box[0], box[2]],
        [box[1], box[3]],
      ],
    };
  const library = createRequire(import.meta.url)("@terraformer/wkt") as { wktToGeoJSON(text: string): Json };
  try {
    return library.wktToGeoJSON(text.toUpperCase());
  } catch {
    throw parseError(`failed to parse [${text.slice(0, 100)}] as well-known text`);
  }
}

/** As Java prints a double. */
export function degreesText(value: number): string {
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}

function wellKnownText(geometry: Geometry): string {
  if (geometry.type === "GeometryCollection")
    return `GEOMETRYCOLLECTION (${geometry.geometries.map(wellKnownText).join(",")})`;
  if (geometry.type === "Envelope") {
    const [[west, north], [east, south]] = geometry.coordinates;
    return `BBOX (${[west, east, north, south].map(degreesText).join(", ")})`;
  }
  const print = (part: readonly unknown[]): string =>
    typeof part[0] === "number"
      ? (part as Position).map(degreesText).join(" ")
      : `(${(part as unknown[][]).map(print).join(", ")})`;
  return `${geometry.type.toUpperCase()} ${print(geometry.type === "Point" ? [geometry.coordinates] : geometry.coordinates)}`;
}

/** For the `format` of the `fields` option. */
export function geometryPrinter(format = "geojson"): (geometry: Geometry) => Json {
  if (format === "wkt") return wellKnownText;
  if (format === "geojson") return (geometry) => geometry;
  throw illegalArgument(`Unrecognized geometry format [${format}].`);
}
