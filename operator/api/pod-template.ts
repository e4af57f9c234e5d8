/** The escape hatch of a tier. Only the fields that a rule must see have a schema; the rest pass through. */
import { z } from "zod";
import { rules, type Rule } from "./resource-kind.js";

export const NODE_CONTAINER = "trawl";
export const ETCD_CONTAINER = "etcd";
export const DATA_PATH = "/var/lib/trawl";
export const FILES_PATH = "/etc/trawl";

const OWN_VOLUMES = ["data", "trawl-transport", "trawl-http", "trawl-admin", "trawl-zone"];
const OWN_VARIABLES = ["POD_NAME", "POD_IP", "NODE_NAME"];
const OWN_POD_FIELDS = ["hostname", "subdomain", "hostNetwork"];

const name = z.string().max(63);
const named = z.looseObject({ name });

const texts = z
  .record(z.string(), z.string())
  .meta({
    maxProperties: 64,
    ...rules({
      rule: "self.all(key, !key.startsWith('trawl.dev/'))",
      message: "keys under trawl.dev/ are the operator's",
    }),
  })
  .optional();

function ownContainerRule(field: string, condition: string, message: string): Rule {
  const rule = `!(self.name in ['${NODE_CONTAINER}', '${ETCD_CONTAINER}']) || !has(self.${field})`;
  return { rule: condition ? `${rule} || ${condition}` : rule, message, fieldPath: `.${field}` };
}

const container = z
  .looseObject({
    name,
    image: z.string().optional(),
    command: z.array(z.string()).optional(),
    args: z.array(z.string()).optional(),
    env: z
      .array(z.looseObject({ name: z.string().max(253) }))
      .max(128)
      .optional(),
    volumeMounts: z
      .array(z.looseObject({ name, mountPath: z.string().max(512) }))
      .max(32)
      .optional(),
  })
  .meta(
    rules(
      ownContainerRule("image", "", "the image of trawl and etcd comes from spec.version"),
      ownContainerRule("command", "", "the command of trawl and etcd is the operator's"),
      ownContainerRule("args", "", "the arguments of trawl and etcd are the operator's: put settings in config"),
      ownContainerRule(
        "env",
        `self.env.all(each, !each.name.startsWith('ETCD_') && !(each.name in ${JSON.stringify(OWN_VARIABLES)}))`,
        `${OWN_VARIABLES.join(", ")} and ETCD_* are the operator's`,
      ),
      ownContainerRule(
        "volumeMounts",
        `self.volumeMounts.all(each, !each.mountPath.matches('^(${DATA_PATH}|${FILES_PATH})(/|$)'))`,
        `nothing may be mounted at or under ${DATA_PATH} or ${FILES_PATH}`,
      ),
    ),
  );

const podSpec = z
  .looseObject({
    containers: z.array(container).max(16).optional(),
    volumes: z
      .array(
        named.meta(
          rules({
            rule: `!(self.name in ${JSON.stringify(OWN_VOLUMES)})`,
            message: `the volumes ${OWN_VOLUMES.join(", ")} are the operator's`,
            fieldPath: ".name",
          }),
        ),
      )
      .max(64)
      .optional(),
    hostname: z.string().optional(),
    subdomain: z.string().optional(),
    hostNetwork: z.boolean().optional(),
  })
  .meta(
    rules(
      ...OWN_POD_FIELDS.map((field) => ({
        rule: `!has(self.${field})`,
        message: "a pod's name and address are the operator's",
        fieldPath: `.${field}`,
      })),
    ),
  );

export const podTemplate = z
  .object({ metadata: z.object({ labels: texts, annotations: texts }).optional(), spec: podSpec.optional() })
  .describe(
    "Merged into the pods last. Containers, variables and volumes match by name, and mounts by path. A change restarts the pods.",
  );

export type PodTemplatePatch = z.output<typeof podTemplate>;
