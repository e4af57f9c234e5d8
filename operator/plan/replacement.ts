/** Which volumes have to be exchanged for new ones, and in what order. */
import type { PersistentVolumeClaim } from "../api/kubernetes.js";
import { isTerminating, isUnbound, troubleOf, whyUnschedulable } from "./object-state.js";
import { stalled, wait } from "./finding.js";
import { UNKNOWN } from "./observed.js";
import { annotation, DRAINING } from "./records.js";
import type { Situation } from "./situation.js";
import { describeAbsence, isAvailable, type Slot } from "./slot.js";
import type { Wait } from "./step.js";
import type { Tier } from "./tier.js";
import { fitOf } from "./volume-fit.js";

/** Those for which the spec asks for another volume, or that have been deleted and go as soon as their pod does. */
export function claimsToReplace({ tiers, storageClasses }: Situation, { tier, claims }: Slot): PersistentVolumeClaim[] {
  const { storage } = tiers[tier];
  return claims.filter(
    (claim) => storage && (isTerminating(claim) || fitOf(claim, storage, storageClasses) === "replace"),
  );
}

export function needsNewVolume(situation: Situation, slot: Slot): boolean {
  return claimsToReplace(situation, slot).length > 0;
}

/** The one that has been begun, or else the first. */
export function nextToReplace(situation: Situation, tier: Tier): Slot | undefined {
  const due = tier.wanted.filter((slot) => slot.pod && !claimsToReplace(situation, slot).every(isUnbound));
  return (
    due.find(({ claims }) => claims.some(isTerminating)) ??
    due.find((slot) => hasBegun(slot)) ??
    due.find((slot) => !isAvailable(slot)) ??
    due.at(0)
  );
}

export function hasBegun({ tier, claim, member }: Slot): boolean {
  return tier === "master" ? !member : annotation(claim, DRAINING) !== undefined;
}

/** Why no volume of the tier should be given up yet. */
export function whyNotReplace({ storageClasses }: Situation, tier: Tier, slot: Slot): Wait | undefined {
  const before = `Before replacing the volume of ${slot.name}`;
  const className = tier.storage?.className;
  if (className !== undefined && storageClasses !== UNKNOWN && !storageClasses.has(className)) {
    return stalled("NoSuchStorageClass", `${before}: there is no StorageClass ${className}`);
  }
  const down = tier.wanted.find((other) => other !== slot && !isAvailable(other));
  if (down) return wait("AnotherPodDown", `${before}: ${describeAbsence(down)}`);
  const { spare } = tier;
  if (!spare || isAvailable(spare)) return undefined;
  // With no room for a spare the work goes on without one. If it gets no volume, neither would the pod that gave one up.
  const refusal = whyUnschedulable(spare.pod);
  if (refusal && !/volume/i.test(refusal)) return undefined;
  return (troubleOf(spare.pod) ? stalled : wait)("WaitingForSpare", `${before}: ${describeAbsence(spare)}`);
}
