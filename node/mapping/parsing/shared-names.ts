import { areLabels } from "../definition/labels.js";
import { joinPath } from "../definition/definitions.js";
import type { MappingNode, ObjectNode } from "../mapping-tree.js";
import type { NewFields } from "./new-fields.js";

/** Whether `node`'s name may be both a field's and the start of other fields' names, such as that of `newName`. */
export function mayShareName(
  parent: ObjectNode,
  node: MappingNode,
  newName: string,
  newFields: NewFields | undefined,
): boolean {
  if (node.kind === "alias" || (node.kind === "leaf" ? node.takes !== undefined : node.nested)) return false;
  if (areLabels(parent.path, [joinPath(parent.path, newName)])) return true;
  const known = [...pathsWithin(parent), ...(newFields?.paths() ?? [])];
  const below = known.filter((path) => path.startsWith(`${node.path}.`));
  return areLabels(parent.path, below);
}

function* pathsWithin(object: ObjectNode): Generator<string> {
  for (const node of object.children.values()) {
    yield node.path;
    if (node.kind === "object") yield* pathsWithin(node);
  }
}
