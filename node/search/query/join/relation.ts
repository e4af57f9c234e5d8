import type { Mapping } from "../../../mapping/mapping.js";
import { joinKeyField } from "../../../mapping/types/join.js";
import type { Plan } from "../../plan.js";
import { anyOf, constantScore } from "../combine-plans.js";

/** One parent type of an index's `join` field, with one or all of its child types. */
export interface Relation {
  readonly parents: Plan;
  readonly children: Plan;
  /** A keyword field that holds the parent's id, in the parent and in its children. */
  readonly keyField: string;
}

/** The path of the `join` field, and the parent type of each child type. */
export function joinField(mapping: Mapping): { path: string; parentOf: ReadonlyMap<string, string> } | undefined {
  for (const name of mapping.fieldNames()) {
    const field = mapping.field(name);
    if (field?.storage === "keyword" && field.parentOf) return { path: field.path, parentOf: field.parentOf };
  }
  return undefined;
}

/** The relation in which `type` has some role. */
export function findRelation(mapping: Mapping, type: string, role: "parent" | "child"): Relation | undefined {
  const field = joinField(mapping);
  const pairs = [...(field?.parentOf ?? [])].filter(([child, parent]) => (role === "child" ? child : parent) === type);
  if (!field || pairs.length === 0) return undefined;
  const named = (name: string): Plan => ({ kind: "term", field: field.path, term: Buffer.from(name) });
  const [[, parent]] = pairs;
  return {
    parents: constantScore(named(parent)),
    children: constantScore(anyOf(pairs.map(([child]) => named(child)))),
    keyField: joinKeyField(field.path, parent),
  };
}
