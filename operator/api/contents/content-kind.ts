/** What the resources share that declare something inside a cluster, such as an index or a user. */
import { z } from "zod";
import { conditions, rules, type CustomResource, type PrinterColumn, type ResourceKind } from "../resource-kind.js";
import { objectName } from "../tier.js";

const immutable = rules({ rule: "self == oldSelf", message: "cannot be changed" });

/** It goes into the paths of requests, so it can be no wildcard, list or `..`. */
export const plainName = z
  .string()
  .max(200)
  .regex(/^[.]?[A-Za-z0-9][-A-Za-z0-9_.@+]*$/);

/** Passed on as it is, for the cluster to check. */
export const json = z.looseObject({});

export const names = z.array(z.string().min(1).max(255)).max(256);

export const cluster = objectName.meta(immutable).describe("The SearchCluster, in this resource's namespace.");

export interface ContentSpec {
  readonly cluster: string;
  readonly name?: string;
  readonly onDrift?: "Correct" | "Report";
  readonly onDelete?: "Retain" | "Delete";
}

const common = z.object({
  cluster,
  name: plainName.meta(immutable).optional().describe("Its name in the cluster, if not metadata.name."),
  onDrift: z
    .enum(["Correct", "Report"])
    .default("Correct")
    .describe("What happens after a change through the API. A new spec is applied either way."),
  onDelete: z.enum(["Retain", "Delete"]).default("Delete").describe("What deleting this resource does in the cluster."),
});

export function contentSpec<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<z.util.Extend<typeof common.shape, Shape>> {
  return common.extend(shape) as z.ZodObject<z.util.Extend<typeof common.shape, Shape>>;
}

export const contentStatus = z
  .object({
    observedGeneration: z.int().describe("The generation of the spec that this status is about."),
    phase: z.string().describe("Ready, or in one word why not."),
    appliedGeneration: z.int().describe("The last generation that the cluster was found to match."),
    clusterId: z.string().describe("The UUID of the cluster in which this resource holds its name."),
    lastDrift: z
      .object({ time: z.string().meta({ format: "date-time" }), message: z.string() })
      .describe("When a change through the API was last corrected, and what differed."),
    rewritten: z.string().describe("A digest of what the cluster stores in other words than the spec's."),
    conditions: conditions.describe("Ready, and Drifted."),
  })
  .partial();

export type ContentStatus = z.output<typeof contentStatus>;
export type Content<Spec = ContentSpec, Status = ContentStatus> = CustomResource<Spec, Status>;

export function nameInCluster({ spec, metadata }: Content): string {
  return spec.name ?? metadata.name;
}

type Definition<Spec, Status> = Omit<ResourceKind<Spec, Status>, "rules" | "columns" | "shortNames"> & {
  readonly columns?: readonly PrinterColumn[];
};

export function contentKind<Spec extends ContentSpec, Status extends ContentStatus>(
  definition: Definition<Spec, Status>,
): ResourceKind<Spec, Status> {
  const ready = '.status.conditions[?(@.type=="Ready")]';
  const nameRule = {
    rule: "has(self.spec.name) == has(oldSelf.spec.name)",
    message: "spec.name cannot be added or removed",
  };
  const isNamed = definition.spec instanceof z.ZodObject && "name" in definition.spec.shape;
  return {
    ...definition,
    shortNames: [],
    rules: isNamed ? [nameRule] : [],
    columns: [
      { name: "Cluster", type: "string", jsonPath: ".spec.cluster" },
      { name: "Phase", type: "string", jsonPath: ".status.phase" },
      ...(definition.columns ?? []),
      { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
      { name: "Message", type: "string", jsonPath: `${ready}.message`, priority: 1 },
    ],
  };
}
