import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { parseDuration } from "../../../base/units.js";
import type { Numeric } from "../../../mapping/field-type.js";
import { arcDistance, parseDistance } from "../../../mapping/geo/distance.js";
import { checkPoint, parsePoint } from "../../../mapping/geo/parse-point.js";
import { decodePoint } from "../../../mapping/geo/point.js";
import { NONE } from "../combine-plans.js";
import { isPointField } from "../geo/geo-options.js";
import { finishQuery } from "../parse-options.js";
import type { Planner, QueryField } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { DistanceFeatureQuery } from "../query.js";

const NANOS_PER_MILLI = 1e6;

export const distanceFeatureKind: QueryKind<DistanceFeatureQuery> = {
  parsers: {
    distance_feature(body) {
      const fields = new JsonFields(body, "distance_feature");
      const [field, pivot] = ["field", "pivot"].map((key) => fields.string(key) ?? fields.missing(key));
      const origin = fields.any("origin") ?? fields.missing("origin");
      return finishQuery(fields, { kind: "distance_feature", field, origin, pivot });
    },
  },

  plan(query, planner) {
    const field = planner.field(query.field);
    if (!field) return NONE;
    const [pivot, distance] = measure(planner, field, query);
    if (!(pivot > 0 && pivot < Infinity)) throw illegalArgument(`[pivot] must be positive, got [${query.pivot}]`);
    planner.addClauses(1);
    const score = (stored: Numeric): number => pivot / (pivot + distance(stored));
    return { kind: "value_score", field: field.path, forSegment: () => ({ ceiling: 1, score }) };
  },
};

/** The pivot, and a value's distance from the origin, in one unit. */
function measure(
  { context }: Planner,
  field: QueryField,
  { origin, pivot }: DistanceFeatureQuery,
): [pivot: number, distance: (stored: Numeric) => number] {
  if (isPointField(field)) {
    const center = checkPoint(parsePoint(origin), "[origin]");
    return [parseDistance(pivot), (stored) => arcDistance(center, decodePoint(stored))];
  }
  if (field.storage !== "number" || field.family !== "date") {
    throw illegalArgument(
      `Illegal data type of [${field.type}]! [distance_feature] query can only be run on a date, date_nanos or geo_point field type!`,
    );
  }
  if (typeof origin === "object") throw illegalArgument("[origin] must be a date");
  const from = BigInt(field.valueFormat({ now: context.now }).parse(origin, true));
  const scale = field.type === "date_nanos" ? NANOS_PER_MILLI : 1;
  return [parseDuration(pivot, "pivot") * scale, (stored) => Math.abs(Number(BigInt(stored) - from))];
}
