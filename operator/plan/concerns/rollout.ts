/** Replaces the pods that were made from an older template. */
import type { TierName } from "../../api/search-cluster.js";
import { disruption, listed, stalled, step, wait, type Finding } from "../finding.js";
import { ageMillis, isReady, isTerminating, troubleOf } from "../object-state.js";
import { UNKNOWN } from "../observed.js";
import { targetOf, unchanged } from "../records.js";
import { checkRestart, whyQuorumNeeds } from "../restart-checks.js";
import type { Situation } from "../situation.js";
import { isData, type Slot } from "../slot.js";
import { isBeingEmptied, isOutdated } from "../tier.js";
import { areShardsHeld } from "./settings.js";
import { isSetCurrent } from "./stateful-sets.js";

/** A bad version shows first where it hurts least. */
const ORDER: readonly TierName[] = ["warm", "hot", "coordinator", "master"];
/** After this long, a pod that is not in the cluster is taken to be failing rather than starting. */
const STARTING_MILLIS = 30_000;

export function rollOut(situation: Situation): Finding[] {
  const { tiers, spec, restore } = situation;
  const due = ORDER.flatMap((name) => outdatedIn(situation, name));
  if (due.length === 0) return [];
  if (spec.rollout.paused) {
    return [stalled("RolloutPaused", `rollout.paused holds back ${listed(due.map(({ name }) => name))}`)];
  }
  const current = ORDER.filter((name) => isSetCurrent(situation, tiers[name]));
  // A pod that is down already costs nothing to replace, which is what lets a corrected spec through.
  const broken = due.filter((slot) => current.includes(slot.tier) && isBroken(situation, slot));
  if (broken.length > 0) {
    return broken.map(({ name, tier, pod }) =>
      (tier === "master" ? disruption : step)(
        { kind: "delete", target: unchanged("Pod", pod!) },
        "ReplacingBrokenPod",
        `Replacing ${name}, which is out of date and ${troubleOf(pod) ?? "not in the cluster"}`,
      ),
    );
  }
  if (restore || ORDER.some((name) => tiers[name].set && !current.includes(name))) return [];
  return [restartOne(situation, due)];
}

function outdatedIn({ tiers, master }: Situation, name: TierName): Slot[] {
  const tier = tiers[name];
  const { slots, set, replicas } = tier;
  const elected = master === UNKNOWN ? undefined : master.masters.elected_master;
  return slots
    .filter((slot) => slot.ordinal < replicas && isOutdated(slot, set) && !isTerminating(slot.pod))
    .filter((slot) => !isTerminating(slot.claim)) // Its volume would go with it.
    .filter((slot) => slot.joined !== true || !isBeingEmptied(tier, slot))
    .sort((a, b) => Number(a.name === elected) - Number(b.name === elected) || b.ordinal - a.ordinal);
}

function isBroken({ master, hasMaster, now }: Situation, slot: Slot): boolean {
  const pod = slot.pod!;
  if (!troubleOf(pod) && ageMillis(pod, now) < STARTING_MILLIS) return false;
  if (pod.status?.phase === "Pending" && !slot.node && slot.joined !== true) return true;
  if (master === UNKNOWN) return !hasMaster && !isReady(pod);
  // Its etcd may serve although its node does not.
  const isOut = slot.joined === false || (slot.tier === "master" && !slot.member?.serving && !slot.member?.learner);
  return (isOut || (troubleOf(pod) !== undefined && !slot.node)) && !whyQuorumNeeds(slot, master);
}

function restartOne(situation: Situation, due: readonly Slot[]): Finding {
  const [first] = due;
  const { master } = situation;
  const elected = master === UNKNOWN ? undefined : master.masters.elected_master;
  const candidates = due.filter((slot) => slot === first || (slot.tier === first.tier && slot.name !== elected));
  const check = (slot: Slot): Finding | undefined => checkRestart(situation, slot, `restarting ${slot.name}`, true);
  const slot = candidates.find((candidate) => !check(candidate));
  if (!slot) return check(first)!;
  if (isData(slot.tier) && !areShardsHeld(situation)) {
    return wait("HoldingShards", `Before restarting ${slot.name}: the master is told to wait for its return`);
  }
  const action = { kind: "delete", target: targetOf("Pod", slot.pod!) } as const;
  return disruption(action, "RestartingPod", `Restarting ${slot.name}, which is out of date`);
}
