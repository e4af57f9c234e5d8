import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { JsonObject } from "../../../base/json.js";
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
import type { GeoShapeQuery, TermsLookup } from "../query.js";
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
      const indexed = options.object("indexed_shape");
      const geometry = indexed
        ? parseIndexedShape(indexed)
        : parseGeometry(options.any("shape") ?? options.missing("shape"), true);
      const relation = options.choice("relation", ["intersects", "disjoint", "within", "contains"]) ?? "intersects";
      options.finish();
      const ignoreUnmapped = fields.boolean("ignore_unmapped");
      return finishQuery(fields, { kind: "geo_shape", field, geometry, relation, ignoreUnmapped });
    },
  },
  plan: planShape,
};

function parseIndexedShape(json: JsonObject): TermsLookup {
  const fields = new JsonFields(json, "indexed_shape");
  const lookup = {
    index: fields.string("index") ?? "shapes",
    id: fields.string("id") ?? fields.missing("id"),
    path: fields.string("path") ?? "shape",
    routing: fields.string("routing"),
  };
  fields.finish();
  return lookup;
}

export function planShape(query: Omit<GeoShapeQuery, "kind">, planner: Planner): Plan {
  const field = geoField(planner, query, ["geo_point", "geo_shape"]);
  if (!field) return NONE;
  if ("index" in query.geometry) throw illegalArgument("[geo_shape] an [indexed_shape] cannot be used here");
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
