import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { AggregationType } from "../aggregation.js";
import { documentValues } from "../values/document-values.js";
import { parseFieldParams, readsScore, resolveField, type FieldParams } from "../values/field-values.js";
import { commonFormat, type KeyFormat } from "../values/key-format.js";
import { perDocument } from "./per-document.js";
import { asJson, asStrings } from "./stats.js";
import { compensatedSum } from "./summary.js";

interface WeightedParams {
  readonly value: FieldParams;
  readonly weight: FieldParams;
}

interface WeightedPart {
  readonly format: KeyFormat;
  readonly sum: number;
  readonly weight: number;
}

/** A running sum, and what rounding has taken from it. */
type Sum = [number, number];

export const weightedAvg: AggregationType<WeightedParams, WeightedPart> = {
  buckets: "none",

  parse(fields) {
    const [value, weight] = ["value", "weight"].map((key) => {
      const source = new JsonFields(fields.any(key) ?? fields.missing(key), key, fields.fail);
      const params = parseFieldParams(source);
      source.finish();
      return params;
    });
    // Both sources are read as doubles whatever it says.
    fields.string("value_type");
    return { value: { ...value, format: fields.string("format") ?? value.format }, weight };
  },

  needsScores: ({ value, weight }) => readsScore(value) || readsScore(weight),

  aggregator({ params }, job) {
    const sources = [params.value, params.weight].map((source) => resolveField(job, source, "weighted_avg", "number"));
    const [valuesOf, weightsOf] = sources.map((source) => documentValues(job, source));
    return perDocument(job, {
      bytes: 200,
      start: (): { sum: Sum; weight: Sum } => ({ sum: [0, 0], weight: [0, 0] }),
      add(state, address, score) {
        const values = valuesOf(address, score);
        const weights = values.length > 0 ? weightsOf(address, score) : [];
        if (weights.length > 1) {
          throw illegalArgument(
            "Encountered more than one weight for a single document. Use a script to combine multiple weights-per-doc into a single value.",
          );
        }
        if (weights.length === 0) return;
        for (const value of values) {
          addTo(state.sum, Number(value) * Number(weights[0]));
          addTo(state.weight, Number(weights[0]));
        }
      },
      finish: ({ sum, weight }) => ({ format: sources[0].format, sum: sum[0], weight: weight[0] }),
    });
  },

  reduce: (_, parts) => ({
    format: commonFormat(parts),
    sum: compensatedSum(parts.map(({ sum }) => sum)),
    weight: compensatedSum(parts.map(({ weight }) => weight)),
  }),

  render(_, { format, sum, weight }) {
    const value = sum / weight;
    return weight === 0 ? { value: null } : { ...asJson({ value }), ...asStrings({ value }, format) };
  },

  metric: (_, key = "value") => (key === "value" ? ({ sum, weight }) => sum / weight : undefined),
};

/** Kahan's summation. */
function addTo(sum: Sum, term: number): void {
  const corrected = term + sum[1];
  const next = sum[0] + corrected;
  sum[1] = Number.isFinite(next) ? corrected - (next - sum[0]) : 0;
  sum[0] = next;
}
