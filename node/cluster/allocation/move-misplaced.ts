import type { ShardCopy } from "../cluster-state.js";
import { chooseNode } from "./choose-node.js";
import { subjectOf } from "./decider.js";
import { canRemain } from "./deciders.js";
import type { Round } from "./round.js";
import { beginMove, isMoveTarget } from "./shard-group.js";
import { decide } from "./verdict.js";

/** A shard does one thing at a time, so that every decision about it sees where its copies will stay. */
export function isFreeToMove(copies: readonly ShardCopy[]): boolean {
  const isBusy = (copy: ShardCopy): boolean => copy.state === "initializing" || isMoveTarget(copy) || !!copy.delayed;
  return copies[0].state === "started" && copies[0].handOverTo === undefined && !copies.some(isBusy);
}

/** Starts to move the copies of an index that may not stay where they are. Returns whether it found any. */
export function moveMisplaced(round: Round, name: string): boolean {
  let found = false;
  round.routing(name).forEach((copies, shard) => {
    if (!isFreeToMove(copies)) return;
    // Where either of two copies could go, a replica does: it needs no hand-over.
    for (let position = copies.length - 1; position >= 0; position--) {
      if (copies[position].state !== "started") continue;
      const subject = subjectOf(round, name, shard, position);
      if (decide(canRemain(subject, round)) !== "NO") continue;
      found = true;
      if (round.counts.on(copies[0].nodeId!).outgoing >= round.rules.maxOutgoing) return;
      const { outcome, node } = chooseNode(subject, round);
      if (outcome !== "yes") continue;
      return round.setGroup(name, shard, beginMove(subject.group, subject.copy, node.id, round.newId()));
    }
  });
  return found;
}
