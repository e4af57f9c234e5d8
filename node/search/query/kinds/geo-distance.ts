import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { arcDistance, METERS_PER_DEGREE, parseDistance } from "../../../mapping/geo/distance.js";
import { parsePoint } from "../../../mapping/geo/parse-point.js";
import { geoFieldName, planArea, pointValidation } from "../geo/geo-options.js";
import { finishQuery } from "../parse-options.js";
import type { QueryKind } from "../query-kind.js";
import type { GeoDistanceQuery } from "../query.js";

/** Covers the rounding of the band's ends. */
const MARGIN_DEGREES = 1e-6;

export const geoDistanceKind: QueryKind<GeoDistanceQuery> = {
  parsers: {
    geo_distance(body) {
      const fields = new JsonFields(body, "geo_distance");
      const field = geoFieldName(fields, ["distance", "unit", "distance_type"]);
      const meters = parseDistance(fields.string("distance") ?? fields.missing("distance"), fields.string("unit"));
      if (!(meters > 0)) throw illegalArgument("distance must be greater than zero");
      // Elasticsearch too measures along the arc, whatever this says.
      fields.choice("distance_type", ["arc", "plane"]);
      const center = pointValidation(fields)(parsePoint(fields.any(field)));
      const ignoreUnmapped = fields.boolean("ignore_unmapped");
      return finishQuery(fields, { kind: "geo_distance", field, center, meters, ignoreUnmapped });
    },
  },

  plan(query, planner) {
    const { center, meters } = query;
    const reach = meters / METERS_PER_DEGREE + MARGIN_DEGREES;
    return planArea(
      planner,
      query,
      [center.lat - reach, center.lat + reach],
      (point) => arcDistance(center, point) <= meters,
    );
  },
};
