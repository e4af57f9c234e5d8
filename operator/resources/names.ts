/** The names, labels and ports of a cluster's objects. */
import type { KubernetesObject, ObjectMeta, OwnerReference } from "../api/kubernetes.js";
import { API_VERSION, GROUP } from "../api/resource-kind.js";
import type { SearchCluster, TierName } from "../api/search-cluster.js";

export const CLUSTER_LABEL = `${GROUP}/cluster`;
export const TIER_LABEL = `${GROUP}/tier`;

/** On a pod that the elected master would not let stop. It takes the pod from one disruption budget to another. */
export const HELD_LABEL = `${GROUP}/held`;
/** On a pod template: the image tag, which may be too long for a label. */
export const VERSION_ANNOTATION = `${GROUP}/version`;
/** On a data pod, which waits for it: the zone of its Kubernetes node, or `NO_ZONE`. */
export const ZONE_ANNOTATION = `${GROUP}/zone`;
export const NO_ZONE = "-";
/** On a pod: any change makes its kubelet refresh the mounted Secrets at once. */
export const SECRETS_ANNOTATION = `${GROUP}/secrets`;
/** On a claim: the UUID of the cluster that it belongs to. */
export const CLUSTER_ID_ANNOTATION = `${GROUP}/cluster-id`;

export const PORTS = {
  http: 9200,
  admin: 9201,
  transport: 9300,
  management: 9600,
  etcd: 2379,
  etcdPeer: 2380,
} as const;

export const DATA_VOLUME = "data";

/** A SearchCluster will do. */
export interface Named {
  readonly metadata: { readonly name: string; readonly namespace: string };
}

/** Of a tier's StatefulSet and headless Service. */
export const setName = (cluster: Named, tier: TierName): string => `${cluster.metadata.name}-${tier}`;
export const podName = (cluster: Named, tier: TierName, ordinal: number): string =>
  `${setName(cluster, tier)}-${ordinal}`;
export const volumeNames = (count = 1): string[] =>
  Array.from({ length: count }, (_, at) => (at === 0 ? DATA_VOLUME : `${DATA_VOLUME}${at}`));
export const claimName = (pod: string, volume = DATA_VOLUME): string => `${volume}-${pod}`;
/** Of the SnapshotRepository and the SnapshotRestore that a cluster owns. */
export const childName = (cluster: Named, child: "repository" | "restore"): string =>
  `${cluster.metadata.name}-${child === "repository" ? "snapshots" : "start"}`;
/** Of a pod or a claim. */
export const ordinalOf = (name: string): number => Number(name.slice(name.lastIndexOf("-") + 1));

/** The pod's search path supplies the cluster's domain, whatever it is. */
export const podHost = (cluster: Named, tier: TierName, pod: string): string =>
  `${pod}.${setName(cluster, tier)}.${cluster.metadata.namespace}.svc`;
export const serviceHost = ({ metadata }: Named): string => `${metadata.name}.${metadata.namespace}.svc`;
export const peerUrl = (cluster: Named, pod: string): string =>
  `https://${podHost(cluster, "master", pod)}:${PORTS.etcdPeer}`;

/** `operator` is the client certificate for the masters' admin port. Leaves hold `tls.crt`, `tls.key` and `ca.crt`. */
export type SecretRole = "admin" | "ca" | "transport" | "http" | "operator";
export const secretName = (cluster: Named, role: SecretRole): string => `${cluster.metadata.name}-${role}`;

export function selectorLabels(cluster: Named, tier?: TierName): Record<string, string> {
  return { [CLUSTER_LABEL]: cluster.metadata.name, ...(tier && { [TIER_LABEL]: tier }) };
}

export function labels(cluster: Named, tier?: TierName): Record<string, string> {
  return {
    "app.kubernetes.io/name": "trawl",
    "app.kubernetes.io/instance": cluster.metadata.name,
    "app.kubernetes.io/managed-by": "trawl-operator",
    ...selectorLabels(cluster, tier),
  };
}

export function ownerReference({ kind, metadata: { name, uid } }: KubernetesObject): OwnerReference {
  return { apiVersion: API_VERSION, kind, name, uid: uid!, controller: true };
}

/** For an object that is deleted with its cluster. */
export function ownedMetadata(cluster: SearchCluster, name: string, tier?: TierName): ObjectMeta {
  const { namespace } = cluster.metadata;
  return { name, namespace, labels: labels(cluster, tier), ownerReferences: [ownerReference(cluster)] };
}
