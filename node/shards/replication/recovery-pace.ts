import type { Clock } from "../../base/clock.js";
import type { Settings } from "../../base/settings.js";
import { parseBytes } from "../../base/units.js";
import type { ClusterView } from "../../cluster/cluster-state.js";
import { clusterSetting } from "../../cluster/settings/cluster-settings.js";
import { Throttle } from "../../cluster/throttle.js";

const LIMIT = "indices.recovery.max_bytes_per_sec";

/** Spaces out the files that a node sends for all of its recoveries together. */
export function recoveryPace(node: {
  readonly clock: Clock;
  readonly cluster: Pick<ClusterView, "state">;
  readonly settings: Settings;
}): Throttle {
  return new Throttle(node.clock, () => parseBytes(clusterSetting(node.cluster.state, node.settings, LIMIT), LIMIT));
}
