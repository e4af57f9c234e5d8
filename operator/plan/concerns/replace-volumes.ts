/**
 * Gives pods new volumes, one at a time. The volume is emptied, its claim is deleted, and then the pod that keeps the
 * claim alive; the StatefulSet makes both anew.
 */
import { disruption, stalled, step, wait, type Finding } from "../finding.js";
import { isTerminating, isUnbound, troubleOf } from "../object-state.js";
import { UNKNOWN, type MasterView } from "../observed.js";
import { targetOf, unchanged } from "../records.js";
import { claimsToReplace, hasBegun, nextToReplace, whyNotReplace } from "../replacement.js";
import { checkRestart, votersOf, whyQuorumNeeds } from "../restart-checks.js";
import type { Situation } from "../situation.js";
import { describeAbsence, isDrained, isVoting, type Slot } from "../slot.js";
import type { Tier } from "../tier.js";
import { removeMember } from "./members.js";
import { isSetCurrent } from "./stateful-sets.js";

export function replaceVolumes(situation: Situation): Finding[] {
  const { tiers, master, restore } = situation;
  // Until then the StatefulSet would make the same claim again.
  const current = [tiers.warm, tiers.hot, tiers.master].filter((tier) => isSetCurrent(situation, tier));
  return current.flatMap((tier) => {
    const unused = tier.slots
      .filter((slot) => slot.ordinal < tier.replicas)
      .flatMap((slot) => dropUnused(situation, slot));
    const slot = nextToReplace(situation, tier);
    if (!slot || master === UNKNOWN || restore) return unused;
    const replace = tier.name === "master" ? replaceMaster : replaceData;
    return [...unused, ...replace(situation, tier, slot, master)];
  });
}

/** A claim that never got a volume, such as one of a class that was misspelt. */
function dropUnused(situation: Situation, slot: Slot): Finding[] {
  const message = `Deleting the claim of ${slot.name}, which has no volume`;
  return claimsToReplace(situation, slot)
    .filter((claim) => isUnbound(claim) && !isTerminating(claim))
    .map((claim) =>
      step({ kind: "delete", target: unchanged("PersistentVolumeClaim", claim) }, "ReplacingVolume", message),
    );
}

function replaceData(situation: Situation, tier: Tier, slot: Slot, { health }: MasterView): Finding[] {
  const doing = `replacing the volume of ${slot.name}`;
  if (slot.joined !== true && !isDrained(slot)) {
    const isDoomed = isTerminating(slot.claim) && health.status !== "red";
    if (troubleOf(slot.pod) && (isDoomed || health.status === "green"))
      return giveUp(situation, slot, "the cluster does without it");
    return [wait("ReplacingVolume", `Before ${doing}: ${describeAbsence(slot)}`)];
  }
  const obstacle = whyNotReplace(situation, tier, slot);
  if (obstacle) return [obstacle];
  if (isDrained(slot) && slot.joined !== true) return giveUp(situation, slot, "it is drained");
  // Where every node that may hold a shard has a copy already, the new volume is filled from those copies.
  const isRebuilt = slot.drain?.status === "stalled" && health.status === "green";
  if (!isDrained(slot) && !isRebuilt) return [];
  const objection = checkRestart(situation, slot, doing, false);
  return objection
    ? [objection]
    : giveUp(situation, slot, isRebuilt ? "each of its shards has another copy" : "it is drained");
}

function replaceMaster(situation: Situation, tier: Tier, slot: Slot, master: MasterView): Finding[] {
  if (hasBegun(slot)) return giveUp(situation, slot, "it is no member of etcd");
  const why = "it gets a new volume";
  if (slot.member?.learner) return [removeMember(slot, why)];
  if (tier.wanted.length === 1) {
    return [
      stalled("LoneMaster", `The volume of ${slot.name} can be replaced only with masters.replicas of 3 or more`),
    ];
  }
  if (votersOf(master) < 3) return [];
  const objection =
    whyNotReplace(situation, tier, slot) ??
    (isVoting(slot.member) && slot.joined === true
      ? checkRestart(situation, slot, `replacing the volume of ${slot.name}`, false)
      : undefined);
  if (objection) return [objection];
  const risk = whyQuorumNeeds(slot, master);
  return [risk ? wait("QuorumAtRisk", `Before removing ${slot.name}: ${risk}`) : removeMember(slot, why)];
}

/** All of a pod's volumes go together: each holds the node's id, and the master would go on draining that. */
function giveUp(situation: Situation, slot: Slot, why: string): Finding[] {
  const { name, claims, pod } = slot;
  const claim = [...claimsToReplace(situation, slot), ...claims].find((each) => !isTerminating(each));
  if (claim) {
    const target = targetOf("PersistentVolumeClaim", claim);
    return [disruption({ kind: "delete", target }, "ReplacingVolume", `Deleting the claim of ${name}, as ${why}`)];
  }
  if (isTerminating(pod) || !pod?.spec?.nodeName)
    return [wait("ReplacingVolume", `The old volume of ${name} is going`)];
  const target = targetOf("Pod", pod);
  return [disruption({ kind: "delete", target }, "ReplacingVolume", `Deleting ${name}, so that it gets a new volume`)];
}
