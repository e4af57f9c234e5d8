import { allShardsActive, parseActiveShards } from "../../../cluster/active-shards.js";
import type { ClusterState } from "../../../cluster/cluster-state.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import type { Parameters } from "../../route.js";

const DEFAULT_TIMEOUT_MILLIS = 30_000;

/** Reads its parameters at once, so that a bad one is refused before anything changes. */
export function shardWaiter(params: Parameters, node: NodeServices): (names: readonly string[]) => Promise<boolean> {
  const requested = params.string("wait_for_active_shards");
  const wanted = requested === undefined ? undefined : parseActiveShards(requested);
  const timeout = params.duration("timeout") ?? DEFAULT_TIMEOUT_MILLIS;
  const isReady = (state: ClusterState, name: string): boolean => {
    const index = state.indices.get(name);
    if (!index) return true;
    const copies = wanted ?? parseActiveShards(String(index.settings["index.write.wait_for_active_shards"] ?? 1));
    return allShardsActive(state, index, copies === Infinity ? index.numberOfReplicas + 1 : copies);
  };
  return async (names) =>
    (await node.cluster.waitFor((state) => names.every((name) => isReady(state, name)), timeout)) !== undefined;
}
