/** The searches that a rollup makes. */
import type { JsonObject } from "../../base/json.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { ownSearch } from "../../coordinator/search/own-search.js";
import { SUMMARY_METRICS, type SummaryMetric } from "../../mapping/field-type.js";
import { sourceFields } from "../../mapping/time-series.js";
import { isGauge } from "./target.js";

export interface Gauge {
  readonly path: string;
  readonly metrics: readonly SummaryMetric[];
}

export type Summary = Partial<Record<SummaryMetric, number | null>>;

/** Their answers as JSON. It throws rather than leave a shard out. */
export async function aggregate(
  node: NodeServices,
  index: IndexMetadata,
  aggs: JsonObject,
  preference: string,
): Promise<Uint8Array> {
  const body = { size: 0, track_total_hits: false, aggs };
  const options = { ignoreUnavailable: false, allowPartial: false, preference };
  const { summary } = await ownSearch(node, index.name, body, options);
  return summary.aggregations!;
}

export function gaugesOf(mapping: JsonObject): Gauge[] {
  return [...sourceFields(mapping)]
    .filter(([, field]) => isGauge(field))
    .map(([path, { metrics }]) => ({ path, metrics: (metrics as SummaryMetric[] | undefined) ?? SUMMARY_METRICS }));
}

/** Aggregations are named by number, since a field's name may hold what theirs may not. */
export function summaryAggregations(gauges: readonly Gauge[]): JsonObject {
  return Object.fromEntries(
    gauges.flatMap(({ path, metrics }, i) =>
      (metrics.length === SUMMARY_METRICS.length ? ["stats"] : metrics).map((type) => [
        `${type}${i}`,
        { [type]: { field: path } },
      ]),
    ),
  );
}

/** What `summaryAggregations` found for the gauge at `position`. */
export function readSummary(answers: JsonObject, { metrics }: Gauge, position: number): Summary {
  const stats = answers[`stats${position}`] as Record<string, number | null> | undefined;
  if (stats) return { min: stats.min, max: stats.max, sum: stats.sum, value_count: stats.count };
  return Object.fromEntries(metrics.map((metric) => [metric, (answers[`${metric}${position}`] as JsonObject).value]));
}
