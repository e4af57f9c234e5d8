import { illegalArgument } from "../../base/errors.js";
import { MAX_TERM_BYTES } from "../parsed-document.js";
import { asWritten, existenceMapper, keywordMapper, refuseFormat } from "./column-mappers.js";
import type { FieldKind, SourceValue } from "./field-kind.js";
import { COMMON_PARAMETERS, flag } from "./parameters.js";

const BASE64 = /^[A-Za-z0-9+/\s]*={0,2}\s?$/;

/** Base64 text. With doc values it is a keyword that cannot be searched; otherwise its column holds its size at most. */
export const binary: FieldKind = {
  parameters: { doc_values: flag(false), ...COMMON_PARAMETERS },
  build(context) {
    const { common } = context;
    if (context.definition.doc_values !== true) {
      return existenceMapper(context, (value) => {
        const size = Buffer.byteLength(checked(value), "base64");
        return common.stored ? size : undefined;
      });
    }
    return keywordMapper(
      { ...context, common: { ...common, presenter: asWritten(common) } },
      {
        family: "string",
        convert(value) {
          const canonical = Buffer.from(checked(value), "base64").toString("base64");
          return canonical.length > MAX_TERM_BYTES ? undefined : canonical;
        },
        term() {
          throw illegalArgument("Binary fields do not support searching");
        },
        termRange: () => undefined,
        valueFormat(options) {
          refuseFormat(context, options);
          return { parse: (value) => Buffer.from(String(value)), format: (stored) => Buffer.from(stored).toString() };
        },
      },
    );
  },
};

function checked({ json }: SourceValue): string {
  if (typeof json !== "string" || !BASE64.test(json)) throw illegalArgument("Expected a Base64 string");
  return json;
}
