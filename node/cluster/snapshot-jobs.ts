/** What the cluster is doing with its repositories. A row stays until its job is over, so any master can go on with it. */
import { TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { Claimed } from "../repository/write-snapshot.js";
import type { ClusterState } from "./cluster-state.js";
import { defineTable, rowsOf } from "./tables.js";

export interface SnapshotName {
  readonly name: string;
  readonly uuid: string;
}

interface Job {
  readonly repository: string;
  /** Milliseconds since 1970. */
  readonly startedAt: number;
  /** Why its last step failed, and when that is tried again. */
  readonly trouble?: { readonly reason: string; readonly attempts: number; readonly retryAt: number };
}

export interface CreateJob extends Job {
  readonly kind: "create";
  readonly name: string;
  readonly indices: readonly (SnapshotName & { readonly shardCount: number })[];
  readonly dataStreams: readonly string[];
  readonly includeGlobalState: boolean;
  readonly partial: boolean;
  readonly metadata?: JsonObject;
  /** The schedule that started it. */
  readonly policy?: string;
  /** Once it is set, the nodes with the primaries upload them. */
  readonly claimed?: Claimed;
}

export interface CloneJob extends Job {
  readonly kind: "clone";
  readonly name: string;
  readonly source: SnapshotName;
  readonly indices: readonly string[];
}

export interface DeleteJob extends Job {
  readonly kind: "delete";
  readonly snapshots: readonly SnapshotName[];
  /** Each policy whose retention chose a snapshot, once for each of them. */
  readonly policies?: readonly string[];
  readonly ignoresForeignMounts?: boolean;
}

export type SnapshotJob = CreateJob | CloneJob | DeleteJob;

/** By id, which is the UUID of the snapshot that the job makes, if it makes one. */
export const SNAPSHOT_JOBS = defineTable<SnapshotJob>("snapshot-jobs");

/** A snapshot that may be `partial` lets its indices go, and then leaves them out. */
export function checkNotInSnapshot(state: ClusterState, indexUuids: readonly string[], verb: "delete" | "close"): void {
  const asked = new Set(indexUuids);
  const busy = [...rowsOf(state, SNAPSHOT_JOBS).values()]
    .flatMap((job) => (job.kind === "create" && !job.partial ? job.indices : []))
    .filter(({ uuid }) => asked.has(uuid));
  if (busy.length === 0) return;
  const reason =
    `Cannot ${verb} indices that are being snapshotted: [${busy.map(({ name, uuid }) => `[${name}/${uuid}]`).join(", ")}]. ` +
    "Try again after snapshot finishes or cancel the currently running snapshot.";
  throw new TrawlError(400, "snapshot_in_progress_exception", reason);
}
