/** Whether a pod that is at work may be stopped. Each check is one named rule that gives its own reason. */
import type { Verdict } from "../../node/http/admin-api.js";
import { wait } from "./finding.js";
import { isTerminating } from "./object-state.js";
import { UNKNOWN, type MasterView } from "./observed.js";
import type { Situation } from "./situation.js";
import { describeAbsence, isAvailable, isData, isDrained, isVoting, type Slot } from "./slot.js";
import type { Wait } from "./step.js";

interface Question {
  readonly slot: Slot;
  readonly situation: Situation;
  readonly master: MasterView;
  /** The pod comes back with its volume, so what it alone holds is away only for a moment. */
  readonly keepsVolume: boolean;
}

interface RestartCheck {
  /** The reason of the wait that it causes. */
  readonly name: string;
  objection(question: Question): string | undefined;
}

const CHECKS: readonly RestartCheck[] = [
  {
    name: "AnotherPodDown",
    objection({ slot, situation }) {
      const wanted = Object.values(situation.tiers).flatMap((tier) => tier.wanted);
      const down =
        wanted.find((other) => other !== slot && !isAvailable(other)) ??
        situation.slots.find((other) => other !== slot && isNeededButDown(other));
      return down && describeAbsence(down);
    },
  },
  {
    name: "ShardsRecovering",
    objection: ({ master }) =>
      isRecovering(master) ? "copies of shards are recovering or waiting for their node" : undefined,
  },
  {
    name: "LastCoordinator",
    objection({ slot, situation }) {
      const { wanted, spare } = situation.tiers.coordinator;
      if (slot.tier !== "coordinator" || wanted.length > 1 || (spare && isAvailable(spare))) return undefined;
      return `it is the only coordinator${spare ? `, and ${describeAbsence(spare)}` : ""}`;
    },
  },
  {
    name: "QuorumAtRisk",
    objection: ({ slot, master }) => (slot.tier === "master" ? whyQuorumNeeds(slot, master) : undefined),
  },
  {
    name: "MasterObjects",
    objection({ slot, master, keepsVolume }) {
      if (slot.tier === "coordinator") return undefined;
      const answer = master.mayStop.get(slot.name);
      if (!answer) return "the master has not said whether it may stop";
      const refusal = answer.deciders.find(
        (verdict) => verdict.decision !== "YES" && !(keepsVolume && isUnavoidable(verdict, master)),
      );
      return refusal && `${refusal.decider}: ${refusal.explanation}`;
    },
  },
];

/** The first objection, if there is one. `doing` completes "before ...". */
export function checkRestart(situation: Situation, slot: Slot, doing: string, keepsVolume: boolean): Wait | undefined {
  const { master } = situation;
  if (master === UNKNOWN) return wait("MasterUnknown", `Before ${doing}: no master has answered`);
  for (const check of CHECKS) {
    const objection = check.objection({ slot, situation, master, keepsVolume });
    if (objection) return wait(check.name, `Before ${doing}: ${objection}`);
  }
  return undefined;
}

/** Of the pods beyond those wanted, only one on its way out counts: the master may not know yet that it is going. */
function isNeededButDown(slot: Slot): boolean {
  return isData(slot.tier) && isTerminating(slot.pod) && slot.joined === true && !isDrained(slot);
}

export function isRecovering({ health }: MasterView): boolean {
  return health.initializing_shards > 0 || health.delayed_unassigned_shards > 0;
}

/** No wait would give an index a replica, or a lone master a peer. */
function isUnavoidable(verdict: Verdict, master: MasterView): boolean {
  return verdict.decider === "unreplicated" || isLoneMaster(verdict, master);
}

export function isLoneMaster({ decider }: Verdict, master: MasterView): boolean {
  return decider === "master_quorum" && votersOf(master) === 1;
}

export function votersOf({ masters }: MasterView): number {
  return masters.members.filter(({ learner }) => !learner).length;
}

/** Why etcd cannot spare this member for a while. A lone one is always spared. */
export function whyQuorumNeeds({ member }: Slot, master: MasterView): string | undefined {
  const voters = votersOf(master);
  if (!isVoting(member) || voters === 1) return undefined;
  const others = master.masters.members.filter((other) => other !== member && isVoting(other)).length;
  return 2 * others > voters ? undefined : `only ${others} of etcd's ${voters} voting members would serve`;
}
