import { defineAction } from "../../base/action.js";
import type { MemoryPlan } from "../settings/memory-plan.js";

/** What the main thread gives each worker at its start. */
export interface WorkerData {
  /** Its row of `signs`. */
  readonly thread: number;
  readonly plan: MemoryPlan;
  /** The watchdog's. */
  readonly timeoutMillis: number;
  readonly ledger: SharedArrayBuffer;
  readonly signs: SharedArrayBuffer;
  readonly libc: SharedArrayBuffer;
  readonly poll: SharedArrayBuffer;
}

/** A worker could not load the C library, for this reason. */
export const libraryMissing = defineAction<string, void>("threads/library-missing");
