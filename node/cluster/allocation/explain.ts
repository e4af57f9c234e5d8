/** `_cluster/allocation/explain`: what `allocate` makes of one copy, asked of the same code. */
import { illegalArgument, indexNotFound, TrawlError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import type { ChangeContext } from "../change.js";
import { isUnknown, type ClusterState, type IndexMetadata, type NodeInfo, type ShardCopy } from "../cluster-state.js";
import { copiesByShard } from "../health.js";
import { findNode } from "../node-selector.js";
import type { ExplainRequest } from "./allocation-actions.js";
import { chooseNode, WEIGHT_TOLERANCE, type Choice } from "./choose-node.js";
import { subjectOf, type Subject } from "./decider.js";
import { canAllocate, canRebalance, canRemain } from "./deciders.js";
import { isFreeToMove } from "./move-misplaced.js";
import { improvesBalance } from "./rebalance.js";
import { delayMillis } from "./reconcile-index.js";
import { Round } from "./round.js";
import { isMoveTarget, moveTargetOf } from "./shard-group.js";
import { decide, objections, verdicts, type NamedVerdict, type Question } from "./verdict.js";

type Show = (question: Question) => NamedVerdict[];

const WORDS = { YES: "yes", THROTTLE: "throttled", NO: "no" } as const;

const OUTCOMES: Record<Choice["outcome"], string> = {
  yes: "a node can take the copy",
  throttled: "the best node for the copy is busy, and is being waited for",
  no: "no node may take the copy; each node's deciders say why",
  allocation_delayed: "the shard is waiting for a node that holds its data to take it back",
  no_valid_shard_copy: "no node that holds an in-sync copy is in the cluster; bring one back to recover the shard",
};

const RESTORED =
  "etcd was restored from a backup, so it is not known which copies are in sync; once every data node has joined, " +
  "give the first copy that [_shard_stores] lists to [allocate_stale_primary]";

export function explain(state: ClusterState, request: ExplainRequest, context: ChangeContext): JsonObject {
  const round = new Round(state, context);
  const { index, shard, position } = request.copy ? locate(state, request.copy) : firstUnassigned(state);
  const copies = copiesByShard(state, index)[shard];
  const copy = copies[position];
  const show = request.includeYes ? verdicts : objections;
  const node = copy.nodeId === undefined ? undefined : state.nodes.get(copy.nodeId);
  return {
    note: request.copy ? undefined : "No shard was named, so this explains the first copy that is unassigned.",
    index: index.name,
    shard,
    primary: copy.primary,
    current_state: moveTargetOf(copies, copy) ? "relocating" : copy.state,
    current_node: node && describeNode(node),
    cluster_info: request.includeDisks ? describeDisks(round) : undefined,
    ...explainCopy(subjectOf(round, index.name, shard, position), round, show),
  };
}

interface Place {
  readonly index: IndexMetadata;
  readonly shard: number;
  readonly position: number;
}

function locate(
  state: ClusterState,
  { index: name, shard, primary, node }: NonNullable<ExplainRequest["copy"]>,
): Place {
  const index = state.indices.get(name);
  if (!index) throw indexNotFound(name);
  const copies: readonly ShardCopy[] | undefined = copiesByShard(state, index)[shard];
  if (!copies) throw new TrawlError(404, "shard_not_found_exception", "no such shard", { index: name, shard });
  const nodeId = node === undefined ? undefined : (findNode(state, node)?.id ?? node);
  const matches = copies.filter(
    (copy) => copy.primary === primary && (nodeId === undefined ? !isMoveTarget(copy) : copy.nodeId === nodeId),
  );
  const copy = matches.find(({ state }) => state === "unassigned") ?? matches.at(0);
  if (copy) return { index, shard, position: copies.indexOf(copy) };
  const where = node === undefined ? "" : ` on node [${node}]`;
  throw illegalArgument(`shard [${name}][${shard}] has no ${primary ? "primary" : "replica"}${where}`);
}

/** A primary if there is one, as its replicas only wait for it. */
function firstUnassigned(state: ClusterState): Place {
  let replica: Place | undefined;
  for (const index of state.indices.values()) {
    for (const [shard, copies] of (state.routing.get(index.uuid) ?? []).entries()) {
      const position = copies.findIndex((copy) => copy.state === "unassigned");
      if (position === 0) return { index, shard, position };
      if (position > 0) replica ??= { index, shard, position };
    }
  }
  if (replica) return replica;
  throw illegalArgument("there are no unassigned shards; to explain another, give [index], [shard] and [primary]");
}

function explainCopy(subject: Subject, round: Round, show: Show): JsonObject {
  const { copy, group } = subject;
  if (copy.state === "unassigned") return explainUnassigned(subject, round, show);
  if (copy.state === "initializing") return { explanation: "the copy is starting; see [_recovery] for its progress" };
  const target = moveTargetOf(group.copies, copy);
  if (target) return { explanation: `the copy is moving to [${round.nodes.get(target.nodeId!)!.name}]` };
  const remain = canRemain(subject, round);
  if (decide(remain) !== "NO") return explainBalance(subject, round, show);
  const { outcome, node } = chooseMove(subject, round);
  return {
    can_remain_on_current_node: "no",
    can_remain_decisions: show(remain),
    can_move_to_other_node: outcome,
    move_explanation: `the copy may not stay where it is, and ${OUTCOMES[outcome]}`,
    target_node: node && describeNode(node),
    node_allocation_decisions: nodeDecisions(subject, round, show),
  };
}

/** It is throttled for as long as the shard is busy with something else. */
export function chooseMove(subject: Subject, round: Round): Choice {
  const choice = chooseNode(subject, round);
  return choice.node && !isFreeToMove(subject.group.copies) ? { outcome: "throttled", node: choice.node } : choice;
}

function explainUnassigned(subject: Subject, round: Round, show: Show): JsonObject {
  const { unassignedReason, unassignedAt = 0, failedAttempts, failure, lastNodeId, delayed } = subject.copy;
  const { outcome, node } = chooseNode(subject, round);
  const delay = delayMillis(subject.index, round.rules.minDelayMillis);
  const isDelayed = delayed && outcome === "allocation_delayed";
  return {
    unassigned_info: {
      reason: unassignedReason,
      at: new Date(unassignedAt).toISOString(),
      failed_allocation_attempts: failedAttempts,
      details: failure ?? (unassignedReason === "NODE_LEFT" ? `node_left [${lastNodeId}]` : undefined),
      last_allocation_status: outcome,
    },
    can_allocate: outcome,
    allocate_explanation: isUnknown(subject.group.inSync) ? RESTORED : OUTCOMES[outcome],
    target_node: node && describeNode(node),
    configured_delay_in_millis: isDelayed ? delay : undefined,
    remaining_delay_in_millis: isDelayed ? Math.max(0, unassignedAt + delay - round.now) : undefined,
    node_allocation_decisions: nodeDecisions(subject, round, show),
  };
}

function explainBalance(subject: Subject, round: Round, show: Show): JsonObject {
  const isBetter = ({ id }: NodeInfo): boolean => improvesBalance(round, subject.index.uuid, subject.copy.nodeId!, id);
  const cluster = canRebalance(subject, round);
  const allowed = decide(cluster);
  const { outcome, node } = chooseMove(subject, round);
  const target = node && isBetter(node) ? node : undefined;
  const finding = target
    ? "a move would improve the balance"
    : "no node that may take the copy would improve the balance";
  return {
    can_remain_on_current_node: "yes",
    can_rebalance_cluster: WORDS[allowed],
    can_rebalance_cluster_decisions: allowed === "YES" ? undefined : show(cluster),
    can_rebalance_to_other_node: target ? outcome : "no",
    rebalance_explanation: allowed === "YES" ? finding : `rebalancing is not allowed now; ${finding}`,
    target_node: target && describeNode(target),
    node_allocation_decisions: nodeDecisions(subject, round, show, isBetter),
  };
}

/** The lightest first. */
function nodeDecisions(
  subject: Subject,
  round: Round,
  show: Show,
  isBetter: (node: NodeInfo) => boolean = () => true,
): JsonObject[] {
  const weight = ({ id }: NodeInfo): number => round.weight(subject.index.uuid, id);
  const nodes = round.rules.dataNodes.filter(({ id }) => id !== subject.copy.nodeId);
  let ranking = 0;
  return nodes
    .sort((a, b) => weight(a) - weight(b))
    .map((node, i) => {
      if (i === 0 || weight(node) > weight(nodes[i - 1]) + WEIGHT_TOLERANCE) ranking++;
      const question = canAllocate(subject, node, round);
      const decision = decide(question);
      const deciders = show(question);
      return {
        node_id: node.id,
        node_name: node.name,
        transport_address: node.transportAddress,
        node_attributes: node.attributes,
        roles: node.roles,
        node_decision: decision === "NO" || isBetter(node) ? WORDS[decision] : "worse_balance",
        weight_ranking: ranking,
        deciders: deciders.length > 0 ? deciders : undefined,
      };
    });
}

function describeNode({ id, name, transportAddress, attributes, roles }: NodeInfo): JsonObject {
  return { id, name, transport_address: transportAddress, attributes, roles };
}

function describeDisks({ rules, diskUsage }: Round): JsonObject {
  const entries = rules.dataNodes.flatMap(({ id, name }) => {
    const usage = diskUsage.get(id);
    if (!usage) return [];
    const [least, most] = [usage.otherDisks?.at(-1) ?? usage, usage].map(({ totalBytes, availableBytes }) => ({
      total_bytes: totalBytes,
      used_bytes: totalBytes - availableBytes,
      free_bytes: availableBytes,
    }));
    return [[id, { node_name: name, least_available: least, most_available: most }] as const];
  });
  return { nodes: Object.fromEntries(entries) };
}
