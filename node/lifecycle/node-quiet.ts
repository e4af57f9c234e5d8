/** What background work asks of nodes before it goes on. */
import { defineAction } from "../base/action.js";
import { TrawlError } from "../base/errors.js";
import type { IndexMetadata } from "../cluster/cluster-state.js";
import { askNodes } from "../coordinator/admin/ask-nodes.js";
import type { NodeServices } from "../coordinator/node-services.js";

const settleWrites = defineAction<{ readonly stateVersion: number }, void>("lifecycle/settle-writes");
const isBusy = defineAction<undefined, boolean>("lifecycle/is-busy");

const STATE_WAIT_MILLIS = 10_000;
/** Longer than a write waits for its shard by default. */
const SETTLE_MILLIS = 90_000;

export function serveNodeQuiet({ transport, cluster, coordinatingWrites, admission }: NodeServices): void {
  transport.handle(settleWrites, async ({ stateVersion }) => {
    if (!(await cluster.waitFor(({ version }) => version >= stateVersion, STATE_WAIT_MILLIS))) {
      throw new TrawlError(503, "process_cluster_event_timeout_exception", "the node's cluster state is behind");
    }
    await coordinatingWrites.settled();
  });
  transport.handle(isBusy, () => hasQueuedRequests({ admission }));
}

export function hasQueuedRequests({ admission }: Pick<NodeServices, "admission">): boolean {
  return Object.values(admission.gates).some((gate) => gate.stats().waiting > 0);
}

/**
 * A write is checked against blocks and given its index when it arrives. Once this has resolved, every node has the
 * current state, and has answered every write that it took under an earlier one.
 */
export async function awaitEarlierWrites(node: NodeServices): Promise<void> {
  const { nodes, version } = node.cluster.state;
  const { failures } = await askNodes(
    node,
    [...nodes.values()],
    settleWrites,
    { stateVersion: version },
    SETTLE_MILLIS,
  );
  if (failures.length === 0) return;
  const names = failures.map(({ info }) => info.name).join(", ");
  throw new TrawlError(503, "timeout_exception", `earlier writes may still be under way on nodes [${names}]`);
}

/** Whether clients' requests are queueing on a node that holds a copy of the index. */
export async function isUnderLoad(node: NodeServices, index: IndexMetadata): Promise<boolean> {
  const { nodes, routing } = node.cluster.state;
  const ids = new Set(routing.get(index.uuid)?.flatMap((copies) => copies.map(({ nodeId }) => nodeId)));
  const holders = [...nodes.values()].filter(({ id }) => ids.has(id));
  const { answers } = await askNodes(node, holders, isBusy, undefined, STATE_WAIT_MILLIS);
  return answers.some(({ response }) => response);
}
