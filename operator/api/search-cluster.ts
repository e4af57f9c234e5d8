import { z } from "zod";
import { snapshotFields, wordLists } from "./cluster-storage.js";
import { DURATION } from "./quantity.js";
import { GROUP, rules, type CustomResource, type ResourceKind } from "./resource-kind.js";
import { searchClusterStatus } from "./search-cluster-status.js";
import {
  archiveCache,
  config,
  dataStorage,
  objectName,
  overrides,
  resources,
  storage,
  TIERS,
  volumeSize,
} from "./tier.js";
import type { Resources, Storage, TierName as Tier } from "./tier.js";

export type TierName = Tier;

/** On a SearchCluster: each new value replaces the certificate authority once. */
export const ROTATE_CA_ANNOTATION = `${GROUP}/rotate-ca`;
export const MAX_MASTERS = 5;

const NODE_RESOURCES = "Of each node. It gets a search thread for each core, rounded up.";

const duration = z
  .string()
  .max(6)
  .regex(DURATION)
  .meta(rules({ rule: "!self.matches('^[12]?[0-9]s$')", message: "must be at least 30s" }));

const masters = z
  .object({
    replicas: z
      .int()
      .meta(
        rules(
          { rule: "self in [1, 3, 5]", message: "must be 1, 3 or 5" },
          {
            rule: "self != 1 || oldSelf == 1",
            message: "cannot return to 1: etcd cannot safely shrink from two members",
          },
        ),
      )
      .default(3)
      .describe("Members are added and removed one at a time."),
    resources: resources({ cpu: "100m", memory: "512Mi" }, "Of each master node."),
    etcdResources: resources({ cpu: "50m", memory: "512Mi" }, "Of the member of etcd beside it."),
    storage: storage
      .extend({ size: volumeSize.default("10Gi") })
      .prefault({})
      .describe("Holds etcd's data and its snapshots."),
    etcdSnapshots: z
      .object({
        interval: duration.default("1h").describe("The time between two, in s, m, h or d."),
        keep: z.int().min(1).max(1000).default(24).describe("How many each master keeps."),
      })
      .prefault({})
      .describe("Snapshots of the cluster's state, on each master's own volume. They hold no documents."),
    restore: z
      .object({
        id: z
          .string()
          .regex(/^[a-z0-9][a-z0-9-]{0,39}$/)
          .describe("Names this restore, which is done once. Never use an id again."),
        from: z
          .int()
          .min(0)
          .max(MAX_MASTERS - 1)
          .describe("The ordinal of the master whose volume to restore from."),
        snapshot: z
          .string()
          .regex(/^[A-Za-z0-9_][A-Za-z0-9_.:-]{0,127}$/)
          .optional()
          .describe("A snapshot's file name on that volume. Without it the member's own database is used."),
      })
      .optional()
      .describe(
        "Rebuilds etcd from one master, after a majority has lost its data. It may rewind the cluster's state.",
      ),
    ...overrides,
  })
  .meta(
    rules({
      rule: "!has(self.restore) || self.restore.from < self.replicas",
      message: "must be the ordinal of a master",
      fieldPath: ".restore.from",
    }),
  );

const dataTier = z.object({
  replicas: z.int().min(0).max(500).describe("A node is drained before it is removed."),
  resources: resources({ cpu: "250m", memory: "2Gi" }, NODE_RESOURCES),
  storage: dataStorage.describe("Each node's volumes."),
  ...overrides,
});

const coordinators = z.object({
  replicas: z.int().min(1).max(100).default(2).describe("With two or more, a restart fails no request."),
  resources: resources({ cpu: "100m", memory: "1Gi" }, NODE_RESOURCES),
  service: z
    .object({
      type: z.enum(["ClusterIP", "NodePort", "LoadBalancer"]).default("ClusterIP").describe("How it is exposed."),
      annotations: z.record(z.string(), z.string()).optional().describe("Such as those of a cloud's load balancer."),
    })
    .prefault({})
    .describe("The Service that clients use. It has the cluster's name."),
  ...overrides,
});

const placement = z.object({
  zoneKey: z
    .string()
    .max(317)
    .regex(/^([a-z0-9]([-a-z0-9.]*[a-z0-9])?\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$/)
    .default("topology.kubernetes.io/zone")
    .describe("The label of Kubernetes nodes over whose values pods and copies of a shard are spread."),
  sameHost: z
    .enum(["Forbid", "Allow"])
    .default("Forbid")
    .describe("Whether two copies of a shard may share a Kubernetes node. Allow lets one machine go green."),
  replaceLostVolumes: z
    .boolean()
    .default(false)
    .describe("Gives a pod a new volume when its Kubernetes node was deleted, unless it held a shard's last copy."),
});

const security = z.object({
  httpCertificateSecret: objectName
    .optional()
    .describe("A Secret of yours with tls.crt, tls.key and optionally ca.crt. Without it the operator issues one."),
  adminPasswordSecret: objectName
    .optional()
    .describe("A Secret of yours with the key password. Without it a password is generated."),
  certificates: z
    .object({
      leafLifetime: duration.default("90d").describe("Of the nodes' certificates, in s, m, h or d."),
      caLifetime: duration.default("3650d").describe("Of the authority that signs them."),
      extraNames: z
        .array(
          z
            .string()
            .max(253)
            .regex(/^(\*\.)?[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/),
        )
        .max(32)
        .optional()
        .describe("More DNS names or IPv4 addresses for the HTTP certificate, such as a load balancer's."),
    })
    .prefault({})
    .describe("What the operator issues. Each is replaced when a third of its lifetime is left."),
});

const settingValue = z.union([z.string(), z.number(), z.boolean(), z.array(z.string())], {
  error: "must be text, a number, a boolean or a list of text, under the setting's whole dotted name",
});

export const searchClusterSpec = z.object({
  version: z
    .string()
    .regex(/^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}(@sha256:[0-9a-f]{64})?$/)
    .optional()
    .describe("The image tag. If omitted it is pinned at creation to the operator's, and never follows the operator."),
  masters: masters.prefault({}).describe("The nodes that keep the cluster's state, each with a member of etcd."),
  data: z
    .object({
      hot: dataTier
        .extend({ replicas: dataTier.shape.replicas.min(1).describe("A node is drained before it is removed.") })
        .describe("Where new indices start."),
      warm: dataTier.extend({ archiveCache }).optional().describe("Nodes with box_type warm, which compress harder."),
    })
    .describe("The nodes that hold shards."),
  coordinators: coordinators.prefault({}).describe("The nodes that serve HTTP."),
  placement: placement.prefault({}).describe("Where pods and copies of shards go."),
  security: security.prefault({}).describe("Certificates and the admin password."),
  config: config.describe("Node settings for every tier, as text or whole numbers. A change restarts the pods."),
  settings: z
    .record(z.string(), settingValue)
    .optional()
    .describe("Persistent cluster settings by their dotted names, applied without a restart."),
  ...snapshotFields,
  wordLists,
  rollout: z
    .object({ paused: z.boolean().default(false).describe("Restarts no more pods. All else goes on.") })
    .prefault({})
    .describe("How a new version or configuration reaches the pods."),
  paused: z.boolean().default(false).describe("The operator reports status, and leaves the cluster as it is."),
  volumesOnDelete: z
    .enum(["Retain", "Delete"])
    .default("Retain")
    .describe("What deleting this resource does to its volumes, its password and its certificate authority."),
});

export type SearchClusterSpec = z.output<typeof searchClusterSpec>;
export type SearchClusterStatus = z.output<typeof searchClusterStatus>;
export type SearchCluster = CustomResource<SearchClusterSpec, SearchClusterStatus>;

export const SEARCH_CLUSTER: ResourceKind<SearchClusterSpec, SearchClusterStatus> = {
  kind: "SearchCluster",
  plural: "searchclusters",
  shortNames: ["trawl"],
  description: "A Trawl cluster: masters, hot and warm data nodes, and coordinators.",
  spec: searchClusterSpec,
  status: searchClusterStatus,
  rules: [
    // A pod's revision label is its StatefulSet's name and 11 more characters, and a label holds 63.
    { rule: "size(self.metadata.name) <= 40", message: "metadata.name must have at most 40 characters" },
    {
      rule: "self.metadata.name.matches('^[a-z][-a-z0-9]*$')",
      message: "metadata.name must start with a letter and have no dots, as it names a Service",
    },
    {
      rule: `!self.metadata.name.matches('-(${TIERS.join("|")})$')`,
      message: `metadata.name must not end in -${TIERS.join(", -")}, as another cluster's Services do`,
    },
  ],
  columns: [
    { name: "Health", type: "string", jsonPath: ".status.health" },
    { name: "Nodes", type: "string", jsonPath: ".status.nodes" },
    { name: "Version", type: "string", jsonPath: ".status.version" },
    { name: "Phase", type: "string", jsonPath: ".status.phase" },
    { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
    { name: "Message", type: "string", jsonPath: '.status.conditions[?(@.type=="Progressing")].message', priority: 1 },
  ],
};

export interface TierSpec extends Pick<SearchClusterSpec["coordinators"], "replicas" | "config" | "podTemplate"> {
  readonly resources: Resources;
  /** Coordinators have none. */
  readonly storage?: Storage;
}

/** Nothing for a warm tier that the spec leaves out. */
export function tierSpec(spec: SearchClusterSpec, tier: TierName): TierSpec | undefined {
  return { master: spec.masters, hot: spec.data.hot, warm: spec.data.warm, coordinator: spec.coordinators }[tier];
}
