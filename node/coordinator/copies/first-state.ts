import { TrawlError } from "../../base/errors.js";
import type { ClusterView } from "../../cluster/cluster-state.js";

const JOIN_MILLIS = 30_000;

/** A node that has never joined its cluster knows of no index, and must not answer that there is none. */
export async function awaitFirstState(cluster: ClusterView, signal?: AbortSignal): Promise<void> {
  if (await cluster.waitFor(({ version }) => version > 0, JOIN_MILLIS, signal)) return;
  const reason = "blocked by: [SERVICE_UNAVAILABLE/1/state not recovered / initialized];";
  throw new TrawlError(503, "cluster_block_exception", reason);
}
