import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Segment } from "../../../engine/segment/segment.js";
import { u8, withScratch } from "../../../kernels/heap.js";
import { featureValue } from "../../../mapping/types/rank-feature.js";
import { NONE } from "../combine-plans.js";
import { finishQuery } from "../parse-options.js";
import type { Planner } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { FeatureFunction, RankFeatureQuery } from "../query.js";

const FUNCTIONS = ["saturation", "log", "sigmoid", "linear"] as const;

export const rankFeatureKind: QueryKind<RankFeatureQuery> = {
  parsers: {
    rank_feature(body) {
      const fields = new JsonFields(body, "rank_feature");
      const field = fields.string("field") ?? fields.missing("field");
      const [name = "saturation", another] = FUNCTIONS.filter((key) => fields.object(key));
      if (another) throw illegalArgument(`Can only specify one of [${FUNCTIONS.join("], [")}]`);
      const options = new JsonFields(fields.object(name) ?? {}, name);
      const scoring = parseFunction(name, options);
      options.finish();
      return finishQuery(fields, { kind: "rank_feature", field, scoring });
    },
  },

  plan({ field: name, scoring }, planner) {
    const field = planner.field(name);
    if (!field) return NONE;
    const feature = field.storage === "keyword" ? field.feature : undefined;
    if (!feature) {
      throw illegalArgument(
        `[rank_feature] query only works on [rank_feature] fields and features of [rank_features] fields, not [${field.type}]`,
      );
    }
    if (feature.isInverted && scoring.name === "log") {
      throw illegalArgument("Cannot use the [log] function with a field that has a negative score impact");
    }
    planner.addClauses(1);
    const score = scoreFunction(scoring, feature.isInverted, () => typicalValue(planner, field.path));
    return {
      kind: "value_score",
      field: field.path,
      forSegment(segment) {
        const scores = codesOf(segment, field.path).map(({ code }) => score(featureValue(code)));
        return { ceiling: scores.at(-1)!, score: (ordinal) => scores[ordinal as number] };
      },
    };
  },
};

function parseFunction(name: FeatureFunction["name"], options: JsonFields): FeatureFunction {
  const positive = (key: string): number => {
    const value = options.number(key) ?? options.missing(key);
    if (!(value > 0 && value < Infinity)) throw illegalArgument(`${key} must be > 0, got: ${value}`);
    return value;
  };
  switch (name) {
    case "saturation":
      return { name, pivot: options.any("pivot") === undefined ? undefined : positive("pivot") };
    case "sigmoid":
      return { name, pivot: positive("pivot"), exponent: positive("exponent") };
    case "linear":
      return { name };
    case "log": {
      const scalingFactor = positive("scaling_factor");
      if (scalingFactor < 1) throw illegalArgument(`scaling_factor must be >= 1, got: ${scalingFactor}`);
      return { name, scalingFactor };
    }
  }
}

/** Each rises with the stored value. An inverted feature stores reciprocals, so its pivot is one too. */
function scoreFunction(
  scoring: FeatureFunction,
  isInverted: boolean,
  typical: () => number,
): (value: number) => number {
  if (scoring.name === "linear") return (value) => value;
  if (scoring.name === "log") return (value) => Math.log(scoring.scalingFactor + value);
  const pivot = scoring.pivot === undefined ? typical() : isInverted ? 1 / scoring.pivot : scoring.pivot;
  const exponent = scoring.name === "sigmoid" ? scoring.exponent : 1;
  return (value) => 1 - 1 / (1 + (value / pivot) ** exponent);
}

/** The mean of the codes, which are close to logarithms, gives about the geometric mean of the values. */
function typicalValue({ context }: Planner, field: string): number {
  let [sum, docs] = [0, 0];
  for (const { segment } of context.reader.segments) {
    for (const { code, docFrequency } of codesOf(segment, field)) {
      sum += code * docFrequency;
      docs += docFrequency;
    }
  }
  return docs === 0 ? 1 : featureValue(Math.floor(sum / docs));
}

/** By ordinal. There are at most 2^16. */
function codesOf(segment: Segment, field: string): { code: number; docFrequency: number }[] {
  return withScratch(() => {
    const codes = [];
    for (const cursor = segment.terms(field)?.cursor(); cursor?.next();) {
      codes.push({
        code: (u8[cursor.termAddress] << 8) | u8[cursor.termAddress + 1],
        docFrequency: cursor.docFrequency,
      });
    }
    return codes;
  });
}
