import type { DiskSpace } from "../change.js";
import { EMPTY_STATE, type ClusterState, type IndexMetadata, type NodeInfo, type ShardCopy } from "../cluster-state.js";
import { changedIndices } from "../index-lookup.js";
import { changesBetween } from "../layered-map.js";
import type { AllocationRules } from "./allocation-rules.js";
import { hasRecoveredRoom } from "./flood-stage.js";
import { asksTheSame } from "./index-policy.js";
import { replicaRangeOf } from "./reconcile-index.js";
import type { Round } from "./round.js";
import type { ShardCounts } from "./shard-counts.js";
import { isMoveTarget } from "./shard-group.js";

/** All that decides whether a copy may stay on a node, apart from its index and the cluster's settings. */
interface NodeCondition {
  readonly node: NodeInfo;
  readonly limits: string;
}

const findingsByCounts = new WeakMap<ShardCounts, Findings>();

/**
 * Which indices may need work, so that a round passes over all others. An index is at rest from when its copies are found
 * started and well placed until it changes, or one of its nodes does, or what the rules ask of it.
 */
export class Findings {
  readonly #restless = new Set<string>();
  #state = EMPTY_STATE;
  #rules: AllocationRules | undefined;
  #conditions = new Map<string, NodeCondition>();
  #isBalanced = false;

  static for(round: Round): Findings {
    const findings = findingsByCounts.get(round.counts) ?? new Findings();
    findingsByCounts.set(round.counts, findings);
    findings.#followState(round.base);
    findings.#followRules(round);
    return findings;
  }

  /** By name, so that every master decides alike. */
  restless(round: Round): string[] {
    this.#followNodes(round);
    return [...this.#restless].sort();
  }

  /** Runs the balancer, unless it last ran on these very shards, nodes and settings and moved nothing. */
  balanceOnce(round: Round, balance: () => void): void {
    if (this.#isBalanced && !round.hasChanges) return;
    const { moving } = round.counts;
    balance();
    this.#isBalanced = round.counts.moving === moving;
  }

  /** Ends a round, which found that no copy of the indices `wellPlaced` has to move. */
  conclude(round: Round, wellPlaced: readonly string[]): ClusterState {
    const state = round.finish();
    this.#followState(state);
    for (const name of wellPlaced) {
      if (round.routing(name).every((copies) => copies.every(isQuiet))) this.#restless.delete(name);
    }
    return state;
  }

  #followState(state: ClusterState): void {
    const previous = this.#state;
    this.#state = state;
    for (const { name } of changedIndices(previous, state)) this.#restless.add(name);
    if (state.routing !== previous.routing) this.#isBalanced = false;
    for (const { key, before, after } of changesBetween(previous.indices, state.indices)) {
      if (!after) this.#restless.delete(key);
      if (before?.settings !== after?.settings) this.#isBalanced = false;
    }
  }

  #followRules({ rules }: Round): void {
    const previous = this.#rules;
    if (rules === previous) return;
    this.#rules = rules;
    const hasSameSettings = previous?.hasSettingsOf(rules);
    this.#wake(
      (index) =>
        !hasSameSettings ||
        replicaRangeOf(index) !== undefined ||
        !asksTheSame(previous!.policyFor(index.settings), rules.policyFor(index.settings)),
    );
  }

  /** A node that has left took its copies along, which has changed their indices. */
  #followNodes(round: Round): void {
    const conditions = new Map<string, NodeCondition>();
    const changed = new Set<string>();
    for (const node of round.nodes.values()) {
      const known = this.#conditions.get(node.id);
      const limits = limitsOf(round, node.id);
      const isSame = known?.node === node && known.limits === limits;
      conditions.set(node.id, isSame ? known : { node, limits });
      if (!isSame) changed.add(node.id);
    }
    this.#conditions = conditions;
    if (changed.size === 0) return;
    this.#wake(({ uuid }) => [...round.counts.ofIndex(uuid).keys()].some((id) => changed.has(id)));
  }

  #wake(isConcerned: (index: IndexMetadata) => boolean): void {
    this.#isBalanced = false;
    for (const index of this.#state.indices.values()) if (isConcerned(index)) this.#restless.add(index.name);
  }
}

function isQuiet(copy: ShardCopy): boolean {
  return copy.state === "started" && !isMoveTarget(copy) && copy.handOverTo === undefined && copy.retryAt === undefined;
}

function limitsOf(round: Round, nodeId: string): string {
  const { counts, rules } = round;
  const usage = round.diskUsage.get(nodeId);
  const own = levelOf(round, usage);
  const isCrowded = counts.on(nodeId).copies > rules.maxCopiesPerNode;
  let limits = String(4 * own + 2 * Number(isCrowded) + Number(rules.drainingNodes.has(nodeId)));
  for (const disk of usage?.otherDisks ?? []) {
    const level = levelOf(round, disk);
    if (level !== own) limits += ` ${level} ${disk.shards.join()}`;
  }
  return limits;
}

function levelOf(round: Round, disk: DiskSpace | undefined): number {
  return (
    8 * Number(round.isPast("low", disk)) +
    4 * Number(round.isPast("high", disk)) +
    2 * Number(round.isPast("flood_stage", disk)) +
    Number(hasRecoveredRoom(round, disk))
  );
}
