import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { Json } from "../../base/json.js";
import { DEFAULT_DATE_FORMAT } from "../dates/date-format.js";
import type { FieldType, Numeric } from "../field-type.js";
import { existenceMapper } from "./column-mappers.js";
import { date, LOCALE } from "./date.js";
import type { FieldKind } from "./field-kind.js";
import { double, float } from "./float.js";
import { integer, long } from "./integer.js";
import { parseBlock } from "./ip-address.js";
import { ip } from "./ip.js";
import { COERCE, COLUMN_PARAMETERS, word, type Parameters } from "./parameters.js";

export const integerRange = rangeKind(integer);
export const longRange = rangeKind(long);
export const floatRange = rangeKind(float);
export const doubleRange = rangeKind(double);
export const dateRange = rangeKind(date, { format: word(DEFAULT_DATE_FORMAT), locale: LOCALE });
export const ipRange = rangeKind(ip);

/** An object of `gte`, `gt`, `lte` and `lt`, whose values are those of `bound`. Its column holds a 1 for each. */
function rangeKind(bound: FieldKind, parameters: Parameters = {}): FieldKind {
  return {
    parameters: { ...COLUMN_PARAMETERS, coerce: COERCE, ...parameters },
    takes: "objects",
    build(context) {
      const { type } = bound.build(context);
      return existenceMapper(context, ({ json }) => {
        if (bound === ip && typeof json === "string") parseBlock(json);
        else checkBounds(new JsonFields(json, type.path, illegalArgument), type);
        return 1;
      });
    },
  };
}

function checkBounds(fields: JsonFields, type: FieldType): void {
  const [gte, gt, lte, lt] = ["gte", "gt", "lte", "lt"].map((key) => {
    const value = fields.any(key);
    return value === undefined ? undefined : comparable(value, type, key);
  });
  fields.finish();
  if ((gte ?? gt ?? -Infinity) > (lte ?? lt ?? Infinity)) throw illegalArgument("min value is greater than max value");
}

function comparable(value: Json, type: FieldType, key: string): Numeric {
  const stored = type.storage === "text" ? undefined : type.fromSource(value);
  if (stored === undefined) throw illegalArgument(`[${key}] is not a valid bound for [${type.type}]`);
  return typeof stored === "object" ? BigInt(`0x${Buffer.from(stored).toString("hex")}`) : stored;
}
