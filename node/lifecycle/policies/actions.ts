import { allocate } from "./actions/allocate.js";
import { deleteIndex } from "./actions/delete.js";
import { forceMerge } from "./actions/force-merge.js";
import { migrate } from "./actions/migrate.js";
import { readOnly } from "./actions/read-only.js";
import { rollover } from "./actions/rollover.js";
import { setPriority } from "./actions/set-priority.js";
import { shrink } from "./actions/shrink.js";
import type { LifecycleAction } from "./step.js";

/** Every action, in the order in which a phase runs them. */
export const ACTIONS: ReadonlyMap<string, LifecycleAction> = new Map([
  ["set_priority", setPriority],
  ["rollover", rollover],
  ["readonly", readOnly],
  ["allocate", allocate],
  ["migrate", migrate],
  ["shrink", shrink],
  ["forcemerge", forceMerge],
  // As in Elasticsearch 8, it is accepted and does nothing.
  ["freeze", { phases: ["cold"], steps: () => [] }],
  ["delete", deleteIndex],
]);
