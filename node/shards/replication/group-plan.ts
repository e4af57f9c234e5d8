import type { IndexMetadata, ShardCopy, ShardId } from "../../cluster/cluster-state.js";

export interface PlannedReplica {
  readonly allocationId: string;
  readonly nodeId: string;
}

/** What a primary's thread needs to know of the cluster state. */
export interface GroupPlan {
  readonly shardId: ShardId;
  readonly allocationId: string;
  readonly primaryTerm: number;
  readonly stateVersion: number;
  /** The allocation ids of the other in-sync copies, assigned or not. */
  readonly inSync: readonly string[];
  /** Initializing or started. */
  readonly replicas: readonly PlannedReplica[];
  /** A copy that was lost may come back, and would then need the operations that it has missed. */
  readonly expectsReturn: boolean;
  readonly handOverTo: string | undefined;
}

export function planGroup(
  index: IndexMetadata,
  shard: number,
  [primary, ...others]: readonly ShardCopy[],
  stateVersion: number,
): GroupPlan {
  const allocationId = primary.allocationId!;
  return {
    shardId: { indexUuid: index.uuid, shard },
    allocationId,
    primaryTerm: index.primaryTerms[shard],
    stateVersion,
    inSync: index.inSync[shard].map((entry) => entry.allocationId).filter((id) => id !== allocationId),
    replicas: others
      .filter(({ state }) => state !== "unassigned")
      .map((copy) => ({ allocationId: copy.allocationId!, nodeId: copy.nodeId! })),
    expectsReturn: others.some(({ state, lastNodeId }) => state === "unassigned" && lastNodeId !== undefined),
    handOverTo: primary.handOverTo,
  };
}

export function isOnlyCopy({ inSync, replicas, expectsReturn }: GroupPlan): boolean {
  return inSync.length === 0 && replicas.length === 0 && !expectsReturn;
}
