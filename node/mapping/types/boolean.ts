import { illegalArgument } from "../../base/errors.js";
import type { Scalar } from "../field-type.js";
import { numberMapper, refuseFormat } from "./column-mappers.js";
import type { FieldKind } from "./field-kind.js";
import { COLUMN_PARAMETERS, DIMENSION_PARAMETERS, IGNORE_MALFORMED } from "./parameters.js";

export const boolean: FieldKind = {
  parameters: {
    ...COLUMN_PARAMETERS,
    ...DIMENSION_PARAMETERS,
    ignore_malformed: IGNORE_MALFORMED,
    null_value: { read: (fields, name) => fields.boolean(name) },
  },
  build: (context) =>
    numberMapper(
      context,
      {
        family: "boolean",
        convert: ({ text }) => (text === "" ? 0 : toBit(text)),
        range({ from, to, includeFrom, includeTo }) {
          const least = from === undefined ? -Infinity : toBit(from) + (includeFrom ? 0 : 1);
          const greatest = to === undefined ? Infinity : toBit(to) - (includeTo ? 0 : 1);
          return least <= greatest ? [least, greatest] : undefined;
        },
        valueFormat(options) {
          refuseFormat(context, options);
          return {
            parse: (value) => (typeof value === "number" ? value : toBit(value)),
            format: (stored) => stored !== 0,
          };
        },
      },
      () => ({ plain: { literals: "boolean" } }),
    ),
};

function toBit(value: Scalar): number {
  if (value === true || value === "true") return 1;
  if (value === false || value === "false") return 0;
  throw illegalArgument(`Failed to parse value [${value}] as only [true] or [false] are allowed.`);
}
