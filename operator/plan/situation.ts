/** What was observed, arranged once for all the concerns. */
import type { PersistentVolumeClaim } from "../api/kubernetes.js";
import type { SearchClusterSpec, TierName } from "../api/search-cluster.js";
import { TIERS } from "../api/tier.js";
import { CLUSTER_ID_ANNOTATION } from "../resources/names.js";
import { isTerminating } from "./object-state.js";
import { UNKNOWN, type Observed } from "./observed.js";
import { annotation, RESTORED } from "./records.js";
import { slotReader, type Slot } from "./slot.js";
import { readTier, type Tier } from "./tier.js";

export interface Situation extends Observed {
  readonly spec: SearchClusterSpec;
  readonly tiers: Readonly<Record<TierName, Tier>>;
  readonly slots: readonly Slot[];
  /** Every id that a claim bears or a node reports. More than one is a conflict. */
  readonly clusterIds: readonly string[];
  /** As a claim that stays, or the node of one, has it. Claims on their way out must not pass it on to a new cluster. */
  readonly clusterId?: string;
  /** False only if the elected master did not answer, and no node that did hears from one. */
  readonly hasMaster: boolean;
  /** `masters.restore`, until it has been carried out. */
  readonly restore?: SearchClusterSpec["masters"]["restore"];
}

export function readSituation(observed: Observed): Situation {
  const slotAt = slotReader(observed);
  const list = TIERS.map((name) => readTier(observed, name, slotAt));
  const tiers = Object.fromEntries(list.map((tier) => [tier.name, tier])) as Record<TierName, Tier>;
  const slots = list.flatMap((tier) => tier.slots);
  const { spec } = observed.cluster;
  const { restore } = spec.masters;
  const isRestored = tiers.master.slots.some(({ claim }) => annotation(claim, RESTORED) === restore?.id);
  return {
    ...observed,
    spec,
    tiers,
    slots,
    clusterIds: idsOf(slots),
    clusterId: idsOf(slots.filter(({ claim }) => claim && !isTerminating(claim))).at(0),
    hasMaster: observed.master !== UNKNOWN || slots.some(({ node }) => node?.master),
    restore: isRestored ? undefined : restore,
  };
}

function idsOf(slots: readonly Slot[]): string[] {
  const recorded = slots
    .flatMap(({ claims }) => claims)
    .flatMap((claim) => annotation(claim, CLUSTER_ID_ANNOTATION) ?? []);
  return [...new Set([...recorded, ...slots.flatMap(({ node }) => node?.cluster_uuid ?? [])])];
}

export function lastingClaims(slots: readonly Slot[]): PersistentVolumeClaim[] {
  return slots.flatMap(({ claims }) => claims.filter((claim) => !isTerminating(claim)));
}
