import { checkpoint } from "../../../base/checkpoint.js";
import { illegalArgument } from "../../../base/errors.js";
import type { PipelineType } from "../aggregation.js";
import type { CardinalityParams } from "../metrics/cardinality.js";
import { estimateDistinct, mergeSketches, type DistinctSketch } from "../metrics/distinct-sketch.js";
import { pathSteps, valuesAlong } from "./buckets-path.js";
import { onePath, parsePathParams, simpleValues, type PathParams } from "./pipeline-params.js";

export const cumulativeSum: PipelineType<PathParams> = {
  parent: "gapless",
  typedName: "simple_value",
  parse: parsePathParams,
  paths: onePath,

  run({ path, format }, shown) {
    let sum = 0;
    const sums = valuesAlong(shown, path, "insert_zeros").map((value = 0) => (sum += value));
    return simpleValues(shown, sums, format);
  },
};

export const cumulativeCardinality: PipelineType<PathParams> = {
  parent: "gapless",
  typedName: "simple_long_value",
  parse: parsePathParams,
  paths: onePath,

  run({ path, format }, shown) {
    let { level } = shown;
    const steps = pathSteps(level, path).map((name, i, { length }) => {
      const c = level.children.findIndex((child) => child.name === name);
      const child = c < 0 ? undefined : level.children[c];
      if (i < length - 1 ? child?.type.buckets !== "one" : child?.typeName !== "cardinality") {
        throw illegalArgument(`buckets_path must reference a cardinality aggregation, which [${path}] is not`);
      }
      level = child!;
      return { c, params: child!.params as CardinalityParams };
    });
    const last = steps.pop()!;
    let seen: DistinctSketch = new Float64Array(0);
    const counts = shown.rows.map((row) => {
      checkpoint();
      const holder = steps.reduce((outer, { c }, i) => outer.inner(c, i === 0 ? row : 0), shown);
      const sketch = holder.part(last.c, steps.length === 0 ? row : 0) as DistinctSketch;
      return estimateDistinct((seen = mergeSketches([seen, sketch], last.params.threshold)));
    });
    return simpleValues(shown, counts, format);
  },
};
