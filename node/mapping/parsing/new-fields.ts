import type { JsonObject } from "../../base/json.js";
import { joinPath, membersJson, membersOf, walkDefinitions, withoutAbsent } from "../definition/definitions.js";
import { tooManyFields } from "../field-table.js";
import { buildNode, type MappingNode, type ObjectNode } from "../mapping-tree.js";
import type { DynamicRules } from "./dynamic-rules.js";

interface Addition {
  readonly definition: JsonObject;
  readonly children: Map<string, Addition>;
  /** The field that shares this object's name. */
  value?: JsonObject;
}

/**
 * The fields that one document adds to a mapping. They are built at once, so that the rest of the document is checked
 * against them, and a document that fails adds nothing.
 */
export class NewFields {
  readonly #nodes = new Map<string, MappingNode>();
  readonly #besideObjects = new Map<ObjectNode, MappingNode>();
  readonly #root: Addition = { definition: {}, children: new Map() };
  #count = 0;

  constructor(readonly rules: DynamicRules) {}

  get(parent: ObjectNode, name: string): MappingNode | undefined {
    return this.#nodes.get(joinPath(parent.path, name));
  }

  paths(): Iterable<string> {
    return this.#nodes.keys();
  }

  beside(object: ObjectNode): MappingNode | undefined {
    return this.#besideObjects.get(object);
  }

  hasRoomFor(definition: JsonObject): boolean {
    const { context, mappedFields } = this.rules;
    return mappedFields + this.#count + fieldsIn(definition) <= context.settings.maxFields;
  }

  add(parent: ObjectNode, name: string, definition: JsonObject): MappingNode {
    const node = this.#build(parent, name, definition);
    this.#nodes.set(node.path, node);
    this.#additionFor(parent).children.set(name, additionOf(definition));
    return node;
  }

  /** Adds a field under the name of an object, whose own fields take precedence over its multi-fields. */
  addBeside(object: ObjectNode, definition: JsonObject): MappingNode {
    const free = membersOf(definition, "fields").filter(
      ([name]) => !object.children.has(name) && !this.get(object, name),
    );
    const value = withoutAbsent({ ...definition, fields: membersJson(new Map(free)) });
    const node = this.#build(object.parent!, object.name, value);
    this.#besideObjects.set(object, node);
    this.#additionFor(object).value = value;
    return node;
  }

  /** Gives a field that is already mapped a fuller definition. */
  redefine(parent: ObjectNode, name: string, definition: JsonObject): void {
    this.#additionFor(parent).children.set(name, additionOf(definition));
  }

  #build(parent: ObjectNode, name: string, definition: JsonObject): MappingNode {
    const { context } = this.rules;
    if (!this.hasRoomFor(definition)) throw tooManyFields(context.settings.maxFields);
    this.#count += fieldsIn(definition);
    return buildNode(parent, name, definition, context);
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

function fieldsIn(definition: JsonObject): number {
  return 1 + [...walkDefinitions(definition)].length;
}

function additionOf(definition: JsonObject): Addition {
  return {
    definition,
    children: new Map(membersOf(definition, "properties").map(([name, child]) => [name, additionOf(child)])),
  };
}

function additionJson({ definition, children }: Addition): JsonObject {
  if (children.size === 0) return definition;
  const members = [...children].flatMap(([name, child]): [string, JsonObject][] => {
    if (!child.value) return [[name, additionJson(child)]];
    const inner = membersOf(additionJson(child), "properties");
    return [[name, child.value], ...inner.map(([key, member]): [string, JsonObject] => [`${name}.${key}`, member])];
  });
  return { ...definition, properties: Object.fromEntries(members) };
}
