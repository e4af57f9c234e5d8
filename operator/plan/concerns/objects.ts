/** Services and disruption budgets. */
import type { TierName } from "../../api/search-cluster.js";
import { disruptionBudgets } from "../../resources/disruption-budgets.js";
import { HELD_LABEL } from "../../resources/names.js";
import { services } from "../../resources/services.js";
import { changeTo } from "../differs.js";
import { step, type Finding } from "../finding.js";
import { isReady, isTerminating } from "../object-state.js";
import { UNKNOWN } from "../observed.js";
import { targetOf } from "../records.js";
import { isLoneMaster } from "../restart-checks.js";
import type { Situation } from "../situation.js";
import type { Slot } from "../slot.js";
import type { Applied } from "../step.js";

export function applyServices({ cluster, objects }: Situation): Finding[] {
  return services(cluster).flatMap((service) => apply(service, objects.services));
}

export function applyBudgets(situation: Situation): Finding[] {
  const { cluster, objects, tiers, slots } = situation;
  const replicas = Object.fromEntries(Object.values(tiers).map((tier) => [tier.name, tier.replicas]));
  // One answer that is late is no reason to write.
  const held = slots.filter((slot) => {
    const verdict = slot.tier !== "coordinator" && isReady(slot.pod) && isHeld(situation, slot);
    return verdict === UNKNOWN ? isLabelled(slot) : verdict;
  });
  const changes = disruptionBudgets(cluster, {
    replicas: replicas as Record<TierName, number>,
    held: held.map(({ name }) => name),
    labelled: slots.filter(isLabelled).map(({ name }) => name),
  }).flatMap((budget) => apply(budget, objects.budgets));
  if (changes.length > 0) return changes;
  return slots.filter((slot) => !isTerminating(slot.pod) && held.includes(slot) !== isLabelled(slot)).map(switchBudget);
}

function isLabelled({ pod }: Slot): boolean {
  return pod?.metadata.labels?.[HELD_LABEL] === "true";
}

function switchBudget(slot: Slot): Finding {
  const isFreed = isLabelled(slot);
  const patch = { metadata: { labels: { [HELD_LABEL]: isFreed ? null : "true" } } };
  const message = `${slot.name} may ${isFreed ? "" : "not "}be evicted`;
  return step({ kind: "patch", target: targetOf("Pod", slot.pod!), patch }, "HoldingPods", message);
}

function isHeld({ master, hasMaster, nodes }: Situation, { name, joined }: Slot): boolean | typeof UNKNOWN {
  if (master === UNKNOWN) return hasMaster || nodes.size === 0 ? UNKNOWN : true;
  if (!joined) return true;
  const answer = master.mayStop.get(name);
  if (!answer) return UNKNOWN;
  return answer.deciders.some((verdict) => verdict.decision !== "YES" && !isLoneMaster(verdict, master));
}

function apply<T extends Applied>(wanted: T, objects: readonly T[]): Finding[] {
  const live = objects.find(({ metadata }) => metadata.name === wanted.metadata.name);
  const object = isTerminating(live) ? undefined : changeTo(wanted, live);
  const verb = live ? "Updating" : "Creating";
  return object ? [step({ kind: "apply", object }, verb, `${verb} ${wanted.kind} ${wanted.metadata.name}`)] : [];
}
