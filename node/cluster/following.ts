/** What the cluster state holds of following, on either side. The property names are part of the stored format. */
import type { JsonObject } from "../base/json.js";
import type { Terms } from "../engine/terms.js";

/** Orders the states of one cluster. */
export type StateStamp = readonly [epoch: number, version: number];

export interface Following {
  readonly remote: string;
  readonly leaderIndex: string;
  readonly leaderUuid: string;
  readonly leaderClusterUuid: string;
  readonly isPaused: boolean;
  /** Elasticsearch's tuning parameters, as they were given. */
  readonly parameters: JsonObject;
  /**
   * By shard: the leader's terms for the operations that the follower holds, which it logs under terms of its own.
   * A term is recorded before its first operation is applied.
   */
  readonly terms: readonly Terms[];
  /** Of the leader's metadata as it was last carried over, and the leader's state that held it. */
  readonly digest: string;
  readonly seenAt: StateStamp;
  /** The aliases that came from the leader. Any other is the follower's own. */
  readonly aliases: readonly string[];
  /** The leader's aliases that could not be given to the follower, and why. */
  readonly aliasProblem?: string;
  /** It is a fresh copy, which takes the place of the follower with this UUID once it is safe. */
  readonly replaces?: Replacement;
}

export interface Replacement {
  readonly uuid: string;
  readonly reason: string;
  /** The old follower may hold what the leader has lost, so it is put aside and not deleted. */
  readonly keepsOld: boolean;
}

/** While an index has one, its copies keep their log, within `index.translog.retention`. */
export interface FollowerLease {
  /** Of the follower index. */
  readonly uuid: string;
  readonly cluster: string;
  readonly index: string;
  readonly renewedAt: number;
}

export function isLater([epoch, version]: StateStamp, [otherEpoch, otherVersion]: StateStamp): boolean {
  return epoch === otherEpoch ? version > otherVersion : epoch > otherEpoch;
}
