/** What nodes report about copies. A report that comes late or twice changes nothing; a deposed primary is refused. */
import { TrawlError } from "../../base/errors.js";
import type { ChangeContext } from "../change.js";
import type { ClusterState, ShardCopy, ShardId } from "../cluster-state.js";
import { findIndexByUuid } from "../index-lookup.js";
import type { PrimaryRequest, ShardReport } from "../master-actions.js";
import { loseCopy, NO_FAILURES, promote, startCopy, updateCopy, type ShardGroup } from "./shard-group.js";
import { StateDraft } from "./state-draft.js";

type Step = (group: ShardGroup) => ShardGroup;

/** Nothing if the index has been deleted. */
function changeShard(state: ClusterState, { indexUuid, shard }: ShardId, step: Step): ClusterState | undefined {
  const index = findIndexByUuid(state, indexUuid);
  if (!index || !state.routing.get(indexUuid)?.[shard]) return undefined;
  const draft = new StateDraft(state);
  draft.setGroup(index.name, shard, step(draft.group(index.name, shard)));
  return draft.finish();
}

function changeAsPrimary(state: ClusterState, request: PrimaryRequest, step: Step): ClusterState {
  const { shardId, allocationId, primaryTerm } = request;
  const refuse = (): never => {
    const copy = `copy [${allocationId}] of shard [${shardId.indexUuid}][${shardId.shard}]`;
    throw new TrawlError(409, "stale_primary_exception", `${copy} is no longer the primary of term [${primaryTerm}]`);
  };
  const checked: Step = (group) => {
    const [primary] = group.copies;
    const isCurrent = primary.allocationId === allocationId && group.term === primaryTerm && !primary.forced;
    return isCurrent ? step(group) : refuse();
  };
  return changeShard(state, shardId, checked) ?? refuse();
}

function findCopy({ copies }: ShardGroup, allocationId: string): ShardCopy | undefined {
  return copies.find((copy) => copy.allocationId === allocationId);
}

export function startPrimary(state: ClusterState, { shardId, allocationId }: ShardReport): ClusterState {
  const start: Step = (group) => {
    const copy = findCopy(group, allocationId);
    return copy?.primary && copy.state === "initializing" ? startCopy(group, copy) : group;
  };
  return changeShard(state, shardId, start) ?? state;
}

export function failCopy(
  state: ClusterState,
  { shardId, allocationId, reason }: ShardReport & { readonly reason: string },
  context: ChangeContext,
): ClusterState {
  return changeShard(state, shardId, (group) => fail(group, allocationId, reason, state, context)) ?? state;
}

function fail(
  group: ShardGroup,
  allocationId: string,
  failure: string,
  { nodes }: ClusterState,
  context: ChangeContext,
): ShardGroup {
  const copy = findCopy(group, allocationId);
  return copy ? loseCopy(group, copy, { reason: "ALLOCATION_FAILED", failure }, { ...context, nodes }) : group;
}

export function startReplica(
  state: ClusterState,
  request: PrimaryRequest & { readonly replica: string },
): ClusterState {
  return changeAsPrimary(state, request, (group) => {
    const copy = findCopy(group, request.replica);
    return copy?.state === "initializing" && !copy.primary ? startCopy(group, copy) : group;
  });
}

export function dropFromSync(
  state: ClusterState,
  request: PrimaryRequest & { readonly copies: readonly string[]; readonly reason: string },
  context: ChangeContext,
): ClusterState {
  const dropped = request.copies.filter((id) => id !== request.allocationId);
  return changeAsPrimary(state, request, (before) => {
    const group = dropped.reduce((current, id) => fail(current, id, request.reason, state, context), before);
    const inSync = group.inSync.filter((entry) => !dropped.includes(entry.allocationId));
    return inSync.length === group.inSync.length ? group : { ...group, inSync };
  });
}

export function finishHandOver(
  state: ClusterState,
  request: PrimaryRequest & { readonly target: string },
  { newId }: ChangeContext,
): ClusterState {
  return changeAsPrimary(state, request, (group) => {
    const target = findCopy(group, request.target);
    const isWanted = group.copies[0].handOverTo === request.target && target?.state === "started";
    return isWanted ? promote(group, target, newId) : group;
  });
}

/** Takes a node out of the cluster. Its primaries' successors are promoted in this same state. */
export function removeNode(state: ClusterState, nodeId: string, context: ChangeContext): ClusterState {
  if (!state.nodes.has(nodeId)) return state;
  const nodes = new Map(state.nodes);
  nodes.delete(nodeId);
  const draft = new StateDraft({ ...state, nodes });
  const isAffected = (copy: ShardCopy): boolean => copy.nodeId === nodeId || !!copy.failedNodes?.includes(nodeId);
  for (const { name, uuid } of state.indices.values()) {
    state.routing.get(uuid)?.forEach((copies, shard) => {
      if (!copies.some(isAffected)) return;
      let group = draft.group(name, shard);
      const lost = copies.find((copy) => copy.nodeId === nodeId);
      if (lost) group = loseCopy(group, lost, { reason: "NODE_LEFT" }, { ...context, nodes });
      draft.setGroup(name, shard, forgiveNode(group, nodeId));
    });
  }
  return draft.finish();
}

/** A node that comes back may have been repaired, and what failed there may have failed only because it was going. */
function forgiveNode(group: ShardGroup, nodeId: string): ShardGroup {
  return group.copies.reduce((current, copy) => {
    if (!copy.failedNodes?.includes(nodeId)) return current;
    const failedNodes = copy.failedNodes.filter((id) => id !== nodeId);
    return updateCopy(current, copy, failedNodes.length > 0 ? { failedNodes } : NO_FAILURES);
  }, group);
}
