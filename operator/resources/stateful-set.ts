import type { PersistentVolumeClaim, StatefulSet } from "../api/kubernetes.js";
import { tierSpec, type SearchCluster, type TierName } from "../api/search-cluster.js";
import type { Storage } from "../api/tier.js";
import { labels, ownedMetadata, selectorLabels, setName, volumeNames } from "./names.js";
import { podTemplate, type Image } from "./pod-template.js";

export interface SetOptions {
  /** It differs from the spec's while a tier is changing. */
  readonly replicas: number;
  readonly image: Image;
  /** In place of the spec's, since a StatefulSet's claim template cannot be changed. */
  readonly storage?: Storage;
}

function claimTemplates(
  cluster: SearchCluster,
  tier: TierName,
  { size, className, count }: Storage,
): PersistentVolumeClaim[] {
  return volumeNames(count).map((name) => ({
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: { name, labels: labels(cluster, tier) },
    spec: {
      accessModes: ["ReadWriteOnce"],
      resources: { requests: { storage: size } },
      ...(className === undefined ? {} : { storageClassName: className }),
    },
  }));
}

export function statefulSet(cluster: SearchCluster, tier: TierName, options: SetOptions): StatefulSet {
  const storage = options.storage ?? tierSpec(cluster.spec, tier)?.storage;
  return {
    apiVersion: "apps/v1",
    kind: "StatefulSet",
    metadata: ownedMetadata(cluster, setName(cluster, tier), tier),
    spec: {
      replicas: options.replicas,
      serviceName: setName(cluster, tier),
      selector: { matchLabels: selectorLabels(cluster, tier) },
      // After a full stop no master is ready without the others, and only the operator knows which pod may restart.
      podManagementPolicy: "Parallel",
      updateStrategy: { type: "OnDelete" },
      template: podTemplate(cluster, tier, options.image),
      ...(storage && { volumeClaimTemplates: claimTemplates(cluster, tier, storage) }),
    },
  };
}
