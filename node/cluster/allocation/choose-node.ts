import type { NodeInfo } from "../cluster-state.js";
import type { Subject } from "./decider.js";
import { canAllocate } from "./deciders.js";
import type { Round } from "./round.js";
import { keepsFailing } from "./shard-group.js";
import { decide } from "./verdict.js";

export type Choice =
  | { readonly outcome: "yes" | "throttled"; readonly node: NodeInfo }
  | { readonly outcome: "no" | "allocation_delayed" | "no_valid_shard_copy"; readonly node?: undefined };

/** Weights are sums of fractions, so equal ones may differ by rounding. */
export const WEIGHT_TOLERANCE = 1e-6;

type Weigh = (nodeId: string) => number;

/** Where an unassigned copy should go, or a started one that has to move. */
export function chooseNode(
  subject: Subject,
  round: Round,
  weigh: Weigh = (nodeId) => round.weight(subject.index.uuid, nodeId),
): Choice {
  const { need, group, policy } = subject;
  if (need === "reopen") {
    const holders = group.inSync.flatMap(({ nodeId }) => round.nodes.get(nodeId) ?? []);
    return holders.length > 0 ? bestOf(holders, subject, round, weigh) : { outcome: "no_valid_shard_copy" };
  }
  const home = wayHome(subject, round);
  if (home) return home;
  // Another copy must not take the host or the zone that one of these is about to return to.
  const isAwaited = group.copies.some((copy) => copy.delayed || wayHome({ ...subject, copy }, round));
  return isAwaited ? { outcome: "allocation_delayed" } : bestOf(policy.nodes, subject, round, weigh);
}

/** The node that still has a replica's data is worth waiting for. */
function wayHome(subject: Subject, round: Round): Choice | undefined {
  const { copy } = subject;
  const node = copy.primary || copy.lastNodeId === undefined ? undefined : round.nodes.get(copy.lastNodeId);
  if (!node || keepsFailing(copy) || !subject.policy.positions.has(node.id)) return undefined;
  return tryNode({ ...subject, need: "recover" }, node, round);
}

function tryNode(subject: Subject, node: NodeInfo, round: Round): Choice | undefined {
  const decision = decide(canAllocate(subject, node, round));
  return decision === "NO" ? undefined : { outcome: decision === "YES" ? "yes" : "throttled", node };
}

/** A busy node is waited for: settling for a worse one would only lead to a move later. */
function bestOf(nodes: readonly NodeInfo[], subject: Subject, round: Round, weigh: Weigh): Choice {
  let best: Choice = { outcome: "no" };
  let bestRank: number[] | undefined;
  for (const node of nodes) {
    const rank = rankOf(node, subject, round, weigh);
    const choice = (!bestRank || precedes(rank, bestRank)) && tryNode(subject, node, round);
    if (choice) [best, bestRank] = [choice, rank];
  }
  return best;
}

/** Lower is better, and earlier entries count first. */
function rankOf({ id }: NodeInfo, { copy, group, policy, need }: Subject, round: Round, weigh: Weigh): number[] {
  const failedLately = copy.failedNodes?.indexOf(id) ?? -1;
  const { primaries } = round.counts.on(id);
  if (need === "reopen") return [failedLately, Number(!policy.positions.has(id)), primaries];
  if (copy.primary) return [failedLately, weigh(id), primaries];
  // Among equals, replicas go round the nodes from their primary, so that the last is not left only its primary's node.
  const { positions, nodes } = policy;
  const steps = positions.get(id)! - (positions.get(group.copies[0].nodeId ?? "") ?? 0);
  return [failedLately, weigh(id), (steps + nodes.length) % nodes.length];
}

function precedes(a: readonly number[], b: readonly number[]): boolean {
  const first = a.findIndex((value, i) => Math.abs(value - b[i]) > WEIGHT_TOLERANCE);
  return first >= 0 && a[first] < b[first];
}
