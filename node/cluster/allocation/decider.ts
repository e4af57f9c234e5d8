import type { IndexMetadata, NodeInfo, ShardCopy } from "../cluster-state.js";
import type { IndexPolicy } from "./index-policy.js";
import type { Round } from "./round.js";
import type { ShardGroup } from "./shard-group.js";
import type { Rule, Verdict } from "./verdict.js";

/** The copy that a decision is about. */
export interface Subject {
  readonly index: IndexMetadata;
  readonly shard: number;
  readonly group: ShardGroup;
  readonly copy: ShardCopy;
  readonly policy: IndexPolicy;
  /** What a node would have to do: make an empty primary, open one from its disk, or fetch from the primary. */
  readonly need: "create" | "reopen" | "recover" | "move";
  /** A user has asked for it, so the switches that hold back the master's own choices do not apply. */
  readonly manual?: boolean;
}

export interface Decider extends Rule {
  /** Other rules are not asked about reopening a primary: data is better served from the wrong node than not at all. */
  readonly bindsReopening?: boolean;
  canAllocate?(subject: Subject, node: NodeInfo, round: Round): Verdict;
  /** It must not refuse what `canAllocate` has just allowed, or a copy would move for ever. */
  canRemain?(subject: Subject, node: NodeInfo, round: Round): Verdict;
  canRebalance?(subject: Subject, round: Round): Verdict;
}

export function subjectOf(round: Round, name: string, shard: number, position: number): Subject {
  const group = round.group(name, shard);
  const copy = group.copies[position];
  return { index: round.index(name), shard, group, copy, policy: round.policy(name), need: needOf(group, copy) };
}

function needOf({ inSync }: ShardGroup, copy: ShardCopy): Subject["need"] {
  if (copy.state === "started") return "move";
  if (!copy.primary) return "recover";
  return inSync.length === 0 ? "create" : "reopen";
}

/** The nodes of the shard's other assigned copies. */
export function neighbours({ group, copy }: Subject, round: Round): NodeInfo[] {
  const nodes: NodeInfo[] = [];
  for (const other of group.copies) if (other !== copy && other.nodeId) nodes.push(round.nodes.get(other.nodeId)!);
  return nodes;
}

/** The copy would go back to the node that still has its data. */
export function isReturning({ copy, need }: Subject, node: NodeInfo): boolean {
  return need === "recover" && copy.lastNodeId === node.id;
}
