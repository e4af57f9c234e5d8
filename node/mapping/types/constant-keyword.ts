import { illegalArgument } from "../../base/errors.js";
import type { KeywordFieldType } from "../field-type.js";
import type { FieldKind } from "./field-kind.js";
import { checkTermLength, keyword } from "./keyword.js";
import { COMMON_PARAMETERS, word } from "./parameters.js";

/** A keyword that every document has, whether or not its source says so. The first to give a value may set it. */
export const constantKeyword: FieldKind = {
  parameters: { meta: COMMON_PARAMETERS.meta, value: { ...word(), mayChange: (from) => from === undefined } },
  build(context) {
    const { path } = context.common;
    const constant = context.definition.value as string | undefined;
    const plain = keyword.build({ ...context, definition: {} }).type as KeywordFieldType;
    const type: KeywordFieldType = { ...plain, constant: constant && checkTermLength(constant, path) };
    return {
      type,
      index({ text }, into) {
        if (constant !== undefined && text !== constant) {
          throw illegalArgument(
            `[constant_keyword] field [${path}] only accepts values that are equal to the value defined in the ` +
              `mappings [${constant}], but got [${text}]`,
          );
        }
        into.addKeyword(type, text);
        return true;
      },
    };
  },
};
