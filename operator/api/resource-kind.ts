/** What every custom resource has: a schema, from which its CRD, its reference page and its types are made. */
import { z } from "zod";
import type { KubernetesObject } from "./kubernetes.js";

export const GROUP = "trawl.dev";
export const VERSION = "v1alpha1";
export const API_VERSION = `${GROUP}/${VERSION}`;

/** A CEL rule, which the API server checks at `kubectl apply`. */
export interface Rule {
  readonly rule: string;
  readonly message: string;
  readonly messageExpression?: string;
  readonly fieldPath?: string;
}

export interface PrinterColumn {
  readonly name: string;
  readonly type: "string" | "integer" | "date";
  readonly jsonPath: string;
  /** With 1, only `-o wide` shows it. */
  readonly priority?: 1;
}

export interface ResourceKind<Spec = unknown, Status = unknown> {
  readonly kind: string;
  readonly plural: string;
  readonly shortNames: readonly string[];
  readonly description: string;
  readonly spec: z.ZodType<Spec>;
  readonly status: z.ZodType<Status>;
  /** Rules on the whole object, which alone can see its name. */
  readonly rules: readonly Rule[];
  readonly columns: readonly PrinterColumn[];
}

export interface CustomResource<Spec, Status> extends KubernetesObject {
  readonly metadata: KubernetesObject["metadata"] & { readonly namespace: string; readonly uid: string };
  readonly spec: Spec;
  readonly status?: Status;
}

/** For a schema's `meta`. */
export function rules(...list: Rule[]): { "x-kubernetes-validations": Rule[] } {
  return { "x-kubernetes-validations": list };
}

export const conditions = z
  .array(
    z.object({
      type: z.string(),
      status: z.enum(["True", "False", "Unknown"]),
      reason: z.string(),
      message: z.string(),
      lastTransitionTime: z.string().meta({ format: "date-time" }),
      observedGeneration: z.int().optional(),
    }),
  )
  .meta({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"] });

export type Condition = z.output<typeof conditions>[number];

/** Applies the defaults. `problem` names each field that the CRD let through, but that has no meaning. */
export function parseResource<Spec, Status>(
  kind: ResourceKind<Spec, Status>,
  object: KubernetesObject & { readonly spec?: unknown },
): { readonly resource: CustomResource<Spec, Status> } | { readonly problem: string } {
  const spec = kind.spec.safeParse(object.spec);
  if (spec.success) return { resource: { ...object, spec: spec.data } as CustomResource<Spec, Status> };
  const problems = spec.error.issues.map(({ path, message }) => `${z.core.toDotPath(["spec", ...path])}: ${message}`);
  return { problem: problems.join("; ") };
}
