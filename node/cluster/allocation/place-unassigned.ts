import { chooseNode } from "./choose-node.js";
import { subjectOf } from "./decider.js";
import type { Round } from "./round.js";
import { assignCopy } from "./shard-group.js";

interface Vacancy {
  readonly name: string;
  readonly shard: number;
  readonly position: number;
}

/** Finds nodes for unassigned copies: primaries first, then replicas whose node is back, then the rest. */
export function placeUnassigned(round: Round, names: readonly string[]): void {
  const queues: Vacancy[][] = [[], [], []];
  for (const name of byPriority(round, names)) {
    round.routing(name).forEach((copies, shard) => {
      copies.forEach(({ state, primary, lastNodeId = "" }, position) => {
        if (state !== "unassigned" || (!primary && copies[0].state !== "started")) return;
        queues[primary ? 0 : round.nodes.has(lastNodeId) ? 1 : 2].push({ name, shard, position });
      });
    });
  }
  const promised = new Promised(round);
  for (const { name, shard, position } of queues.flat()) {
    const subject = subjectOf(round, name, shard, position);
    const { group, copy, index } = subject;
    // No node would do, so none is looked at.
    if (!copy.primary && round.counts.on(group.copies[0].nodeId!).outgoing >= round.rules.maxOutgoing) continue;
    const { outcome, node } = chooseNode(subject, round, (nodeId) => promised.weight(index.uuid, nodeId));
    if (outcome === "yes") round.setGroup(name, shard, assignCopy(group, copy, node.id, round.newId()));
    else if (outcome === "throttled") promised.add(index.uuid, node.id);
  }
}

/** By `index.priority`, then the newest first: it is the likeliest to be written to. */
function byPriority(round: Round, names: readonly string[]): string[] {
  const keyed = names.map((name) => {
    const { settings } = round.index(name);
    return { name, priority: Number(settings["index.priority"] ?? 1), age: Number(settings["index.creation_date"]) };
  });
  return keyed.sort((a, b) => b.priority - a.priority || b.age - a.age).map(({ name }) => name);
}

/** Copies that wait for a busy node weigh on it already, or all the others would queue for that node too. */
class Promised {
  readonly #byNode = new Map<string, number>();
  readonly #byIndex = new Map<string, Map<string, number>>();

  constructor(private readonly round: Round) {}

  add(indexUuid: string, nodeId: string): void {
    const ofIndex = this.#byIndex.get(indexUuid) ?? new Map<string, number>();
    this.#byIndex.set(indexUuid, ofIndex);
    for (const counts of [this.#byNode, ofIndex]) counts.set(nodeId, (counts.get(nodeId) ?? 0) + 1);
  }

  weight(indexUuid: string, nodeId: string): number {
    const { indexBalance, shardBalance } = this.round.rules;
    const ofIndex = this.#byIndex.get(indexUuid)?.get(nodeId) ?? 0;
    const inAll = this.#byNode.get(nodeId) ?? 0;
    return this.round.weight(indexUuid, nodeId) + indexBalance * ofIndex + shardBalance * inAll;
  }
}
