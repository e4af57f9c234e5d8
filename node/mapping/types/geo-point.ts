import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isArray, isObject, type Json } from "../../base/json.js";
import { existenceMapper } from "./column-mappers.js";
import type { FieldKind } from "./field-kind.js";
import { parseDouble } from "./numbers.js";
import { COLUMN_PARAMETERS, flag, IGNORE_MALFORMED, NULL_VALUE, updatable } from "./parameters.js";

const GEOHASH_DIGITS = "0123456789bcdefghjkmnpqrstuvwxyz";
const MAX_GEOHASH_LENGTH = 12;

/** A place on Earth. Its column holds the latitude. */
export const geoPoint: FieldKind = {
  parameters: {
    ...COLUMN_PARAMETERS,
    ignore_malformed: IGNORE_MALFORMED,
    ignore_z_value: updatable(flag(true)),
    null_value: NULL_VALUE,
  },
  takes: "coordinates",
  build(context) {
    const maxDimensions = context.definition.ignore_z_value === false ? 2 : 3;
    return existenceMapper(context, ({ json }) => {
      const point = coordinates(json);
      if (point.length < 2 || point.length > maxDimensions) {
        throw illegalArgument(`A point cannot have [${point.length}] coordinates`);
      }
      const [longitude, latitude] = point;
      if (Math.abs(latitude) > 90) throw illegalArgument(`illegal latitude value [${latitude}]`);
      if (Math.abs(longitude) > 180) throw illegalArgument(`illegal longitude value [${longitude}]`);
      return Math.fround(latitude);
    });
  },
};

/** Longitude, latitude and perhaps a height, from an array, an object, GeoJSON, WKT, `"lat,lon"` or a geohash. */
function coordinates(json: Json): readonly number[] {
  if (isArray(json) && json.every((item) => typeof item === "number")) return json;
  if (isObject(json)) return objectCoordinates(new JsonFields(json, "geo_point", illegalArgument));
  if (typeof json !== "string") throw illegalArgument("geo_point expected");
  const wellKnown = /^POINT *\((.*)\)$/i.exec(json.trim());
  if (wellKnown) return wellKnown[1].trim().split(/\s+/).map(parseDouble);
  if (!json.includes(",")) return geohashCorner(json);
  const [latitude, longitude, ...rest] = json.split(",").map(parseDouble);
  return [longitude, latitude, ...rest];
}

function objectCoordinates(fields: JsonFields): readonly number[] {
  const point = fields.choice("type", ["point"])
    ? coordinates(fields.list("coordinates") ?? fields.missing("coordinates"))
    : ["lon", "lat"].map((key) => fields.number(key) ?? fields.missing(key));
  fields.finish();
  return point;
}

/** A geohash's bits halve the longitudes and the latitudes in turn. */
function geohashCorner(hash: string): number[] {
  const corner = [-180, -90];
  const size = [360, 180];
  let axis = 0;
  if (hash === "") throw illegalArgument("empty geohash");
  for (const symbol of hash.slice(0, MAX_GEOHASH_LENGTH)) {
    const bits = GEOHASH_DIGITS.indexOf(symbol);
    if (bits < 0) throw illegalArgument(`unsupported symbol [${symbol}] in geohash [${hash}]`);
    for (let bit = 16; bit > 0; bit >>= 1, axis ^= 1) {
      size[axis] /= 2;
      if (bits & bit) corner[axis] += size[axis];
    }
  }
  return corner;
}
