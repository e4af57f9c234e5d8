import { illegalArgument } from "../../../base/errors.js";
import { evenRounding } from "../values/rounding.js";
import { histogramType, type Scale } from "./histogram-type.js";

export interface NumberInterval {
  readonly width: number;
  readonly offset: number;
}

export const numberScale: Scale<NumberInterval> = {
  accepted: "number",
  parse(fields) {
    const width = fields.number("interval") ?? 0;
    const offset = fields.number("offset") ?? 0;
    if (!(width > 0 && width < Infinity)) throw illegalArgument("[interval] must be >0 for histogram aggregation");
    if (!Number.isFinite(offset)) throw illegalArgument("[offset] must be finite");
    return { width, offset };
  },
  rounding: ({ width, offset }) => evenRounding(width, offset),
  extendedTo: ({ width, offset }, bound) => evenRounding(width, offset).round(bound),
  within:
    ({ offset }, min, max) =>
    (start) =>
      start - offset >= min && start - offset <= max,
};

export const histogram = histogramType(numberScale);
