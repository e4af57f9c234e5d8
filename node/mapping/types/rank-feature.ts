/** A feature is a positive float cut to nine significant bits, as in Lucene, and stored as a two-byte term. */
import { illegalArgument } from "../../base/errors.js";
import { isObject, type Json } from "../../base/json.js";
import type { KeywordFieldType } from "../field-type.js";
import { keyedField, MAX_TERM_BYTES } from "../parsed-document.js";
import { existenceMapper, opaqueTermMapper } from "./column-mappers.js";
import { sourceValue, type FieldContext, type FieldKind, type FieldMapper } from "./field-kind.js";
import { keyContext, keyedTerm } from "./flattened.js";
import { numberText, parseDouble } from "./numbers.js";
import { COMMON_PARAMETERS, flag, NULL_VALUE } from "./parameters.js";

const DROPPED_BITS = 15;
const LEAST_NORMAL_FLOAT = 2 ** -126;
const float = new DataView(new ArrayBuffer(4));
const PARAMETERS = { meta: COMMON_PARAMETERS.meta, positive_score_impact: flag(true) };

/** The value that a term's two bytes stand for, read as one big-endian number. */
export function featureValue(code: number): number {
  float.setUint32(0, code << DROPPED_BITS);
  return float.getFloat32(0);
}

function featureTerm(json: Json, { common, definition }: FieldContext): Uint8Array {
  const given = Math.fround(parseDouble(numberText(sourceValue(json), true) ?? ""));
  const value = definition.positive_score_impact === false ? Math.fround(1 / given) : given;
  if (!(value >= LEAST_NORMAL_FLOAT && value < Infinity)) {
    throw illegalArgument(`featureValue must be a positive normal float, got: ${given} for feature ${common.path}`);
  }
  float.setFloat32(0, value);
  const code = float.getUint32(0) >>> DROPPED_BITS;
  return Uint8Array.of(code >> 8, code);
}

function featureMapper(context: FieldContext): FieldMapper {
  const feature = { isInverted: context.definition.positive_score_impact === false };
  return opaqueTermMapper(context, ({ json }) => featureTerm(json, context), { feature });
}

export const rankFeature: FieldKind = { parameters: { ...PARAMETERS, null_value: NULL_VALUE }, build: featureMapper };

/** An object of features. Its own column holds their number. */
export const rankFeatures: FieldKind = {
  parameters: PARAMETERS,
  takes: "keys",
  build(context) {
    const keyed = (key: string): KeywordFieldType => featureMapper(keyContext(context, key)).type as KeywordFieldType;
    const type = { ...existenceMapper(context, () => undefined).type, keyed };
    const terms = keyedField(type.path);
    return {
      type,
      index({ json }, into) {
        if (!isObject(json)) throw illegalArgument("[rank_features] fields must be json objects");
        for (const [key, value = null] of Object.entries(json)) {
          if (value === null) continue;
          const term = keyedTerm(key, featureTerm(value, context));
          if (term.length > MAX_TERM_BYTES) throw illegalArgument("the name of a feature is too long");
          into.addKeyword(terms, term);
        }
        into.addNumber(type, Object.keys(json).length);
        return true;
      },
    };
  },
};
