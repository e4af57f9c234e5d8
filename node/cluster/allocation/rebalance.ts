/**
 * A copy moves from a node to one that is lighter by more than the threshold, which is at least 1. Each such move
 * lowers `index_balance × Σ (shards of an index on a node)² + shard_balance × Σ (shards on a node)²`, so no sequence
 * of them can return to where it began, and balancing ends.
 */
import type { NodeInfo } from "../cluster-state.js";
import { WEIGHT_TOLERANCE } from "./choose-node.js";
import { subjectOf, type Subject } from "./decider.js";
import { canAllocate, canRebalance } from "./deciders.js";
import { checkClusterIsCalm } from "./deciders/pace.js";
import type { IndexPolicy } from "./index-policy.js";
import { isFreeToMove } from "./move-misplaced.js";
import type { Round } from "./round.js";
import { beginMove } from "./shard-group.js";
import { decide, YES } from "./verdict.js";

export function improvesBalance(round: Round, indexUuid: string, from: string, to: string): boolean {
  return exceedsThreshold(round, round.weight(indexUuid, from) - round.weight(indexUuid, to));
}

function exceedsThreshold({ rules }: Round, gap: number): boolean {
  return gap > rules.threshold + WEIGHT_TOLERANCE;
}

/** Starts moves that even out the nodes, for the most lopsided index first. */
export function rebalance(round: Round, names: readonly string[]): void {
  const hasRoom = (): boolean => round.counts.moving < round.rules.maxMoving;
  if (!hasRoom() || checkClusterIsCalm(round) !== YES) return;
  const emptiestFirst = new Map<IndexPolicy, NodeInfo[]>();
  const gaps = names.map((name) => {
    const policy = round.policy(name);
    const nodes =
      emptiestFirst.get(policy) ??
      policy.nodes.toSorted((a, b) => round.counts.on(a.id).copies - round.counts.on(b.id).copies);
    emptiestFirst.set(policy, nodes);
    return { name, gap: widestGap(round, round.index(name).uuid, nodes) };
  });
  for (const { name } of gaps.filter(({ gap }) => exceedsThreshold(round, gap)).sort((a, b) => b.gap - a.gap)) {
    while (hasRoom() && moveOne(round, name));
  }
}

/** It looks at the nodes that hold the index and one more, so a balanced cluster is checked in one pass over its shards. */
function widestGap(round: Round, indexUuid: string, emptiestFirst: readonly NodeInfo[]): number {
  const holders = round.counts.ofIndex(indexUuid);
  let heaviest = -Infinity;
  for (const nodeId of holders.keys()) heaviest = Math.max(heaviest, round.weight(indexUuid, nodeId));
  let lightest = Infinity;
  for (const { id } of emptiestFirst) {
    lightest = Math.min(lightest, round.weight(indexUuid, id));
    if (!holders.has(id)) break;
  }
  return heaviest - lightest;
}

function moveOne(round: Round, name: string): boolean {
  const { uuid } = round.index(name);
  const movable = movableByNode(round, name);
  const lightestFirst = round
    .policy(name)
    .nodes.toSorted((a, b) => round.weight(uuid, a.id) - round.weight(uuid, b.id));
  for (const source of lightestFirst.toReversed()) {
    const subjects = movable.get(source.id);
    if (!subjects) continue;
    for (const target of lightestFirst) {
      if (!improvesBalance(round, uuid, source.id, target.id)) break;
      const subject = subjects.find((one) => decide(canAllocate(one, target, round)) === "YES");
      if (!subject) continue;
      round.setGroup(name, subject.shard, beginMove(subject.group, subject.copy, target.id, round.newId()));
      return true;
    }
  }
  return false;
}

/** Replicas come first, as they need no hand-over. */
function movableByNode(round: Round, name: string): Map<string, Subject[]> {
  const byNode = new Map<string, Subject[]>();
  round.routing(name).forEach((copies, shard) => {
    if (!isFreeToMove(copies)) return;
    copies.forEach(({ nodeId, primary }, position) => {
      const subject = subjectOf(round, name, shard, position);
      if (nodeId === undefined || decide(canRebalance(subject, round)) !== "YES") return;
      const others = byNode.get(nodeId) ?? [];
      byNode.set(nodeId, primary ? [...others, subject] : [subject, ...others]);
    });
  });
  return byNode;
}
