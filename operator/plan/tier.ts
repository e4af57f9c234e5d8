/** How many pods a tier runs. Nothing is remembered: the count follows from what each volume still holds. */
import type { StatefulSet } from "../api/kubernetes.js";
import { tierSpec, type TierName } from "../api/search-cluster.js";
import type { Storage } from "../api/tier.js";
import { ordinalOf, setName, TIER_LABEL } from "../resources/names.js";
import { isReady, isTerminating, isUnbound, troubleOf } from "./object-state.js";
import { UNKNOWN, type Maybe, type Observed } from "./observed.js";
import { annotation, DRAINING } from "./records.js";
import { isData, isDrained, type Slot } from "./slot.js";
import { fitOf } from "./volume-fit.js";

const REVISION_LABEL = "controller-revision-hash";

export interface Tier {
  readonly name: TierName;
  /** Absent for coordinators, and for a tier that has left the spec. */
  readonly storage?: Storage;
  readonly set?: StatefulSet;
  /** The slots that the spec asks for. */
  readonly wanted: readonly Slot[];
  /** One more, which stands in while the others' volumes are replaced or the only coordinator restarts. */
  readonly spare?: Slot;
  /** Those above, of which a pod or a claim remains. */
  readonly leaving: readonly Slot[];
  /** All three. */
  readonly slots: readonly Slot[];
  /** What the StatefulSet should say now. */
  readonly replicas: number;
}

export function readTier(observed: Observed, name: TierName, slotAt: (tier: TierName, ordinal: number) => Slot): Tier {
  const { cluster, objects } = observed;
  const spec = tierSpec(cluster.spec, name);
  const set = objects.statefulSets.find(({ metadata }) => metadata.name === setName(cluster, name));
  const ordinals = [...objects.pods, ...objects.claims]
    .filter(({ metadata }) => metadata.labels?.[TIER_LABEL] === name)
    .map(({ metadata }) => ordinalOf(metadata.name))
    .filter(Number.isInteger);
  // The cache may not show the newest pods and claims yet.
  const present = [...new Set([...ordinals, ...Array(set?.spec?.replicas ?? 0).keys()])]
    .sort((a, b) => a - b)
    .map((ordinal) => slotAt(name, ordinal));

  // A resource that is applied anew can ask for one master where there were more, and etcd cannot safely go there.
  const keepsThree = name === "master" && present.some(({ ordinal, claim }) => ordinal > 0 && claim);
  const count = Math.max(spec?.replicas ?? 0, keepsThree ? 3 : 0);
  const wanted = Array.from({ length: count }, (_, ordinal) => slotAt(name, ordinal));
  const spare = needsSpare(observed, wanted, set, spec?.storage) ? slotAt(name, count) : undefined;
  const kept = spare ? [...wanted, spare] : wanted;
  const leaving = present.filter(({ ordinal }) => ordinal >= kept.length);
  const held = leaving.findLast((slot) => {
    const isNeeded = isStillNeeded(observed, slot, set);
    return isNeeded === UNKNOWN ? !isScaledAway(slot, set) : isNeeded;
  });
  const replicas = held ? held.ordinal + 1 : kept.length;
  return { name, storage: spec?.storage, set, wanted, spare, leaving, slots: [...kept, ...leaving], replicas };
}

function needsSpare(
  { storageClasses, cluster }: Observed,
  wanted: readonly Slot[],
  set: StatefulSet | undefined,
  storage: Storage | undefined,
): boolean {
  return wanted.some(({ tier, pod, claims }) => {
    if (storage)
      return (
        isData(tier) && claims.some((claim) => !isUnbound(claim) && fitOf(claim, storage, storageClasses) === "replace")
      );
    if (wanted.length > 1 || !set) return false;
    if (!isReady(pod)) return set.spec?.replicas === 2;
    return !cluster.spec.rollout.paused && isOutdated({ pod }, set);
  });
}

/** The pod was made from another template than its StatefulSet has now. */
export function isOutdated({ pod }: Pick<Slot, "pod">, set: StatefulSet | undefined): boolean {
  const revision = set?.status?.updateRevision;
  return pod !== undefined && revision !== undefined && pod.metadata.labels?.[REVISION_LABEL] !== revision;
}

/** It is not restarted: the master does not wait for a draining node, so its copies would be dropped rather than moved. */
export function isBeingEmptied({ leaving }: Tier, slot: Slot): boolean {
  return leaving.includes(slot) || annotation(slot.claim, DRAINING) !== undefined;
}

export function isScaledAway({ ordinal }: Slot, set: StatefulSet | undefined): boolean {
  return set !== undefined && !isTerminating(set) && ordinal >= (set.spec?.replicas ?? 1);
}

/** Whether the cluster would miss a slot that the spec no longer asks for. */
export function isStillNeeded({ master }: Observed, slot: Slot, set: StatefulSet | undefined): Maybe<boolean> {
  const { tier, pod, claim, claims, node, joined, member } = slot;
  if (tier === "coordinator") return false;
  if (member) return true;
  const hasNeverRun = !node && joined !== true && claims.every(isUnbound) && pod?.status?.phase !== "Running";
  if (master === UNKNOWN) return hasNeverRun && claim ? false : UNKNOWN;
  if (tier === "master" || hasNeverRun || isDrained(slot)) return false;
  if (joined === true) return slot.drain ? true : UNKNOWN;
  // It is away. Unless the cluster is red every shard has a primary elsewhere, but a pod that will be back is worth a drain.
  if (master.health.status !== "yellow") return master.health.status === "red";
  return !troubleOf(pod) && !isScaledAway(slot, set);
}
