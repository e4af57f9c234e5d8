import type { IndexAnalysis } from "../analysis/analyzer.js";
import { illegalArgument, TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { isObjectType, joinPath, membersOf, typeOf } from "./definition/definitions.js";
import type { DYNAMIC_MODES } from "./definition/merge-object.js";
import { mapperError } from "./mapping-errors.js";
import type { MappingSettings } from "./mapping-settings.js";
import type { ObjectType } from "./mapping.js";
import { ParsedDocument } from "./parsed-document.js";
import { sourceValue, type FieldKind, type FieldMapper, type SourceValue } from "./types/field-kind.js";
import { FIELD_KINDS } from "./types/field-kinds.js";

export interface ObjectNode extends ObjectType {
  readonly kind: "object";
  readonly name: string;
  readonly parent: ObjectNode | undefined;
  /** The root's is 1. */
  readonly depth: number;
  readonly dynamic: (typeof DYNAMIC_MODES)[number];
  readonly enabled: boolean;
  /** If not, its children are all fields, and their names may have dots. Labels' names may have them anyway. */
  readonly subobjects: boolean;
  readonly includeInParent: boolean;
  readonly includeInRoot: boolean;
  readonly children: Map<string, MappingNode>;
}

/** A field or a multi-field, with what its definition says about unusual values. All have the same shape. */
export interface Target extends FieldMapper {
  readonly takes: FieldKind["takes"];
  readonly ignoreMalformed: boolean;
  readonly nullValue: SourceValue | undefined;
  /** If not, its values are checked and then dropped. */
  readonly isIndexed: boolean;
}

export interface LeafNode {
  readonly kind: "leaf";
  readonly name: string;
  readonly path: string;
  readonly takes: FieldKind["takes"];
  /** The field itself, then its multi-fields. */
  readonly targets: readonly Target[];
  readonly copyTo: readonly string[];
  /** The definition of a `constant_keyword` that waits for a document to give it a value. */
  readonly unsettled: JsonObject | undefined;
}

export interface AliasNode {
  readonly kind: "alias";
  readonly name: string;
  readonly path: string;
  readonly nestedPath: string | undefined;
  readonly target: string;
}

export type MappingNode = ObjectNode | LeafNode | AliasNode;

export interface TreeContext {
  readonly analysis: IndexAnalysis;
  readonly settings: MappingSettings;
  /** For each field, those that `copy_to` it. */
  readonly copiedFrom: ReadonlyMap<string, readonly string[]>;
}

/** The `nested` object whose documents hold an object's fields. */
export function scopeOf(object: ObjectNode): string | undefined {
  return object.nested ? object.path : object.nestedPath;
}

export function buildObject(
  parent: ObjectNode | undefined,
  name: string,
  definition: JsonObject,
  context: TreeContext,
): ObjectNode {
  const path = joinPath(parent?.path ?? "", name);
  const depth = (parent?.depth ?? 0) + 1;
  const { maxDepth } = context.settings;
  if (depth > maxDepth) {
    throw illegalArgument(`Limit of mapping depth [${maxDepth}] has been exceeded due to object field [${path}]`);
  }
  const object: ObjectNode = {
    kind: "object",
    name,
    path,
    parent,
    depth,
    nested: definition.type === "nested",
    nestedPath: parent && scopeOf(parent),
    dynamic: (definition.dynamic as ObjectNode["dynamic"] | undefined) ?? parent?.dynamic ?? "true",
    enabled: definition.enabled !== false,
    subobjects: definition.subobjects !== false,
    includeInParent: definition.include_in_parent === true,
    includeInRoot: definition.include_in_root === true,
    children: new Map(),
  };
  for (const [childName, child] of membersOf(definition, "properties")) {
    object.children.set(childName, buildNode(object, childName, child, context));
  }
  return object;
}

/** `definition` is in normal form. */
export function buildNode(parent: ObjectNode, name: string, definition: JsonObject, context: TreeContext): MappingNode {
  const { maxNameLength } = context.settings;
  if (name.length > maxNameLength) {
    throw illegalArgument(`Field name [${name}] is longer than the limit of [${maxNameLength}] characters`);
  }
  const type = typeOf(definition);
  if (isObjectType(type)) return buildObject(parent, name, definition, context);
  const path = joinPath(parent.path, name);
  const nestedPath = scopeOf(parent);
  if (type === "alias") return { kind: "alias", name, path, nestedPath, target: definition.path as string };

  const sourcePaths = [path, ...(context.copiedFrom.get(path) ?? [])];
  const targets: Target[] = [];
  const add = (fieldPath: string, field: JsonObject): void => {
    const mapper = buildMapper(field, { path: fieldPath, nestedPath, sourcePaths }, context);
    targets.push(buildTarget(mapper, field, context.settings));
    for (const companion of mapper.companions ?? []) targets.push(buildTarget(companion, field, context.settings));
    for (const [multiName, multiField] of membersOf(field, "fields")) add(`${fieldPath}.${multiName}`, multiField);
  };
  add(path, definition);
  const { takes } = targets[0];
  const copyTo = (definition.copy_to as string[] | undefined) ?? [];
  const unsettled = type === "constant_keyword" && definition.value === undefined ? definition : undefined;
  return { kind: "leaf", name, path, takes, targets, copyTo, unsettled };
}

export function buildMapper(
  definition: JsonObject,
  place: { path: string; nestedPath: string | undefined; sourcePaths: readonly string[] },
  { analysis, settings }: TreeContext,
): FieldMapper {
  const type = typeOf(definition);
  const kind = FIELD_KINDS.get(type);
  if (!kind) throw mapperError(`No handler for type [${type}] declared on field [${place.path}]`);
  const common = {
    ...place,
    type,
    searchable: definition.index !== false || definition.doc_values !== false,
    aggregatable: definition.doc_values !== false,
    stored: definition.store === true,
    meta: definition.meta as JsonObject | undefined,
  };
  return kind.build({ common, definition, analysis, settings });
}

function buildTarget(mapper: FieldMapper, definition: JsonObject, settings: MappingSettings): Target {
  const { type, index } = mapper;
  const nullValue = definition.null_value === undefined ? undefined : sourceValue(definition.null_value);
  if (nullValue) checkNullValue(mapper, nullValue);
  const kind = FIELD_KINDS.get(type.type);
  const mayIgnore = kind?.parameters.ignore_malformed !== undefined;
  const isIndexed = type.searchable;
  return {
    type,
    index,
    takes: kind?.takes,
    plainValues: mapper.plainValues,
    indexAscii: isIndexed ? mapper.indexAscii : undefined,
    indexNumber: isIndexed ? mapper.indexNumber : undefined,
    plain: isIndexed ? mapper.plain : undefined,
    ignoreMalformed: mayIgnore && ((definition.ignore_malformed as boolean | undefined) ?? settings.ignoreMalformed),
    nullValue,
    isIndexed,
  };
}

function checkNullValue({ type, index }: FieldMapper, value: SourceValue): void {
  try {
    index(value, new ParsedDocument());
  } catch (error) {
    if (!(error instanceof TrawlError)) throw error;
    throw mapperError(`Error parsing [null_value] on field [${type.path}]: ${error.message}`, error);
  }
}
