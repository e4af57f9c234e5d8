import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isObject, type Json, type JsonObject } from "../../base/json.js";
import type { KeywordFieldType } from "../field-type.js";
import { asWritten } from "./column-mappers.js";
import type { FieldKind } from "./field-kind.js";
import { checkTermLength, keyword } from "./keyword.js";
import { COMMON_PARAMETERS, flag, updatable, type Parameter } from "./parameters.js";

/** The keyword field in which a parent of one type, and each of its children, has the parent's id. */
export function joinKeyField(path: string, parentType: string): string {
  return `${path}#${parentType}`;
}

function parentsByChild(relations: Json | undefined): Map<string, string> {
  const fields = new JsonFields(relations ?? {}, "relations");
  const parentOf = new Map<string, string>();
  for (const parent of Object.keys(fields.source)) {
    for (const child of fields.strings(parent) ?? []) {
      if (parentOf.has(child)) throw illegalArgument(`[${child}] cannot have multiple parents`);
      parentOf.set(child, parent);
    }
  }
  return parentOf;
}

const RELATIONS: Parameter = {
  read(fields, name): JsonObject | undefined {
    const relations = fields.object(name);
    parentsByChild(relations);
    return relations;
  },
  // Documents that were indexed under a type lack the ids for any role that it might gain.
  mayChange(from, to) {
    const [before, after] = [parentsByChild(from), parentsByChild(to)];
    const parents = new Set(before.values());
    const keepsRoles = ([child, parent]: [string, string]): boolean =>
      before.has(child) || (!parents.has(child) && (parents.has(parent) || !before.has(parent)));
    return [...before].every(([child, parent]) => after.get(child) === parent) && [...after].every(keepsRoles);
  },
};

/** Relates documents of one shard as parents and children. Its own value is the document's type. */
export const join: FieldKind = {
  parameters: { meta: COMMON_PARAMETERS.meta, eager_global_ordinals: updatable(flag(true)), relations: RELATIONS },
  takes: "objects",
  build(context) {
    const { common, definition } = context;
    const { path } = common;
    if (common.nestedPath !== undefined)
      throw illegalArgument(`join field [${path}] cannot be added inside a nested object`);
    const parentOf = parentsByChild(definition.relations);
    const names = keyword.build({ ...context, definition: {} }).type as KeywordFieldType;
    const type: KeywordFieldType = { ...names, parentOf, presenter: asWritten(common) };
    const keyFields = new Map(
      Array.from(parentOf.values(), (parent) => {
        const own = { ...common, path: joinKeyField(path, parent), sourcePaths: [] };
        return [parent, keyword.build({ ...context, common: own, definition: {} }).type];
      }),
    );
    return {
      type,
      companions: Array.from(keyFields.values(), (keyField) => ({ type: keyField, index: () => true })),
      index({ json }, into) {
        const value = new JsonFields(isObject(json) ? json : { name: json }, path, illegalArgument);
        const [name, parentId] = [value.string("name") ?? value.missing("name"), value.string("parent")];
        value.finish();
        const parent = parentOf.get(name);
        if (parent === undefined && !keyFields.has(name))
          throw illegalArgument(`unknown join name [${name}] for field [${path}]`);
        if (into.fields.slice(0, into.length).includes(type)) {
          throw illegalArgument(`join field [${path}] takes only one value`);
        }
        if (parent !== undefined) {
          if (parentId === undefined) throw illegalArgument(`[parent] is missing for join field [${path}]`);
          if (into.routing === undefined) throw illegalArgument(`[routing] is missing for join field [${path}]`);
          into.addKeyword(keyFields.get(parent)!, checkTermLength(parentId, path));
        }
        if (keyFields.has(name)) into.addKeyword(keyFields.get(name)!, into.id);
        into.addKeyword(type, name);
        return true;
      },
    };
  },
};
