/** The primaries of follower indices on a data node. With none, there are no series. */
import type { NodeServices } from "../../coordinator/node-services.js";
import { followStatus } from "../../lifecycle/follow/actions.js";
import type { MetricSet } from "./metric-set.js";
import { Sampled } from "./sampled.js";

export function addFollowMetrics(metrics: MetricSet, { transport }: NodeServices): void {
  const shards = new Sampled(async () => {
    const statuses = await transport.send(transport.localNodeId, followStatus, undefined);
    return statuses.length > 0 ? statuses : undefined;
  });
  metrics.add("follower_lag_seconds", "The longest time since a shard last had all that its leader could give.", () =>
    shards.value?.reduce((most, { millisSinceCaughtUp = 0 }) => Math.max(most, millisSinceCaughtUp / 1000), 0),
  );
  metrics.add(
    "follower_failing_shards",
    "Shards whose last attempt to follow their leader failed.",
    () => shards.value?.filter(({ problem }) => problem).length,
  );
  metrics.beforeScrape(() => shards.refresh());
}
