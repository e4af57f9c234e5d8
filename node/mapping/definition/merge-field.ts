import { isDeepStrictEqual } from "node:util";
import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isObject, stringifyJson, type Json, type JsonObject } from "../../base/json.js";
import { mapperError } from "../mapping-errors.js";
import { FIELD_KINDS } from "../types/field-kinds.js";
import type { Parameter, Parameters } from "../types/parameters.js";
import {
  checkDefinitionDepth,
  isObjectType,
  membersJson,
  membersOf,
  nameProblem,
  withoutAbsent,
} from "./definitions.js";

const ALIAS_PARAMETERS: Parameters = {
  path: { read: (fields, name) => fields.string(name) ?? fields.missing(name), mayChange: () => true },
};

export function parametersOf(type: string): Parameters | undefined {
  return type === "alias" ? ALIAS_PARAMETERS : FIELD_KINDS.get(type)?.parameters;
}

/** The normal form of a field's definition. It replaces that of `current`, which keeps only its other multi-fields. */
export function mergeField(current: JsonObject | undefined, addition: Json | undefined, path: string): JsonObject {
  const fields = new JsonFields(addition, path, mapperError);
  const type = fields.string("type");
  if (type === undefined) throw mapperError(`No type specified for field [${path}]`);
  const parameters = parametersOf(type);
  if (!parameters) throw mapperError(`No handler for type [${type}] declared on field [${path}]`);
  if (current && current.type !== type) {
    throw illegalArgument(`mapper [${path}] cannot be changed from type [${current.type as string}] to [${type}]`);
  }
  const isKnown = (key: string): boolean =>
    key === "type" || (key === "fields" && type !== "alias") || Object.hasOwn(parameters, key);
  const unknown = Object.keys(fields.source).find((key) => !isKnown(key));
  if (unknown !== undefined) throw mapperError(`unknown parameter [${unknown}] on mapper [${path}] of type [${type}]`);

  const merged: Record<string, Json | undefined> = { type };
  let conflicts = "";
  for (const [name, parameter] of Object.entries(parameters)) {
    const value = parameter.read(fields, name);
    if (parameter.explicit || value !== parameter.default) merged[name] = value;
    if (current) conflicts += conflict(name, parameter, current[name] ?? parameter.default, value ?? parameter.default);
  }
  if (conflicts) throw illegalArgument(`Mapper for [${path}] conflicts with existing mapper:${conflicts}`);
  merged.fields = mergeMultiFields(current, fields.object("fields") ?? {}, path);
  return withoutAbsent(merged);
}

function conflict(name: string, parameter: Parameter, from: Json | undefined, to: Json | undefined): string {
  if (isDeepStrictEqual(from, to) || parameter.mayChange?.(from, to)) return "";
  const show = (value: Json | undefined): string => (typeof value === "string" ? value : stringifyJson(value ?? null));
  return `\n\tCannot update parameter [${name}] from [${show(from)}] to [${show(to)}]`;
}

function mergeMultiFields(
  current: JsonObject | undefined,
  additions: JsonObject,
  path: string,
): JsonObject | undefined {
  const members = new Map(membersOf(current, "fields"));
  for (const [name, addition] of Object.entries(additions)) {
    checkDefinitionDepth(path);
    const problem = nameProblem(name, false);
    if (problem) throw mapperError(problem);
    if (name.includes("."))
      throw mapperError(`Field name [${name}] which is a multi field of [${path}] cannot contain '.'`);
    const type = isObject(addition) ? addition.type : undefined;
    if (typeof type === "string" && (type === "alias" || isObjectType(type))) {
      throw mapperError(`Type [${type}] cannot be used in multi field`);
    }
    const merged = mergeField(members.get(name), addition, `${path}.${name}`);
    if (merged.copy_to) throw mapperError(`[copy_to] may not be used to copy from a multi-field: [${path}.${name}]`);
    members.set(name, merged);
  }
  return membersJson(members);
}
