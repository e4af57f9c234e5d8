import { illegalArgument } from "../../base/errors.js";
import type { Numeric, RangeBounds, Scalar } from "../field-type.js";
import { Entry } from "../parsed-document.js";
import { numberMapper } from "./column-mappers.js";
import type { FieldKind, SourceValue } from "./field-kind.js";
import { coerces, NUMBER_PARAMETERS, numberFormat, numberText, parseDouble, step, wholeNeighbours } from "./numbers.js";
import { DIMENSION_PARAMETERS } from "./parameters.js";

export const byte = integerKind("a byte", -128, 127);
export const short = integerKind("a short", -32_768, 32_767);
export const integer = integerKind("an integer", -(2 ** 31), 2 ** 31 - 1);
export const long = integerKind("a long", -(2n ** 63n), 2n ** 63n - 1n);
export const unsignedLong = integerKind("unsigned_long", 0, 2n ** 64n - 1n);

function integerKind(description: string, min: Numeric, max: Numeric): FieldKind {
  const [roundedMin, roundedMax] = [Number(min), Number(max)];

  function convert(value: SourceValue, coerce: boolean): Numeric | undefined {
    const text = numberText(value, coerce);
    if (text === undefined) return undefined;
    const [floor, ceiling] = wholeNeighbours(text);
    if (floor !== ceiling && !coerce) throw illegalArgument(`Value [${text}] has a decimal part`);
    const truncated = floor < 0 ? ceiling : floor;
    if (truncated < min || truncated > max) throw illegalArgument(`Value [${text}] is out of range for ${description}`);
    return truncated;
  }

  function range({ from, to, includeFrom, includeTo }: RangeBounds): readonly [Numeric, Numeric] | undefined {
    let least: Numeric = -Infinity;
    let greatest: Numeric = Infinity;
    if (from !== undefined) least = includeFrom ? wholeNeighbours(from)[1] : step(wholeNeighbours(from)[0], 1);
    if (to !== undefined) greatest = includeTo ? wholeNeighbours(to)[0] : step(wholeNeighbours(to)[1], -1);
    if (least > greatest || least > max || greatest < min) return undefined;
    return [least < min ? -Infinity : least, greatest > max ? Infinity : greatest];
  }

  return {
    parameters: { ...NUMBER_PARAMETERS, ...DIMENSION_PARAMETERS },
    build(context) {
      const coerce = coerces(context);
      return numberMapper(
        context,
        {
          family: "integer",
          convert: (value) => convert(value, coerce),
          range,
          valueFormat: (options) => numberFormat(options, exactNumber),
        },
        (type) => ({
          plain: { literals: "integer", min: roundedMin, max: roundedMax },
          indexNumber(value, into) {
            if (!Number.isInteger(value) || value < roundedMin || value > roundedMax) return false;
            into.push(Entry.NUMBER, type, 0, 0, value + 0);
            return true;
          },
        }),
      );
    },
  };
}

/** A bound or a `missing` value keeps its fraction, even for a field of integers. */
function exactNumber(value: Scalar): Numeric {
  const [floor, ceiling] = wholeNeighbours(value);
  return floor === ceiling ? floor : parseDouble(value);
}
