/** A copy needs somewhere to get its data from. */
import { sourceShards } from "../../routing.js";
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

export const resize: Decider = {
  name: "resize",
  satisfied: "the copy needs no shard of another index on its node",
  canAllocate({ need, index, shard }, node, round) {
    const source = index.recoverySource;
    if (need !== "create" || source?.type !== "LOCAL_SHARDS") return YES;
    const shards = round.base.routing.get(source.indexUuid);
    if (!shards) return no(`the source index [${source.index}] has been deleted`);
    const missing = sourceShards(source.shards, index.numberOfShards, shard).find(
      (number) => !shards[number].some((copy) => copy.nodeId === node.id && copy.state === "started"),
    );
    return missing === undefined ? YES : no(`this node has no started copy of shard [${missing}] of [${source.index}]`);
  },
};
