import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Json, JsonObject } from "../../../base/json.js";
import { currentBudget } from "../../query-budget.js";
import type { AggregationType } from "../aggregation.js";
import { ColumnReader } from "../values/column-reader.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import { commonFormat, doubleText, numberPrinter } from "../values/key-format.js";
import { DigestAggregator, type DigestPart } from "./digest-aggregator.js";
import { digestBytes, mergeDigests, quantile, shareBelow, type Digest } from "./digest.js";

interface DigestParams extends FieldParams {
  /** The percents or values that are asked about, ascending. */
  readonly points: readonly number[];
  readonly compression: number;
  readonly keyed: boolean;
}

const DEFAULT_PERCENTS = [1, 5, 25, 50, 75, 95, 99];
const DEFAULT_COMPRESSION = 100;
const MIN_COMPRESSION = 10;
const MAX_COMPRESSION = 1000;
/** One percentile in a response. */
const POINT_BYTES = 128;

export const percentiles = digestType(
  "tdigest_percentiles",
  (fields) => {
    if (fields.source.percents === null) throw illegalArgument("[percents] must not be null");
    const percents = parsePoints(fields, "percents") ?? DEFAULT_PERCENTS;
    const stray = percents.find((percent) => !(percent >= 0 && percent <= 100));
    if (stray !== undefined) throw illegalArgument(`percent must be in [0,100], got [${doubleText(stray)}]`);
    const repeated = percents.find((percent, i) => percent === percents[i - 1]);
    if (repeated !== undefined) throw illegalArgument(`percent [${doubleText(repeated)}] has been specified twice`);
    return percents;
  },
  (digest, percent) => quantile(digest, percent / 100),
);

export const percentileRanks = digestType(
  "tdigest_percentile_ranks",
  (fields) => parsePoints(fields, "values") ?? fields.missing("values"),
  (digest, value) => 100 * shareBelow(digest, value),
);

function digestType(
  typedName: string,
  readPoints: (fields: JsonFields) => readonly number[],
  answer: (digest: Digest, point: number) => number,
): AggregationType<DigestParams, DigestPart> {
  return {
    buckets: "none",

    parse: (fields) => ({
      ...parseFieldParams(fields),
      points: readPoints(fields),
      compression: parseCompression(fields),
      keyed: fields.boolean("keyed") ?? true,
    }),

    aggregator: ({ params, typeName }, job) =>
      new DigestAggregator(
        job,
        new ColumnReader(job, resolveField(job, params, typeName, "number")),
        params.compression,
      ),

    reduce({ params }, parts) {
      const digest = parts.map((part) => part.digest).reduce((a, b) => mergeDigests(a, b, params.compression));
      currentBudget().build(digestBytes(digest));
      return { format: commonFormat(parts), digest };
    },

    render({ params: { points, keyed } }, { format, digest }): JsonObject {
      const print = digest.count > 0 ? numberPrinter(format) : undefined;
      const rows = points.map((key) => {
        currentBudget().build(POINT_BYTES);
        const value = digest.count > 0 ? answer(digest, key) : null;
        return { key, value, ...(print && { value_as_string: print(value!) }) };
      });
      if (!keyed) return { values: rows };
      const values: Record<string, Json> = {};
      for (const { key, value, value_as_string: text } of rows) {
        values[doubleText(key)] = value;
        if (text !== undefined) values[`${doubleText(key)}_as_string`] = text;
      }
      return { values };
    },

    typedName: () => typedName,

    metric({ points }, key) {
      const point = key === undefined ? (points.length === 1 ? points[0] : NaN) : Number(key);
      return Number.isFinite(point) ? ({ digest }) => answer(digest, point) : undefined;
    },
  };
}

function parsePoints(fields: JsonFields, key: string): number[] | undefined {
  const points = fields.list(key)?.map((item) => {
    const point = new JsonFields({ [key]: item }, fields.owner, fields.fail);
    return point.number(key) ?? point.missing(key);
  });
  if (points?.length === 0) throw illegalArgument(`[${key}] must not be empty`);
  if (points?.some((point) => !Number.isFinite(point))) throw illegalArgument(`[${key}] must be finite`);
  return points?.sort((a, b) => a - b);
}

function parseCompression(fields: JsonFields): number {
  if (fields.any("hdr") !== undefined)
    throw illegalArgument(`[hdr] is not supported in [${fields.owner}]; use [tdigest]`);
  const options = new JsonFields(fields.any("tdigest") ?? {}, "tdigest", fields.fail);
  const compression = options.number("compression") ?? DEFAULT_COMPRESSION;
  // There is one implementation, which meets both hints.
  options.choice("execution_hint", ["default", "high_accuracy"]);
  options.finish();
  if (compression < 0) {
    throw illegalArgument(`[compression] must be greater than or equal to 0. Found [${doubleText(compression)}]`);
  }
  return Math.max(MIN_COMPRESSION, Math.min(MAX_COMPRESSION, compression));
}
