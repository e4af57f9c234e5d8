/** Pipelines that sum up the buckets of a sibling. */
import { illegalArgument } from "../../../base/errors.js";
import type { JsonFields } from "../../../base/json-fields.js";
import { own } from "../../../base/json.js";
import type { PipelineAnswer, PipelineType, Position, ShownBuckets } from "../aggregation.js";
import { extendedStat, parseSigma, renderExtendedStats } from "../metrics/extended-stats.js";
import { parsePercents, renderPoints } from "../metrics/percentile-points.js";
import { renderStats, STATS } from "../metrics/stats.js";
import { compensatedSum, type SummaryPart } from "../metrics/summary.js";
import type { KeyFormat } from "../values/key-format.js";
import { isValue, pathSteps, quotedKey, readAll, rowLabelled } from "./buckets-path.js";
import { onePath, parsePathParams, simpleValue, valueJson, type PathParams } from "./pipeline-params.js";

/** The values that are not gaps, and the key of the bucket that each came from. */
interface Series {
  readonly values: number[];
  label(index: number): string;
}

const noOptions = (): object => ({});

export const sumBucket = overBuckets("simple_value", noOptions, ({ values }, { format }) =>
  simpleValue(compensatedSum(values), format),
);

export const avgBucket = overBuckets("simple_value", noOptions, ({ values }, { format }) =>
  simpleValue(compensatedSum(values) / values.length, format),
);

export const minBucket = extremeBucket("min");
export const maxBucket = extremeBucket("max");

export const statsBucket = overBuckets("stats_bucket", noOptions, ({ values }, { format }) => {
  const summary = summarize(values, format);
  return { json: () => renderStats(summary), read: (key = "") => own(STATS, key)?.(summary) };
});

export const extendedStatsBucket = overBuckets(
  "extended_stats_bucket",
  (fields, position) => ({ sigma: parseSigma(fields, position) }),
  ({ values }, { format, sigma }) => {
    const summary = summarize(values, format);
    return { json: () => renderExtendedStats(summary, sigma), read: (key) => extendedStat(sigma, key)?.(summary) };
  },
);

export const percentilesBucket = overBuckets(
  "percentiles_bucket",
  (fields) => ({ points: parsePercents(fields), keyed: fields.boolean("keyed") ?? true }),
  ({ values }, params) => {
    values.sort((a, b) => a - b);
    const nearest = (percent: number): number => values[Math.round((percent / 100) * (values.length - 1))] ?? NaN;
    return {
      json: () => renderPoints(params, params.format, nearest),
      read: (key) => (params.points.includes(Number(key)) ? nearest(Number(key)) : undefined),
    };
  },
);

function extremeBucket(end: "min" | "max"): PipelineType<PathParams> {
  return overBuckets("bucket_metric_value", noOptions, (series, { format }) => {
    const value = summarize(series.values, format)[end];
    const keys = series.values.flatMap((other, i) => (other === value ? [series.label(i)] : []));
    return { ...simpleValue(value, format), json: () => ({ ...valueJson("value", value, format), keys }) };
  });
}

function overBuckets<Options>(
  typedName: string,
  parseOptions: (fields: JsonFields, position: Position) => Options,
  answer: (series: Series, params: PathParams & Options) => PipelineAnswer,
): PipelineType<PathParams & Options> {
  return {
    parent: "anything",
    typedName,
    parse: (fields, position) => ({ ...parsePathParams(fields, position), ...parseOptions(fields, position) }),
    paths: onePath,
    run(params, shown) {
      const steps = pathSteps(shown.level, params.path);
      return { answers: new Map(shown.rows.map((row) => [row, answer(seriesIn(shown, row, steps, params), params)])) };
    },
  };
}

/** Follows the path through single buckets to the first aggregation with many, and reads the rest of it in each. */
function seriesIn(shown: ShownBuckets, row: number, [name, ...rest]: readonly string[], params: PathParams): Series {
  const c = shown.level.children.findIndex((child) => child.name === name);
  const buckets = c < 0 ? "none" : shown.level.children[c].type.buckets;
  if (buckets === "none" || rest.length === 0) {
    throw illegalArgument(`buckets_path [${params.path}] must lead through a multi-bucket aggregation to a number`);
  }
  const inner = shown.inner(c, row);
  if (buckets === "one") return seriesIn(inner, 0, rest, params);
  const label = quotedKey(rest[0]);
  if (label !== undefined) {
    const picked = rowLabelled(inner, label);
    return picked === undefined ? { values: [], label: String } : seriesIn(inner, picked, rest.slice(1), params);
  }
  const values = readAll(inner, rest, params.gapPolicy);
  const rows = inner.rows.filter((_, i) => isValue(values[i]));
  return { values: values.filter(isValue), label: (i) => inner.layout.label(rows[i]) };
}

function summarize(values: readonly number[], format: KeyFormat): SummaryPart {
  return {
    format,
    count: values.length,
    min: values.reduce((a, b) => Math.min(a, b), Infinity),
    max: values.reduce((a, b) => Math.max(a, b), -Infinity),
    sum: compensatedSum(values),
    squares: compensatedSum(values.map((value) => value * value)),
  };
}
