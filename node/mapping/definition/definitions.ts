/** Reading a mapping in its normal form, which is the one that `GET _mapping` shows. */
import type { JsonObject } from "../../base/json.js";
import { mapperError } from "../mapping-errors.js";

/** The names that the root of a mapping or of a document may not use. */
export const METADATA_FIELDS: ReadonlySet<string> = new Set([
  "_id",
  "_index",
  "_routing",
  "_source",
  "_version",
  "_seq_no",
  "_primary_term",
  "_ignored",
  "_field_names",
  "_nested_path",
  "_doc_count",
  "_tier",
  "_tsid",
]);

/** Bounds recursion over a mapping, whatever `index.mapping.depth.limit` says. */
export const MAX_DEFINITION_DEPTH = 256;

export function typeOf(definition: JsonObject): string {
  return (definition.type as string | undefined) ?? "object";
}

export function isObjectType(type: string): boolean {
  return type === "object" || type === "nested";
}

/** An object's `properties`, or a field's multi-`fields`. */
export function membersOf(definition: JsonObject | undefined, key: "properties" | "fields"): [string, JsonObject][] {
  return Object.entries((definition?.[key] ?? {}) as Record<string, JsonObject>);
}

/** The value of `properties` or `fields`: sorted by name, and absent if empty. */
export function membersJson(members: ReadonlyMap<string, JsonObject>): JsonObject | undefined {
  return members.size === 0 ? undefined : Object.fromEntries([...members].sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function withoutAbsent(definition: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(definition).filter(([, value]) => value !== undefined));
}

export function joinPath(parent: string, name: string): string {
  return parent === "" ? name : `${parent}.${name}`;
}

export function checkDefinitionDepth(path: string): void {
  if (path.split(".", MAX_DEFINITION_DEPTH + 1).length <= MAX_DEFINITION_DEPTH) return;
  throw mapperError(`Limit of mapping depth [${MAX_DEFINITION_DEPTH}] has been exceeded`);
}

/** What is wrong with a field's name, if anything. Where dots separate objects, each part is a name. */
export function nameProblem(name: string, subobjects: boolean): string | undefined {
  if (name === "") return "field name cannot be an empty string";
  const parts = subobjects ? name.split(".") : [name];
  if (parts.includes("")) return `field name cannot start or end with a dot, or have two in a row: ['${name}']`;
  return parts.some((part) => part.trim() === "")
    ? `field name cannot contain only whitespace: ['${name}']`
    : undefined;
}

/** Every object, field, multi-field and alias with its full path. Parents come before their children. */
export function* walkDefinitions(
  parent: JsonObject,
  parentPath = "",
): Generator<[path: string, definition: JsonObject, parentPath: string]> {
  for (const [name, definition] of membersOf(parent, isObjectType(typeOf(parent)) ? "properties" : "fields")) {
    const path = joinPath(parentPath, name);
    yield [path, definition, parentPath];
    yield* walkDefinitions(definition, path);
  }
}
