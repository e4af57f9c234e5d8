import type { DiskSpace } from "../change.js";
import type { IndexMetadata, ShardCopy } from "../cluster-state.js";
import type { AllocationRules } from "./allocation-rules.js";
import { hasRecoveredRoom } from "./flood-stage.js";
import type { Round } from "./round.js";
import { isMoveTarget } from "./shard-group.js";
import type { IndexRouting } from "./state-draft.js";

const findingsByRules = new WeakMap<AllocationRules, Findings>();

/** What earlier rounds found to need no work. It holds until the rules change, or a node crosses one of its limits. */
export class Findings {
  readonly #atRest = new WeakMap<IndexRouting, IndexMetadata>();
  #balanced: readonly object[] = [];

  private constructor(private readonly nodeConditions: string) {}

  static for(round: Round): Findings {
    const conditions = round.rules.dataNodes.map(({ id }) => conditionOf(round, id)).join();
    let findings = findingsByRules.get(round.rules);
    if (findings?.nodeConditions !== conditions)
      findingsByRules.set(round.rules, (findings = new Findings(conditions)));
    return findings;
  }

  isAtRest(round: Round, name: string): boolean {
    return this.#atRest.get(round.routing(name)) === round.index(name);
  }

  /** For an index none of whose copies has to move. */
  noteWellPlaced(round: Round, name: string): void {
    const routing = round.routing(name);
    if (routing.every((copies) => copies.every(isQuiet))) this.#atRest.set(routing, round.index(name));
  }

  /** Runs the balancer, unless it last ran on these very shards and settings and moved nothing. */
  balanceOnce(round: Round, names: readonly string[], balance: () => void): void {
    const inputs = names.flatMap((name): object[] => [round.routing(name), round.index(name).settings]);
    if (inputs.length === this.#balanced.length && inputs.every((input, i) => input === this.#balanced[i])) return;
    const { moving } = round.counts;
    balance();
    if (round.counts.moving === moving) this.#balanced = inputs;
  }
}

function isQuiet(copy: ShardCopy): boolean {
  return copy.state === "started" && !isMoveTarget(copy) && copy.handOverTo === undefined && copy.retryAt === undefined;
}

function conditionOf(round: Round, nodeId: string): string {
  const usage = round.diskUsage.get(nodeId);
  const own = levelOf(round, usage);
  const others = usage?.otherDisks?.filter((disk) => levelOf(round, disk) !== own) ?? [];
  const isCrowded = round.counts.on(nodeId).copies > round.rules.maxCopiesPerNode;
  return [own, isCrowded, ...others.flatMap((disk) => [levelOf(round, disk), ...disk.shards])].join(" ");
}

function levelOf(round: Round, disk: DiskSpace | undefined): number {
  return [
    round.isPast("low", disk),
    round.isPast("high", disk),
    round.isPast("flood_stage", disk),
    hasRecoveredRoom(round, disk),
  ].reduce((bits, flag) => 2 * bits + Number(flag), 0);
}
