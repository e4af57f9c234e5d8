import type { Clock } from "../base/clock.js";
import type { Disk } from "../base/disk.js";
import type { TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { SlowLevel } from "../base/slow-thresholds.js";
import type { PendingScript, UpdateOutcome } from "../mapping/source/apply-update.js";
import type { BufferBudget } from "./buffer-budget.js";
import type { MergeJob, MergeResult } from "./merge/merge-types.js";
import type { WriteRequest } from "./operation.js";
import type { CompressElsewhere } from "./segment/early-compression.js";
import type { ShardSnapshot } from "./shard-snapshot.js";

/** All that a shard's writer asks of the world. */
export interface WriterHost {
  readonly disk: Disk;
  readonly clock: Clock;
  readonly budget: BufferBudget;
  /** Asks the master. Before it settles, the writer has been given any mapping that is newer than its own. */
  addFields(addition: JsonObject): Promise<void>;
  runUpdateScript(update: ScriptedUpdate): UpdateOutcome;
  merge(job: MergeJob): Promise<MergeResult>;
  readonly compress?: CompressElsewhere;
  publish(snapshot: ShardSnapshot): void;
  /** A merge has failed without harm, and will be tried again. */
  mergeFailed(error: TrawlError): void;
  /** One of this copy's files has failed its checksum. The writer goes on, for it may be the last copy. */
  foundDamage(error: TrawlError): void;
  /** The writer has stopped for good. What it acknowledged is on disk, for the next one to recover. */
  failed(error: TrawlError): void;
  slowWrite?(write: SlowWrite): void;
}

/** A document that took its primary longer than a threshold of the slow log. */
export interface SlowWrite {
  readonly request: WriteRequest;
  readonly index: string;
  readonly shard: number;
  readonly threshold: SlowLevel;
  readonly tookMillis: number;
  /** How much of the body may be shown. */
  readonly sourceBytes: number;
}

export interface ScriptedUpdate extends PendingScript {
  readonly index: string;
  readonly id: string;
  /** Nothing for an upsert. */
  readonly current: { readonly routing: string | undefined; readonly version: number } | undefined;
  readonly now: number;
  /** The same for the updates of one batch. */
  readonly batch: object;
}
