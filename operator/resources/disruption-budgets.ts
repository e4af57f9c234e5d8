import type { PodDisruptionBudget } from "../api/kubernetes.js";
import type { SearchCluster, TierName } from "../api/search-cluster.js";
import { HELD_LABEL, ownedMetadata, podName, selectorLabels, TIER_LABEL } from "./names.js";

export interface Disruptions {
  /** As the StatefulSets have them now. */
  readonly replicas: Readonly<Record<TierName, number>>;
  /** The pods that the elected master would not let stop. */
  readonly held: readonly string[];
  /** The pods that bear `HELD_LABEL` now. */
  readonly labelled: readonly string[];
}

interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

/** Hot and warm share a budget, as a shard that is changing tiers has a copy in each. */
const GROUPS: Readonly<Record<string, readonly TierName[]>> = {
  master: ["master"],
  data: ["hot", "warm"],
  coordinator: ["coordinator"],
};

/**
 * One pod of each group may be evicted at a time, a held pod never, and a pod that is not ready always. A label chooses
 * a pod's budget, so it is always in exactly one: Kubernetes fails the eviction of a pod that is in two. Apply these
 * before the labels change. While `held` and `labelled` differ, the counts are safe for either.
 */
export function disruptionBudgets(cluster: SearchCluster, disruptions: Disruptions): PodDisruptionBudget[] {
  const { replicas, held, labelled } = disruptions;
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
  const byLabel = (operator: "In" | "NotIn"): Requirement => ({ key: HELD_LABEL, operator, values: ["true"] });
  const hasLeftGroup = (pod: string): boolean => held.includes(pod) && labelled.includes(pod);
  const podsOf = (tier: TierName): string[] =>
    Array.from({ length: replicas[tier] }, (_, at) => podName(cluster, tier, at));
  return [
    budget("held", new Set([...held, ...labelled]).size, byLabel("In")),
    ...Object.entries(GROUPS).map(([name, tiers]) => {
      const members = tiers.flatMap(podsOf).filter((pod) => !hasLeftGroup(pod));
      const byTier = { key: TIER_LABEL, operator: "In", values: tiers };
      return budget(name, Math.max(0, members.length - 1), byTier, byLabel("NotIn"));
    }),
  ];
}
