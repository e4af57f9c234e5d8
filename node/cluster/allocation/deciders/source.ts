/** A copy needs somewhere to get its data from. */
import type { Decider } from "../decider.js";
import { no, YES } from "../verdict.js";

export const inSyncCopy: Decider = {
  name: "in_sync_copy",
  satisfied: "no acknowledged write would be lost",
  bindsReopening: true,
  canAllocate({ need, group }, node) {
    if (need !== "reopen" || group.inSync.some(({ nodeId }) => nodeId === node.id)) return YES;
    return no("this node holds no in-sync copy of the shard");
  },
};

export const primaryFirst: Decider = {
  name: "replica_after_primary_active",
  satisfied: "the copy does not wait for a primary",
  canAllocate: ({ need, group }) =>
    need !== "recover" || group.copies[0].state === "started" ? YES : no("the shard's primary has not started"),
};
