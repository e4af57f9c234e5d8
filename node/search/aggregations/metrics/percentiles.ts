import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { AggregationType } from "../aggregation.js";
import { parseFieldParams } from "../values/field-values.js";
import {
  digestAggregator,
  parseCompression,
  reduceDigests,
  type DigestParams,
  type DigestPart,
} from "./digest-aggregator.js";
import { quantile, shareBelow, type Digest } from "./digest.js";
import { hdrAggregator, hdrPercentile, hdrRank, reduceHdr } from "./hdr.js";
import { parsePercents, parsePoints, renderPoints, type Points } from "./percentile-points.js";

interface PercentileParams extends DigestParams, Points {
  /** Set for `hdr`: how many decimal digits of each value count. */
  readonly digits: number | undefined;
}

export const percentiles = percentileType("percentiles", parsePercents, (digest, percent, digits) =>
  digits === undefined ? quantile(digest, percent / 100) : hdrPercentile(digest, percent, digits),
);

export const percentileRanks = percentileType(
  "percentile_ranks",
  (fields) => parsePoints(fields, "values") ?? fields.missing("values"),
  (digest, value, digits) => 100 * (digits === undefined ? shareBelow(digest, value) : hdrRank(digest, value)),
);

function percentileType(
  typeName: string,
  readPoints: (fields: JsonFields) => readonly number[],
  answer: (digest: Digest, point: number, digits: number | undefined) => number,
): AggregationType<PercentileParams, DigestPart> {
  return {
    buckets: "none",

    parse: (fields) => ({
      ...parseFieldParams(fields),
      ...parseMethod(fields),
      points: readPoints(fields),
      keyed: fields.boolean("keyed") ?? true,
    }),

    aggregator(aggregation, job) {
      const { digits } = aggregation.params;
      return digits === undefined ? digestAggregator(aggregation, job) : hdrAggregator(aggregation, job, digits);
    },

    reduce: (aggregation, parts) =>
      aggregation.params.digits === undefined ? reduceDigests(aggregation, parts) : reduceHdr(parts),

    render: ({ params }, { format, digest }) =>
      renderPoints(params, format, (point) => answer(digest, point, params.digits)),

    typedName: (_, { digits }) => `${digits === undefined ? "tdigest" : "hdr"}_${typeName}`,

    metric({ points, digits }, key) {
      const point = key === undefined ? (points.length === 1 ? points[0] : NaN) : Number(key.replace(/^values\./, ""));
      return Number.isFinite(point) ? ({ digest }) => answer(digest, point, digits) : undefined;
    },
  };
}

function parseMethod(fields: JsonFields): Pick<PercentileParams, "compression" | "digits"> {
  const [hdr, tdigest] = [fields.any("hdr"), fields.any("tdigest")];
  if (hdr !== undefined && tdigest !== undefined)
    throw illegalArgument("Only one percentiles method should be declared.");
  const options = new JsonFields(hdr ?? tdigest ?? {}, hdr === undefined ? "tdigest" : "hdr", fields.fail);
  const method =
    hdr === undefined
      ? { compression: parseCompression(options), digits: undefined }
      : { compression: 0, digits: parseDigits(options) };
  options.finish();
  return method;
}

function parseDigits(options: JsonFields): number {
  const key = "number_of_significant_value_digits";
  const digits = options.integer(key) ?? (options.source[key] === null ? options.missing(key) : 3);
  if (digits < 0 || digits > 5) throw illegalArgument("[numberOfSignificantValueDigits] must be between 0 and 5");
  return digits;
}
