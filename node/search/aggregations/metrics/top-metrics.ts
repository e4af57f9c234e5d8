import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Json, JsonObject } from "../../../base/json.js";
import { parseSort } from "../../execution/parse-sort.js";
import { currentBudget, weigh } from "../../query-budget.js";
import type { AggregationType } from "../aggregation.js";
import { documentValues } from "../values/document-values.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import { keyJson, numberPrinter, type BucketKey, type KeyFormat } from "../values/key-format.js";
import { joinHits, rankHits, type Ranking, type TopHitsPart } from "./top-hits.js";

interface TopMetricsParams extends Ranking {
  readonly metrics: readonly FieldParams[];
}

/** A hit's JSON. Both lists are by metric. */
interface Row extends JsonObject {
  readonly shown: readonly Json[];
  readonly numbers: readonly number[];
  readonly sort: Json;
}

const MAX_SIZE = 10;

export const topMetrics: AggregationType<TopMetricsParams, TopHitsPart> = {
  buckets: "none",

  parse(fields, { name }) {
    const sort = parseSort(fields.any("sort") ?? fields.missing("sort"));
    if (sort.length !== 1) throw illegalArgument("[sort] must contain exactly one sort");
    const size = fields.integer("size") ?? 1;
    if (size < 1) throw illegalArgument(`[size] must be more than 0 but was [${size}]`);
    if (size > MAX_SIZE)
      throw illegalArgument(`[top_metrics.size] must not be more than [${MAX_SIZE}] but was [${size}] in [${name}]`);
    const metrics = (fields.list("metrics") ?? fields.missing("metrics")).map((json) => {
      const metric = new JsonFields(json, "metrics", fields.fail);
      const params = parseFieldParams(metric);
      metric.finish();
      return params.field === undefined ? metric.missing("field") : params;
    });
    return { from: 0, size, sort, withScores: sort[0].field === "_score", metrics };
  },

  needsScores: ({ withScores }) => withScores,

  aggregator({ params }, job) {
    const sources = params.metrics.map((metric) => resolveField(job, metric, "top_metrics", "any"));
    const readers = sources.map((source) => documentValues(job, source));
    return rankHits(params, job, (hits) =>
      hits.map((hit) => {
        const values = readers.map((read) => oneOf(read(hit, 0)));
        job.budget.build(3 * weigh(values));
        return {
          shown: values.map((value, i) => (value === undefined ? null : valueJson(sources[i].format, value))),
          numbers: values.map((value) => (typeof value === "string" ? NaN : Number(value))),
        };
      }),
    );
  },

  reduce: joinHits,

  render: ({ params }, { hits }) => ({
    top: hits.map(({ json }) => {
      const { sort, shown } = json as Row;
      currentBudget().build(weigh(json));
      return { sort, metrics: Object.fromEntries(params.metrics.map(({ field }, i) => [field!, shown[i]])) };
    }),
  }),

  metric({ metrics }, key) {
    const index = key === undefined && metrics.length === 1 ? 0 : metrics.findIndex(({ field }) => field === key);
    return index < 0 ? undefined : ({ hits }) => (hits.at(0)?.json as Row | undefined)?.numbers[index] ?? NaN;
  },
};

/** Several numbers stand for their mean, and several terms for the first. */
function oneOf(values: readonly BucketKey[]): BucketKey | undefined {
  if (values.length <= 1 || typeof values[0] === "string") return values.at(0);
  return values.reduce<number>((sum, value) => sum + Number(value), 0) / values.length;
}

function valueJson(format: KeyFormat, value: BucketKey): Json {
  if (typeof value === "string") return keyJson(format, value);
  return format.family === "boolean" ? value !== 0 : (numberPrinter(format)?.(value) ?? value);
}
