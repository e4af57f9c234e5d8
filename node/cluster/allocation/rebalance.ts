/**
 * A copy moves from a node to one that is lighter by more than the threshold, which is at least 1. Each such move
 * lowers `index_balance × Σ (shards of an index on a node)² + shard_balance × Σ (shards on a node)²`, so no sequence
 * of them can return to where it began, and balancing ends.
 */
import type { IndexMetadata, NodeInfo } from "../cluster-state.js";
import { findIndexByUuid } from "../index-lookup.js";
import { WEIGHT_TOLERANCE } from "./choose-node.js";
import { subjectOf, type Subject } from "./decider.js";
import { canAllocate, canRebalance } from "./deciders.js";
import { checkClusterIsCalm } from "./deciders/pace.js";
import { policiesInUse, type IndexPolicy } from "./index-policy.js";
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
export function rebalance(round: Round): void {
  const hasRoom = (): boolean => round.counts.moving < round.rules.maxMoving;
  if (!hasRoom() || checkClusterIsCalm(round) !== YES) return;
  const sorted = new Map<IndexPolicy, NodeInfo[]>();
  const emptiestFirst = (name: string): NodeInfo[] => {
    const policy = round.policy(name);
    const copiesOn = ({ id }: NodeInfo): number => round.counts.on(id).copies;
    const nodes = sorted.get(policy) ?? policy.nodes.toSorted((a, b) => copiesOn(a) - copiesOn(b));
    sorted.set(policy, nodes);
    return nodes;
  };
  const lopsided = suspects(round)
    .map(({ name, uuid }) => ({ name, gap: widestGap(round, uuid, emptiestFirst(name)) }))
    .filter(({ gap }) => exceedsThreshold(round, gap))
    .sort((a, b) => b.gap - a.gap || (a.name < b.name ? -1 : 1));
  for (const { name } of lopsided) while (hasRoom() && moveOne(round, name, emptiestFirst(name))) sorted.clear();
}

/** While the nodes hold nearly equal numbers of copies, only an index with several on one node can gain by a move. */
function suspects(round: Round): IndexMetadata[] {
  const { base, counts, rules } = round;
  const isUneven = [...policiesInUse(base.indices).values()].some(({ settings }) => {
    const loads = rules.policyFor(settings).nodes.map(({ id }) => counts.on(id).copies);
    const spread = Math.max(0, Math.max(...loads) - Math.min(...loads));
    return exceedsThreshold(round, rules.indexBalance + rules.shardBalance * spread);
  });
  return isUneven ? [...base.indices.values()] : Array.from(counts.stacked, (uuid) => findIndexByUuid(base, uuid)!);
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

/** The nodes that a copy of the index could gain by moving to, from one of this weight: the lightest first. */
function targetsFor(round: Round, uuid: string, heaviest: number, emptiestFirst: readonly NodeInfo[]): NodeInfo[] {
  const { counts, rules } = round;
  const end = emptiestFirst.findIndex(
    ({ id }) => !exceedsThreshold(round, heaviest - rules.shardBalance * counts.on(id).copies),
  );
  return emptiestFirst
    .slice(0, end < 0 ? undefined : end)
    .sort((a, b) => round.weight(uuid, a.id) - round.weight(uuid, b.id));
}

function moveOne(round: Round, name: string, emptiestFirst: readonly NodeInfo[]): boolean {
  const { uuid } = round.index(name);
  const { positions } = round.policy(name);
  const heaviestFirst = [...movableByNode(round, name)]
    .filter(([id]) => positions.has(id))
    .sort(([a], [b]) => round.weight(uuid, b) - round.weight(uuid, a) || positions.get(b)! - positions.get(a)!);
  if (heaviestFirst.length === 0) return false;
  const targets = targetsFor(round, uuid, round.weight(uuid, heaviestFirst[0][0]), emptiestFirst);
  for (const [source, subjects] of heaviestFirst) {
    for (const target of targets) {
      if (!improvesBalance(round, uuid, source, target.id)) break;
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
