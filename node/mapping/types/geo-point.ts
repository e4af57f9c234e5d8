import { illegalArgument } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import { degreesText, geometryPrinter } from "../geo/geometry.js";
import { checkPoint, parsePoint } from "../geo/parse-point.js";
import { decodePoint, encodePoint, normalizePoint, type GeoPoint } from "../geo/point.js";
import { unlessRefused } from "../mapping-errors.js";
import { numberMapper, refuseFormat } from "./column-mappers.js";
import type { FieldKind } from "./field-kind.js";
import { COLUMN_PARAMETERS, flag, IGNORE_MALFORMED, NULL_VALUE, updatable } from "./parameters.js";

/** A place on Earth, stored as `geo/point.ts` says. */
export const geoPoint: FieldKind = {
  parameters: {
    ...COLUMN_PARAMETERS,
    ignore_malformed: IGNORE_MALFORMED,
    ignore_z_value: updatable(flag(true)),
    null_value: NULL_VALUE,
  },
  takes: "coordinates",
  build(context) {
    const { common, definition, settings } = context;
    const wrapsAround = (definition.ignore_malformed as boolean | undefined) ?? settings.ignoreMalformed;
    const read = (json: Json | undefined): GeoPoint => {
      const point = parsePoint(json, definition.ignore_z_value !== false);
      return wrapsAround ? normalizePoint(point) : checkPoint(point, common.path);
    };
    const presenter = (format: string | undefined): ((value: Json) => Json | undefined) => {
      const print = geometryPrinter(format);
      return (value) => {
        const point = unlessRefused(() => read(value ?? definition.null_value));
        return point && print({ type: "Point", coordinates: [point.lon, point.lat] });
      };
    };
    return numberMapper(
      { ...context, common: { ...common, presenter } },
      {
        family: "opaque",
        convert: ({ json }) => encodePoint(read(json)),
        range() {
          throw illegalArgument(
            `Geometry fields do not support exact searching, use dedicated geometry queries instead: [${common.path}]`,
          );
        },
        valueFormat(options) {
          refuseFormat(context, options);
          return {
            parse: (value) => encodePoint(read(value)),
            format(stored) {
              const { lat, lon } = decodePoint(stored);
              return `${degreesText(lat)}, ${degreesText(lon)}`;
            },
          };
        },
      },
    );
  },
};
