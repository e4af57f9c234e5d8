import { illegalArgument } from "../../base/errors.js";
import { MAX_TERM_BYTES } from "../parsed-document.js";
import { keywordMapper, refuseFormat } from "./column-mappers.js";
import type { FieldKind } from "./field-kind.js";
import { COMMON_PARAMETERS } from "./parameters.js";
import { versionTerm, versionText } from "./version-term.js";

export const version: FieldKind = {
  parameters: COMMON_PARAMETERS,
  build: (context) =>
    keywordMapper(context, {
      family: "version",
      convert({ text }) {
        const term = versionTerm(text);
        if (term.length > MAX_TERM_BYTES) throw illegalArgument(`a version may take at most ${MAX_TERM_BYTES} bytes`);
        return term;
      },
      term: (value) => versionTerm(String(value)),
      termRange: () => undefined,
      valueFormat(options) {
        refuseFormat(context, options);
        return { parse: (value) => versionTerm(String(value)), format: versionText };
      },
    }),
};
