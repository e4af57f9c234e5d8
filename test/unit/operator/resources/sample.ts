import type { PodDisruptionBudget } from "../../../../operator/api/kubernetes.js";
import { API_VERSION } from "../../../../operator/api/resource-kind.js";
import { searchClusterSpec, type SearchCluster } from "../../../../operator/api/search-cluster.js";

export const IMAGE = { repository: "trawl", tag: "1.0.0" };
export const DATA_TIER = { replicas: 3, storage: { size: "50Gi" } };

export function sampleCluster(spec: object = {}, metadata: object = {}): SearchCluster {
  return {
    apiVersion: API_VERSION,
    kind: "SearchCluster",
    metadata: { name: "logs", namespace: "shop", uid: "uid-1", ...metadata },
    spec: searchClusterSpec.parse({ version: "1.0.0", data: { hot: DATA_TIER, warm: DATA_TIER }, ...spec }),
  };
}

export function selects(budget: PodDisruptionBudget["spec"], labels: Readonly<Record<string, string>> = {}): boolean {
  return budget!.selector!.matchExpressions!.every(
    ({ key, operator, values }) => values!.includes(labels[key]) === (operator === "In"),
  );
}
