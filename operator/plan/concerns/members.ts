/** etcd's members follow the masters, one change at a time, worked out afresh from the live list. */
import { peerUrl } from "../../resources/names.js";
import { disruption, step, wait, type Finding } from "../finding.js";
import { isTerminating } from "../object-state.js";
import { UNKNOWN, type MasterView } from "../observed.js";
import { votersOf } from "../restart-checks.js";
import type { Situation } from "../situation.js";
import { describeAbsence, isAvailable, isVoting, type Slot } from "../slot.js";
import { needsNewVolume } from "../replacement.js";

export function changeMembers(situation: Situation): Finding[] {
  const { master, restore } = situation;
  if (master === UNKNOWN || restore) return [];
  // Removing comes first: to add while a voter is dead would raise the quorum.
  const change = removeLost(situation) ?? removeLeaving(situation, master) ?? addWanted(situation, master);
  return change ? [change] : [];
}

export function removeMember({ name, member }: Slot, why: string): Finding {
  const action = { kind: "removeMember", pod: name, memberId: member!.id } as const;
  return disruption(action, "RemovingMaster", `Removing ${name} from etcd, as ${why}`);
}

function removeLost({ tiers }: Situation): Finding | undefined {
  const lost = tiers.master.slots.find(
    ({ member, node }) => member?.started && !member.serving && node?.etcd?.has_data === false,
  );
  return lost && removeMember(lost, "it has lost its data");
}

function removeLeaving({ tiers }: Situation, master: MasterView): Finding | undefined {
  const leaving = tiers.master.leaving.filter(({ member }) => member);
  const idle = leaving.findLast(({ member }) => !isVoting(member));
  if (idle) return removeMember(idle, "the spec has fewer masters");
  const last = leaving.at(-1);
  // It waits for those that stay, so that no tolerance of failure is given up. One that is no member yet is added first.
  if (!last || tiers.master.wanted.some(({ member }) => !member || member.learner)) return undefined;
  const down = tiers.master.wanted.find((slot) => !isAvailable(slot));
  if (down) return wait("QuorumAtRisk", `Before removing ${last.name}: ${describeAbsence(down)}`);
  return removeMember(last, `the spec has fewer than ${votersOf(master)} masters`);
}

function addWanted(situation: Situation, master: MasterView): Finding | undefined {
  const { tiers, cluster, now } = situation;
  const { wanted } = tiers.master;
  const learner = wanted.find(({ member }) => member?.learner);
  if (learner) {
    const { name: pod, member, node, pod: object } = learner;
    if (!member!.started || !node?.etcd?.authorities || isTerminating(object)) {
      return wait("AddingMaster", `The etcd member of ${pod} has not started`);
    }
    return step({ kind: "promoteMember", pod, memberId: member!.id }, "AddingMaster", `Giving ${pod} a vote in etcd`);
  }

  const outside = wanted.filter(({ member }) => !member);
  const canJoin = (slot: Slot): boolean =>
    slot.node?.etcd !== undefined && !isTerminating(slot.pod) && !needsNewVolume(situation, slot);
  const next = outside.find(canJoin);
  if (!next) return outside.length > 0 ? notAnswering(outside[0]) : undefined;
  const { name: pod } = next;
  if (next.node?.etcd?.has_data) {
    // etcd does not run on the data of a member that was removed.
    const action = { kind: "resetEtcd", pod, id: `rejoin-${now}` } as const;
    return step(action, "AddingMaster", `Setting aside the data of the member that ${pod} once was`);
  }
  // Two voters fail twice as often as one, so the second is added only when the third can follow.
  const absent = outside.find((slot) => !canJoin(slot));
  if (absent && votersOf(master) === 1 && outside.filter(canJoin).length < 2) return notAnswering(absent);
  const action = { kind: "addMember", pod, peerUrl: peerUrl(cluster, pod) } as const;
  return step(action, "AddingMaster", `Adding ${pod} to etcd as a learner`);
}

function notAnswering(slot: Slot): Finding {
  return wait("AddingMaster", `Before adding a master: ${describeAbsence(slot)}`);
}
