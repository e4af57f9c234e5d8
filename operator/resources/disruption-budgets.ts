import type { PodDisruptionBudget } from "../api/kubernetes.js";
import type { SearchCluster, TierName } from "../api/search-cluster.js";
import { ordinalOf, ownedMetadata, podName, selectorLabels, TIER_LABEL } from "./names.js";

export interface Disruptions {
  /** As the StatefulSets have them now. */
  readonly replicas: Readonly<Record<TierName, number>>;
  /** The pods that the elected master would not let stop. */
  readonly held: readonly string[];
  /** The budgets as they are now. */
  readonly live?: readonly PodDisruptionBudget[];
}

interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

const POD_NAME_LABEL = "statefulset.kubernetes.io/pod-name";

/** Hot and warm share a budget, as a shard that is changing tiers has a copy in each. */
const GROUPS: Readonly<Record<string, readonly TierName[]>> = {
  master: ["master"],
  data: ["hot", "warm"],
  coordinator: ["coordinator"],
};

/** A selector's list may not be empty. */
const NO_POD = "none";

function byName(operator: "In" | "NotIn", pods: readonly string[]): Requirement {
  return { key: POD_NAME_LABEL, operator, values: pods.length > 0 ? pods.toSorted() : [NO_POD] };
}

function leftOutOf({ spec }: PodDisruptionBudget): string[] {
  const { values = [] } = spec?.selector?.matchExpressions?.find(({ operator }) => operator === "NotIn") ?? {};
  return values.filter((pod) => pod !== NO_POD);
}

/**
 * One pod of each group may be evicted at a time, a held pod never, and a pod that is not ready always. Apply them one
 * by one and in order. A pod stays held until its group has it back, so on either way it is in two budgets for a
 * moment, which refuses its eviction, rather than in none.
 */
export function disruptionBudgets(cluster: SearchCluster, disruptions: Disruptions): PodDisruptionBudget[] {
  const { replicas, held, live = [] } = disruptions;
  const budget = (name: string, minAvailable: number, ...matchExpressions: Requirement[]): PodDisruptionBudget => ({
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: ownedMetadata(cluster, `${cluster.metadata.name}-${name}`),
    spec: {
      // Not maxUnavailable, which counts a StatefulSet's pods whether or not they are selected.
      minAvailable,
      unhealthyPodEvictionPolicy: "AlwaysAllow",
      selector: { matchLabels: selectorLabels(cluster), matchExpressions },
    },
  });
  const heldIn = (tier: TierName): string[] => held.filter((pod) => pod === podName(cluster, tier, ordinalOf(pod)));
  const unheld = (tier: TierName): number =>
    replicas[tier] - heldIn(tier).filter((pod) => ordinalOf(pod) < replicas[tier]).length;
  const guarded = [...new Set([...held, ...live.flatMap(leftOutOf)])];
  return [
    budget("held", guarded.length, byName("In", guarded)),
    ...Object.entries(GROUPS).map(([name, tiers]) =>
      budget(
        name,
        Math.max(0, tiers.reduce((sum, tier) => sum + unheld(tier), 0) - 1),
        { key: TIER_LABEL, operator: "In", values: tiers },
        byName("NotIn", tiers.flatMap(heldIn)),
      ),
    ),
  ];
}
