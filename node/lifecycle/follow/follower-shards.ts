import { parseBytes } from "../../base/units.js";
import { clusterSetting } from "../../cluster/settings/cluster-settings.js";
import { Throttle } from "../../cluster/throttle.js";
import type { LocalShard } from "../../shards/local-shard.js";
import type { ShardSource } from "../../shards/shard-source.js";
import { limitTo } from "../limit.js";
import type { ShardFollowStatus } from "./actions.js";
import { copyFiles } from "./copy-files.js";
import { followLog } from "./follow-log.js";
import { LeaderLink, type FollowerHost } from "./leader-link.js";

const RATE = "ccr.indices.recovery.max_bytes_per_sec";
/** Each holds a few megabytes. Allocation does not limit how many new primaries a node starts at once. */
const COPIES_AT_ONCE = 4;

function mayFollow({ index, copy, state }: LocalShard): boolean {
  if (index.following?.isPaused !== false || index.state === "close") return false;
  return copy.primary && copy.state === "started" && state === "open";
}

/** This node's primaries of follower indices. What each does follows from the cluster state alone. */
export class FollowerShards {
  readonly #copying = new Set<LeaderLink>();
  readonly #following = new Map<LocalShard, { readonly link: LeaderLink; readonly stop: AbortController }>();
  readonly #limit = limitTo(COPIES_AT_ONCE);
  readonly #throttle: Throttle;

  constructor(private readonly host: FollowerHost) {
    const rate = (): number => parseBytes(clusterSetting(host.cluster.state, host.settings, RATE), RATE);
    this.#throttle = new Throttle(host.clock, rate, host.isBusy);
  }

  /** An outage of the leader is no fault of the copy, which stays where it is and goes on trying. */
  readonly fill: ShardSource = async (filling) => {
    const { shard, signal } = filling;
    const link = new LeaderLink(this.host, shard, "copying", signal);
    this.#copying.add(link);
    try {
      await link.insist(async () => {
        await this.host.cluster.waitFor(() => shard.index.following?.isPaused !== true, -1, signal);
        await this.#limit(() => copyFiles(link, filling, this.#throttle));
      });
    } finally {
      this.#copying.delete(link);
    }
  };

  statuses(): ShardFollowStatus[] {
    return [...this.#copying, ...[...this.#following.values()].map(({ link }) => link)].map((link) => link.report());
  }

  /** Starts and stops following, so that of these copies exactly those do that should. */
  review(copies: readonly LocalShard[]): void {
    const candidates = copies.filter(mayFollow);
    if (candidates.length === 0 && this.#following.size === 0) return;
    const replaced = new Set(
      [...this.host.cluster.state.indices.values()].map(({ following }) => following?.replaces?.uuid),
    );
    const wanted = new Set(candidates.filter(({ index }) => !replaced.has(index.uuid)));
    for (const [shard, { link, stop }] of this.#following) {
      if (wanted.has(shard) && shard.index.primaryTerms[shard.shardId.shard] === link.primaryTerm) continue;
      stop.abort();
      this.#following.delete(shard);
    }
    for (const shard of wanted) {
      if (this.#following.has(shard)) continue;
      const stop = new AbortController();
      const link = new LeaderLink(this.host, shard, "following", stop.signal);
      this.#following.set(shard, { link, stop });
      followLog(link).catch(() => undefined);
    }
  }
}
