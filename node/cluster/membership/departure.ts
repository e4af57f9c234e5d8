/** What a node does before it stops on purpose. Every step is bounded, as the whole cluster may be stopping too. */
import type { ClusterOptions } from "../cluster-options.js";
import type { ClusterState } from "../cluster-state.js";
import { askMaster, queryMaster } from "../master-actions.js";
import { succeedsWithin } from "../waiting.js";
import { masterEligible } from "./discovery.js";
import type { Follower } from "./follower.js";
import { leave, markStopping } from "./membership-actions.js";

const REQUEST_MILLIS = 3000;
const HAND_OVER_MILLIS = 10_000;

/** Has the master move this node's primaries to their replicas, and waits for that. */
export async function handOver({ transport, clock, logger }: ClusterOptions, follower: Follower): Promise<void> {
  const { view: cluster } = follower;
  const { id, incarnation } = follower.node;
  follower.node = { ...follower.node, stopping: true };
  if (!canExpectMaster(cluster.state, id)) return;
  const marking = askMaster({ cluster, transport, clock }, markStopping, { id, incarnation }, REQUEST_MILLIS);
  if (!(await succeedsWithin(clock, REQUEST_MILLIS, marking))) return;
  const isDone = (state: ClusterState): boolean => !canExpectMaster(state, id) || !hasPrimaryToHandOver(state, id);
  if (!(await cluster.waitFor(isDone, HAND_OVER_MILLIS)))
    logger.warn({}, "stops before it has handed over every primary");
}

/** Leaving spares the primaries from finding out through writes that fail. */
export async function askToLeave({ transport, clock }: ClusterOptions, follower: Follower): Promise<void> {
  const { view: cluster } = follower;
  const { id, incarnation } = follower.node;
  if (!canExpectMaster(cluster.state, id)) return;
  const removed = new Promise<void>((resolve) => (follower.onRemoved = resolve));
  const answered = queryMaster({ cluster, transport, clock }, leave, { id, incarnation }, REQUEST_MILLIS);
  await succeedsWithin(clock, REQUEST_MILLIS, Promise.race([removed, answered]));
}

function canExpectMaster(state: ClusterState, nodeId: string): boolean {
  return (
    state.masterNodeId !== undefined || masterEligible(state).some(({ id, stopping }) => id !== nodeId && !stopping)
  );
}

function hasPrimaryToHandOver({ routing, nodes }: ClusterState, nodeId: string): boolean {
  for (const shards of routing.values()) {
    for (const [primary, ...replicas] of shards) {
      if (primary.nodeId !== nodeId || primary.state !== "started") continue;
      if (replicas.some((copy) => copy.state === "started" && !nodes.get(copy.nodeId ?? "")?.stopping)) return true;
    }
  }
  return false;
}
