/** Measures of spread that are read off a digest. */
import { illegalArgument } from "../../../base/errors.js";
import { own } from "../../../base/json.js";
import type { AggregationType } from "../aggregation.js";
import { parseFieldParams } from "../values/field-values.js";
import { doubleText } from "../values/key-format.js";
import {
  digestAggregator,
  parseCompression,
  reduceDigests,
  type DigestParams,
  type DigestPart,
} from "./digest-aggregator.js";
import { EMPTY_DIGEST, quantile, type Digest } from "./digest.js";
import { asJson, asStrings } from "./stats.js";

const WHISKER_RANGES = 1.5;

export const boxplot: AggregationType<DigestParams, DigestPart> = {
  buckets: "none",
  parse: (fields) => ({ ...parseFieldParams(fields), compression: parseCompression(fields) }),
  aggregator: digestAggregator,
  reduce: reduceDigests,
  render: (_, { format, digest }) => ({ ...asJson(box(digest)), ...asStrings(box(digest), format) }),
  metric: (_, key = "") => (own(box(EMPTY_DIGEST), key) === undefined ? undefined : ({ digest }) => box(digest)[key]),
};

export const medianAbsoluteDeviation: AggregationType<DigestParams, DigestPart> = {
  buckets: "none",

  parse(fields, { name }) {
    const given = fields.number("compression") ?? 1000;
    if (given <= 0)
      throw illegalArgument(`[compression] must be greater than 0. Found [${doubleText(given)}] in [${name}]`);
    return { ...parseFieldParams(fields), compression: parseCompression(fields, given) };
  },

  aggregator: digestAggregator,
  reduce: reduceDigests,

  render(_, { format, digest }) {
    const value = medianDeviation(digest);
    return digest.count === 0 ? { value: null } : { ...asJson({ value }), ...asStrings({ value }, format) };
  },

  metric: (_, key = "value") => (key === "value" ? ({ digest }) => medianDeviation(digest) : undefined),
};

function box(digest: Digest): Record<string, number> {
  const { means } = digest;
  const [q1, q2, q3] = [0.25, 0.5, 0.75].map((share) => quantile(digest, share));
  const reach = WHISKER_RANGES * (q3 - q1);
  return {
    min: means.at(0) ?? Infinity,
    max: means.at(-1) ?? -Infinity,
    q1,
    q2,
    q3,
    lower: means.find((mean) => mean >= q1 - reach) ?? NaN,
    upper: means.findLast((mean) => mean <= q3 + reach) ?? NaN,
  };
}

function medianDeviation(digest: Digest): number {
  const median = quantile(digest, 0.5);
  const deviations = digest.means.map((mean) => Math.abs(mean - median));
  const order = deviations.map((_, i) => i).sort((a, b) => deviations[a] - deviations[b]);
  const means = order.map((i) => deviations[i]);
  const weights = order.map((i) => digest.weights[i]);
  // A digest starts with a single value.
  if (weights[0] > 1) {
    means.unshift(means[0]);
    weights.splice(0, 1, 1, weights[0] - 1);
  }
  return quantile({ count: digest.count, means, weights }, 0.5);
}
