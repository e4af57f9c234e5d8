import type { IndexMetadata, NodeInfo, SnapshotSource } from "../../cluster/cluster-state.js";
import type { RecoveryProgress } from "../../shards/shard-actions.js";
import type { NodeServices } from "../node-services.js";
import { broadcast } from "./broadcast.js";
import { STATS_TIMEOUT_MILLIS } from "./index-stats.js";
import { listRecoveries } from "./shard-jobs.js";

export interface Recovery extends RecoveryProgress {
  readonly index: string;
  readonly shard: number;
  /** Nothing if the copy needed no other node, or that one has left. */
  readonly source: NodeInfo | undefined;
  readonly snapshot: SnapshotSource | undefined;
  readonly target: NodeInfo | undefined;
  readonly millis: number;
}

/** The latest recovery of each copy that is assigned, on the nodes that answer. */
export async function recoveriesOf(
  node: NodeServices,
  indices: readonly IndexMetadata[],
  activeOnly: boolean | undefined,
): Promise<Recovery[]> {
  const { nodes } = node.cluster.state;
  const reach = { recovering: true, timeoutMillis: STATS_TIMEOUT_MILLIS };
  const { allResponses } = await broadcast(node, indices, listRecoveries, {}, reach);
  return allResponses
    .filter(({ response }) => !activeOnly || response.stage !== "DONE")
    .map(({ index, shard, copy, response }) => ({
      ...response,
      index: index.name,
      shard,
      source: nodes.get(response.sourceNodeId ?? ""),
      snapshot:
        response.type === "SNAPSHOT" && index.recoverySource?.type === "SNAPSHOT" ? index.recoverySource : undefined,
      target: nodes.get(copy.nodeId ?? ""),
      millis: Math.max(0, (response.stoppedAt ?? node.clock.now()) - response.startedAt),
    }));
}

/** How much is done of what could not be reused. */
export function percentDone({ stage, ...recovery }: Recovery, part: "files" | "bytes" | "operations"): string {
  const { total, recovered, reused } = { reused: 0, ...recovery[part] };
  const share = total > reused ? Math.min(1, recovered / (total - reused)) : Number(stage !== "INIT");
  return `${(Math.floor(1000 * share) / 10).toFixed(1)}%`;
}
