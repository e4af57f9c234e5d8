import { illegalArgument, parseError } from "../../base/errors.js";
import { DECIMAL_NUMBER, JsonFields } from "../../base/json-fields.js";
import { isArray, isObject, type Json } from "../../base/json.js";
import { geohashCell } from "./geohash.js";
import type { GeoPoint } from "./point.js";

/** Reads `[lon, lat]`, `{lat, lon}`, GeoJSON, WKT, `"lat,lon"` or a geohash. The degrees may still be out of range. */
export function parsePoint(json: Json | undefined, ignoreHeight = true): GeoPoint {
  const values = coordinates(json);
  if (values.length < 2 || values.length > 3) throw parseError(`a point cannot have [${values.length}] coordinates`);
  if (values.length === 3 && !ignoreHeight) {
    throw parseError(`Exception parsing coordinates: found Z value [${values[2]}] but [ignore_z_value] is [false]`);
  }
  if (!values.every(Number.isFinite)) throw parseError("the coordinates of a point must be finite");
  return { lat: values[1], lon: values[0] };
}

/** One point, or a list of them. */
export function parsePoints(json: Json | undefined): GeoPoint[] {
  return isArray(json) && typeof json[0] !== "number" ? json.map((item) => parsePoint(item)) : [parsePoint(json)];
}

export function checkPoint(point: GeoPoint, owner: string): GeoPoint {
  if (Math.abs(point.lat) > 90) throw illegalArgument(`illegal latitude value [${point.lat}] for ${owner}`);
  if (Math.abs(point.lon) > 180) throw illegalArgument(`illegal longitude value [${point.lon}] for ${owner}`);
  return point;
}

export function parseDegrees(text: string): number {
  if (!DECIMAL_NUMBER.test(text.trim())) throw parseError(`a coordinate must be a number, but got [${text}]`);
  return Number(text);
}

function coordinates(json: Json | undefined): readonly number[] {
  if (isArray(json) && json.every((item) => typeof item === "number")) return json;
  if (isObject(json)) return objectCoordinates(new JsonFields(json, "geo_point", parseError));
  if (typeof json !== "string") throw parseError("geo_point expected");
  const wellKnown = /^POINT *\((.*)\)$/i.exec(json.trim());
  if (wellKnown) return wellKnown[1].trim().split(/\s+/).map(parseDegrees);
  if (!json.includes(",")) return geohashCorner(json);
  const [latitude, longitude, ...rest] = json.split(",").map(parseDegrees);
  return [longitude, latitude, ...rest];
}

function objectCoordinates(fields: JsonFields): readonly number[] {
  let point: readonly number[];
  if ("geohash" in fields.source) {
    point = geohashCorner(fields.string("geohash") ?? fields.missing("geohash"));
  } else if ("type" in fields.source || "coordinates" in fields.source) {
    if (!fields.choice("type", ["point"])) fields.missing("type");
    point = coordinates(fields.list("coordinates") ?? fields.missing("coordinates"));
  } else {
    point = ["lon", "lat"].map((key) => fields.number(key) ?? fields.missing(key));
  }
  fields.finish();
  return point;
}

function geohashCorner(hash: string): number[] {
  const { west, south } = geohashCell(hash);
  return [west, south];
}
