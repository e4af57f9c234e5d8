/** Any change to what this file builds restarts the pods of every cluster, which is why a test pins it. */
import type { Container, PodSpec, PodTemplate, Volume } from "../api/kubernetes.js";
import { DATA_PATH, ETCD_CONTAINER, FILES_PATH, NODE_CONTAINER } from "../api/pod-template.js";
import { tierSpec, type SearchCluster, type TierName, type TierSpec } from "../api/search-cluster.js";
import type { Resources } from "../api/tier.js";
import { mergeTemplate } from "./merge-template.js";
import { DATA_VOLUME, labels, PORTS, secretName, selectorLabels } from "./names.js";
import { VERSION_ANNOTATION, ZONE_ANNOTATION } from "./names.js";
import { nodeFiles } from "./node-files.js";
import { nodeArguments } from "./node-settings.js";

export interface Image {
  readonly repository: string;
  /** For a cluster that has no `spec.version` yet. */
  readonly tag: string;
  readonly pullPolicy?: string;
  readonly pullSecrets?: readonly string[];
}

const USER_ID = 1000;

const PORT_NAMES: Readonly<Record<TierName, readonly (keyof typeof PORTS)[]>> = {
  master: ["transport", "management", "admin"],
  hot: ["transport", "management"],
  warm: ["transport", "management"],
  coordinator: ["transport", "management", "http"],
};

const probe = (path: string): Container["livenessProbe"] => ({
  httpGet: { path, port: "management" },
  timeoutSeconds: 5,
});

// One success counts at once. It takes 15 s of failures to leave the Service, and a minute to be killed.
const PROBES: Partial<Container> = {
  startupProbe: { ...probe("/livez"), periodSeconds: 1, failureThreshold: 600 },
  readinessProbe: { ...probe("/readyz"), periodSeconds: 1, failureThreshold: 15 },
  livenessProbe: { ...probe("/livez"), periodSeconds: 10, failureThreshold: 6 },
};

/** By the name of each one's directory in `FILES_PATH`. */
function files(cluster: SearchCluster, tier: TierName): Record<string, Omit<Volume, "name">> {
  const secret = (name: string, ...keys: string[]): Omit<Volume, "name"> => ({
    secret: { secretName: name, defaultMode: 0o440, items: keys.map((key) => ({ key, path: key })) },
  });
  const transport = secret(secretName(cluster, "transport"), "tls.crt", "tls.key", "ca.crt");
  if (tier === "master") return { transport };
  if (tier === "coordinator") {
    const http = cluster.spec.security.httpCertificateSecret ?? secretName(cluster, "http");
    return {
      transport,
      http: secret(http, "tls.crt", "tls.key"),
      admin: secret(secretName(cluster, "admin"), "password"),
    };
  }
  const fieldRef = { apiVersion: "v1", fieldPath: `metadata.annotations['${ZONE_ANNOTATION}']` };
  return { transport, zone: { downwardAPI: { items: [{ path: "zone", fieldRef }] } } };
}

/** Both are preferences: a pod is tied to its volume, so a strict rule could keep it Pending for ever. */
function spreading(cluster: SearchCluster, tier: TierName): Partial<PodSpec> {
  const labelSelector = { matchLabels: selectorLabels(cluster, tier) };
  const topologyKey = cluster.spec.placement.zoneKey;
  return {
    topologySpreadConstraints: [{ topologyKey, maxSkew: 1, whenUnsatisfiable: "ScheduleAnyway", labelSelector }],
    affinity: {
      podAntiAffinity: {
        preferredDuringSchedulingIgnoredDuringExecution: [
          { weight: 100, podAffinityTerm: { topologyKey: "kubernetes.io/hostname", labelSelector } },
        ],
      },
    },
  };
}

function requirements({ cpu, memory }: Resources): Container["resources"] {
  return { requests: { cpu: String(cpu), memory }, limits: { memory } };
}

function containers(cluster: SearchCluster, tier: TierName, spec: TierSpec, image: Image): Container[] {
  const mounted = Object.entries(files(cluster, tier));
  const added = nodeFiles(cluster, tier);
  const variables = { POD_NAME: "metadata.name", POD_IP: "status.podIP", NODE_NAME: "spec.nodeName" };
  const env = Object.entries(variables).map(([name, fieldPath]) => ({
    name,
    valueFrom: { fieldRef: { apiVersion: "v1", fieldPath } },
  }));
  const shared = {
    image: `${image.repository}:${versionOf(cluster, image)}`,
    imagePullPolicy: image.pullPolicy ?? "IfNotPresent",
    args: nodeArguments(cluster, tier, spec),
    volumeMounts: [
      { name: DATA_VOLUME, mountPath: DATA_PATH },
      ...mounted.map(([name]) => ({ name: `trawl-${name}`, mountPath: `${FILES_PATH}/${name}`, readOnly: true })),
    ],
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
    terminationMessagePolicy: "FallbackToLogsOnError",
  };
  const node: Container = {
    name: NODE_CONTAINER,
    command: ["trawl", "serve"],
    ...shared,
    volumeMounts: [
      ...shared.volumeMounts,
      ...added.map(({ name, mountPath, readOnly }) => ({ name, mountPath, ...(readOnly && { readOnly }) })),
    ],
    env,
    ports: PORT_NAMES[tier].map((name) => ({ name, containerPort: PORTS[name], protocol: "TCP" })),
    resources: requirements(spec.resources),
    ...PROBES,
  };
  const etcd: Container = {
    name: ETCD_CONTAINER,
    command: ["trawl", "etcd"],
    ...shared,
    // etcd would look a peer's address up in DNS, which lags behind a restart. Its certificate is still verified.
    env: [...env, { name: "ETCD_EXPERIMENTAL_PEER_SKIP_CLIENT_SAN_VERIFICATION", value: "true" }],
    ports: [
      { name: "etcd", containerPort: PORTS.etcd, protocol: "TCP" },
      { name: "etcd-peer", containerPort: PORTS.etcdPeer, protocol: "TCP" },
    ],
    resources: requirements(cluster.spec.masters.etcdResources),
  };
  return tier === "master" ? [node, etcd] : [node];
}

function versionOf(cluster: SearchCluster, image: Image): string {
  return cluster.spec.version ?? image.tag;
}

export function podTemplate(cluster: SearchCluster, tier: TierName, image: Image): PodTemplate {
  const spec = tierSpec(cluster.spec, tier);
  if (!spec) throw new Error(`the spec has no ${tier} tier`);
  const version = versionOf(cluster, image);
  const mounted = Object.entries(files(cluster, tier));
  const added = nodeFiles(cluster, tier);
  const serviceAccountName = tier === "coordinator" ? undefined : cluster.spec.serviceAccountName;
  const template: PodTemplate = {
    metadata: {
      labels: labels(cluster, tier),
      annotations: { [VERSION_ANNOTATION]: version, "kubectl.kubernetes.io/default-container": NODE_CONTAINER },
    },
    spec: {
      containers: containers(cluster, tier, spec, image),
      volumes: [
        ...(spec.storage ? [] : [{ name: DATA_VOLUME, emptyDir: {} }]),
        ...mounted.map(([name, source]) => ({ name: `trawl-${name}`, ...source })),
        ...added.flatMap(({ name, source }) => (source ? { name, ...source } : [])),
      ],
      ...(serviceAccountName && { serviceAccountName }),
      ...spreading(cluster, tier),
      securityContext: {
        runAsNonRoot: true,
        runAsUser: USER_ID,
        runAsGroup: USER_ID,
        fsGroup: USER_ID,
        fsGroupChangePolicy: "OnRootMismatch",
        seccompProfile: { type: "RuntimeDefault" },
      },
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      terminationGracePeriodSeconds: 120,
      ...(image.pullSecrets?.length ? { imagePullSecrets: image.pullSecrets.map((name) => ({ name })) } : {}),
    },
  };
  return mergeTemplate(template, spec.podTemplate);
}
