/** The fields that masters, data nodes and coordinators share. */
import { z } from "zod";
import { podTemplate } from "./pod-template.js";
import { rules } from "./resource-kind.js";

export const TIERS = ["master", "hot", "warm", "coordinator"] as const;
export type TierName = (typeof TIERS)[number];

/** Node settings that the operator gives. One that ends in a dot stands for all that start with it. */
const RESERVED_SETTINGS = [
  "admin.",
  "cluster.found",
  "cluster.name",
  "cluster.routing.allocation.awareness.attributes",
  "cluster.routing.allocation.same_shard.host",
  "discovery.",
  "etcd.client_url",
  "etcd.data_dir",
  "etcd.endpoints",
  "etcd.founders",
  "etcd.listen_host",
  "etcd.peer_url",
  "etcd.pidfile",
  "etcd.snapshots.",
  "http.enabled",
  "http.host",
  "http.port",
  "http.ssl.",
  "management.",
  "network.",
  "node.attr.box_type",
  "node.attr.zone",
  "node.attr_file.",
  "node.data",
  "node.host",
  "node.master",
  "node.name",
  "node.pidfile",
  "node.roles",
  "path.data",
  "security.admin.",
  "transport.",
];

const reserved = RESERVED_SETTINGS.map((name) => name.replaceAll(".", "[.]") + (name.endsWith(".") ? "" : "$"));
const isReserved = `key.matches('^(${reserved.join("|")})')`;

export const config = z
  .record(z.string(), z.union([z.int(), z.string()]))
  .meta({
    maxProperties: 64,
    ...rules(
      {
        rule: `self.all(key, !${isReserved})`,
        message: `the operator sets ${RESERVED_SETTINGS.map((name) => name.replace(/\.$/, ".*")).join(", ")}`,
      },
      { rule: "self.all(key, key.matches('^[A-Za-z0-9_.-]+$'))", message: "a key is a setting's dotted name" },
    ),
  })
  .optional();

function bytes(least: string): z.ZodString {
  return z
    .string()
    .max(20)
    .meta(
      rules({
        rule: `self.matches('^[0-9]+([.][0-9]+)?([kMGTP]|[KMGTP]i)?$') && !quantity(self).isLessThan(quantity('${least}'))`,
        message: `must be a quantity such as 2Gi, and at least ${least}`,
      }),
    );
}

const cpu = z.union([z.int(), z.string()]).meta({
  maxLength: 12,
  ...rules({
    rule: "type(self) == int ? self > 0 : self.matches('^([0-9]+m|[0-9]+([.][0-9]{1,3})?)$') && self.matches('[1-9]')",
    message: 'must be a number of cores above 0, such as 4, "0.5" or 500m',
  }),
});

export interface Resources {
  readonly cpu: string | number;
  readonly memory: string;
}

export function resources(
  defaults: Resources,
  description: string,
): z.ZodPrefault<z.ZodType<Resources, Partial<Resources>>> {
  return z
    .object({
      cpu: cpu.default(defaults.cpu).describe("The request. There is no limit."),
      memory: bytes("256Mi").default(defaults.memory).describe("Both the request and the limit."),
    })
    .prefault({})
    .describe(description);
}

export const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/);

export const volumeSize = bytes("64Mi").describe(
  "Volumes grow in place if their class allows it. Otherwise, and to shrink, they are replaced one at a time.",
);

export const storage = z.object({
  size: volumeSize,
  className: objectName.optional().describe("The StorageClass, if not the default. A change replaces the volumes."),
});

export const dataStorage = storage.extend({
  count: z
    .int()
    .min(1)
    .max(16)
    .meta(rules({ rule: "self == oldSelf", message: "cannot be changed while the tier has pods" }))
    .default(1)
    .describe("How many such volumes each node has. Its shards are spread over them."),
});

export const archiveCache = z
  .object({
    size: bytes("64Mi").describe("The cache fills nine tenths of it."),
    className: objectName.optional().describe("The StorageClass. Without it the Kubernetes node's own disk is used."),
  })
  .optional()
  .describe(
    "A volume for the archive's cache, which lasts as long as its pod. Without it the cache takes 1 GiB of storage.",
  );

export type Storage = z.output<typeof storage> & { readonly count?: number };

export const overrides = {
  config: config.describe("Node settings for this tier. They win over spec.config."),
  podTemplate: podTemplate.optional(),
};
