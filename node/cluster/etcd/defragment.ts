/** etcd reuses the space that compaction frees, but never gives it back, and its quota counts the whole file. */
import { MIB } from "../../base/units.js";
import type { MemberCondition, MemberMaintenance } from "./etcd-maintenance.js";

const MIN_WASTED_BYTES = 64 * MIB;

function isWasteful({ sizeBytes, usedBytes }: MemberCondition): boolean {
  return sizeBytes - usedBytes > Math.max(usedBytes, MIN_WASTED_BYTES);
}

/**
 * Every member calls this, and only etcd's leader acts, so members go one at a time with no lock, which a full etcd
 * could not grant. The leader goes last. Returns how many were defragmented.
 */
export async function defragmentMembers(own: MemberMaintenance, others: readonly MemberMaintenance[]): Promise<number> {
  const { isLeader, isOutOfSpace, revision } = await own.condition();
  if (!isLeader) return 0;
  const members = [...others, own];
  if (isOutOfSpace) await own.compact(revision);
  let count = 0;
  for (const member of members) {
    const answers = await Promise.all(members.map((each) => each.condition().catch(() => undefined)));
    // With a member away, pausing another may cost the quorum. A full etcd has nothing to lose by that.
    if (!answers.at(-1)?.isLeader || (!isOutOfSpace && answers.includes(undefined))) return count;
    const condition = answers[members.indexOf(member)];
    if (!condition || !(isOutOfSpace || isWasteful(condition))) continue;
    await member.defragment();
    count++;
  }
  if (isOutOfSpace) await own.clearSpaceAlarms();
  return count;
}
