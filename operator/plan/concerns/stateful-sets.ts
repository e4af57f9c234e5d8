import type { StatefulSet } from "../../api/kubernetes.js";
import { parseQuantity } from "../../api/quantity.js";
import { tierSpec, type SearchCluster } from "../../api/search-cluster.js";
import type { Storage } from "../../api/tier.js";
import { setName } from "../../resources/names.js";
import { statefulSet } from "../../resources/stateful-set.js";
import { changeTo } from "../differs.js";
import { stalled, step, wait, type Finding } from "../finding.js";
import { isTerminating } from "../object-state.js";
import { targetOf } from "../records.js";
import type { Situation } from "../situation.js";
import type { Tier } from "../tier.js";
import { requestedSize } from "../volume-fit.js";
import { isIdRecorded } from "./founding.js";
import { awaitsSnapshot } from "./snapshots.js";

export function applyStatefulSets(situation: Situation): Finding[] {
  return Object.values(situation.tiers).flatMap((tier) => changeOf(situation, tier) ?? []);
}

/**
 * With fewer volumes every node would lose shards at once. With more, Kubernetes would try to add them to the running
 * pods, and do nothing else for the StatefulSet. Pods that have all gone may come back with more.
 */
export function refuseVolumeCounts({ tiers }: Situation): Finding[] {
  return [tiers.hot, tiers.warm].flatMap(({ name, storage, set, slots }) => {
    const held = mostClaims(slots);
    const fixed = set?.spec?.volumeClaimTemplates?.length;
    const count = storage?.count ?? 1;
    if (!storage || (count >= held && count === (fixed ?? count))) return [];
    return stalled(
      "InvalidSpec",
      `spec.data.${name}.storage.count must be ${fixed ?? `at least ${held}`}, as the nodes' volumes are`,
    );
  });
}

function mostClaims(slots: Tier["slots"]): number {
  return Math.max(0, ...slots.map(({ claims }) => claims.length));
}

/** A pod or claim that the StatefulSet made now would be as the spec asks. */
export function isSetCurrent(situation: Situation, tier: Tier): boolean {
  return tier.set !== undefined && changeOf(situation, tier) === undefined;
}

/** Several concerns ask in each pass, and comparing pod templates is most of what a pass costs. */
const changes = new WeakMap<Tier, Finding | undefined>();

function changeOf(situation: Situation, tier: Tier): Finding | undefined {
  if (!changes.has(tier)) changes.set(tier, applySet(situation, tier));
  return changes.get(tier);
}

function applySet(situation: Situation, tier: Tier): Finding | undefined {
  const { cluster, image } = situation;
  const { set, replicas, storage } = tier;
  const name = setName(cluster, tier.name);
  if (isTerminating(set)) return wait("RecreatingStatefulSet", `StatefulSet ${name} is being deleted`);
  if (!tierSpec(cluster.spec, tier.name)) return retire(situation, tier, name);
  if (!set && tier.name === "coordinator" && !isIdRecorded(situation)) {
    return wait("Founding", "The coordinators start once the cluster's id is on every claim");
  }
  // A client could take the names that the snapshot needs.
  if (!set && tier.name === "coordinator" && awaitsSnapshot(situation)) return undefined;
  if (set && storage && !makesClaimsFor(set, storage)) {
    // The claim template cannot be edited. The pods run on, and the next pass finds the StatefulSet missing.
    const action = { kind: "delete", target: targetOf("StatefulSet", set), orphan: true } as const;
    return step(
      action,
      "RecreatingStatefulSet",
      `Deleting StatefulSet ${name}, but not its pods, to change its volumes`,
    );
  }
  const object = changeTo(statefulSet(cluster, tier.name, { replicas, image }), set);
  if (object) {
    if (!set) return step({ kind: "apply", object }, "Creating", `Creating StatefulSet ${name} of size ${replicas}`);
    if (set.spec?.replicas === replicas)
      return step({ kind: "apply", object }, "Updating", `Updating StatefulSet ${name}`);
    return step({ kind: "apply", object }, "Scaling", `Scaling StatefulSet ${name} to ${replicas}`);
  }
  const isSeen = set?.status?.observedGeneration === set?.metadata.generation;
  return isSeen ? undefined : wait("Updating", `Kubernetes has not yet acted on StatefulSet ${name}`);
}

function makesClaimsFor(set: StatefulSet, { size, className }: Storage): boolean {
  const template = set.spec?.volumeClaimTemplates?.at(0) ?? {};
  return (
    template.spec?.storageClassName === className && parseQuantity(requestedSize(template)) === parseQuantity(size)
  );
}

/** A tier that has left the spec keeps its pods as they are, until they are drained. */
function retire({ cluster, image }: Situation, tier: Tier, name: string): Finding | undefined {
  const { set, replicas } = tier;
  if (!set) {
    if (replicas === 0) return undefined;
    const object = statefulSet(withWarmLikeHot(cluster, tier), tier.name, { replicas, image });
    return step(
      { kind: "apply", object },
      "Creating",
      `Creating StatefulSet ${name}, to drain the volumes that remain`,
    );
  }
  const target = targetOf("StatefulSet", set);
  if (set.spec?.replicas !== replicas) {
    const action = { kind: "patch", target, patch: { spec: { replicas } } } as const;
    return step(action, "Scaling", `Scaling StatefulSet ${name} to ${replicas}`);
  }
  if (tier.slots.length > 0) return undefined;
  return step({ kind: "delete", target }, "RemovingTier", `Deleting StatefulSet ${name}, which is empty`);
}

function withWarmLikeHot(cluster: SearchCluster, { slots }: Tier): SearchCluster {
  const { hot } = cluster.spec.data;
  const claim = slots.find((slot) => slot.claim)?.claim;
  const count = mostClaims(slots);
  const storage = claim ? { size: requestedSize(claim), className: claim.spec?.storageClassName, count } : hot.storage;
  // Hot's pod template could tie the pods to machines that the volumes are not on.
  const warm = { replicas: 0, resources: hot.resources, storage };
  return { ...cluster, spec: { ...cluster.spec, data: { hot, warm } } };
}
