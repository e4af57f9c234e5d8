/** Empties the data nodes that are leaving or get a new volume, and takes back a drain that has lost its reason. */
import { stalled, step, wait, type Finding } from "../finding.js";
import { UNKNOWN, type MasterView } from "../observed.js";
import { annotation, DRAINING, record } from "../records.js";
import { hasBegun, nextToReplace, whyNotReplace } from "../replacement.js";
import type { Situation } from "../situation.js";
import { describeAbsence, type Slot } from "../slot.js";
import { isStillNeeded, type Tier } from "../tier.js";

export function drainNodes(situation: Situation): Finding[] {
  const { master, tiers } = situation;
  if (master === UNKNOWN) return [];
  return [tiers.warm, tiers.hot].flatMap((tier) => {
    const replaced = beingReplaced(situation, tier);
    // All that leave are drained at once, so that no shard moves twice.
    return tier.slots.flatMap((slot) => {
      if (slot !== replaced && !tier.leaving.includes(slot)) return undo(slot, master);
      if (slot.joined === true) return drain(slot);
      if (slot === replaced || isStillNeeded(situation, slot, tier.set) === false) return [];
      return wait("Draining", `Before draining it: ${describeAbsence(slot)}`);
    });
  });
}

function beingReplaced(situation: Situation, tier: Tier): Slot | undefined {
  const slot = nextToReplace(situation, tier);
  return slot && (hasBegun(slot) || !whyNotReplace(situation, tier, slot)) ? slot : undefined;
}

/** The claim is marked first, so that the operator knows its own drains from a person's. */
function drain({ name: pod, claim, node, drain: progress }: Slot): Finding[] {
  if (claim && node && annotation(claim, DRAINING) !== node.node_id) {
    return [step(record(claim, DRAINING, node.node_id), "Draining", `Marking ${pod} to be drained`)];
  }
  if (!progress) return [wait("Draining", `It is not known what ${pod} still holds`)];
  switch (progress.status) {
    case "not_started":
      return [step({ kind: "drain", pod }, "Draining", `Moving every shard off ${pod}`)];
    case "in_progress":
      return [wait("Draining", `${pod} still holds ${progress.shards_remaining} of its shards`)];
    case "stalled": {
      const [{ index, shard, explanation, deciders = [] }] = progress.blocked;
      const refusals = deciders.map((verdict) => `; ${verdict.decider}: ${verdict.explanation}`).join("");
      return [stalled("DrainStalled", `[${index}][${shard}] cannot leave ${pod}: ${explanation}${refusals}`)];
    }
    case "complete":
      return [];
  }
}

function undo({ name: pod, claim, drain: progress }: Slot, master: MasterView): Finding[] {
  if (!claim || annotation(claim, DRAINING) === undefined) return [];
  if (!master.drains.has(pod)) return [wait("UndoingDrain", `It is not known whether ${pod} is being drained`)];
  return progress && progress.status !== "not_started"
    ? [step({ kind: "undrain", pod }, "UndoingDrain", `Letting ${pod} take shards again`)]
    : [step(record(claim, DRAINING, null), "UndoingDrain", `Noting that ${pod} stays`)];
}
