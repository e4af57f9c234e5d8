import type { Service } from "../api/kubernetes.js";
import type { SearchCluster, TierName } from "../api/search-cluster.js";
import { TIERS } from "../api/tier.js";
import { ownedMetadata, PORTS, selectorLabels, setName } from "./names.js";

function clientService(cluster: SearchCluster): Service {
  const { type, annotations } = cluster.spec.coordinators.service;
  return {
    apiVersion: "v1",
    kind: "Service",
    metadata: { ...ownedMetadata(cluster, cluster.metadata.name, "coordinator"), ...(annotations && { annotations }) },
    spec: {
      type,
      selector: selectorLabels(cluster, "coordinator"),
      ports: [{ name: "https", port: PORTS.http, targetPort: "http", protocol: "TCP" }],
    },
  };
}

function headlessService(cluster: SearchCluster, tier: TierName): Service {
  return {
    apiVersion: "v1",
    kind: "Service",
    metadata: ownedMetadata(cluster, setName(cluster, tier), tier),
    spec: {
      clusterIP: "None",
      // Masters must find each other in order to become ready.
      publishNotReadyAddresses: true,
      selector: selectorLabels(cluster, tier),
      ports: [{ name: "transport", port: PORTS.transport, targetPort: "transport", protocol: "TCP" }],
    },
  };
}

/** Every tier has its Service, as one that has left the spec may still be draining. */
export function services(cluster: SearchCluster): Service[] {
  return [...TIERS.map((tier) => headlessService(cluster, tier)), clientService(cluster)];
}
