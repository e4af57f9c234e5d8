/** Whether a node can be restarted now without anything going dark. */
import type { ChangeContext } from "../change.js";
import type { ClusterState, NodeInfo, ShardCopy } from "../cluster-state.js";
import { requireNode } from "../node-selector.js";
import type { MayStopRequest, StopReport } from "./allocation-actions.js";
import { chooseNode } from "./choose-node.js";
import { subjectOf } from "./decider.js";
import { Round } from "./round.js";
import { isMoveTarget, keepsFailing } from "./shard-group.js";
import { decide, no, throttle, verdicts, YES, type Question, type Rule, type Verdict } from "./verdict.js";

interface HeldShard {
  readonly label: string;
  /** Another copy would go on serving. */
  readonly isCovered: boolean;
  /** Another copy is expected to. */
  readonly awaitsCopy: boolean;
  /** No other copy is wanted, or there is no node that could ever hold one. */
  readonly isUnreplicated: boolean;
}

interface Situation extends Omit<MayStopRequest, "node"> {
  readonly node: NodeInfo;
  readonly state: ClusterState;
  readonly shards: readonly HeldShard[];
}

interface StopCheck extends Rule {
  check(situation: Situation): Verdict;
}

const LISTED_SHARDS = 5;

function objectTo(shards: readonly HeldShard[], verdict: (list: string) => Verdict): Verdict {
  if (shards.length === 0) return YES;
  const listed = shards.slice(0, LISTED_SHARDS).map(({ label }) => label);
  const rest = shards.length - listed.length;
  return verdict(listed.join(", ") + (rest > 0 ? ` and ${rest} more` : ""));
}

const CHECKS: readonly StopCheck[] = [
  {
    name: "last_copy",
    satisfied: "each of its replicated shards has a started copy elsewhere",
    check: ({ node, shards }) =>
      objectTo(
        shards.filter((shard) => !shard.isCovered && !shard.isUnreplicated),
        (list) => no(`[${node.name}] holds the only started copy of ${list}`),
      ),
  },
  {
    name: "unreplicated",
    satisfied: "it holds no shard without replicas, or their outage is accepted",
    check: ({ node, shards, allowUnreplicated }) =>
      objectTo(
        shards.filter((shard) => !shard.isCovered && shard.isUnreplicated && !allowUnreplicated),
        (list) => no(`[${node.name}] holds ${list}, which no replica can cover; see [allow_unreplicated]`),
      ),
  },
  {
    name: "recovering",
    satisfied: "none of its shards is waiting for another copy",
    check: ({ shards }) =>
      objectTo(
        shards.filter((shard) => shard.awaitsCopy),
        (list) => throttle(`another copy of ${list} is recovering, stopping or waiting for its node`),
      ),
  },
  {
    name: "master_quorum",
    satisfied: "a majority of the masters would remain",
    check({ node, state, voters, learners, silent, allowUnreplicated }) {
      const votes = ({ roles, name }: NodeInfo): boolean => roles.includes("master") && !learners.includes(name);
      if (!votes(node)) return YES;
      if (voters === 1)
        return allowUnreplicated ? YES : no(`[${node.name}] is the only master; see [allow_unreplicated]`);
      const others = [...state.nodes.values()].filter((other) => other !== node && votes(other) && !other.stopping);
      const answering = voters - 1 - silent.filter((name) => name !== node.name).length;
      const remaining = Math.min(others.filter(({ name }) => !silent.includes(name)).length, answering);
      return 2 * remaining > voters ? YES : no(`only [${remaining}] of [${voters}] masters would remain`);
    },
  },
];

export function checkStop(state: ClusterState, request: MayStopRequest, context: ChangeContext): StopReport {
  const node = requireNode(state, request.node);
  const situation = { ...request, node, state, shards: heldShards(new Round(state, context), node) };
  const question: Question<StopCheck> = { rules: CHECKS, ask: (rule) => rule.check(situation) };
  return { node_id: node.id, node_name: node.name, may_stop: decide(question) === "YES", deciders: verdicts(question) };
}

function heldShards(round: Round, node: NodeInfo): HeldShard[] {
  const isStopping = ({ nodeId = "" }: ShardCopy): boolean => round.nodes.get(nodeId)?.stopping === true;
  return [...round.base.indices.keys()].flatMap((name) =>
    round.routing(name).flatMap((copies, shard) => {
      // A replica that is still recovering serves nothing, so nothing is lost with it.
      const own = copies.find((copy) => copy.nodeId === node.id && (copy.primary || copy.state === "started"));
      if (!own) return [];
      const others = copies.filter((copy) => copy !== own);
      const missing = others.filter((copy) => !isMoveTarget(copy) && (copy.state !== "started" || isStopping(copy)));
      const expected = missing.filter((copy) => isExpected(round, name, shard, copies.indexOf(copy)));
      return {
        label: `[${name}][${shard}]`,
        isCovered: others.some((copy) => copy.state === "started" && !isStopping(copy)),
        awaitsCopy: expected.some((copy) => !keepsFailing(copy)),
        isUnreplicated: expected.length === 0 && missing.every((copy) => copy.lastNodeId === undefined),
      };
    }),
  );
}

/** A copy that is held back only by an `enable` switch counts: it has somewhere to go. */
function isExpected(round: Round, name: string, shard: number, position: number): boolean {
  const subject = { ...subjectOf(round, name, shard, position), manual: true };
  if (subject.copy.state !== "unassigned" || subject.group.copies[0].state !== "started") return true;
  return chooseNode(subject, round).outcome !== "no";
}
