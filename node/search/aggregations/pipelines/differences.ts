import { illegalArgument } from "../../../base/errors.js";
import { own } from "../../../base/json.js";
import { parseDuration } from "../../../base/units.js";
import type { PipelineAnswer, PipelineType } from "../aggregation.js";
import { MEAN_MILLIS, UNITS } from "../buckets/date-histogram.js";
import { isValue, valuesAlong } from "./buckets-path.js";
import { onePath, parsePathParams, simpleValues, valueJson, type PathParams } from "./pipeline-params.js";

export const derivative: PipelineType<PathParams & { readonly unitMillis: number | undefined }> = {
  parent: "gapless",
  paths: onePath,

  parse(fields, position) {
    const unit = fields.string("unit");
    return { ...parsePathParams(fields, position), unitMillis: unit === undefined ? undefined : unitMillis(unit) };
  },

  run({ path, gapPolicy, format, unitMillis }, shown) {
    const { rows, layout } = shown;
    const values = valuesAlong(shown, path, gapPolicy);
    const keyAt = (i: number): number => Number(layout.head(rows[i]).key);
    const answers = new Map<number, PipelineAnswer>();
    values.forEach((current, i) => {
      const previous = values[i - 1];
      if (current === undefined || previous === undefined) return;
      const value = current - previous;
      const perUnit = unitMillis === undefined ? undefined : value / ((keyAt(i) - keyAt(i - 1)) / unitMillis);
      answers.set(rows[i], {
        json: () => ({
          ...valueJson("value", value, format),
          ...(perUnit !== undefined && valueJson("normalized_value", perUnit, format)),
        }),
        read: (key = "value") => own({ value, normalized_value: perUnit ?? value }, key),
      });
    });
    return { answers };
  },
};

export const serialDiff: PipelineType<PathParams & { readonly lag: number }> = {
  parent: "histogram",
  typedName: "simple_value",
  paths: onePath,

  parse(fields, position) {
    const lag = fields.integer("lag") ?? 1;
    if (lag < 1)
      throw fields.fail(`Lag must be a positive, non-zero integer. Value supplied was [${lag}] in [${position.name}]`);
    return { ...parsePathParams(fields, position), lag };
  },

  run({ path, gapPolicy, format, lag }, shown) {
    const values = valuesAlong(shown, path, gapPolicy);
    const differences = values.map((value, i) => {
      const earlier = values[i - lag];
      return isValue(value) && isValue(earlier) ? value - earlier : undefined;
    });
    return simpleValues(shown, differences, format);
  },
};

function unitMillis(text: string): number {
  const unit = own(UNITS, text);
  const millis = unit ? MEAN_MILLIS[unit] : parseDuration(text, "derivative.unit");
  if (!(millis > 0)) throw illegalArgument(`[unit] must be a positive time, but was [${text}]`);
  return millis;
}
