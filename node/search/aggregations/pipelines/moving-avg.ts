/** `moving_avg`, which Elasticsearch 8 dropped for `moving_fn` and older dashboards still send. */
import { checkpoint } from "../../../base/checkpoint.js";
import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { currentBudget } from "../../query-budget.js";
import type { PipelineType } from "../aggregation.js";
import { PART_BYTES } from "../siblings.js";
import { isValue, valuesAlong } from "./buckets-path.js";
import { ewma, holt, holtWinters, linearWeightedAvg, unweightedAvg, type Seasons } from "./moving-functions.js";
import { onePath, parsePathParams, simpleValues, type PathParams } from "./pipeline-params.js";

type Weight = "alpha" | "beta" | "gamma";

interface Model {
  readonly weights: readonly Weight[];
  forecast(values: readonly number[], settings: Seasons, ahead: number): number;
}

interface MovingAvgParams extends PathParams {
  readonly window: number;
  readonly model: string;
  readonly settings: Seasons;
  readonly predict: number;
  readonly minimize: boolean;
}

const MODELS: Readonly<Record<string, Model>> = {
  simple: { weights: [], forecast: unweightedAvg },
  linear: { weights: [], forecast: linearWeightedAvg },
  ewma: { weights: ["alpha"], forecast: (values, { alpha }) => ewma(values, alpha) },
  holt: { weights: ["alpha", "beta"], forecast: (values, { alpha, beta }, ahead) => holt(values, alpha, beta, ahead) },
  holt_winters: { weights: ["alpha", "beta", "gamma"], forecast: holtWinters },
};
const FITTING_ROUNDS = 3;
const FITTING_STEPS = 20;

export const movingAvg: PipelineType<MovingAvgParams> = {
  parent: "gapless",
  typedName: "simple_value",
  paths: onePath,

  parse(fields, position) {
    const window = fields.integer("window") ?? 5;
    if (window < 1) throw illegalArgument(`[window] must be a positive integer: [${position.name}]`);
    const predict = fields.integer("predict") ?? 0;
    if (predict < 0) throw illegalArgument(`predict must be greater than 0. Found [${predict}] in [${position.name}]`);
    const model = fields.choice("model", Object.keys(MODELS)) ?? "simple";
    const minimize = fields.boolean("minimize") ?? model === "holt_winters";
    if (minimize && MODELS[model].weights.length === 0)
      throw illegalArgument(`The [${model}] model cannot be minimized.`);
    const settings = parseSettings(new JsonFields(fields.any("settings") ?? {}, "settings", fields.fail), model);
    if (model === "holt_winters" && window < 2 * settings.period) {
      throw illegalArgument(
        `Field [window] must be at least twice as large as the period when using Holt-Winters.  Value provided was [${window}], which is less than (2*period) == ${2 * settings.period}`,
      );
    }
    return { ...parsePathParams(fields, position), window, model, settings, predict, minimize };
  },

  run(params, shown) {
    const { window, predict } = params;
    const model = MODELS[params.model];
    const least = params.model === "holt_winters" ? 2 * params.settings.period : 1;
    const values = valuesAlong(shown, params.path, params.gapPolicy);
    const known = values.filter(isValue);
    const settings = params.minimize
      ? fitted(model, params.settings, known.slice(-window - 1), least)
      : params.settings;
    const forecast = (end: number, ahead: number): number | undefined => {
      checkpoint();
      return end < least ? undefined : model.forecast(known.slice(Math.max(0, end - window), end), settings, ahead);
    };
    let seen = 0;
    const averages = values.map((value) => (isValue(value) ? forecast(seen++, 0) : undefined));
    const rows = [...shown.rows];
    currentBudget().build(PART_BYTES * predict);
    const first = values.findLastIndex(isValue) + 1;
    for (let ahead = 0; ahead < predict && seen >= least; ahead++) {
      rows[first + ahead] ??= shown.layout.append!(rows.at(-1)!);
      averages[first + ahead] = forecast(seen, ahead);
    }
    return { ...simpleValues({ rows }, averages, params.format), rows };
  },
};

function parseSettings(fields: JsonFields, model: string): Seasons {
  const weight = (key: Weight, fallback: number): number => {
    const value = (MODELS[model].weights.includes(key) ? fields.number(key) : undefined) ?? fallback;
    if (value < 0 || value > 1)
      throw fields.fail(`Parameter [${key}] must be between 0-1 inclusive.  Provided value was [${value}]`);
    return value;
  };
  const seasonal = model === "holt_winters";
  const period = (seasonal ? fields.integer("period") : undefined) ?? 1;
  if (period < 1) throw fields.fail(`Parameter [period] must be positive.  Provided value was [${period}]`);
  const multiplicative = seasonal && fields.choice("type", ["add", "mult"]) === "mult";
  // A multiplicative model is always padded.
  if (seasonal) fields.boolean("pad");
  const weights = { alpha: weight("alpha", 0.3), beta: weight("beta", 0.1), gamma: weight("gamma", 0.3) };
  fields.finish();
  return { ...weights, period, multiplicative };
}

/** The weights that best forecast the last value from those before it, searched one weight at a time. */
function fitted(model: Model, start: Seasons, values: readonly number[], least: number): Seasons {
  if (values.length <= least) return start;
  const earlier = values.slice(0, -1);
  const miss = (settings: Seasons): number => Math.abs(model.forecast(earlier, settings, 0) - values.at(-1)!);
  let best = start;
  for (let round = 0; round < FITTING_ROUNDS; round++) {
    for (const weight of model.weights) {
      for (let step = 0; step <= FITTING_STEPS; step++) {
        checkpoint();
        const candidate = { ...best, [weight]: step / FITTING_STEPS };
        if (miss(candidate) < miss(best)) best = candidate;
      }
    }
  }
  return best;
}
