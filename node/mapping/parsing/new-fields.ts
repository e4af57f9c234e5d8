import type { JsonObject } from "../../base/json.js";
import { joinPath, membersOf, walkDefinitions } from "../definition/definitions.js";
import { tooManyFields } from "../field-table.js";
import { buildNode, type MappingNode, type ObjectNode } from "../mapping-tree.js";
import type { DynamicRules } from "./dynamic-rules.js";

interface Addition {
  readonly definition: JsonObject;
  readonly children: Map<string, Addition>;
}

/**
 * The fields that one document adds to a mapping. They are built at once, so that the rest of the document is checked
 * against them, and a document that fails adds nothing.
 */
export class NewFields {
  readonly #nodes = new Map<string, MappingNode>();
  readonly #root: Addition = { definition: {}, children: new Map() };
  #count = 0;

  constructor(readonly rules: DynamicRules) {}

  get(parent: ObjectNode, name: string): MappingNode | undefined {
    return this.#nodes.get(joinPath(parent.path, name));
  }

  add(parent: ObjectNode, name: string, definition: JsonObject): MappingNode {
    const { context, mappedFields } = this.rules;
    this.#count += 1 + [...walkDefinitions(definition)].length;
    if (mappedFields + this.#count > context.settings.maxFields) throw tooManyFields(context.settings.maxFields);
    const node = buildNode(parent, name, definition, context);
    this.#nodes.set(node.path, node);
    this.#additionFor(parent).children.set(name, additionOf(definition));
    return node;
  }

  toJson(): JsonObject {
    return additionJson(this.#root);
  }

  #additionFor(object: ObjectNode): Addition {
    if (!object.parent) return this.#root;
    const { children } = this.#additionFor(object.parent);
    const addition = children.get(object.name) ?? additionOf(object.nested ? { type: "nested" } : {});
    children.set(object.name, addition);
    return addition;
  }
}

function additionOf(definition: JsonObject): Addition {
  return {
    definition,
    children: new Map(membersOf(definition, "properties").map(([name, child]) => [name, additionOf(child)])),
  };
}

function additionJson({ definition, children }: Addition): JsonObject {
  if (children.size === 0) return definition;
  return {
    ...definition,
    properties: Object.fromEntries([...children].map(([name, child]) => [name, additionJson(child)])),
  };
}
