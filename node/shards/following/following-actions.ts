/** What following another cluster asks of a primary's write worker, on the leader's side and on the follower's. */
import { defineAction } from "../../base/action.js";
import type { CommitPoint } from "../../engine/commit.js";
import type { Terms } from "../../engine/terms.js";
import type { ForCopy } from "../writer-actions.js";

/** The leader's log no longer reaches back to the follower. */
export const HISTORY_GONE = "history_gone_exception";
/** The follower holds operations that the leader lacks. */
export const HISTORY_DIVERGED = "history_diverged_exception";

export type LeaderRead =
  /** The operations after the one with this number and term. `schema` is the checksum of one that need not be sent. */
  | { readonly kind: "changes"; readonly seqNo: number; readonly term: number; readonly schema: number }
  /** Holds a commit, and the log after it, for as long as the follower keeps asking. */
  | { readonly kind: "commit" }
  /** The chunks of a held file, in order. */
  | { readonly kind: "file"; readonly file: string; readonly offset: number };

export interface LeaderAnswer {
  readonly globalCheckpoint: number;
  readonly maxSeqNo: number;
  readonly terms: Terms;
  readonly point?: CommitPoint;
  /** Of a chunk. */
  readonly checksum?: number;
  /** A chunk, or records of the log up to the global checkpoint at most. */
  readonly bytes: Uint8Array;
}

/** `follower` is the UUID of the index that asks. It answers at once, with no records if there are none. */
export const readAsLeader = defineAction<ForCopy<{ follower: string; read: LeaderRead }>, LeaderAnswer>(
  "read-as-leader",
);

export interface FollowerPosition {
  readonly maxSeqNo: number;
  readonly globalCheckpoint: number;
  /** The checksum of the leader's schema that the next records may take for granted, or -1. */
  readonly schema: number;
}

/** Applies a leader's records, which must follow the last operation, and answers once every in-sync copy has them. */
export const applyAsFollower = defineAction<ForCopy<{ primaryTerm: number; records: Uint8Array }>, FollowerPosition>(
  "apply-as-follower",
);
export const followerPosition = defineAction<ForCopy, FollowerPosition>("follower-position");
