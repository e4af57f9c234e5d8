import { checkpoint } from "../../../base/checkpoint.js";
import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { isArray, isObject } from "../../../base/json.js";
import { asBoolean, asDouble, asInt, itemsOf } from "../../../script/casts.js";
import { compileScript, type CompiledScript, type ScriptContext } from "../../../script/compile-script.js";
import { bounded, toNumber } from "../../../script/json-values.js";
import { parseScript, type Script } from "../../../script/script.js";
import { double, JavaList, type Value } from "../../../script/values.js";
import { currentBudget } from "../../query-budget.js";
import type { PipelineType, ShownBuckets } from "../aggregation.js";
import type { KeyFormat } from "../values/key-format.js";
import { isValue, valuesAlong, type GapPolicy } from "./buckets-path.js";
import * as moving from "./moving-functions.js";
import {
  onePath,
  parseFormat,
  parseGapPolicy,
  parsePathParams,
  simpleValues,
  type PathParams,
} from "./pipeline-params.js";

interface ScriptedParams {
  /** Each parameter of the script, and the path to its value. */
  readonly variables: readonly (readonly [string, string])[];
  readonly script: Script;
  readonly gapPolicy: GapPolicy;
}

interface MovingFnParams extends PathParams {
  readonly script: Script;
  readonly window: number;
  readonly shift: number;
}

function overValues(run: (values: number[], ...rest: Value[]) => number): (...args: Value[]) => Value {
  return (values, ...rest) => double(run(itemsOf(values).map(asDouble), ...rest));
}

const BUCKET_SCRIPT: ScriptContext = { name: "bucket_aggregation", variables: [] };
const SELECTOR: ScriptContext = { name: "aggregation_selector", variables: [], returns: "boolean" };
const MOVING_FUNCTION: ScriptContext = {
  name: "moving-function",
  variables: ["values"],
  returns: "double",
  functions: {
    "MovingFunctions.max/1": overValues(moving.max),
    "MovingFunctions.min/1": overValues(moving.min),
    "MovingFunctions.sum/1": overValues(moving.sum),
    "MovingFunctions.unweightedAvg/1": overValues(moving.unweightedAvg),
    "MovingFunctions.linearWeightedAvg/1": overValues(moving.linearWeightedAvg),
    "MovingFunctions.stdDev/2": overValues((values, mean) => moving.stdDev(values, asDouble(mean))),
    "MovingFunctions.ewma/2": overValues((values, alpha) => moving.ewma(values, asDouble(alpha))),
    "MovingFunctions.holt/3": overValues((values, alpha, beta) => moving.holt(values, asDouble(alpha), asDouble(beta))),
    "MovingFunctions.holtWinters/6": overValues((values, ...rest) => {
      const [alpha, beta, gamma] = rest.slice(0, 3).map(asDouble);
      return moving.holtWinters(values, {
        alpha,
        beta,
        gamma,
        period: asInt(rest[3]),
        multiplicative: asBoolean(rest[4]),
      });
    }),
  },
};

export const bucketScript: PipelineType<ScriptedParams & { readonly format: KeyFormat }> = {
  parent: "buckets",
  typedName: "simple_value",
  parse: (fields) => ({ ...parseScripted(fields), format: parseFormat(fields) }),
  paths: ({ variables }) => variables.map(([, path]) => path),

  run(params, shown) {
    const script = compiled(params.script, BUCKET_SCRIPT);
    const results = argumentsIn(shown, params).map((named) => {
      if (params.gapPolicy !== "insert_zeros" && !named.every(([, value]) => isValue(value))) return undefined;
      const result = script.run([], asParams(named));
      return result === null ? undefined : toNumber(result);
    });
    return simpleValues(shown, results, params.format);
  },
};

export const bucketSelector: PipelineType<ScriptedParams> = {
  parent: "buckets",
  parse: parseScripted,
  paths: ({ variables }) => variables.map(([, path]) => path),

  run(params, shown) {
    const script = compiled(params.script, SELECTOR);
    const all = argumentsIn(shown, params);
    return { rows: shown.rows.filter((_, i) => script.run([], asParams(all[i])) === true) };
  },
};

export const movingFn: PipelineType<MovingFnParams> = {
  parent: "gapless",
  typedName: "simple_value",
  paths: onePath,

  parse(fields, position) {
    const window = fields.integer("window") ?? fields.missing("window");
    if (window < 1) throw illegalArgument("[window] must be a positive, non-zero integer.");
    const script = parseScript(fields.any("script") ?? fields.missing("script"));
    return { ...parsePathParams(fields, position), script, window, shift: fields.integer("shift") ?? 0 };
  },

  run({ path, gapPolicy, format, script: source, window, shift }, shown) {
    const script = compiled(source, MOVING_FUNCTION);
    const values = valuesAlong(shown, path, gapPolicy);
    const known = values.filter(isValue).map(double);
    let seen = 0;
    const results = values.map((value) => {
      if (!isValue(value)) return undefined;
      const end = seen++ + shift;
      const items = known.slice(Math.max(0, end - window), Math.max(0, end));
      currentBudget().expect(8 * items.length);
      return toNumber(script.run([bounded(() => new JavaList(items, "double[]"))]));
    });
    return simpleValues(shown, results, format);
  },
};

function compiled(script: Script, context: ScriptContext): CompiledScript {
  return compileScript(script, context, (bytes) => currentBudget().expect(bytes));
}

function parseScripted(fields: JsonFields): ScriptedParams {
  const given = fields.any("buckets_path") ?? fields.missing("buckets_path");
  const named = isObject(given) ? new JsonFields(given, "buckets_path", fields.fail) : undefined;
  const variables = named
    ? Object.keys(named.source).map((name) => [name, named.string(name) ?? named.missing(name)] as const)
    : fields.strings("buckets_path")!.map((path, i) => [isArray(given) ? `_value${i}` : "_value", path] as const);
  return {
    variables,
    script: parseScript(fields.any("script") ?? fields.missing("script")),
    gapPolicy: parseGapPolicy(fields),
  };
}

type Named = readonly (readonly [string, number | undefined])[];

function argumentsIn(shown: ShownBuckets, { variables, gapPolicy }: ScriptedParams): Named[] {
  currentBudget().expect(80 * variables.length * shown.rows.length);
  const columns = variables.map(([, path]) => valuesAlong(shown, path, gapPolicy));
  return shown.rows.map((_, i) => variables.map(([name], v) => [name, columns[v][i]]));
}

function asParams(named: Named): [string, Value][] {
  checkpoint();
  return named.map(([name, value]) => [name, value === undefined ? null : double(value)]);
}
