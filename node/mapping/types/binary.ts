import { illegalArgument } from "../../base/errors.js";
import { existenceMapper } from "./column-mappers.js";
import type { FieldKind } from "./field-kind.js";
import { COMMON_PARAMETERS, flag } from "./parameters.js";

const BASE64 = /^[A-Za-z0-9+/\s]*={0,2}\s?$/;

/** Base64 text, which lives in the source alone. Its column holds the number of bytes. */
export const binary: FieldKind = {
  parameters: { doc_values: flag(false), ...COMMON_PARAMETERS },
  build(context) {
    const findable = context.definition.doc_values === true || context.common.stored;
    return existenceMapper(context, ({ json }) => {
      if (typeof json !== "string" || !BASE64.test(json)) throw illegalArgument("Expected a Base64 string");
      return findable ? Buffer.byteLength(json, "base64") : undefined;
    });
  },
};
