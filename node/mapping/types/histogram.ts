import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { Json } from "../../base/json.js";
import { existenceMapper } from "./column-mappers.js";
import type { FieldKind } from "./field-kind.js";
import { COMMON_PARAMETERS, IGNORE_MALFORMED } from "./parameters.js";

/** Ascending `values` and their `counts`, which live in the source alone. Its column holds the number of values. */
export const histogram: FieldKind = {
  parameters: { meta: COMMON_PARAMETERS.meta, ignore_malformed: IGNORE_MALFORMED },
  takes: "objects",
  build: (context) => existenceMapper(context, ({ json }) => readHistogram(json, context.common.path).length),
};

export function readHistogram(json: Json, path: string): { value: number; count: number }[] {
  const fields = new JsonFields(json, path, illegalArgument);
  const [values, counts] = ["values", "counts"].map((key) =>
    (fields.list(key) ?? fields.missing(key)).map((item) => {
      if (typeof item === "number" || typeof item === "bigint") return Number(item);
      throw illegalArgument(`[${key}] must hold numbers`);
    }),
  );
  fields.finish();
  if (values.length !== counts.length) {
    throw illegalArgument(
      `expected same length from [values] and [counts] but got [${values.length} != ${counts.length}]`,
    );
  }
  if (values.some((value, i) => value < values[i - 1]))
    throw illegalArgument("[values] values must be in increasing order");
  if (counts.some((count) => count < 0)) throw illegalArgument("[counts] elements must be >= 0");
  return values.map((value, i) => ({ value, count: Math.trunc(counts[i]) }));
}
