/** Copies as the APIs show them: a copy that moves is one entry, `RELOCATING`, which names its target. */
import type { JsonObject } from "../../base/json.js";
import { moveTargetOf } from "../../cluster/allocation/shard-group.js";
import type { ClusterState, IndexMetadata, ShardCopy } from "../../cluster/cluster-state.js";

export interface CopyAddress {
  readonly index: IndexMetadata;
  readonly shard: number;
  readonly copy: ShardCopy;
  /** The copy that is to take this one's place. */
  readonly target?: ShardCopy;
  /** The copy whose place this one is to take. */
  readonly source?: ShardCopy;
}

export function addressOf(state: ClusterState, index: IndexMetadata, shard: number, copy: ShardCopy): CopyAddress {
  const copies = state.routing.get(index.uuid)?.[shard] ?? [];
  const target = moveTargetOf(copies, copy);
  const source = copies.find(({ allocationId }) => allocationId !== undefined && allocationId === copy.replaces);
  return { index, shard, copy, target, source };
}

/** With the targets of relocations. In the order of the indices, then by shard. */
export function everyCopyOf(state: ClusterState, indices: readonly IndexMetadata[]): CopyAddress[] {
  return indices.flatMap((index) => {
    const shards = state.routing.get(index.uuid) ?? [];
    return shards.flatMap((copies, shard) => copies.map((copy) => addressOf(state, index, shard, copy)));
  });
}

export function copiesOf(state: ClusterState, indices: readonly IndexMetadata[]): CopyAddress[] {
  return everyCopyOf(state, indices).filter(({ source }) => !source);
}

export function copyState({ copy, target, source }: CopyAddress): string {
  return target ? "RELOCATING" : source ? "INITIALIZING" : copy.state.toUpperCase();
}

export function unassignedReason({ copy }: CopyAddress): string | undefined {
  return copy.state === "unassigned" ? copy.unassignedReason : undefined;
}

export function unassignedSince({ copy: { state, unassignedAt } }: CopyAddress): string | undefined {
  return state === "unassigned" && unassignedAt !== undefined ? new Date(unassignedAt).toISOString() : undefined;
}

function unassignedInfo(address: CopyAddress): JsonObject {
  const { failedAttempts, failure, lastNodeId, delayed = false } = address.copy;
  return {
    reason: unassignedReason(address),
    at: unassignedSince(address),
    failed_attempts: failedAttempts,
    delayed,
    details: failure,
    last_node: lastNodeId,
  };
}

/** The `routing` of a copy's statistics. */
export function describePlace(address: CopyAddress): JsonObject {
  const { copy, target, source } = address;
  return {
    state: copyState(address),
    primary: (source ?? copy).primary,
    node: copy.nodeId ?? null,
    relocating_node: (target ?? source)?.nodeId ?? null,
  };
}

export function describeCopy(address: CopyAddress): JsonObject {
  const { index, shard, copy, target, source } = address;
  return {
    ...describePlace(address),
    shard,
    index: index.name,
    allocation_id: copy.allocationId && { id: copy.allocationId, relocation_id: (target ?? source)?.allocationId },
    unassigned_info: copy.state === "unassigned" ? unassignedInfo(address) : undefined,
  };
}
