/** What the master asks of data nodes for a rollup. It may have no workers itself. */
import { defineAction } from "../../base/action.js";
import { TrawlError } from "../../base/errors.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";
import { rowsOf } from "../../cluster/tables.js";
import { askNode } from "../../coordinator/admin/ask-nodes.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { ROLLUPS, type ShardProgress } from "./jobs.js";
import { rollShard, type SliceResult } from "./roll-shard.js";
import { verifyRollup } from "./verify.js";

interface Pair {
  readonly stateVersion: number;
  readonly source: Pick<IndexMetadata, "name" | "uuid">;
  readonly target: Pick<IndexMetadata, "name" | "uuid">;
}

const sliceAction = defineAction<Pair & { readonly shard: number; readonly from: ShardProgress }, SliceResult>(
  "rollup/slice",
);
const verifyAction = defineAction<Pair, void>("rollup/verify");

const STATE_WAIT_MILLIS = 10_000;

function pairOf({ cluster }: NodeServices, ...indices: IndexMetadata[]): Pair {
  const [source, target] = indices.map(({ name, uuid }) => ({ name, uuid }));
  return { stateVersion: cluster.state.version, source, target };
}

export function askForSlice(
  node: NodeServices,
  nodeId: string,
  [source, target]: readonly IndexMetadata[],
  shard: number,
  from: ShardProgress,
): Promise<SliceResult> {
  return askNode(node, nodeId, sliceAction, { ...pairOf(node, source, target), shard, from });
}

/** Throws a 400 unless the totals of the two agree. */
export async function askToVerify(node: NodeServices, source: IndexMetadata, target: IndexMetadata): Promise<void> {
  const nodeId = node.cluster.state.routing.get(target.uuid)?.[0][0].nodeId;
  if (nodeId === undefined)
    throw new TrawlError(503, "no_shard_available_action_exception", `[${target.name}] has no primary`);
  await askNode(node, nodeId, verifyAction, pairOf(node, source, target));
}

async function resolvePair(
  { cluster }: NodeServices,
  { stateVersion, source, target }: Pair,
): Promise<IndexMetadata[]> {
  const state = await cluster.waitFor(({ version }) => version >= stateVersion, STATE_WAIT_MILLIS);
  if (!state)
    throw new TrawlError(503, "process_cluster_event_timeout_exception", "the node's cluster state is behind");
  return [source, target].map(({ name, uuid }) => {
    const index = state.indices.get(name);
    if (index?.uuid === uuid) return index;
    throw new TrawlError(503, "task_cancelled_exception", `[${name}] has been deleted`);
  });
}

export function serveRollupWork(node: NodeServices): void {
  node.transport.handle(sliceAction, async ({ shard, from, ...pair }) => {
    const [source, target] = await resolvePair(node, pair);
    const isOver = (): boolean => !rowsOf(node.cluster.state, ROLLUPS).has(target.uuid);
    const task = {
      action: "indices:admin/xpack/downsample[s]",
      describe: () => `Downsample [${source.name}][${shard}] into [${target.name}], after [${from.rows}] rows`,
    };
    return node.tasks.run(task, () => rollShard(node, { source, target, shard, from, isOver }));
  });
  node.transport.handle(verifyAction, async (pair) => {
    const [source, target] = await resolvePair(node, pair);
    await verifyRollup(node, source, target);
  });
}
