import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Json } from "../../../base/json.js";
import { parsePoint } from "../../../mapping/geo/parse-point.js";
import { geoFieldName, pointValidation } from "../geo/geo-options.js";
import { finishQuery } from "../parse-options.js";
import type { Query } from "../query.js";

/** An older spelling of `geo_shape` with a polygon. */
export function parseGeoPolygon(body: Json): Query {
  const fields = new JsonFields(body, "geo_polygon");
  const field = geoFieldName(fields, []);
  const shape = new JsonFields(fields.any(field), "geo_polygon");
  const validate = pointValidation(fields);
  const corners = (shape.list("points") ?? shape.missing("points")).map((json) => validate(parsePoint(json)));
  shape.finish();
  const isClosed = corners[0]?.lat === corners.at(-1)?.lat && corners[0]?.lon === corners.at(-1)?.lon;
  if (corners.length < (isClosed ? 4 : 3)) throw illegalArgument("too few points defined for geo_polygon query");
  const ring = [...corners, corners[0]].map(({ lon, lat }) => [lon, lat] as const);
  return finishQuery(fields, {
    kind: "geo_shape",
    field,
    geometry: { type: "Polygon", coordinates: [ring] },
    relation: "intersects",
    ignoreUnmapped: fields.boolean("ignore_unmapped"),
  });
}
