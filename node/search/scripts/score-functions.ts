/** The functions of `function_score`. */
import { illegalArgument, parsingError, TrawlError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { Json } from "../../base/json.js";
import { parseDuration } from "../../base/units.js";
import { arcDistance, parseDistance } from "../../mapping/geo/distance.js";
import { parsePoint } from "../../mapping/geo/parse-point.js";
import { as, asDouble } from "../../script/casts.js";
import { toNumber } from "../../script/json-values.js";
import { Point } from "../../script/library/documents.js";
import { hashCode } from "../../script/library/objects.js";
import { parseScript } from "../../script/script.js";
import type { Value } from "../../script/values.js";
import { doubleText } from "../aggregations/values/key-format.js";
import type { Planner } from "../query/planner.js";
import type { ScoreSource } from "../query/score-source.js";
import { DECAY_SHAPES, decayCurve, type DecayShape } from "./decay.js";
import { DocumentScript } from "./document-script.js";
import type { ScriptDocument } from "./script-document.js";
import { randomScore, SCORE_CONTEXT } from "./search-contexts.js";

export interface ScoreFunction {
  readonly needsScore?: boolean;
  value(doc: ScriptDocument, score: number): number;
}

type SourceOf<Kind> = ScoreSource & { kind: Kind };

const MODIFIERS: Record<string, (value: number) => number> = {
  none: (value) => value,
  log: Math.log10,
  log1p: (value) => Math.log10(value + 1),
  log2p: (value) => Math.log10(value + 2),
  ln: Math.log,
  ln1p: Math.log1p,
  ln2p: (value) => Math.log1p(value + 1),
  square: (value) => value * value,
  sqrt: Math.sqrt,
  reciprocal: (value) => 1 / value,
};

const PARSERS: Record<string, (fields: JsonFields) => ScoreSource> = {
  script_score: (fields) => ({
    kind: "script_score",
    script: parseScript(fields.any("script") ?? fields.missing("script")),
  }),
  random_score(fields) {
    const seed = fields.string("seed");
    return {
      kind: "random_score",
      seed: seed === undefined ? undefined : hashCode(seed),
      field: fields.string("field"),
    };
  },
  field_value_factor: (fields) => ({
    kind: "field_value_factor",
    field: fields.string("field") ?? fields.missing("field"),
    factor: Math.fround(fields.number("factor") ?? 1),
    modifier: fields.choice("modifier", Object.keys(MODIFIERS)) ?? "none",
    missing: fields.number("missing"),
  }),
  ...Object.fromEntries(DECAY_SHAPES.map((shape) => [shape, (fields: JsonFields) => parseDecay(shape, fields)])),
};

/** The function that stands among an object's keys, if one does. */
export function parseScoreSource(owner: JsonFields): ScoreSource | undefined {
  const [name, another] = Object.keys(PARSERS).filter((key) => owner.any(key) !== undefined);
  if (name === undefined) return undefined;
  if (another !== undefined) {
    throw parsingError(
      `failed to parse [function_score] query. already found function [${name}], now encountering [${another}]. use [functions] array if you want to define several functions.`,
    );
  }
  const fields = new JsonFields(owner.any(name), name);
  const source = PARSERS[name](fields);
  fields.finish();
  return source;
}

function parseDecay(shape: DecayShape, fields: JsonFields): ScoreSource {
  const field = Object.keys(fields.source).find((key) => key !== "multi_value_mode") ?? fields.missing("field");
  const options = new JsonFields(fields.any(field), shape);
  const source: ScoreSource = {
    kind: "decay",
    shape,
    field,
    origin: options.any("origin"),
    scale: options.string("scale") ?? options.missing("scale"),
    offset: options.string("offset") ?? "0",
    decay: options.number("decay") ?? 0.5,
    mode: fields.choice("multi_value_mode", ["min", "max", "avg", "sum", "median"]) ?? "min",
  };
  options.finish();
  return source;
}

export function scoreFunction(source: ScoreSource, planner: Planner): ScoreFunction {
  if (source.kind === "decay") return decayFunction(source, planner);
  if (source.kind === "field_value_factor") return factorFunction(source, planner);
  if (source.kind === "random_score") {
    const { seed = planner.context.now | 0, field = source.seed === undefined ? undefined : "_seq_no" } = source;
    if (field !== undefined && field !== "_id") requireColumn(planner, field);
    return { value: (doc) => randomScore(doc, seed, field) };
  }
  const script = new DocumentScript(source.script, SCORE_CONTEXT);
  return {
    needsScore: script.needsScore,
    value(doc, score) {
      const value = asDouble(script.run(doc, score));
      if (value < 0)
        throw illegalArgument(
          `script score function must not produce negative scores, but got: [${doubleText(value)}]`,
        );
      return value;
    },
  };
}

function requireColumn({ mapping }: Planner, name: string): void {
  const field = mapping.field(name);
  if (!field) throw illegalArgument(`Unable to find a field mapper for field [${name}]`);
  if (!field.aggregatable || field.storage === "text" || (field.family === "opaque" && field.type !== "geo_point")) {
    throw illegalArgument(`Field [${name}] of type [${field.type}] has no doc values`);
  }
}

/** For a field that is read as numbers. */
export function requireNumbers(planner: Planner, name: string): void {
  requireColumn(planner, name);
  const field = planner.mapping.field(name)!;
  if (field.storage !== "number" || field.family === "opaque") {
    throw illegalArgument(`field [${name}] is of type [${field.type}], but only numeric types are supported.`);
  }
}

function factorFunction(
  { field, factor, modifier, missing }: SourceOf<"field_value_factor">,
  planner: Planner,
): ScoreFunction {
  const isMapped = planner.mapping.field(field) !== undefined;
  if (isMapped || missing === undefined) requireNumbers(planner, field);
  return {
    value(doc) {
      const first = isMapped ? doc.values(field).at(0) : undefined;
      const value = first === undefined ? missing : toNumber(first);
      if (value === undefined) throw new TrawlError(400, "exception", `Missing value for field [${field}]`);
      const result = MODIFIERS[modifier](value * factor);
      if (result >= 0) return result;
      throw illegalArgument(
        `field value function must not produce negative scores, but got: [${result}] for field value: [${value}]`,
      );
    },
  };
}

function decayFunction(source: SourceOf<"decay">, planner: Planner): ScoreFunction {
  const { field, mode } = source;
  const [length, distance] = measures(source, planner);
  const offset = length(source.offset);
  decayCurve(source.shape, 1, offset, source.decay);
  const curve = decayCurve(source.shape, length(source.scale), 0, source.decay);
  return {
    value(doc) {
      const distances = doc.values(field).map((value) => Math.max(0, distance(value) - offset));
      return distances.length === 0
        ? 1
        : curve(
            combine(
              distances.sort((a, b) => a - b),
              mode,
            ),
          );
    },
  };
}

function combine(ascending: number[], mode: SourceOf<"decay">["mode"]): number {
  if (mode === "min" || mode === "max") return ascending.at(mode === "min" ? 0 : -1)!;
  const { length } = ascending;
  if (mode === "median") return (ascending[(length - 1) >> 1] + ascending[length >> 1]) / 2;
  return ascending.reduce((sum, each) => sum + each) / (mode === "avg" ? length : 1);
}

/** How the field's type reads a scale or an offset, and how far a value is from the origin. */
function measures(
  { field: name, origin }: SourceOf<"decay">,
  planner: Planner,
): [(text: string) => number, (value: Value) => number] {
  const field = planner.mapping.field(name);
  if (!field) throw parsingError(`unknown field [${name}]`);
  const given = (): Json => {
    if (origin === undefined) throw parsingError(`both [scale] and [origin] must be set for field [${name}].`);
    return origin;
  };
  if (field.type === "geo_point") {
    requireColumn(planner, name);
    const center = parsePoint(given());
    return [parseDistance, (value) => arcDistance(center, as(Point, value).point)];
  }
  requireNumbers(planner, name);
  if (typeof origin === "object") throw parsingError(`[origin] must be a single value for field [${name}]`);
  if (field.storage === "number" && field.family === "date") {
    const stored = field.valueFormat({ now: planner.context.now }).parse(origin ?? "now");
    const millis = Number(stored) / (field.type === "date_nanos" ? 1e6 : 1);
    return [(text) => parseDuration(text, "decay"), (value) => Math.abs(toNumber(value) - millis)];
  }
  const center = Number(given());
  if (Number.isNaN(center)) throw parsingError(`[origin] must be a number for field [${name}]`);
  return [Number, (value) => Math.abs(toNumber(value) - center)];
}
