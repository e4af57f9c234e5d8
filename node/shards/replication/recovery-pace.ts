import type { Clock } from "../../base/clock.js";
import type { Settings } from "../../base/settings.js";
import { parseBytes } from "../../base/units.js";
import type { ClusterView } from "../../cluster/cluster-state.js";
import { clusterSetting } from "../../cluster/settings/cluster-settings.js";
import { sleep } from "../../cluster/waiting.js";

const LIMIT = "indices.recovery.max_bytes_per_sec";
/** A change of the limit takes effect within this. */
const LONGEST_PAUSE_MILLIS = 1000;

/** Spaces out the files that a node sends for all of its recoveries together. */
export class RecoveryPace {
  /** Sent, and not yet paid for by waiting. */
  #owedBytes = 0;
  #paidAt = 0;

  constructor(
    private readonly node: {
      readonly clock: Clock;
      readonly cluster: Pick<ClusterView, "state">;
      readonly settings: Settings;
    },
  ) {}

  /** Settles when these bytes may go. */
  async admit(bytes: number): Promise<void> {
    for (let millis; (millis = this.#millisOwed()) > 0;) {
      await sleep(this.node.clock, Math.min(Math.ceil(millis), LONGEST_PAUSE_MILLIS));
    }
    this.#owedBytes = bytes;
  }

  #millisOwed(): number {
    const { clock, cluster, settings } = this.node;
    const [now, perMilli] = [clock.elapsed(), parseBytes(clusterSetting(cluster.state, settings, LIMIT), LIMIT) / 1000];
    if (perMilli <= 0) return 0;
    this.#owedBytes = Math.max(0, this.#owedBytes - (now - this.#paidAt) * perMilli);
    this.#paidAt = now;
    return this.#owedBytes / perMilli;
  }
}
