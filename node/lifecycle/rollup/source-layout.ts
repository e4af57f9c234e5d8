import { isArray, isObject, type Json, type JsonObject } from "../../base/json.js";
import { isObjectType, joinPath, typeOf, walkDefinitions } from "../../mapping/definition/definitions.js";
import { sourceFields } from "../../mapping/time-series.js";
import { FIELD_KINDS } from "../../mapping/types/field-kinds.js";
import { isGauge } from "./target.js";

type Tree = Record<string, Json>;

/** Takes sources apart by field, whether they spell paths with dots or with objects, and puts one together. */
export class SourceLayout {
  readonly #fields: ReadonlyMap<string, JsonObject>;
  readonly #objects: ReadonlySet<string>;
  /** Every path that some field lies under. */
  readonly #parents = new Set<string>();

  constructor(mapping: JsonObject) {
    this.#fields = new Map(sourceFields(mapping));
    this.#objects = new Set(
      [...walkDefinitions(mapping)].filter(([, each]) => isObjectType(typeOf(each))).map(([path]) => path),
    );
    for (const path of this.#fields.keys()) {
      for (let dot = path.indexOf("."); dot >= 0; dot = path.indexOf(".", dot + 1))
        this.#parents.add(path.slice(0, dot));
    }
  }

  isGauge(path: string): boolean {
    return isGauge(this.#fields.get(path) ?? {});
  }

  /** Whether a path of `flatten` is that of the field, or of one of its keys. */
  belongsTo(path: string, field: string): boolean {
    return (
      path === field ||
      (path.startsWith(`${field}.`) && FIELD_KINDS.get(typeOf(this.#fields.get(field)!))?.takes === "keys")
    );
  }

  /** Values by path. What the mapping does not know stays whole. */
  flatten(source: JsonObject): Map<string, Json> {
    const values = new Map<string, Json>();
    const visit = (value: Json | undefined, path: string): void => {
      const isParent = path === "" || this.#parents.has(path);
      if (isParent && isObject(value)) {
        for (const [key, member] of Object.entries(value)) visit(member, joinPath(path, key));
      } else if (isParent && isArray(value)) {
        for (const item of value) visit(item, path);
      } else if (value !== undefined) {
        values.set(path, values.has(path) ? [values.get(path)!, value].flat() : value);
      }
    };
    visit(source, "");
    return values;
  }

  /** With an object wherever the mapping has one. */
  nest(values: ReadonlyMap<string, Json>): JsonObject {
    const root = Object.create(null) as Tree;
    for (const [path, value] of values) {
      let [tree, start] = [root, 0];
      for (let dot = path.indexOf("."); dot >= 0; dot = path.indexOf(".", dot + 1)) {
        const parent = path.slice(0, dot);
        if (!this.#objects.has(parent) || values.has(parent)) continue;
        tree = (tree[path.slice(start, dot)] ??= Object.create(null) as Tree) as Tree;
        start = dot + 1;
      }
      tree[path.slice(start)] = value;
    }
    return root;
  }
}
