import { illegalArgument, parseError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { parseBox } from "../../../mapping/geo/parse-box.js";
import { decodePoint, encodePoint } from "../../../mapping/geo/point.js";
import { geoFieldName, planArea, pointValidation } from "../geo/geo-options.js";
import { finishQuery } from "../parse-options.js";
import type { QueryKind } from "../query-kind.js";
import type { GeoBoundingBoxQuery } from "../query.js";
import { planShape } from "./geo-shape.js";

export const geoBoundingBoxKind: QueryKind<GeoBoundingBoxQuery> = {
  parsers: {
    geo_bounding_box(body) {
      const fields = new JsonFields(body, "geo_bounding_box");
      const field = geoFieldName(fields, ["type"]);
      fields.choice("type", ["memory", "indexed"]);
      const given = parseBox(new JsonFields(fields.any(field), field, parseError));
      if (given.north < given.south) {
        throw illegalArgument(`top is below bottom corner: ${given.north} vs. ${given.south}`);
      }
      const validate = pointValidation(fields);
      const { lat: north, lon: west } = validate({ lat: given.north, lon: given.west });
      const { lat: south, lon: east } = validate({ lat: given.south, lon: given.east });
      const box =
        given.east - given.west >= 360 ? { north, south, west: -180, east: 180 } : { north, south, west, east };
      const ignoreUnmapped = fields.boolean("ignore_unmapped");
      return finishQuery(fields, { kind: "geo_bounding_box", field, box, ignoreUnmapped });
    },
  },

  plan(query, planner) {
    const { box } = query;
    if (planner.field(query.field)?.type === "geo_shape") {
      const coordinates = [
        [box.west, box.north],
        [box.east, box.south],
      ] as const;
      return planShape({ ...query, geometry: { type: "Envelope", coordinates }, relation: "intersects" }, planner);
    }
    // The sides are rounded as the points were, so that a point on an edge is inside.
    const [west, east] = [box.west, box.east].map((lon) => decodePoint(encodePoint({ lat: 0, lon })).lon);
    return planArea(planner, query, [box.south, box.north], ({ lon }) =>
      box.west <= box.east ? lon >= west && lon <= east : lon >= west || lon <= east,
    );
  },
};
