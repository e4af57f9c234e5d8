import { matchesWildcard } from "../../base/wildcard.js";
import type { FieldType } from "../../mapping/field-type.js";
import type { Mapping } from "../../mapping/mapping.js";
import { currentBudget } from "../query-budget.js";

const METADATA_FIELDS = ["_routing", "_ignored", "_seq_no", "_tsid"];
/** About what the reader or highlighter of one field takes. */
const FIELD_BYTES = 400;

/** The mapped fields that a name or a pattern means, each under the name by which it was found. Patterns skip metadata. */
export function expandFields(mapping: Mapping, pattern: string): [name: string, field: FieldType][] {
  const names = pattern.includes("*")
    ? mapping.fieldNames().filter((name) => matchesWildcard(pattern, name) && !METADATA_FIELDS.includes(name))
    : [pattern];
  currentBudget().hold(names.length * FIELD_BYTES);
  return names.flatMap((name) => {
    const field = mapping.field(name);
    return field ? [[name, field]] : [];
  });
}
