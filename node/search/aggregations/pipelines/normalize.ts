import type { PipelineType } from "../aggregation.js";
import { isValue, valuesAlong } from "./buckets-path.js";
import { max, min, stdDev, sum, unweightedAvg } from "./moving-functions.js";
import { onePath, parsePathParams, simpleValues, type PathParams } from "./pipeline-params.js";

type Method = (values: readonly number[]) => (value: number) => number;

function scaled(origin: number, unit: number, factor = 1): (value: number) => number {
  return (value) => (factor * (value - origin)) / unit;
}

const METHODS: Readonly<Record<string, Method>> = {
  rescale_0_1: (values) => scaled(min(values), max(values) - min(values)),
  rescale_0_100: (values) => scaled(min(values), max(values) - min(values), 100),
  percent_of_sum: (values) => scaled(0, sum(values)),
  mean: (values) => scaled(unweightedAvg(values), max(values) - min(values)),
  "z-score": (values) => scaled(unweightedAvg(values), stdDev(values, unweightedAvg(values))),
  softmax(values) {
    // Shifting by the greatest value changes nothing, and keeps the powers finite.
    const greatest = max(values);
    const total = sum(values.map((value) => Math.exp(value - greatest)));
    return (value) => Math.exp(value - greatest) / total;
  },
};

export const normalize: PipelineType<PathParams & { readonly method: string }> = {
  parent: "buckets",
  typedName: "simple_value",
  paths: onePath,

  parse: (fields, position) => ({
    ...parsePathParams(fields, position),
    method: fields.choice("method", Object.keys(METHODS)) ?? fields.missing("method"),
  }),

  run({ path, format, method }, shown) {
    const values = valuesAlong(shown, path, "skip");
    const normal = METHODS[method](values.filter(isValue));
    const results = values.map((value = NaN) => normal(value));
    return simpleValues(shown, results, format);
  },
};
