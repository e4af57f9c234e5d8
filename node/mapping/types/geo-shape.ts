/** A shape is its GeoJSON, cut into terms: `hash:8 number:4 text`. The hash keeps the parts of one shape together. */
import { createHash } from "node:crypto";
import { geometryPrinter, parseGeometry, type Geometry } from "../geo/geometry.js";
import { unlessRefused } from "../mapping-errors.js";
import { opaqueTermMapper } from "./column-mappers.js";
import type { FieldKind } from "./field-kind.js";
import { COERCE, COLUMN_PARAMETERS, flag, IGNORE_MALFORMED, onlyDefault, updatable, word } from "./parameters.js";

const HASH_BYTES = 8;
const HEADER_BYTES = HASH_BYTES + 4;
const PART_BYTES = 16_000;

export const geoShape: FieldKind = {
  parameters: {
    ...COLUMN_PARAMETERS,
    ignore_malformed: IGNORE_MALFORMED,
    ignore_z_value: onlyDefault(flag(true)),
    coerce: { ...COERCE, default: false },
    orientation: updatable(word("right")),
  },
  takes: "objects",
  build(context) {
    const closesRings = context.definition.coerce === true;
    const { type } = opaqueTermMapper(context, () => undefined, {
      presenter(format) {
        const print = geometryPrinter(format);
        return (value) => unlessRefused(() => print(parseGeometry(value, closesRings)));
      },
    });
    return {
      type,
      index({ json }, into) {
        const text = Buffer.from(JSON.stringify(parseGeometry(json, closesRings)));
        const header = createHash("sha256").update(text).digest().subarray(0, HEADER_BYTES);
        for (let at = 0; at < text.length; at += PART_BYTES) {
          header.writeUInt32BE(at / PART_BYTES, HASH_BYTES);
          into.addKeyword(type, Buffer.concat([header, text.subarray(at, at + PART_BYTES)]));
        }
        return true;
      },
    };
  },
};

/** All of one document's shapes, from its terms in their order. */
export function storedGeometry(terms: readonly Uint8Array[]): Geometry {
  const parts = terms.map((term, i) => {
    const startsAnother = i > 0 && term.subarray(HASH_BYTES, HEADER_BYTES).every((byte) => byte === 0);
    return (startsAnother ? "," : "") + Buffer.from(term.subarray(HEADER_BYTES)).toString();
  });
  return { type: "GeometryCollection", geometries: JSON.parse(`[${parts.join("")}]`) as Geometry[] };
}
