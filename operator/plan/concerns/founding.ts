/** A cluster is founded once. The danger is an empty volume that founds a second one. */
import { CLUSTER_ID_ANNOTATION } from "../../resources/names.js";
import { step, wait, type Finding } from "../finding.js";
import { isUnbound } from "../object-state.js";
import { annotation, AWAITS_SNAPSHOT, record } from "../records.js";
import { lastingClaims, type Situation } from "../situation.js";
import { describeAbsence, type Slot } from "../slot.js";

export function found(situation: Situation): Finding[] {
  const { clusterIds, clusterId, tiers, slots, restore } = situation;
  if (clusterId !== undefined) return recordId(situation, clusterId);
  if (clusterIds.length > 0) return [wait("OldClusterLeaving", `Pods or claims of cluster ${clusterIds[0]} remain`)];

  const [founder] = tiers.master.wanted;
  if (slots.some(({ node }) => node?.etcd?.has_data || node?.etcd?.may_found)) {
    return [wait("Founding", `${founder.name} is founding the cluster`)];
  }
  const silent = founder.node?.etcd && founder.claim ? slots.find(mayHoldData) : founder;
  if (silent) return [wait("PodNotAnswering", `Before founding the cluster: ${describeAbsence(silent)}`)];
  if (restore) return [];
  // Only here is it certain that the cluster is new.
  if (situation.spec.startFrom && !annotation(founder.claim, AWAITS_SNAPSHOT)) {
    return [
      step(record(founder.claim!, AWAITS_SNAPSHOT, "true"), "Founding", "The cluster will start from a snapshot"),
    ];
  }
  const action = { kind: "found", pod: founder.name, nodeId: founder.node!.node_id } as const;
  return [step(action, "Founding", `Letting ${founder.name} found the cluster, as no volume belongs to one`)];
}

/** A claim that was made by hand for a retained volume bears no id, so only its node can tell. */
function mayHoldData({ tier, claim, claims, pod, node }: Slot): boolean {
  if (tier === "coordinator" || node) return false;
  return !claim || !claims.every(isUnbound) || pod?.status?.phase === "Running";
}

function recordId({ slots }: Situation, id: string): Finding[] {
  return lastingClaims(slots)
    .filter((claim) => annotation(claim, CLUSTER_ID_ANNOTATION) === undefined)
    .map((claim) =>
      step(
        record(claim, CLUSTER_ID_ANNOTATION, id),
        "RecordingClusterId",
        `Marking ${claim.metadata.name} as of ${id}`,
      ),
    );
}

/** Clients can write once there are coordinators, so those wait for this. */
export function isIdRecorded({ slots }: Situation): boolean {
  const claims = lastingClaims(slots);
  return claims.length > 0 && claims.every((claim) => annotation(claim, CLUSTER_ID_ANNOTATION) !== undefined);
}
