/** A person's `masters.restore`: etcd starts again as a cluster of one, and the other masters are then added as usual. */
import { disruption, stalled, step, wait, type Finding } from "../finding.js";
import { annotation, record, RESTORED } from "../records.js";
import { lastingClaims, type Situation } from "../situation.js";
import { describeAbsence } from "../slot.js";

export function restoreEtcd(situation: Situation): Finding[] {
  const { restore, spec, tiers, clusterIds } = situation;
  if (!restore) return spec.masters.restore ? recordDone(situation, spec.masters.restore.id) : [];
  const { id, from, snapshot } = restore;
  const masters = tiers.master.slots;
  const source = tiers.master.wanted[from];
  const etcd = source.node?.etcd;
  if (!etcd) return [wait("Restoring", `Before restoring etcd: ${describeAbsence(source)}`)];

  // A new cluster has nothing to restore, and must not find the request waiting once it has.
  const isNew = clusterIds.length === 0 && masters.every(({ node }) => node?.etcd?.has_data === false);
  if (isNew || (etcd.restore_id === id && etcd.has_data)) return recordDone(situation, id);
  if (etcd.restore_id === id) return [refused(`${source.name} was reset under the id ${id}; choose another id`)];
  if (snapshot === undefined && !etcd.has_data) return [refused(`${source.name} has no database; name a snapshot`)];
  if (snapshot !== undefined && !etcd.snapshots.includes(snapshot)) {
    return [refused(`${source.name} has no snapshot ${snapshot}; its newest is ${etcd.snapshots.at(-1) ?? "none"}`)];
  }

  // The others go first: with a quorum of their own, they would be a second cluster.
  const others = masters.filter((slot) => slot !== source);
  const resets = others
    .filter(({ node }) => node?.etcd?.has_data)
    .map(({ name: pod }) => step({ kind: "resetEtcd", pod, id }, "Restoring", `Setting aside etcd's data on ${pod}`));
  if (resets.length > 0) return resets;
  const silent = others.filter(({ node }) => !node?.etcd);
  if (2 * silent.length > masters.length) {
    return [wait("Restoring", `Before restoring etcd, most masters must answer: ${describeAbsence(silent[0])}`)];
  }
  const message = `Restoring etcd on ${source.name} from ${snapshot ?? "its own database"}`;
  return [disruption({ kind: "restoreEtcd", pod: source.name, id, snapshot }, "Restoring", message)];
}

function refused(message: string): Finding {
  return stalled("RestoreRefused", `masters.restore: ${message}`);
}

function recordDone({ tiers }: Situation, id: string): Finding[] {
  return lastingClaims(tiers.master.slots)
    .filter((claim) => annotation(claim, RESTORED) !== id)
    .map((claim) => step(record(claim, RESTORED, id), "RecordingRestore", `Noting ${id} on ${claim.metadata.name}`));
}
