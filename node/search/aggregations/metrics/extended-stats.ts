import { illegalArgument } from "../../../base/errors.js";
import type { JsonFields } from "../../../base/json-fields.js";
import { own, type JsonObject } from "../../../base/json.js";
import type { MetricType, Position } from "../aggregation.js";
import { parseFieldParams, type FieldParams } from "../values/field-values.js";
import { asJson, asStrings, renderStats, STATS } from "./stats.js";
import { reduceSummaries, SummaryAggregator, type SummaryPart } from "./summary.js";
import { doubleText } from "../values/key-format.js";

interface ExtendedStatsParams extends FieldParams {
  readonly sigma: number;
}

type Numbers = Record<string, number>;

export const extendedStats: MetricType<ExtendedStatsParams, SummaryPart> = {
  buckets: "none",

  parse: (fields, position) => ({ ...parseFieldParams(fields), sigma: parseSigma(fields, position) }),
  aggregator: (aggregation, job) => new SummaryAggregator(aggregation, job, ["min", "max", "sum", "squares"]),
  reduce: reduceSummaries,

  render: ({ params }, part) => renderExtendedStats(part, params.sigma),
  metric: ({ sigma }, key) => extendedStat(sigma, key),
};

export function parseSigma(fields: JsonFields, { name }: Position): number {
  const sigma = fields.number("sigma") ?? 2;
  if (sigma < 0)
    throw illegalArgument(`[sigma] must be greater than or equal to 0. Found [${doubleText(sigma)}] in [${name}]`);
  return sigma;
}

export function renderExtendedStats(part: SummaryPart, sigma: number): JsonObject {
  const { spread, bounds } = measures(part, sigma);
  if (part.count === 0) {
    const nulls = (numbers: Numbers): Record<string, null> =>
      Object.fromEntries(Object.keys(numbers).map((key) => [key, null]));
    return { ...renderStats(part), ...nulls(spread), std_deviation_bounds: nulls(bounds) };
  }
  const boundsAsStrings = asStrings(bounds, part.format, "");
  return {
    ...renderStats(part),
    ...asJson(spread),
    std_deviation_bounds: asJson(bounds),
    ...asStrings(spread, part.format),
    ...(boundsAsStrings && { std_deviation_bounds_as_string: boundsAsStrings }),
  };
}

export function extendedStat(sigma: number, key = ""): ((part: SummaryPart) => number) | undefined {
  const read = (part: SummaryPart): number | undefined => {
    const { spread, bounds } = measures(part, sigma);
    return own(spread, key) ?? (key.startsWith("std_") ? own(bounds, key.slice("std_".length)) : undefined);
  };
  return own(STATS, key) ?? (read(NO_VALUES) === undefined ? undefined : (part) => read(part)!);
}

const NO_VALUES: SummaryPart = {
  format: { family: "float", unmapped: true, pattern: undefined, timeZone: undefined },
  count: 0,
  min: Infinity,
  max: -Infinity,
  sum: 0,
  squares: 0,
};

function measures({ count, sum, squares }: SummaryPart, sigma: number): { spread: Numbers; bounds: Numbers } {
  const deviations = Math.max(0, squares - (sum * sum) / count);
  const population = deviations / count;
  const sampling = count === 1 ? NaN : deviations / (count - 1);
  const bound = (variance: number, sign: number): number => sum / count + sign * sigma * Math.sqrt(variance);
  return {
    spread: {
      sum_of_squares: squares,
      variance: population,
      variance_population: population,
      variance_sampling: sampling,
      std_deviation: Math.sqrt(population),
      std_deviation_population: Math.sqrt(population),
      std_deviation_sampling: Math.sqrt(sampling),
    },
    bounds: {
      upper: bound(population, 1),
      lower: bound(population, -1),
      upper_population: bound(population, 1),
      lower_population: bound(population, -1),
      upper_sampling: bound(sampling, 1),
      lower_sampling: bound(sampling, -1),
    },
  };
}
