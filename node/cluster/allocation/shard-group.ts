/**
 * The life of one shard's copies, as pure steps. Every step keeps these true:
 *
 * - The primary comes first, and replicas are assigned only while it is started.
 * - Every started copy is in sync, and an in-sync set is never emptied. (Only that of a mounted index is, elsewhere.)
 * - Each start or promotion of a primary raises the term.
 */
import type { ChangeContext } from "../change.js";
import type { InSyncCopy, NodeInfo, ShardCopy, UnassignedReason } from "../cluster-state.js";

export interface ShardGroup {
  readonly copies: readonly ShardCopy[];
  readonly inSync: readonly InSyncCopy[];
  readonly term: number;
}

export interface Loss {
  readonly reason: UnassignedReason;
  /** Set if the copy is at fault. The next try on its node then has to wait. */
  readonly failure?: string;
}

export interface StepContext extends Pick<ChangeContext, "now" | "newId"> {
  readonly nodes: ReadonlyMap<string, NodeInfo>;
}

type Failures = Pick<ShardCopy, "failedAttempts" | "failedNodes" | "retryAt">;

const FIRST_RETRY_MILLIS = 250;
const LONGEST_RETRY_MILLIS = 60_000;
const REMEMBERED_FAILED_NODES = 16;
const PATIENT_ATTEMPTS = 5;

export const NO_FAILURES: Failures = { failedAttempts: undefined, failedNodes: undefined, retryAt: undefined };

/** Such a copy no longer insists on the node that has its data, and the balancer no longer waits for it. */
export function keepsFailing({ failedAttempts = 0 }: ShardCopy): boolean {
  return failedAttempts >= PATIENT_ATTEMPTS;
}

export function isMoveTarget(copy: ShardCopy): boolean {
  return copy.replaces !== undefined;
}

export function moveTargetOf(copies: readonly ShardCopy[], source: ShardCopy): ShardCopy | undefined {
  return copies.find((copy) => isMoveTarget(copy) && copy.replaces === source.allocationId);
}

export function updateCopy(group: ShardGroup, copy: ShardCopy, update: Partial<ShardCopy>): ShardGroup {
  return { ...group, copies: group.copies.map((other) => (other === copy ? { ...copy, ...update } : other)) };
}

/** Puts an unassigned copy on a node. */
export function assignCopy(
  group: ShardGroup,
  copy: ShardCopy,
  nodeId: string,
  allocationId: string,
  forced?: ShardCopy["forced"],
): ShardGroup {
  const { primary, failedAttempts, failedNodes, lastNodeId, unassignedAt, delayed } = copy;
  const copies = group.copies.map((other): ShardCopy => {
    if (other === copy) {
      return { primary, state: "initializing", nodeId, allocationId, failedAttempts, failedNodes, forced };
    }
    // The copy that was waiting for this node now waits for the one that this copy had.
    return other.lastNodeId === nodeId ? { ...other, lastNodeId, unassignedAt, delayed } : other;
  });
  if (!primary) return { ...group, copies, inSync: withoutNode(group.inSync, nodeId) };
  const reopened = (entry: InSyncCopy): InSyncCopy =>
    entry.nodeId === nodeId ? { allocationId, nodeId, joinedAs: entry.joinedAs ?? entry.allocationId } : entry;
  return { copies, inSync: forced ? group.inSync : group.inSync.map(reopened), term: group.term + 1 };
}

export function beginMove(group: ShardGroup, source: ShardCopy, nodeId: string, allocationId: string): ShardGroup {
  const replaces = source.allocationId;
  const target: ShardCopy = { primary: false, state: "initializing", nodeId, allocationId, replaces };
  return { ...group, copies: [...group.copies, target], inSync: withoutNode(group.inSync, nodeId) };
}

/** Recovery may destroy what a node holds of the shard, so a node that gets a new replica no longer counts. */
function withoutNode(inSync: readonly InSyncCopy[], nodeId: string): readonly InSyncCopy[] {
  return inSync.some((entry) => entry.nodeId === nodeId) ? inSync.filter((entry) => entry.nodeId !== nodeId) : inSync;
}

export function startCopy(group: ShardGroup, copy: ShardCopy): ShardGroup {
  const entry = { allocationId: copy.allocationId!, nodeId: copy.nodeId! };
  const started = updateCopy(group, copy, { state: "started", forced: undefined, ...NO_FAILURES });
  if (!copy.primary) return finishReplicaMoves({ ...started, inSync: [...group.inSync, entry] });
  // A new or forced primary begins a history that no other copy shares.
  return isInSync(group, copy) ? started : { ...started, inSync: [entry] };
}

export function isInSync({ inSync }: ShardGroup, { allocationId }: ShardCopy): boolean {
  return inSync.some((entry) => entry.allocationId === allocationId);
}

/** A replica whose successor has started is done. A primary has to hand over first. */
function finishReplicaMoves(group: ShardGroup): ShardGroup {
  const { copies } = group;
  const source = copies.find((copy) => !copy.primary && moveTargetOf(copies, copy)?.state === "started");
  return source ? dropReplica(group, source) : group;
}

/** Removes a replica for good. If it was moving, its target takes its place. */
export function dropReplica(group: ShardGroup, replica: ShardCopy): ShardGroup {
  const inSync = group.inSync.filter((entry) => entry.allocationId !== replica.allocationId);
  return { ...group, copies: without(group.copies, replica), inSync };
}

function without(copies: readonly ShardCopy[], gone: ShardCopy): ShardCopy[] {
  return copies.flatMap((copy) => {
    if (copy === gone) return [];
    if (gone.allocationId === undefined) return copy;
    if (copy.replaces === gone.allocationId) return { ...copy, replaces: undefined };
    return copy.handOverTo === gone.allocationId ? { ...copy, handOverTo: undefined } : copy;
  });
}

/** Makes a started replica the primary. The old primary, if it is still there, becomes a replica or is replaced. */
export function promote(group: ShardGroup, successor: ShardCopy, newId: () => string): ShardGroup {
  const replicas = group.copies
    .filter((copy) => copy !== successor)
    .map((copy): ShardCopy => {
      if (copy.primary) return { ...copy, primary: false, handOverTo: undefined };
      // Its recovery was from the old primary, so it starts over, and what is still said about it is ignored.
      return copy.state === "initializing" ? { ...copy, allocationId: newId() } : copy;
    });
  const copies = [{ ...successor, primary: true }, ...replicas];
  return finishReplicaMoves({ ...group, copies, term: group.term + 1 });
}

/** An assigned copy has gone. It stays in sync: its node may still hold every acknowledged write. */
export function loseCopy(group: ShardGroup, lost: ShardCopy, loss: Loss, context: StepContext): ShardGroup {
  const { now, newId, nodes } = context;
  const rest = without(group.copies, lost);
  if (isMoveTarget(lost)) {
    const remaining = { ...group, copies: rest };
    const source = rest.find((copy) => copy.allocationId === lost.replaces)!;
    if (loss.failure === undefined) return remaining;
    return updateCopy(remaining, source, withFailure(source, lost.nodeId!, now));
  }
  const vacancy = unassign(lost, loss, now);
  const remaining = { ...group, copies: moveTargetOf(group.copies, lost) ? rest : [...rest, vacancy] };
  if (!lost.primary) return remaining;

  const started = rest.filter((copy) => copy.state === "started");
  const successor = started.find((copy) => !nodes.get(copy.nodeId!)?.stopping) ?? started.at(0);
  if (successor) return promote(remaining, successor, newId);
  const replicas = group.copies
    .filter((copy) => copy !== lost && !isMoveTarget(copy))
    .map((copy) => (copy.state === "unassigned" ? copy : unassign(copy, { reason: "PRIMARY_FAILED" }, now)));
  return { ...group, copies: [vacancy, ...replicas] };
}

function unassign(copy: ShardCopy, { reason, failure }: Loss, now: number): ShardCopy {
  const { failedAttempts, failedNodes } = copy.state === "started" ? NO_FAILURES : copy;
  const earlier = { failedAttempts, failedNodes };
  return {
    primary: copy.primary,
    state: "unassigned",
    lastNodeId: copy.nodeId,
    unassignedAt: now,
    unassignedReason: reason,
    failure,
    ...(failure === undefined ? earlier : withFailure(earlier, copy.nodeId!, now)),
  };
}

/** It is tried again ever more rarely, but for ever: a full disk may be cleared. */
function withFailure({ failedAttempts = 0, failedNodes = [] }: Failures, nodeId: string, now: number): Failures {
  return {
    failedAttempts: failedAttempts + 1,
    failedNodes: [...failedNodes.filter((id) => id !== nodeId), nodeId].slice(-REMEMBERED_FAILED_NODES),
    retryAt: now + Math.min(FIRST_RETRY_MILLIS * 2 ** failedAttempts, LONGEST_RETRY_MILLIS),
  };
}
