import type { JsonObject } from "../base/json.js";
import { isObjectType, typeOf, walkDefinitions } from "./definition/definitions.js";
import { parametersOf } from "./definition/merge-field.js";
import { mergeRuntimeFields } from "./definition/runtime-fields.js";
import { shingleFieldNames } from "./types/search-as-you-type.js";

/** What a mapping declares about a field or an object, as `_field_caps` reports it. */
export interface FieldCapability {
  readonly path: string;
  /** Its type, or the better known one that it behaves like. */
  readonly family: string;
  readonly searchable: boolean;
  readonly aggregatable: boolean;
  readonly meta?: JsonObject;
  readonly isDimension?: boolean;
  readonly metricKind?: string;
  /** The object that holds it, unless that is the root. */
  readonly parent?: FieldCapability;
  readonly isObject: boolean;
  readonly isMetadata: boolean;
  readonly isMultiField: boolean;
}

const FAMILIES = new Map([
  ["wildcard", "keyword"],
  ["constant_keyword", "keyword"],
  ["match_only_text", "text"],
  ["token_count", "integer"],
]);

const UNSEARCHABLE = ["binary", "histogram", "rank_features"];
/** They have doc values, and no parameter that says so. */
const ALWAYS_AGGREGATABLE = ["constant_keyword", "version", "histogram", "aggregate_metric_double"];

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
export function listCapabilities(mapping: JsonObject, runtimeMappings?: JsonObject): FieldCapability[] {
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
      searchable: !isObject && !UNSEARCHABLE.includes(type) && definition.index !== false,
      aggregatable:
        ALWAYS_AGGREGATABLE.includes(type) || (definition.doc_values ?? parameters?.doc_values?.default) === true,
      meta: definition.meta as JsonObject | undefined,
      isDimension: definition.time_series_dimension as boolean | undefined,
      metricKind: definition.time_series_metric as string | undefined,
      parent: isMultiField ? owner.parent : owner,
      isObject,
      isMetadata: false,
      isMultiField,
    });
    for (const name of declared.type === "search_as_you_type" ? shingleFieldNames(declared) : []) {
      byPath.set(`${path}.${name}`, { ...byPath.get(path)!, path: `${path}.${name}`, isMultiField: true });
    }
  }
  for (const [path, { type, meta }] of Object.entries(mergeRuntimeFields(mapping.runtime, runtimeMappings) ?? {})) {
    byPath.set(path, {
      ...metadata(path, true, true),
      family: type,
      meta: meta as JsonObject | undefined,
      isMetadata: false,
    });
  }
  return [...METADATA, ...byPath.values()];
}
