import { didYouMean } from "../base/did-you-mean.js";
import { illegalArgument } from "../base/errors.js";
import { STATS_GROUPS, type StatsGroup } from "../coordinator/admin/index-stats.js";

export interface MetricNames<Metric extends string> {
  readonly measured: readonly Metric[];
  /** Elasticsearch's others. Asking for one is no error, but Trawl has no such figures and shows none. */
  readonly absent: readonly string[];
}

const INDEX_METRICS: MetricNames<keyof typeof STATS_GROUPS> = {
  measured: Object.keys(STATS_GROUPS) as (keyof typeof STATS_GROUPS)[],
  absent: ["bulk", "shard_stats", "mappings", "dense_vector", "sparse_vector"],
};

/** They choose among figures that Trawl does not have, and so change nothing. */
export const INERT_STATS_PARAMS = [
  ...["fields", "completion_fields", "fielddata_fields"],
  ...["include_segment_file_sizes", "include_unloaded_segments"],
];

/** The measured ones among the metrics at the end of a path; all of them if it names none. */
export function chooseMetrics<Metric extends string>(
  { measured, absent }: MetricNames<Metric>,
  requested: readonly string[] | undefined,
  basePath: string,
): readonly Metric[] {
  if (!requested) return measured;
  const known = ["_all", ...measured, ...absent];
  const unknown = requested.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, known);
    throw illegalArgument(
      `request [${basePath}/${requested.join(",")}] contains unrecognized metric: [${unknown}]${hint && ` ->${hint}`}`,
    );
  }
  return measured.filter((name) => requested.includes(name) || requested.includes("_all"));
}

export function chooseGroups(requested: readonly string[] | undefined, basePath: string): StatsGroup[] {
  return chooseMetrics(INDEX_METRICS, requested, basePath).map((metric) => STATS_GROUPS[metric]);
}
