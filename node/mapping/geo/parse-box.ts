import { parseError } from "../../base/errors.js";
import type { JsonFields } from "../../base/json-fields.js";
import type { Json } from "../../base/json.js";
import { geohashCell } from "./geohash.js";
import { parseDegrees, parsePoint } from "./parse-point.js";
import type { GeoBox } from "./point.js";

/** Reads two opposite corners, four sides or `wkt`. The degrees may still be out of range. */
export function parseBox(fields: JsonFields): GeoBox {
  const wellKnown = fields.string("wkt");
  const [topLeft, bottomRight, topRight, bottomLeft] = [
    fields.any("top_left") ?? fields.any("topLeft"),
    fields.any("bottom_right") ?? fields.any("bottomRight"),
    fields.any("top_right") ?? fields.any("topRight"),
    fields.any("bottom_left") ?? fields.any("bottomLeft"),
  ].map(cornerArea);
  const north = fields.number("top") ?? (topLeft ?? topRight)?.north;
  const south = fields.number("bottom") ?? (bottomRight ?? bottomLeft)?.south;
  const west = fields.number("left") ?? (topLeft ?? bottomLeft)?.west;
  const east = fields.number("right") ?? (bottomRight ?? topRight)?.east;
  fields.finish();
  if (wellKnown !== undefined) {
    if ((north ?? south ?? west ?? east) === undefined) return wellKnownBox(wellKnown);
    throw parseError(
      "failed to parse bounding box. Conflicting definition found using well-known text and explicit corners.",
    );
  }
  if (north === undefined || south === undefined || west === undefined || east === undefined) {
    throw parseError("failed to parse bounding box. It needs all of its four sides.");
  }
  return { west, south, east, north };
}

/** A geohash stands for its whole cell. */
function cornerArea(json: Json | undefined): GeoBox | undefined {
  if (json === undefined) return undefined;
  if (typeof json === "string" && !/[,(]/.test(json)) return geohashCell(json);
  const { lat, lon } = parsePoint(json);
  return { west: lon, south: lat, east: lon, north: lat };
}

function wellKnownBox(text: string): GeoBox {
  const sides = /^BBOX *\((.*)\)$/i.exec(text.trim())?.[1].split(",");
  if (sides?.length !== 4) throw parseError(`failed to parse WKT bounding box [${text}]`);
  const [west, east, north, south] = sides.map(parseDegrees);
  return { west, south, east, north };
}
