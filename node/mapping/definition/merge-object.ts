import { illegalArgument, TrawlError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isObject, type Json, type JsonObject } from "../../base/json.js";
import { mapperError } from "../mapping-errors.js";
import { FIELD_KINDS } from "../types/field-kinds.js";
import {
  checkDefinitionDepth,
  isObjectType,
  joinPath,
  membersJson,
  membersOf,
  METADATA_FIELDS,
  nameProblem,
  typeOf,
  withoutAbsent,
} from "./definitions.js";
import { areLabels } from "./labels.js";
import { mergeField } from "./merge-field.js";

/** An `update` may not contradict what is mapped. A later `template` overrides an earlier one. */
export type MergeMode = "update" | "template";

export const DYNAMIC_MODES = ["true", "false", "strict", "strict_allow_templates", "false_allow_templates"] as const;

/** The normal form of a field or an object, merged into what is mapped at `path` so far. */
export function mergeMember(
  current: JsonObject | undefined,
  addition: Json | undefined,
  path: string,
  mode: MergeMode,
): JsonObject {
  const fields = new JsonFields(addition, path, mapperError);
  const type = fields.string("type");
  const addsObject = isObjectType(type ?? "object");
  if (current && addsObject !== isObjectType(typeOf(current))) {
    if (mode === "update") throw illegalArgument(`can't merge a non object mapping [${path}] with an object mapping`);
    current = undefined;
  }
  if (!addsObject) return mergeField(mode === "update" ? current : undefined, addition, path);

  checkDefinitionDepth(path);
  const nested = (type ?? current?.type) === "nested";
  if (current && mode === "update" && nested !== (current.type === "nested")) {
    const [added, mapped] = nested ? ["nested", "non-nested"] : ["non-nested", "nested"];
    throw illegalArgument(`can't merge a ${added} mapping [${path}] with a ${mapped} mapping`);
  }
  const inclusion = (name: string): boolean | undefined =>
    nested ? fixedFlag(name, false, current, fields, mode) : undefined;
  const flags = { include_in_parent: inclusion("include_in_parent"), include_in_root: inclusion("include_in_root") };
  const body = mergeObjectBody(current, fields, path, mode);
  fields.finish();
  return withoutAbsent({ type: nested ? "nested" : body.properties ? undefined : "object", ...flags, ...body });
}

/** The keys that the root has in common with every other object. */
export function mergeObjectBody(
  current: JsonObject | undefined,
  fields: JsonFields,
  path: string,
  mode: MergeMode,
): JsonObject {
  // Sources are kept whole, so this cannot change a result.
  fields.choice("synthetic_source_keep", ["none", "arrays", "all"]);
  const dynamic = fields.choice("dynamic", DYNAMIC_MODES) ?? current?.dynamic;
  const enabled = fixedFlag("enabled", true, current, fields, mode);
  const subobjects = fixedFlag("subobjects", true, current, fields, mode);
  const members = new Map(membersOf(current, "properties"));
  const additions = fields.object("properties") ?? {};
  for (const name of Object.keys(additions)) {
    const problem = nameProblem(name, subobjects !== false);
    if (problem) throw mapperError(problem, illegalArgument(problem));
  }
  const added = subobjects === false ? flattened(additions, path, "") : placeAmong(members, additions, path);
  for (const [name, addition] of added) {
    if (path === "" && METADATA_FIELDS.has(name)) throw mapperError(`Field [${name}] is defined more than once`);
    members.set(name, mergeMember(members.get(name), addition, joinPath(path, name), mode));
  }
  return { dynamic, enabled, subobjects, properties: membersJson(members) };
}

/** A flag that stays as it was first mapped. The result is absent at its default. */
function fixedFlag(
  name: string,
  fallback: boolean,
  current: JsonObject | undefined,
  fields: JsonFields,
  mode: MergeMode,
): boolean | undefined {
  const before = (current?.[name] as boolean | undefined) ?? fallback;
  const value = fields.boolean(name) ?? before;
  if (current && mode === "update" && value !== before) {
    const reason = `the [${name}] parameter can't be updated for the object mapping [${fields.owner}]`;
    throw new TrawlError(400, "mapper_exception", reason);
  }
  return value === fallback ? undefined : value;
}

type Member = [name: string, definition: Json | undefined];

/** Names the additions as `members` will have them. Where labels share a name, its object is first taken apart. */
function placeAmong(members: Map<string, JsonObject>, additions: JsonObject, path: string): Member[] {
  const entries = Object.entries(additions);
  const shared = sharedNames([...members, ...entries], path);
  if (shared.size === 0) return unfolded(additions);
  for (const [name, member] of [...members].filter(([name]) => shared.has(name))) {
    members.delete(name);
    for (const [flatName, field] of flattened({ [name]: member }, path, "")) members.set(flatName, field as JsonObject);
  }
  const pick = (isShared: boolean): JsonObject =>
    Object.fromEntries(entries.filter(([name]) => shared.has(headOf(name)) === isShared));
  return [...unfolded(pick(false)), ...flattened(pick(true), path, "")];
}

function headOf(name: string): string {
  return name.split(".", 1)[0];
}

/** The labels that are fields, and also the start of other fields' names. */
function sharedNames(members: readonly Member[], path: string): Set<string> {
  const isField = ([name, definition]: Member): boolean =>
    !name.includes(".") && isObject(definition) && !isObjectType(typeOf(definition));
  const isPlain = ([, definition]: Member): boolean => {
    const kind = FIELD_KINDS.get(typeOf(definition as JsonObject));
    return kind !== undefined && kind.takes === undefined;
  };
  const fields = new Set(members.filter((member) => isField(member) && isPlain(member)).map(([name]) => name));
  const shared = new Set<string>();
  for (const [name, definition] of members.filter((member) => !isField(member) && fields.has(headOf(member[0])))) {
    if (areLabels(path, [joinPath(path, name), ...namesWithin(definition, name)])) shared.add(headOf(name));
  }
  return shared;
}

function namesWithin(definition: Json | undefined, path: string): string[] {
  checkDefinitionDepth(path);
  if (!isObject(definition) || !isObject(definition.properties)) return [];
  return Object.entries(definition.properties).flatMap(([name, inner]) => [
    name,
    ...namesWithin(inner, `${path}.${name}`),
  ]);
}

/** Turns `a.b` into a property `b` of an object `a`. */
function unfolded(properties: JsonObject): Member[] {
  const members: Member[] = [];
  const inner = new Map<string, Member[]>();
  for (const [name, definition] of Object.entries(properties)) {
    const dot = name.indexOf(".");
    if (dot < 0) {
      members.push([name, definition]);
      continue;
    }
    const head = name.slice(0, dot);
    if (!inner.has(head)) inner.set(head, []);
    inner.get(head)?.push([name.slice(dot + 1), definition]);
  }
  for (const [head, children] of inner) members.push([head, { properties: Object.fromEntries(children) }]);
  return members;
}

/** Turns a property `b` of an object `a` into `a.b`. */
function flattened(properties: JsonObject, path: string, prefix: string): Member[] {
  checkDefinitionDepth(prefix);
  return Object.entries(properties).flatMap(([name, definition]): Member[] => {
    if (!isObject(definition) || !isObjectType(typeOf(definition))) return [[prefix + name, definition]];
    const fields = new JsonFields(definition, joinPath(path, prefix + name), mapperError);
    if (definition.type === "nested" || Object.keys(definition).some((key) => key !== "type" && key !== "properties")) {
      throw mapperError(
        `Object [${fields.owner}] cannot be flattened into [${path || "_doc"}], where dots are part of names`,
      );
    }
    return flattened(fields.object("properties") ?? {}, path, `${prefix}${name}.`);
  });
}
