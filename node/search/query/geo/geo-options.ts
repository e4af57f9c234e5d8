/** What the geo queries and the sort by distance have in common. */
import { parsingError } from "../../../base/errors.js";
import type { JsonFields } from "../../../base/json-fields.js";
import type { FieldType, Numeric } from "../../../mapping/field-type.js";
import { checkPoint } from "../../../mapping/geo/parse-point.js";
import { decodePoint, latitudeBand, normalizePoint, type GeoPoint } from "../../../mapping/geo/point.js";
import type { Plan } from "../../plan.js";
import { NONE } from "../combine-plans.js";
import type { Planner, QueryField } from "../planner.js";
import type { GeoQuery } from "../query.js";

const COMMON_KEYS = ["boost", "_name", "ignore_unmapped", "validation_method"];

/** The one key that is not an option. */
export function geoFieldName({ source, owner }: JsonFields, options: readonly string[]): string {
  const [field, another] = Object.keys(source).filter((key) => !options.includes(key) && !COMMON_KEYS.includes(key));
  if (!field) throw parsingError(`[${owner}] requires a field`);
  if (another === undefined) return field;
  throw parsingError(`[${owner}] query doesn't support multiple fields, found [${field}] and [${another}]`);
}

/** Reads `validation_method`, and gives what it does to a point. */
export function pointValidation(fields: JsonFields): (point: GeoPoint) => GeoPoint {
  const method = fields.choice("validation_method", ["strict", "coerce", "ignore_malformed"]) ?? "strict";
  return method === "strict" ? (point) => checkPoint(point, `[${fields.owner}]`) : normalizePoint;
}

export function isPointField(field: Pick<FieldType, "type">): boolean {
  return field.type === "geo_point";
}

/** The documents with a point that passes `contains`. Only those between two latitudes are tested. */
export function planArea(
  planner: Planner,
  query: GeoQuery,
  [south, north]: readonly [number, number],
  contains: (point: GeoPoint) => boolean,
): Plan {
  const field = geoField(planner, query, ["geo_point"]);
  if (!field) return NONE;
  planner.addClauses(1);
  const { min, max } = latitudeBand(south, north);
  const test = (stored: Numeric): boolean => stored >= min && stored <= max && contains(decodePoint(stored));
  return { kind: "value_test", field: field.path, min, max, forSegment: () => (values) => values.some(test) };
}

export function geoField(planner: Planner, query: GeoQuery, types: readonly string[]): QueryField | undefined {
  const field = planner.field(query.field);
  if (!field && !query.ignoreUnmapped) throw planner.error(`failed to find geo field [${query.field}]`);
  if (field && !types.includes(field.type))
    throw planner.error(`field [${query.field}] is not a ${types.join(" or ")} field`);
  return field;
}
