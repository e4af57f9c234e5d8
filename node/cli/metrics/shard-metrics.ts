/** The copies on a data node, summed by whether they are primaries. */
import { RECOVERIES } from "../../base/timings.js";
import type { CopyFigures } from "../../coordinator/admin/index-stats.js";
import { nodeStats } from "../../coordinator/admin/node-actions.js";
import { listRecoveries, runOnShards } from "../../coordinator/admin/shard-jobs.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import type { RecoveryProgress } from "../../shards/shard-actions.js";
import { CopyTotals } from "./copy-totals.js";
import { byKey, type MetricSet } from "./metric-set.js";
import { Sampled } from "./sampled.js";

type Figure = readonly [name: string, help: string, read: (figures: CopyFigures) => number];

const COUNTERS: readonly Figure[] = [
  ["indexed_documents_total", "Documents written.", ({ indexing }) => indexing.index_total],
  ["deleted_documents_total", "Documents deleted.", ({ indexing }) => indexing.delete_total],
  ["indexing_seconds_total", "Time spent writing.", ({ indexing }) => indexing.index_time_in_millis / 1000],
  [
    "indexing_throttled_seconds_total",
    "Time that writes were held back.",
    (f) => f.indexing.throttle_time_in_millis / 1000,
  ],
  ["refreshes_total", "Refreshes.", ({ refresh }) => refresh.total],
  ["refresh_seconds_total", "Time spent refreshing.", ({ refresh }) => refresh.total_time_in_millis / 1000],
  ["flushes_total", "Flushes.", ({ flush }) => flush.total],
  ["merges_total", "Merges finished.", ({ merges }) => merges.total],
  ["merge_seconds_total", "Time that they took.", ({ merges }) => merges.total_time_in_millis / 1000],
  ["merged_bytes_total", "The size of what they merged.", ({ merges }) => merges.total_size_in_bytes],
  ["gets_total", "Documents asked for by id.", ({ get }) => get.total],
  ["shard_queries_total", "Query phases on a copy.", ({ search }) => search.query_total],
  ["shard_query_seconds_total", "Time that they took.", ({ search }) => search.query_time_in_millis / 1000],
  ["shard_fetches_total", "Fetch phases on a copy.", ({ search }) => search.fetch_total],
  ["shard_fetch_seconds_total", "Time that they took.", ({ search }) => search.fetch_time_in_millis / 1000],
];

const GAUGES: readonly Figure[] = [
  ["shard_copies", "Started copies.", () => 1],
  ["documents", "Documents that searches see.", ({ docs }) => docs.count],
  ["store_bytes", "Segments on disk.", ({ store }) => store.size_in_bytes],
  ["segments", "Segments that searches see.", ({ segments }) => segments.count],
  ["merges_running", "Merges that run or wait.", ({ merges }) => merges.current],
  ["translog_bytes", "Logs on disk.", ({ translog }) => translog.size_in_bytes],
  ["translog_uncommitted_bytes", "What a restart would replay.", ({ translog }) => translog.uncommitted_size_in_bytes],
  [
    "search_contexts",
    "Snapshots that searches, scrolls and points in time hold.",
    ({ search }) => search.open_contexts,
  ],
];

const RECOVERY_BUCKETS = [0.1, 1, 5, 15, 60, 300, 900, 3600];

export function addShardMetrics(metrics: MetricSet, node: NodeServices): void {
  const { transport } = node;
  const totals = COUNTERS.map(([name, help, read]) => {
    const total = new CopyTotals(read);
    metrics.addBy("role", name, help, () => total.byRole);
    return total;
  });
  const copies = new Sampled(async () => {
    const { copies: measured = [] } = await transport.send(transport.localNodeId, nodeStats, ["copies"]);
    for (const total of totals) total.add(measured);
    return measured;
  });
  const figuresOf = (role: string): CopyFigures[] | undefined =>
    copies.value?.filter(({ primary }) => primary === (role === "primary")).map(({ figures }) => figures);
  for (const [name, help, read] of GAUGES) {
    metrics.addBy("role", name, help, () =>
      byKey(["primary", "replica"], (role) => figuresOf(role)?.reduce((sum, figures) => sum + read(figures), 0)),
    );
  }
  metrics.add(
    "replication_lag_operations",
    "The most operations of one primary that an in-sync copy has yet to sync.",
    () =>
      figuresOf("primary")?.reduce(
        (most, { seq_no }) => Math.max(most, seq_no.max_seq_no - seq_no.global_checkpoint),
        0,
      ),
  );
  metrics.add("shard_stats_age_seconds", "Since the write workers last gave their figures.", () => copies.ageSeconds);

  const recoveries = new Sampled(() => runningRecoveries(node));
  metrics.add("recoveries_running", "Copies that are starting here.", () => recoveries.value?.length);
  metrics.add("recovery_remaining_bytes", "Files that they have yet to receive.", () =>
    recoveries.value?.reduce((sum, { bytes }) => sum + bytes.total - bytes.reused - bytes.recovered, 0),
  );
  metrics.watch(
    RECOVERIES,
    "type",
    "recovery_duration_seconds",
    "From a copy's assignment to its start.",
    RECOVERY_BUCKETS,
  );
  metrics.beforeScrape(() => Promise.all([copies.refresh(), recoveries.refresh()]));
}

async function runningRecoveries({ cluster, transport }: NodeServices): Promise<RecoveryProgress[]> {
  const shardIds = [...cluster.state.routing].flatMap(([indexUuid, shards]) =>
    shards.flatMap((copies, shard) =>
      copies.some(({ nodeId, state }) => nodeId === transport.localNodeId && state === "initializing")
        ? { indexUuid, shard }
        : [],
    ),
  );
  const outcomes = await runOnShards(transport, listRecoveries, { shardIds, options: {} });
  return outcomes.flatMap((outcome) => ("response" in outcome ? outcome.response : []));
}
