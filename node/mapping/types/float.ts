import { illegalArgument } from "../../base/errors.js";
import type { RangeBounds } from "../field-type.js";
import { Entry } from "../parsed-document.js";
import { numberMapper } from "./column-mappers.js";
import type { FieldContext, FieldKind, FieldMapper } from "./field-kind.js";
import { coerces, NUMBER_PARAMETERS, numberFormat, numberText, parseDouble } from "./numbers.js";
import type { Parameter } from "./parameters.js";

type Rounding = (value: number) => number;

const unrounded: Rounding = (value) => value;

export const double: FieldKind = { parameters: NUMBER_PARAMETERS, build: (context) => floatMapper(context, unrounded) };
export const float: FieldKind = {
  parameters: NUMBER_PARAMETERS,
  build: (context) => floatMapper(context, Math.fround),
};
export const halfFloat: FieldKind = { parameters: NUMBER_PARAMETERS, build: (context) => floatMapper(context, toHalf) };

const SCALING_FACTOR: Parameter = {
  read(fields, name) {
    const factor = fields.number(name) ?? fields.missing(name);
    if (factor > 0 && Number.isFinite(factor)) return factor;
    throw fields.fail(`[${name}] must be a positive number, got [${factor}]`);
  },
};

export const scaledFloat: FieldKind = {
  parameters: { ...NUMBER_PARAMETERS, scaling_factor: SCALING_FACTOR },
  build(context) {
    const factor = context.definition.scaling_factor as number;
    return floatMapper(context, (value) => Math.round(value * factor) / factor, unrounded);
  },
};

/** Stores values at the precision of `round`. The ends of a range lose precision by `roundBound`. */
function floatMapper(context: FieldContext, round: Rounding, roundBound = round): FieldMapper {
  const coerce = coerces(context);
  return numberMapper(
    context,
    {
      family: "float",
      convert(value) {
        const text = numberText(value, coerce);
        if (text === undefined) return undefined;
        const stored = round(parseDouble(text));
        if (Number.isFinite(stored)) return stored + 0;
        throw illegalArgument(`[${context.common.type}] supports only finite values, but got [${text}]`);
      },
      range: (bounds) => range(bounds, bounds.from === bounds.to ? round : roundBound),
      valueFormat: (options) => numberFormat(options, (value) => roundBound(parseDouble(value))),
    },
    (type) => ({
      plain: round === unrounded ? { literals: "double" } : round === Math.fround ? { literals: "float" } : undefined,
      indexNumber(value, into) {
        const stored = round(value);
        if (!Number.isFinite(stored)) return false;
        into.push(Entry.NUMBER, type, 0, 0, stored + 0);
        return true;
      },
    }),
  );
}

function range({ from, to, includeFrom, includeTo }: RangeBounds, round: Rounding): [number, number] | undefined {
  let least = from === undefined ? -Infinity : round(parseDouble(from));
  let greatest = to === undefined ? Infinity : round(parseDouble(to));
  if (!includeFrom) least = nextUp(least);
  if (!includeTo) greatest = -nextUp(-greatest);
  return least <= greatest && least < Infinity && greatest > -Infinity ? [least + 0, greatest + 0] : undefined;
}

const doubleBits = new DataView(new ArrayBuffer(8));

function nextUp(value: number): number {
  if (!Number.isFinite(value)) return value;
  doubleBits.setFloat64(0, value + 0);
  doubleBits.setBigInt64(0, doubleBits.getBigInt64(0) + (value < 0 ? -1n : 1n));
  return doubleBits.getFloat64(0);
}

const MAX_HALF = 65_504;

/** The nearest number with 11 significant bits and an exponent of at least -14. Ties go to the even one. */
function toHalf(value: number): number {
  const single = Math.fround(value);
  const spacing = 2 ** (Math.max(-14, Math.min(16, Math.floor(Math.log2(Math.abs(single))))) - 10);
  let steps = Math.round(single / spacing);
  if (steps - single / spacing === 0.5 && steps % 2 !== 0) steps--;
  return Math.abs(steps * spacing) > MAX_HALF ? single * Infinity : steps * spacing;
}
