import type { JsonObject } from "../base/json.js";
import { isObjectType, typeOf, walkDefinitions } from "./definition/definitions.js";
import { parametersOf } from "./definition/merge-field.js";

/** What a mapping declares about a field or an object, as `_field_caps` reports it. */
export interface FieldCapability {
  readonly path: string;
  /** Its type, or the better known one that it behaves like. */
  readonly family: string;
  readonly searchable: boolean;
  readonly aggregatable: boolean;
  readonly meta?: JsonObject;
  /** The object that holds it, unless that is the root. */
  readonly parent?: FieldCapability;
  readonly isObject: boolean;
  readonly isMetadata: boolean;
  readonly isMultiField: boolean;
}

const FAMILIES = new Map([
  ["wildcard", "keyword"],
  ["match_only_text", "text"],
  ["token_count", "integer"],
]);

const METADATA = [
  metadata("_id", true, false),
  metadata("_index", true, false),
  metadata("_routing", true, false),
  metadata("_ignored", true, true),
  metadata("_seq_no", true, true),
  metadata("_source", false, false),
  metadata("_version", false, false),
];

function metadata(path: string, searchable: boolean, aggregatable: boolean): FieldCapability {
  return { path, family: path, searchable, aggregatable, isObject: false, isMetadata: true, isMultiField: false };
}

/** `mapping` is in normal form. Nothing is compiled, so this is cheap enough for the main thread. */
export function listCapabilities(mapping: JsonObject): FieldCapability[] {
  const members = [...walkDefinitions(mapping)];
  const definitions = new Map(members.map(([path, definition]) => [path, definition]));
  const byPath = new Map<string, FieldCapability>();
  for (const [path, declared, ownerPath] of members) {
    const definition = declared.type === "alias" ? (definitions.get(declared.path as string) ?? declared) : declared;
    const type = typeOf(definition);
    const isObject = isObjectType(type);
    const parameters = parametersOf(type);
    const owner = byPath.get(ownerPath);
    const isMultiField = owner?.isObject === false;
    byPath.set(path, {
      path,
      family: FAMILIES.get(type) ?? type,
      searchable: !isObject && type !== "binary" && definition.index !== false,
      aggregatable: (definition.doc_values ?? parameters?.doc_values?.default) === true,
      meta: definition.meta as JsonObject | undefined,
      parent: isMultiField ? owner.parent : owner,
      isObject,
      isMetadata: false,
      isMultiField,
    });
  }
  return [...METADATA, ...byPath.values()];
}
