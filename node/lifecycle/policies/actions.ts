import { allocate } from "./actions/allocate.js";
import { deleteIndex } from "./actions/delete.js";
import { downsample } from "./actions/downsample.js";
import { forceMerge } from "./actions/force-merge.js";
import { migrate } from "./actions/migrate.js";
import { readOnly } from "./actions/read-only.js";
import { rollover } from "./actions/rollover.js";
import { searchableSnapshot } from "./actions/searchable-snapshot.js";
import { setPriority } from "./actions/set-priority.js";
import { shrink } from "./actions/shrink.js";
import { afterFollowers, afterUnfollowing, unfollow } from "./actions/unfollow.js";
import { waitForSnapshot } from "./actions/wait-for-snapshot.js";
import type { LifecycleAction } from "./step.js";

/** Every action, in the order in which a phase runs them. */
export const ACTIONS: ReadonlyMap<string, LifecycleAction> = new Map([
  ["set_priority", setPriority],
  ["unfollow", unfollow],
  ["rollover", afterUnfollowing(rollover)],
  ["readonly", readOnly],
  ["downsample", afterUnfollowing(afterFollowers(downsample))],
  ["allocate", allocate],
  ["migrate", migrate],
  ["shrink", afterUnfollowing(afterFollowers(shrink))],
  ["forcemerge", forceMerge],
  ["searchable_snapshot", afterUnfollowing(afterFollowers(searchableSnapshot))],
  // As in Elasticsearch 8, it is accepted and does nothing.
  ["freeze", { phases: ["cold"], steps: () => [] }],
  ["wait_for_snapshot", waitForSnapshot],
  ["delete", afterFollowers(deleteIndex)],
]);
