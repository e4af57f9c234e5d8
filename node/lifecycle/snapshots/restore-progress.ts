/** A restore has no job: its indices' metadata and routing say how far it is. */
import { sumBy } from "../../base/sum.js";
import { keepsFailing } from "../../cluster/allocation/shard-group.js";
import { isMounted, type ClusterState, type IndexMetadata, type SnapshotSource } from "../../cluster/cluster-state.js";

export interface RestoreOutcome {
  readonly indices: readonly string[];
  readonly total: number;
  readonly failures: readonly { readonly index: string; readonly shard: number; readonly reason: string }[];
}

export function snapshotSourceOf({ recoverySource }: IndexMetadata): SnapshotSource | undefined {
  return recoverySource?.type === "SNAPSHOT" ? recoverySource : undefined;
}

/** Those that still need a repository. One whose restore keeps failing does not hold on to its snapshot. */
export function dependentIndices(state: ClusterState): IndexMetadata[] {
  return [...state.indices.values()].filter((index) => {
    if (!snapshotSourceOf(index)) return false;
    if (isMounted(index)) return true;
    const shards = state.routing.get(index.uuid);
    return index.inSync.some((copies, shard) => copies.length === 0 && !(shards && keepsFailing(shards[shard][0])));
  });
}

/** Nothing while a primary may yet start. The failed ones go on being tried, ever more rarely. */
export function restoreOutcome(state: ClusterState, restoreUuid: string): RestoreOutcome | undefined {
  const indices = [...state.indices.values()].filter((index) => snapshotSourceOf(index)?.restoreUuid === restoreUuid);
  const failures = [];
  let isAnyStarting: boolean | undefined;
  for (const { name, uuid, inSync } of indices) {
    for (const [shard, [primary]] of (state.routing.get(uuid) ?? []).entries()) {
      if (inSync[shard].length > 0) continue;
      if (primary.state === "initializing") return undefined;
      if (!keepsFailing(primary)) {
        // Only other recoveries or a pause after a failure can hold back a copy that some node would take.
        isAnyStarting ??= [...state.routing.values()].flat(2).some((copy) => copy.state === "initializing");
        if (isAnyStarting || primary.retryAt !== undefined) return undefined;
      }
      failures.push({ index: name, shard, reason: primary.failure ?? "no node may hold the shard" });
    }
  }
  const total = sumBy(indices, (index) => index.numberOfShards);
  return { indices: indices.map(({ name }) => name).sort(), total, failures };
}
