/** Tells the kernel that scans plain documents which keys it may follow without `DocumentParser`, and where they lead. */
import { METADATA_FIELDS, nameProblem } from "../definition/definitions.js";
import type { ObjectNode } from "../mapping-tree.js";
import type { PlainObject, PlainRoot } from "../plain-document.js";
import { resolveKey } from "./key-table.js";

export function plainRoot(root: ObjectNode, requiredPath: string | undefined): PlainRoot | undefined {
  const plain = plainObject(root, requiredPath);
  return plain && { ...plain, hasRequiredField: requiredPath !== undefined };
}

function plainObject(object: ObjectNode, requiredPath: string | undefined): PlainObject | undefined {
  if (!object.enabled || object.nested) return undefined;
  return {
    member(name) {
      const node = resolveKey(object, name);
      if (!node) return isIgnored(object, name) ? [] : undefined;
      if (node.kind === "object") return plainObject(node, requiredPath);
      if (node.kind !== "leaf" || node.unsettled || node.copyTo.length > 0) return undefined;
      const targets = node.targets.flatMap(({ type, plain, nullValue }) =>
        plain && !nullValue ? { field: type, rules: plain, isRequired: type.path === requiredPath } : [],
      );
      return targets.length === node.targets.length ? targets : undefined;
    },
  };
}

function isIgnored({ dynamic, subobjects }: ObjectNode, name: string): boolean {
  return dynamic === "false" && !name.includes(".") && !METADATA_FIELDS.has(name) && !nameProblem(name, subobjects);
}
