import { pendingTasks, type PendingTasks } from "../../cluster/master-actions.js";
import type { NodeServices } from "../node-services.js";
import { askNode } from "./ask-nodes.js";

/** The changes that wait for the master; nothing if there is no master, or it does not answer. */
export async function masterQueue(node: NodeServices): Promise<PendingTasks | undefined> {
  const { masterNodeId } = node.cluster.state;
  if (masterNodeId === undefined) return undefined;
  return askNode(node, masterNodeId, pendingTasks, undefined).catch(() => undefined);
}
