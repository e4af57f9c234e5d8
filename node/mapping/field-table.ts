import { illegalArgument } from "../base/errors.js";
import type { FieldType } from "./field-type.js";
import { mapperError } from "./mapping-errors.js";
import type { MappingSettings } from "./mapping-settings.js";
import { scopeOf, type AliasNode, type LeafNode, type ObjectNode } from "./mapping-tree.js";

/** Everything in a mapping by its full path. Making one checks the limits, and what fields say about each other. */
export class FieldTable {
  /** With multi-fields. An alias leads to its target. */
  readonly fields = new Map<string, FieldType>();
  readonly objects = new Map<string, ObjectNode>();
  readonly #leaves = new Map<string, LeafNode>();
  readonly #aliases = new Map<string, AliasNode>();

  constructor(
    readonly root: ObjectNode,
    settings: MappingSettings,
  ) {
    this.#collect(root);
    for (const leaf of this.#leaves.values()) for (const target of leaf.copyTo) this.#checkCopy(leaf, target);
    for (const alias of this.#aliases.values()) this.#define(alias.path, this.#resolve(alias));
    this.#checkLimits(settings);
    const joins = [...new Set(this.fields.values())].filter((field) => "parentOf" in field).map(({ path }) => path);
    if (joins.length > 1)
      throw illegalArgument(`Only one [parent-join] field can be defined per index, got [${joins.join(", ")}]`);
  }

  #collect(object: ObjectNode): void {
    for (const node of object.children.values()) {
      if (node.kind === "object") {
        this.objects.set(node.path, node);
        this.#collect(node);
      } else if (node.kind === "alias") {
        this.#aliases.set(node.path, node);
      } else {
        this.#leaves.set(node.path, node);
        for (const { type } of node.targets) this.#define(type.path, type);
      }
    }
  }

  #define(path: string, type: FieldType): void {
    if (this.fields.has(path)) throw mapperError(`Field [${path}] is defined more than once`);
    this.fields.set(path, type);
  }

  #resolve({ path, target, nestedPath }: AliasNode): FieldType {
    const fail = (problem: string): Error =>
      mapperError(`Invalid [path] value [${target}] for field alias [${path}]: an alias ${problem}.`);
    if (target === path) throw fail("cannot refer to itself");
    if (this.#aliases.has(target)) throw fail("cannot refer to another alias");
    const type = this.fields.get(target);
    if (!type) throw fail("must refer to an existing field in the mappings");
    if (type.nestedPath !== nestedPath) throw fail("must have the same nested scope as its target");
    return type;
  }

  #checkCopy(leaf: LeafNode, target: string): void {
    if (this.objects.has(target))
      throw illegalArgument(`Cannot copy to field [${target}] since it is mapped as an object`);
    if (this.fields.has(target) && !this.#leaves.has(target)) {
      throw illegalArgument(`[copy_to] may not be used to copy to a multi-field: [${target}]`);
    }
    const from = leaf.targets[0].type.nestedPath;
    const to = scopeOf(this.#innermostObject(target));
    if (to === undefined || from === to || from?.startsWith(`${to}.`)) return;
    throw illegalArgument(
      "Illegal combination of [copy_to] and [nested] mappings: [copy_to] may only copy data to the current nested " +
        `document or any of its parents, however one [copy_to] directive is trying to copy data from nested object ` +
        `[${from ?? null}] to [${to}]`,
    );
  }

  #innermostObject(path: string): ObjectNode {
    let object = this.root;
    for (const name of path.split(".")) {
      const child = object.children.get(name);
      if (child?.kind !== "object") break;
      object = child;
    }
    return object;
  }

  #checkLimits({ maxFields, maxNestedFields }: MappingSettings): void {
    if (this.fields.size + this.objects.size > maxFields) throw tooManyFields(maxFields);
    if ([...this.objects.values()].filter((object) => object.nested).length > maxNestedFields) {
      throw illegalArgument(`Limit of nested fields [${maxNestedFields}] has been exceeded`);
    }
  }
}

export function tooManyFields(limit: number): Error {
  return illegalArgument(`Limit of total fields [${limit}] has been exceeded`);
}
