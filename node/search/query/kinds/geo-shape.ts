import { JsonFields } from "../../../base/json-fields.js";
import { parseGeometry, type Geometry } from "../../../mapping/geo/geometry.js";
import { decodePoint } from "../../../mapping/geo/point.js";
import { covers, intersects, isWithin, shapeOf, type Shape } from "../../../mapping/geo/shape.js";
import { storedGeometry } from "../../../mapping/types/geo-shape.js";
import type { Numeric } from "../../../mapping/field-type.js";
import type { Plan } from "../../plan.js";
import { currentBudget } from "../../query-budget.js";
import { NONE } from "../combine-plans.js";
import { geoField, geoFieldName, isPointField, planArea } from "../geo/geo-options.js";
import { finishQuery } from "../parse-options.js";
import type { Planner } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { GeoShapeQuery } from "../query.js";
import { parseGeoPolygon } from "./geo-polygon.js";

/** A shape as lists of corners and edges, for each byte of its text. */
const SHAPE_BYTES_PER_BYTE = 40;

const RELATIONS: Readonly<Record<GeoShapeQuery["relation"], (indexed: Shape, asked: Shape) => boolean>> = {
  intersects,
  disjoint: (indexed, asked) => !intersects(indexed, asked),
  within: isWithin,
  contains: (indexed, asked) => isWithin(asked, indexed),
};

export const geoShapeKind: QueryKind<GeoShapeQuery> = {
  parsers: {
    geo_polygon: parseGeoPolygon,
    geo_shape(body) {
      const fields = new JsonFields(body, "geo_shape");
      const field = geoFieldName(fields, []);
      const options = new JsonFields(fields.any(field), "geo_shape");
      if (options.any("indexed_shape") !== undefined)
        throw options.fail("[geo_shape] does not support [indexed_shape]");
      const geometry = parseGeometry(options.any("shape") ?? options.missing("shape"), true);
      const relation = options.choice("relation", ["intersects", "disjoint", "within", "contains"]) ?? "intersects";
      options.finish();
      const ignoreUnmapped = fields.boolean("ignore_unmapped");
      return finishQuery(fields, { kind: "geo_shape", field, geometry, relation, ignoreUnmapped });
    },
  },
  plan: planShape,
};

export function planShape(query: Omit<GeoShapeQuery, "kind">, planner: Planner): Plan {
  const field = geoField(planner, query, ["geo_point", "geo_shape"]);
  if (!field) return NONE;
  const asked = shapeOf(query.geometry);
  if (isPointField(field) && query.relation === "intersects") {
    return planArea(planner, query, [asked.box.south, asked.box.north], ({ lon, lat }) => covers(asked, [lon, lat]));
  }
  planner.addClauses(1);
  return {
    kind: "value_test",
    field: field.path,
    min: -Infinity,
    max: Infinity,
    forSegment(segment) {
      const cursor = segment.terms(field.path)?.cursor();
      const read = (values: readonly Numeric[]): Geometry => {
        if (!cursor)
          return { type: "MultiPoint", coordinates: values.map(decodePoint).map(({ lon, lat }) => [lon, lat]) };
        const terms = values.map((ordinal) => {
          cursor.seekOrdinal(ordinal as number);
          return cursor.term();
        });
        currentBudget().expect(SHAPE_BYTES_PER_BYTE * terms.reduce((bytes, term) => bytes + term.length, 0));
        return storedGeometry(terms);
      };
      return (values) => RELATIONS[query.relation](shapeOf(read(values)), asked);
    },
  };
}
