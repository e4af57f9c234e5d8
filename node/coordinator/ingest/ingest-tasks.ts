/** What search workers do for pipelines. */
import { defineAction } from "../../base/action.js";
import type { ErrorData } from "../../base/errors.js";
import type { StoredPipeline, StoredPipelines } from "../../cluster/pipelines.js";
import type { ScriptedUpdate } from "../../engine/writer-host.js";
import type { Simulation } from "../../ingest/simulate.js";
import type { PipelineTally, Tally } from "../../ingest/stats.js";
import type { UpdateOutcome } from "../../mapping/source/apply-update.js";
import type { StoredScripts } from "../../script/script.js";
import type { BulkDefaults } from "../documents/action-line.js";
import type { WriteAction } from "../documents/write-action.js";
import type { WriteLimits } from "../documents/write-limits.js";

export interface Definitions {
  readonly pipelines: StoredPipelines;
  readonly scripts: StoredScripts;
}

export interface TaskHead {
  readonly flag: number;
  /** Only if the worker does not have them yet. */
  readonly definitions: Definitions | undefined;
}

/** The pipelines that a name's settings ask for, or why nothing can be written there. */
export interface IndexPipelines {
  readonly default?: string;
  readonly final?: string;
  readonly error?: ErrorData;
}

export interface IngestRequest {
  /** A part of a bulk, or with `action` one document. */
  readonly body: Uint8Array;
  readonly defaults: BulkDefaults;
  readonly action?: WriteAction;
  readonly indices: ReadonlyMap<string, IndexPipelines>;
  /** Whether a name that `indices` lacks is taken to have no pipelines. If not, a document that is sent there fails. */
  readonly mayAssume: boolean;
  readonly now: number;
  readonly limits: WriteLimits;
}

/** What pipelines did to a write, beside changing its source. */
export interface IngestOutcome {
  readonly action: WriteAction;
  readonly error?: ErrorData;
  readonly isDropped?: boolean;
}

export interface IngestResult {
  /** As in the request, with the new sources. */
  readonly body: Uint8Array;
  readonly count: number;
  /** By item. Most have none. */
  readonly outcomes: ReadonlyMap<number, IngestOutcome>;
  /** The result holds only if none of these names has a pipeline. */
  readonly assumed: ReadonlySet<string>;
  readonly total: Tally;
  readonly tallies: ReadonlyMap<string, PipelineTally>;
}

export interface PipelineCheck {
  readonly id: string;
  readonly body: Uint8Array;
  /** For a pipeline that names none. */
  readonly version: number | undefined;
}

export type UpdateTrial = Pick<ScriptedUpdate, "index" | "id" | "now"> & {
  readonly body: Uint8Array;
  readonly current: (ScriptedUpdate["current"] & { readonly source: Uint8Array }) | undefined;
};

export const ingestTask = defineAction<TaskHead & IngestRequest, IngestResult>("ingest/run");
export const checkPipelineTask = defineAction<TaskHead & PipelineCheck, StoredPipeline>("ingest/check");
/** Answers with JSON. */
export const simulateTask = defineAction<TaskHead & Simulation, string>("ingest/simulate");
export const tryUpdateTask = defineAction<TaskHead & UpdateTrial, UpdateOutcome>("ingest/update");
