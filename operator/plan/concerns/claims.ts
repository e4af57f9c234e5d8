/** The claims that need no drain: those that grow, are left over, are lost or are missing. */
import type { OwnerReference, PersistentVolumeClaim, Secret } from "../../api/kubernetes.js";
import { parseQuantity } from "../../api/quantity.js";
import { API_VERSION } from "../../api/resource-kind.js";
import { SEARCH_CLUSTER } from "../../api/search-cluster.js";
import { secretName } from "../../resources/names.js";
import { disruption, stalled, step, wait, type Finding } from "../finding.js";
import { ageMillis, isTerminating, isUnbound, whyUnschedulable } from "../object-state.js";
import { UNKNOWN, type NodeSelectorTerm } from "../observed.js";
import { annotation, record, REQUESTED_SIZE, targetOf, unchanged } from "../records.js";
import { lastingClaims, type Situation } from "../situation.js";
import { isScaledAway, isStillNeeded } from "../tier.js";
import { fitOf, requestedSize } from "../volume-fit.js";

/** Longer than the cache takes to show a new claim, and than a StatefulSet takes to make a missing one by itself. */
const MISSING_CLAIM_MILLIS = 10_000;

export function growVolumes({ tiers, storageClasses }: Situation): Finding[] {
  return Object.values(tiers).flatMap(({ storage, wanted }) =>
    lastingClaims(wanted).flatMap((claim) => {
      if (!storage) return [];
      const { size } = storage;
      const { name } = claim.metadata;
      const fit = fitOf(claim, storage, storageClasses);
      if (fit === "grow") {
        const patch = {
          metadata: { annotations: { [REQUESTED_SIZE]: size } },
          spec: { resources: { requests: { storage: size } } },
        };
        const target = targetOf("PersistentVolumeClaim", claim);
        return step({ kind: "patch", target, patch }, "GrowingVolume", `Growing ${name} to ${size}`);
      }
      if (fit === "replace") return [];
      if (annotation(claim, REQUESTED_SIZE) !== size) {
        return step(record(claim, REQUESTED_SIZE, size), "RecordingSize", `Noting that ${name} is to hold ${size}`);
      }
      return [];
    }),
  );
}

/** Claims whose volume is smaller than they ask for. Only the storage driver can change that. */
export function stillGrowing({ slots }: Situation): string[] {
  return lastingClaims(slots)
    .filter(
      (claim) =>
        parseQuantity(claim.status?.capacity?.storage ?? requestedSize(claim)) < parseQuantity(requestedSize(claim)),
    )
    .map(({ metadata }) => metadata.name);
}

export function deleteLeftClaims(situation: Situation): Finding[] {
  if (situation.restore) return [];
  return Object.values(situation.tiers).flatMap(({ leaving, set, replicas }) =>
    leaving.flatMap((slot) => {
      const { name, ordinal, pod, claims } = slot;
      if (ordinal < replicas || (set && !isScaledAway(slot, set))) return [];
      if (pod || claims.some(isTerminating)) return wait("ScalingDown", `${name} is leaving`);
      const claim = claims.at(0);
      if (!claim || isStillNeeded(situation, slot, set) !== false) return [];
      const target = unchanged("PersistentVolumeClaim", claim);
      return step(
        { kind: "delete", target },
        "ScalingDown",
        `Deleting the claim of ${name}, which the cluster has left`,
      );
    }),
  );
}

export function replaceLostVolumes(situation: Situation): Finding[] {
  const { slots, spec, master, now, tiers } = situation;
  return slots.flatMap((slot) => {
    const { name, tier, pod, claims } = slot;
    if (tier === "coordinator" || !pod || isTerminating(pod) || !whyUnschedulable(pod)) return [];
    if (claims.length < (tiers[tier].set?.spec?.volumeClaimTemplates?.length ?? 1)) {
      // An older StatefulSet controller makes claims only together with a pod.
      if (ageMillis(pod, now) < MISSING_CLAIM_MILLIS) return [];
      return step(
        { kind: "delete", target: unchanged("Pod", pod) },
        "ClaimMissing",
        `Deleting ${name}, which has no claim`,
      );
    }
    const claim = claims.find((each) => !isTerminating(each) && isLost(situation, each));
    if (!spec.placement.replaceLostVolumes || !claim) return [];
    const lost = `The volume of ${name} is gone with its Kubernetes node`;
    if (master === UNKNOWN || slot.joined === true) return wait("VolumeLost", `${lost}; the master has to confirm`);
    if (tier !== "master" && master.health.status === "red") {
      return stalled("LastCopyLost", `${lost}, and may hold the last copy of a shard, as the cluster is red`);
    }
    const target = unchanged("PersistentVolumeClaim", claim);
    return disruption({ kind: "delete", target }, "VolumeLost", `${lost}: deleting its claim`);
  });
}

/** A zone without nodes may get some again, so only a volume that is tied to machines can be lost. */
function isLost({ hosts, volumeAffinities }: Situation, claim: PersistentVolumeClaim): boolean {
  const terms = volumeAffinities.get(claim.spec?.volumeName ?? "") ?? [];
  if (hosts === UNKNOWN || hosts.size === 0 || terms.length === 0 || isUnbound(claim)) return false;
  const namesNoHost = ({ matchExpressions = [] }: NodeSelectorTerm): boolean =>
    matchExpressions.some(
      ({ key, operator, values = [] }) =>
        operator === "In" &&
        /host|node/i.test(key) &&
        ![...hosts.values()].some((labels) => values.includes(labels[key])),
    );
  return terms.every(namesNoHost);
}

/** Kubernetes deletes what the resource owns, even while the operator is down. */
export function keepOrOwn({ cluster, spec, slots, objects }: Situation): Finding[] {
  const { name, uid } = cluster.metadata;
  const kept = [secretName(cluster, "admin"), secretName(cluster, "ca")];
  const secrets = objects.secrets.filter(
    ({ metadata }) => kept.includes(metadata.name) && metadata.name !== spec.security.adminPasswordSecret,
  );
  const isOwned = spec.volumesOnDelete === "Delete";
  const own = (kind: "Secret" | "PersistentVolumeClaim", object: Secret | PersistentVolumeClaim): Finding[] => {
    const owners = object.metadata.ownerReferences ?? [];
    if (owners.some((owner) => owner.uid === uid) === isOwned) return [];
    const owner: OwnerReference = { apiVersion: API_VERSION, kind: SEARCH_CLUSTER.kind, name, uid };
    const ownerReferences = isOwned ? [...owners, owner] : owners.filter((other) => other.uid !== uid);
    const action = {
      kind: "patch",
      target: unchanged(kind, object),
      patch: { metadata: { ownerReferences } },
    } as const;
    return [step(action, "VolumesOnDelete", `${object.metadata.name} will ${isOwned ? "go with" : "outlast"} ${name}`)];
  };
  return [
    ...lastingClaims(slots).flatMap((claim) => own("PersistentVolumeClaim", claim)),
    ...secrets.flatMap((secret) => own("Secret", secret)),
  ];
}
