/**
 * What a primary sends to a replica. `align` opens a session, by finding where the replica's log can go on. Everything
 * else belongs to one session, and any failure ends it.
 */
import { defineAction } from "../../base/action.js";
import type { ShardId } from "../../cluster/cluster-state.js";
import type { FileChunk } from "../../engine/commit-transfer.js";
import type { CommitPoint } from "../../engine/commit.js";
import type { RefreshPolicy } from "../../engine/operation.js";
import type { PeerProgress } from "../../engine/shard-storage.js";
import type { Terms } from "../../engine/terms.js";

export interface ToReplica {
  readonly shardId: ShardId;
  /** The replica's. */
  readonly allocationId: string;
  readonly primaryTerm: number;
  /** Rises within a term. */
  readonly session: number;
}

export interface Align {
  /** Of a state in which the replica is assigned and the sender is its primary. */
  readonly stateVersion: number;
  readonly terms: Terms;
  readonly maxSeqNo: number;
}

export interface Aligned {
  /** Nothing if the replica has no data that it can use. */
  readonly maxSeqNo: number | undefined;
  /** It has opened its data since it last followed a primary, so it knows only the deletes in its log. */
  readonly needsTombstones: boolean;
}

export interface Append {
  /** Of the operation before the records, with which the replica's log must end. */
  readonly previousSeqNo: number;
  readonly previousTerm: number | undefined;
  /** Possibly none. */
  readonly records: Uint8Array;
  /** No record has a later one. */
  readonly mappingVersion: number;
  /** The global checkpoint, and the history to keep in case this replica is promoted. */
  readonly peers: PeerProgress;
  /** The records reach the end of the primary's log, and it acknowledges nothing without this replica. */
  readonly isAwaited: boolean;
}

export interface Appended {
  readonly maxSeqNo: number;
  readonly localCheckpoint: number;
  readonly hasSafeCommit: boolean;
}

export interface AppendAnswer extends Appended {
  /** How many bytes of records the primary may have unanswered. It may always have one message. */
  readonly windowBytes: number;
}

export const align = defineAction<ToReplica & Align, Aligned>("replica/align");
export const append = defineAction<ToReplica & Append, AppendAnswer>("replica/append");
/** Returns the names of the point's files that the replica lacks. */
export const beginCopy = defineAction<ToReplica & { readonly point: CommitPoint }, string[]>("replica/begin-copy");
export const copyChunk = defineAction<ToReplica & { readonly chunk: FileChunk }, void>("replica/copy-chunk");
export const finishCopy = defineAction<ToReplica & { readonly globalCheckpoint: number }, void>("replica/finish-copy");
export const copyTombstones = defineAction<ToReplica & { readonly piece: Uint8Array }, void>("replica/copy-tombstones");
/** Answered once searches see that operation. It is good in any session. */
export const show = defineAction<ToReplica & { readonly refresh: RefreshPolicy; readonly seqNo: number }, void>(
  "replica/show",
);
