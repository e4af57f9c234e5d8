import type { PodDisruptionBudget } from "../api/kubernetes.js";
import type { SearchCluster, TierName } from "../api/search-cluster.js";
import { ordinalOf, ownedMetadata, podName, selectorLabels, TIER_LABEL } from "./names.js";

export interface Disruptions {
  /** As the StatefulSets have them now. */
  readonly replicas: Readonly<Record<TierName, number>>;
  /** The pods that the elected master would not let stop. */
  readonly held: readonly string[];
}

const POD_NAME_LABEL = "statefulset.kubernetes.io/pod-name";

/** Hot and warm share a budget, as a shard that is changing tiers has a copy in each. */
const GROUPS: Readonly<Record<string, readonly TierName[]>> = {
  master: ["master"],
  data: ["hot", "warm"],
  coordinator: ["coordinator"],
};

/**
 * One pod of each group may be evicted at a time, a held pod never, and a pod that is not ready always. Apply them in
 * order: a newly held pod is then in two budgets for a moment, which refuses its eviction, rather than in none.
 */
export function disruptionBudgets(cluster: SearchCluster, { replicas, held }: Disruptions): PodDisruptionBudget[] {
  // A selector's list may not be empty.
  const values = held.length > 0 ? held.toSorted() : ["none"];
  const budget = (
    name: string,
    minAvailable: number,
    ...matchExpressions: { key: string; operator: string; values: readonly string[] }[]
  ): PodDisruptionBudget => ({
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
  const unheld = (tier: TierName): number =>
    replicas[tier] -
    held.filter((pod) => ordinalOf(pod) < replicas[tier] && pod === podName(cluster, tier, ordinalOf(pod))).length;
  return [
    budget("held", held.length, { key: POD_NAME_LABEL, operator: "In", values }),
    ...Object.entries(GROUPS).map(([name, tiers]) =>
      budget(
        name,
        Math.max(0, tiers.reduce((sum, tier) => sum + unheld(tier), 0) - 1),
        { key: TIER_LABEL, operator: "In", values: tiers },
        { key: POD_NAME_LABEL, operator: "NotIn", values },
      ),
    ),
  ];
}
