import { illegalArgument, indexNotFound } from "../../base/errors.js";
import type { ChangeContext } from "../change.js";
import type { ClusterState, NodeInfo, ShardCopy } from "../cluster-state.js";
import { findNode } from "../node-selector.js";
import { allocate } from "./allocate.js";
import type { Command, RerouteRequest, RerouteResult } from "./allocation-actions.js";
import { subjectOf, type Subject } from "./decider.js";
import { canAllocate } from "./deciders.js";
import { Round } from "./round.js";
import * as steps from "./shard-group.js";
import { isDataNode } from "./tiers.js";
import { verdicts, type NamedVerdict } from "./verdict.js";

/** Why a command makes no sense, or else its effect and the deciders' verdicts on it. */
type Plan = string | { readonly group: steps.ShardGroup; readonly verdicts?: NamedVerdict[] };

type CommandOf<Kind> = Command & { readonly kind: Kind };

export function applyReroute(
  state: ClusterState,
  { commands, retryFailed, explain }: RerouteRequest,
  context: ChangeContext,
): { state: ClusterState; decisions: NamedVerdict[][] } {
  const round = new Round(state, context);
  if (retryFailed) forgetFailures(round);
  const decisions = commands.map((command) => {
    const plan = planCommand(round, command);
    const own = (decision: "YES" | "NO", explanation: string): NamedVerdict[] => [
      { decider: `${command.kind}_allocation_command`, decision, explanation },
    ];
    const all = typeof plan === "string" ? own("NO", plan) : (plan.verdicts ?? own("YES", "the command applies"));
    // A throttle holds back only the master's own choices.
    const refusals = all.filter(({ decision }) => decision === "NO").map(({ explanation }) => explanation);
    if (typeof plan !== "string" && refusals.length === 0) round.setGroup(command.index, command.shard, plan.group);
    else if (!explain) {
      throw illegalArgument(`[${command.kind}] of [${command.index}][${command.shard}]: ${refusals.join("; ")}`);
    }
    return all;
  });
  return { state: round.finish(), decisions };
}

export function previewReroute(state: ClusterState, request: RerouteRequest, context: ChangeContext): RerouteResult {
  const applied = applyReroute(state, request, context);
  const { indices, routing } = allocate(applied.state, context);
  const changed = <Value>(before: ReadonlyMap<string, Value>, after: ReadonlyMap<string, Value>): Map<string, Value> =>
    new Map([...after].filter(([key, value]) => before.get(key) !== value));
  const changes = { indices: changed(state.indices, indices), routing: changed(state.routing, routing) };
  return { version: state.version, decisions: applied.decisions, changes };
}

function forgetFailures(round: Round): void {
  for (const name of round.base.indices.keys()) {
    round.routing(name).forEach((copies, shard) => {
      for (const copy of copies) {
        if (copy.failedAttempts === undefined) continue;
        round.setGroup(name, shard, steps.updateCopy(round.group(name, shard), copy, steps.NO_FAILURES));
      }
    });
  }
}

function planCommand(round: Round, command: Command): Plan {
  const { index, shard } = command;
  if (!round.base.indices.has(index)) throw indexNotFound(index);
  if (!round.routing(index)[shard]) return "the index has no such shard";
  switch (command.kind) {
    case "move":
      return move(round, command);
    case "cancel":
      return cancel(round, command);
    case "allocate_replica":
      return allocateReplica(round, command);
    case "allocate_stale_primary":
    case "allocate_empty_primary":
      return forcePrimary(round, command);
  }
}

function dataNode(round: Round, name: string): NodeInfo {
  const node = findNode(round.base, name);
  if (!node) throw illegalArgument(`failed to resolve [${name}], no matching nodes`);
  if (!isDataNode(node)) throw illegalArgument(`node [${name}] is not a data node`);
  return node;
}

function findSubject(round: Round, { index, shard }: Command, test: (copy: ShardCopy) => boolean): Subject | undefined {
  const position = round.routing(index)[shard].findIndex(test);
  return position < 0 ? undefined : { ...subjectOf(round, index, shard, position), manual: true };
}

function move(round: Round, command: CommandOf<"move">): Plan {
  const from = dataNode(round, command.from_node);
  const to = dataNode(round, command.to_node);
  const subject = findSubject(round, command, (copy) => copy.nodeId === from.id && copy.state === "started");
  if (!subject) return `[${from.name}] holds no started copy of the shard`;
  const { group, copy } = subject;
  if (group.copies.some(steps.isMoveTarget)) return "a copy of the shard is moving already";
  return {
    group: steps.beginMove(group, copy, to.id, round.newId()),
    verdicts: verdicts(canAllocate(subject, to, round)),
  };
}

function cancel(round: Round, command: CommandOf<"cancel">): Plan {
  const node = dataNode(round, command.node);
  const subject = findSubject(round, command, (copy) => copy.nodeId === node.id);
  if (!subject) return `[${node.name}] holds no copy of the shard`;
  if (subject.copy.primary && !command.allow_primary) return "it is the primary, and [allow_primary] is false";
  return { group: steps.loseCopy(subject.group, subject.copy, { reason: "REROUTE_CANCELLED" }, round) };
}

function allocateReplica(round: Round, command: CommandOf<"allocate_replica">): Plan {
  const node = dataNode(round, command.node);
  const isVacant = (copy: ShardCopy): boolean => !copy.primary && copy.state === "unassigned";
  const subject =
    findSubject(round, command, (copy) => isVacant(copy) && copy.lastNodeId === node.id) ??
    findSubject(round, command, isVacant);
  if (!subject) return "the shard has no unassigned replica";
  return {
    group: steps.assignCopy(subject.group, subject.copy, node.id, round.newId()),
    verdicts: verdicts(canAllocate(subject, node, round)),
  };
}

/** The in-sync set changes only once the copy has started, so naming a node that has no data does no harm. */
function forcePrimary(round: Round, command: CommandOf<"allocate_stale_primary" | "allocate_empty_primary">): Plan {
  const node = dataNode(round, command.node);
  const group = round.group(command.index, command.shard);
  const [primary] = group.copies;
  const forced = command.kind === "allocate_stale_primary" ? "stale" : "empty";
  if (primary.state !== "unassigned") return "the primary is already assigned";
  if (forced === "stale" && group.inSync.length === 0) return "the shard has never started, so it has no stale copy";
  if (!command.accept_data_loss) return "this can lose acknowledged writes; confirm it with [accept_data_loss]";
  return { group: steps.assignCopy(group, primary, node.id, round.newId(), forced) };
}
