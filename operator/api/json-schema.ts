/** From a zod schema to the structural subset of OpenAPI that a CRD takes. */
import { z } from "zod";
import type { Rule } from "./resource-kind.js";

export interface Schema {
  readonly type?: string;
  readonly description?: string;
  readonly default?: unknown;
  readonly enum?: readonly string[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly required?: readonly string[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema;
  readonly items?: Schema;
  readonly "x-kubernetes-int-or-string"?: true;
  readonly "x-kubernetes-preserve-unknown-fields"?: true;
  readonly "x-kubernetes-validations"?: readonly Rule[];
}

type Draft = Schema & { readonly anyOf?: readonly Schema[] };

/** What JSON Schema has, and a CRD may not. */
const DROPPED = ["$schema", "anyOf", "propertyNames"];

function defaultOf(schema: Schema): unknown {
  if (!schema.properties || schema.default === undefined) return schema.default;
  // The API server checks a default against the rules as it stands, without filling in its fields.
  const fields = Object.entries(schema.properties).filter(([, field]) => field.default !== undefined);
  return { ...Object.fromEntries(fields.map(([name, field]) => [name, field.default])), ...schema.default };
}

function structural(draft: Draft): Schema {
  const { properties, additionalProperties, items, anyOf } = draft;
  const fields = new Map<string, unknown>(Object.entries(draft).filter(([name]) => !DROPPED.includes(name)));
  const build = (): Schema => Object.fromEntries(fields);
  if (draft.minimum === Number.MIN_SAFE_INTEGER) fields.delete("minimum");
  if (draft.maximum === Number.MAX_SAFE_INTEGER) fields.delete("maximum");
  if (anyOf) {
    const isIntOrString = anyOf.map(({ type }) => type).join() === "integer,string";
    fields.set(isIntOrString ? "x-kubernetes-int-or-string" : "x-kubernetes-preserve-unknown-fields", true);
  }
  if (items) fields.set("items", structural(items));
  if (properties) {
    const each = Object.entries(properties).map(([name, field]) => [name, structural(field)] as const);
    if (each.length > 0) fields.set("properties", Object.fromEntries(each));
    else fields.delete("properties");
    if (fields.delete("additionalProperties")) fields.set("x-kubernetes-preserve-unknown-fields", true);
  } else if (additionalProperties) {
    fields.set("additionalProperties", structural(additionalProperties));
  }
  if (fields.has("default")) fields.set("default", defaultOf(build()));
  return build();
}

export function structuralSchema(schema: z.ZodType): Schema {
  return structural(z.toJSONSchema(schema, { io: "input", target: "openapi-3.0" }) as Draft);
}
