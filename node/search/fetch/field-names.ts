import { matchesWildcard } from "../../base/wildcard.js";
import type { FieldType } from "../../mapping/field-type.js";
import type { Mapping } from "../../mapping/mapping.js";

const METADATA_FIELDS = ["_routing", "_ignored", "_seq_no"];

/** The mapped fields that a name or a pattern means, each under the name by which it was found. Patterns skip metadata. */
export function expandFields(mapping: Mapping, pattern: string): [name: string, field: FieldType][] {
  const names = pattern.includes("*")
    ? mapping.fieldNames().filter((name) => matchesWildcard(pattern, name) && !METADATA_FIELDS.includes(name))
    : [pattern];
  return names.flatMap((name) => {
    const field = mapping.field(name);
    return field ? [[name, field]] : [];
  });
}
