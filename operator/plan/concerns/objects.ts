/** Services and disruption budgets. */
import type { TierName } from "../../api/search-cluster.js";
import { disruptionBudgets } from "../../resources/disruption-budgets.js";
import { services } from "../../resources/services.js";
import { changeTo } from "../differs.js";
import { step, type Finding } from "../finding.js";
import { isReady, isTerminating } from "../object-state.js";
import { UNKNOWN } from "../observed.js";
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
  const verdicts = slots
    .filter(({ tier, pod }) => tier !== "coordinator" && isReady(pod))
    .map((slot) => ({ name: slot.name, isHeld: isHeld(situation, slot) }));
  const held = verdicts.filter((verdict) => verdict.isHeld !== false).map(({ name }) => name);
  const budgets = disruptionBudgets(cluster, {
    replicas: replicas as Record<TierName, number>,
    held,
    live: objects.budgets,
  });
  const missing = budgets.filter((budget) => !liveOf(budget, objects.budgets));
  if (missing.length > 0) return missing.flatMap((budget) => apply(budget, objects.budgets));
  // One answer that is late is no reason to write.
  if (verdicts.some((verdict) => verdict.isHeld === UNKNOWN)) return [];
  // Their order matters, so each waits for the one before.
  return budgets.flatMap((budget) => apply(budget, objects.budgets)).slice(0, 1);
}

function isHeld({ master, hasMaster, nodes }: Situation, { name, joined }: Slot): boolean | typeof UNKNOWN {
  if (master === UNKNOWN) return hasMaster || nodes.size === 0 ? UNKNOWN : true;
  if (!joined) return true;
  const answer = master.mayStop.get(name);
  if (!answer) return UNKNOWN;
  return answer.deciders.some((verdict) => verdict.decision !== "YES" && !isLoneMaster(verdict, master));
}

function liveOf<T extends Applied>(wanted: T, objects: readonly T[]): T | undefined {
  return objects.find(({ metadata }) => metadata.name === wanted.metadata.name);
}

function apply<T extends Applied>(wanted: T, objects: readonly T[]): Finding[] {
  const live = liveOf(wanted, objects);
  const object = isTerminating(live) ? undefined : changeTo(wanted, live);
  const verb = live ? "Updating" : "Creating";
  return object ? [step({ kind: "apply", object }, verb, `${verb} ${wanted.kind} ${wanted.metadata.name}`)] : [];
}
