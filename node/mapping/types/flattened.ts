import { illegalArgument } from "../../base/errors.js";
import { isArray, isObject, type Json } from "../../base/json.js";
import type { KeywordFieldType } from "../field-type.js";
import { KEY_SEPARATOR, keyedField, MAX_TERM_BYTES } from "../parsed-document.js";
import { asWritten } from "./column-mappers.js";
import type { FieldContext, FieldKind } from "./field-kind.js";
import { keyword } from "./keyword.js";
import { count, updatable } from "./parameters.js";

const DEFAULT_DEPTH_LIMIT = 20;

/** A whole object as one field of the mapping. Each value is a keyword of that field, and of `field.its.key`. */
export const flattened: FieldKind = {
  parameters: { ...keyword.parameters, depth_limit: updatable(count(DEFAULT_DEPTH_LIMIT)) },
  takes: "keys",
  build(context) {
    const { common, definition } = context;
    const depthLimit = (definition.depth_limit as number | undefined) ?? DEFAULT_DEPTH_LIMIT;
    const values = keyword.build(context).type as KeywordFieldType;
    const type: KeywordFieldType = {
      ...values,
      presenter: asWritten(common),
      keyed: (key) => keyword.build(keyContext(context, key)).type,
    };
    const keyed = keyedField(common.path);
    return {
      type,
      index({ json }, into) {
        if (json === definition.null_value) return true;
        if (!isObject(json))
          throw illegalArgument(`Expected an object for the [${common.type}] field [${common.path}]`);
        let isWhole = true;
        const visit = (value: Json | undefined, key: string, depth: number): void => {
          if (isArray(value)) return value.forEach((item) => visit(item, key, depth));
          if (isObject(value)) {
            if (depth === depthLimit) {
              throw illegalArgument(
                `The provided [${common.type}] field [${common.path}] exceeds the maximum depth limit of [${depthLimit}].`,
              );
            }
            for (const [name, item] of Object.entries(value))
              visit(item, depth === 0 ? name : `${key}.${name}`, depth + 1);
          } else if ((value ?? definition.null_value) !== undefined) {
            const term = values.fromSource(value ?? null);
            const entry = term && keyedTerm(key, term);
            if (!term || !entry || entry.length > MAX_TERM_BYTES) return void (isWhole = false);
            into.addKeyword(type, term);
            into.addKeyword(keyed, entry);
          }
        };
        visit(json, "", 0);
        return isWhole;
      },
    };
  },
};

/** For the field that one key of a field stands for. */
export function keyContext(context: FieldContext, key: string): FieldContext {
  const { common } = context;
  const sourcePaths = common.sourcePaths.map((path) => `${path}.${key}`);
  return { ...context, common: { ...common, path: `${common.path}.${key}`, sourcePaths } };
}

export function keyedTerm(key: string, term: Uint8Array): Uint8Array {
  if (key.includes(KEY_SEPARATOR)) throw illegalArgument(`Keys cannot contain the reserved character \\0: [${key}]`);
  return Buffer.concat([Buffer.from(key + KEY_SEPARATOR), term]);
}
