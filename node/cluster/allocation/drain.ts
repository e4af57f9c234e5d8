/** Emptying a node for good. The mark is kept apart from the settings, and outlasts the node's restarts. */
import { illegalArgument } from "../../base/errors.js";
import type { ChangeContext } from "../change.js";
import { isUnknown, type ClusterState, type IndexMetadata } from "../cluster-state.js";
import { findNode, requireNode } from "../node-selector.js";
import type { DrainReport, Obstacle } from "./allocation-actions.js";
import { subjectOf, type Subject } from "./decider.js";
import { canAllocate } from "./deciders.js";
import { chooseMove } from "./explain.js";
import { Round } from "./round.js";
import { isMoveTarget, keepsFailing, moveTargetOf } from "./shard-group.js";
import { isDataNode } from "./tiers.js";
import { objections, type NamedVerdict } from "./verdict.js";

const MAX_DRAINING_NODES = 10_000;
const LISTED_OBSTACLES = 20;

/** A node in the cluster, or else one that was being drained when it left. */
function resolve(state: ClusterState, node: string): { id: string; name: string } {
  const absent = [...state.drainingNodes].findLast((entry) => entry.includes(node));
  return absent && !findNode(state, node) ? { id: absent[0], name: absent[1] } : requireNode(state, node);
}

export function changeDraining(state: ClusterState, request: { node: string; draining: boolean }): ClusterState {
  const { id, name } = resolve(state, request.node);
  // A node that has come back with an empty volume has a new id, and leaves its old one behind.
  const others = [...state.drainingNodes].filter(
    ([otherId, otherName]) => otherId !== id && (otherName !== name || state.nodes.has(otherId)),
  );
  if (!request.draining) {
    return others.length === state.drainingNodes.size ? state : { ...state, drainingNodes: new Map(others) };
  }
  if (state.drainingNodes.has(id)) return state;
  if (!isDataNode(state.nodes.get(id)!)) throw illegalArgument(`node [${request.node}] is not a data node`);
  return { ...state, drainingNodes: new Map(others.slice(1 - MAX_DRAINING_NODES)).set(id, name) };
}

export function describeDrain(state: ClusterState, request: { node: string }, context: ChangeContext): DrainReport {
  const { id, name } = resolve(state, request.node);
  const round = new Round(state, context);
  const remaining = [...state.indices.values()].flatMap((index) =>
    index.inSync.flatMap((_, shard) => (isNeeded(round, index, shard, id) ? { index, shard } : [])),
  );
  const isDraining = state.drainingNodes.has(id);
  const blocked = (isDraining ? remaining : []).flatMap(({ index, shard }) => {
    const obstacle = obstacleTo(round, index, shard, id);
    return obstacle ? { index: index.name, shard, ...obstacle } : [];
  });
  const progress = remaining.length === 0 ? "complete" : blocked.length < remaining.length ? "in_progress" : "stalled";
  return {
    node_id: id,
    node_name: name,
    status: isDraining ? progress : "not_started",
    shards_remaining: remaining.length,
    shards_moving: round.counts.on(id).leaving,
    shards_blocked: blocked.length,
    blocked: blocked.slice(0, LISTED_OBSTACLES),
  };
}

/** Data that no routing shows is needed too: that of a shard that waits for its primary. */
function isNeeded(round: Round, index: IndexMetadata, shard: number, nodeId: string): boolean {
  const copies = round.routing(index.name).at(shard) ?? [];
  if (copies.some((copy) => copy.nodeId === nodeId)) return true;
  if (isUnknown(index.inSync[shard])) return true;
  return copies.at(0)?.state !== "started" && index.inSync[shard].some((entry) => entry.nodeId === nodeId);
}

function obstacleTo(round: Round, index: IndexMetadata, shard: number, nodeId: string): Obstacle | undefined {
  const copies = round.routing(index.name)[shard];
  const position = copies.findIndex((copy) => copy.nodeId === nodeId);
  if (position < 0) {
    const isOpening = copies[0].state === "initializing" && !keepsFailing(copies[0]);
    const holds = isUnknown(index.inSync[shard]) ? "may hold the best" : "holds an in-sync";
    return isOpening ? undefined : { explanation: `the shard has no primary, and this node ${holds} copy` };
  }
  const copy = copies[position];
  if (keepsFailing(copy)) return { explanation: `[${copy.failedAttempts}] attempts to start or move it have failed` };
  if (copy.state !== "started" || isMoveTarget(copy) || moveTargetOf(copies, copy)) return undefined;
  const subject = subjectOf(round, index.name, shard, position);
  if (chooseMove(subject, round).outcome !== "no") return undefined;
  return { explanation: "no other node may take the copy", deciders: distinctRefusals(subject, round) };
}

/** Each decider that refuses, with its reason for the first node that it refuses. */
function distinctRefusals(subject: Subject, round: Round): NamedVerdict[] {
  const refusals = new Map<string, NamedVerdict>();
  for (const node of round.rules.dataNodes) {
    if (node.id === subject.copy.nodeId) continue;
    for (const verdict of objections(canAllocate(subject, node, round))) {
      if (verdict.decision !== "NO" || refusals.has(verdict.decider)) continue;
      refusals.set(verdict.decider, { ...verdict, explanation: `[${node.name}]: ${verdict.explanation}` });
    }
  }
  return [...refusals.values()];
}
