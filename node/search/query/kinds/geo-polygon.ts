import { checkpoint } from "../../../base/checkpoint.js";
import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { parsePoint } from "../../../mapping/geo/parse-point.js";
import type { GeoPoint } from "../../../mapping/geo/point.js";
import { geoFieldName, planArea, pointValidation } from "../geo/geo-options.js";
import { finishQuery } from "../parse-options.js";
import type { QueryKind } from "../query-kind.js";
import type { GeoPolygonQuery } from "../query.js";

export const geoPolygonKind: QueryKind<GeoPolygonQuery> = {
  parsers: {
    geo_polygon(body) {
      const fields = new JsonFields(body, "geo_polygon");
      const field = geoFieldName(fields, []);
      const shape = new JsonFields(fields.any(field), "geo_polygon");
      const validate = pointValidation(fields);
      const corners = (shape.list("points") ?? shape.missing("points")).map((json) => validate(parsePoint(json)));
      shape.finish();
      const isClosed = corners[0]?.lat === corners.at(-1)?.lat && corners[0]?.lon === corners.at(-1)?.lon;
      if (corners.length < (isClosed ? 4 : 3)) throw illegalArgument("too few points defined for geo_polygon query");
      const ignoreUnmapped = fields.boolean("ignore_unmapped");
      return finishQuery(fields, { kind: "geo_polygon", field, corners, ignoreUnmapped });
    },
  },

  plan(query, planner) {
    const { corners } = query;
    const south = corners.reduce((least, { lat }) => Math.min(least, lat), 90);
    const north = corners.reduce((most, { lat }) => Math.max(most, lat), -90);
    return planArea(planner, query, [south, north], (point) => encloses(corners, point));
  },
};

/** A line due east from a point inside crosses an odd number of edges. A point on an edge is inside. */
function encloses(corners: readonly GeoPoint[], { lat, lon }: GeoPoint): boolean {
  checkpoint();
  let inside = false;
  let a = corners[corners.length - 1];
  for (const b of corners) {
    const side = (b.lon - a.lon) * (lat - a.lat) - (lon - a.lon) * (b.lat - a.lat);
    if (side === 0 && (lat - a.lat) * (lat - b.lat) <= 0 && (lon - a.lon) * (lon - b.lon) <= 0) return true;
    if (a.lat > lat !== b.lat > lat && side > 0 === b.lat > a.lat) inside = !inside;
    a = b;
  }
  return inside;
}
