/** What nodes ask of each other about following. Indices are addressed by UUID. */
import { defineAction, defineRead } from "../../base/action.js";
import type { ErrorData } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import type { ShardId } from "../../cluster/cluster-state.js";
import type { FollowerLease, Replacement } from "../../cluster/following.js";
import { masterAction, onceOnlyAction } from "../../cluster/master-actions.js";
import type { SettingsUpdate } from "../../cluster/settings/flat-settings.js";
import type { Terms } from "../../engine/terms.js";
import type { LeaderIndex, Listed, ShardAnswer, ShardAsk } from "./protocol.js";

// On the leader's side.
export const readLeaderShard = defineRead<{ readonly shardId: ShardId; readonly ask: ShardAsk }, ShardAnswer>(
  "follow/read-leader-shard",
);

export interface RenewRequest {
  readonly indexUuid: string;
  readonly follower: Omit<FollowerLease, "renewedAt">;
}

export interface ForgetRequest {
  readonly indexUuid: string;
  readonly followerUuid: string;
}

export const renewLease = masterAction<RenewRequest>("renew-follower-lease");
export const forgetFollower = masterAction<ForgetRequest>("forget-follower");

// On the follower's side.
export interface FollowRequest {
  readonly name: string;
  readonly remote: string;
  readonly leader: LeaderIndex;
  /** The local stream that it joins, if the leader backs one. */
  readonly stream: string | undefined;
  readonly settings: SettingsUpdate;
  readonly parameters: JsonObject;
}

export interface PauseRequest {
  readonly uuid: string;
  readonly isPaused: boolean;
  readonly parameters?: JsonObject;
}

export interface LeaderNews {
  readonly uuid: string;
  readonly leader: LeaderIndex;
}

export interface TermsRequest {
  readonly shardId: ShardId;
  /** The follower's. A primary that has been deposed is refused. */
  readonly primaryTerm: number;
  readonly terms: Terms;
}

/** A node asks these of itself, to reach a remote cluster. */
export const describeRemoteIndex = defineAction<{ readonly remote: string; readonly index: string }, LeaderIndex>(
  "follow/describe-remote-index",
);
export const listRemoteIndices = defineAction<string, Listed[]>("follow/list-remote-indices");

export const follow = onceOnlyAction<FollowRequest>("follow");
export const setPaused = onceOnlyAction<PauseRequest>("pause-follow");
export const unfollow = onceOnlyAction<{ readonly uuid: string; readonly mustBePaused: boolean }>("unfollow");
export const promoteStream = masterAction<{ readonly name: string }>("promote-data-stream");
export const carryOver = masterAction<LeaderNews>("carry-over-leader-metadata");
export const noteLeaderTerms = masterAction<TermsRequest>("note-leader-terms");
export const copyAfresh = masterAction<LeaderNews & Omit<Replacement, "uuid">>("copy-leader-afresh");

/** Counted since the shard's primary began to follow on its node. */
export interface ShardFollowStatus {
  readonly shardId: ShardId;
  stage: "copying" | "following";
  /** As of the last answer; nothing before the first. */
  leader?: { readonly globalCheckpoint: number; readonly maxSeqNo: number };
  follower?: { readonly globalCheckpoint: number; readonly maxSeqNo: number };
  /** The leader takes no more writes, and the follower has them all. */
  isFinished: boolean;
  readonly counts: Record<
    | "successful_read_requests"
    | "failed_read_requests"
    | "bytes_read"
    | "total_read_time_millis"
    | "successful_write_requests"
    | "failed_write_requests"
    | "operations_written"
    | "total_write_time_millis",
    number
  >;
  millisSinceRead?: number;
  /** How long ago the follower last held all that the leader had to give, or else began on this node. */
  millisSinceCaughtUp?: number;
  /** Why the last attempt failed, until one succeeds. */
  problem?: { readonly error: ErrorData; readonly retries: number };
}

export const followStatus = defineAction<undefined, ShardFollowStatus[]>("follow/status");
