import type { NodeInfo } from "../cluster-state.js";
import type { Decider, Subject } from "./decider.js";
import { diskThreshold, shardsLimit } from "./deciders/capacity.js";
import { draining, filter, stopping, tier } from "./deciders/eligibility.js";
import { backOff, clusterRebalance, concurrentRebalance, enable, throttling } from "./deciders/pace.js";
import { inSyncCopy, primaryFirst, resize } from "./deciders/source.js";
import { awareness, sameHost, sameShard } from "./deciders/spread.js";
import type { Round } from "./round.js";
import type { Question } from "./verdict.js";

const DECIDERS: readonly Decider[] = [
  inSyncCopy,
  primaryFirst,
  resize,
  sameShard,
  enable,
  stopping,
  draining,
  filter,
  tier,
  sameHost,
  awareness,
  shardsLimit,
  diskThreshold,
  backOff,
  throttling,
  clusterRebalance,
  concurrentRebalance,
];

const FOR_REOPENING = DECIDERS.filter((decider) => decider.bindsReopening);
const FOR_REMAINING = DECIDERS.filter((decider) => "canRemain" in decider);

export function canAllocate(subject: Subject, node: NodeInfo, round: Round): Question<Decider> {
  const rules = subject.need === "reopen" ? FOR_REOPENING : DECIDERS;
  return { rules, ask: (decider) => decider.canAllocate?.(subject, node, round) };
}

export function canRemain(subject: Subject, round: Round): Question<Decider> {
  const node = round.nodes.get(subject.copy.nodeId!)!;
  return { rules: FOR_REMAINING, ask: (decider) => decider.canRemain?.(subject, node, round) };
}

export function canRebalance(subject: Subject, round: Round): Question<Decider> {
  return { rules: DECIDERS, ask: (decider) => decider.canRebalance?.(subject, round) };
}
