import { matchesWildcard } from "../../base/wildcard.js";
import type { FieldType } from "../../mapping/field-type.js";
import type { Mapping } from "../../mapping/mapping.js";
import { parseWeightedField } from "./parse-options.js";
import type { Planner, QueryField } from "./planner.js";
import type { WeightedField } from "./query.js";

const METADATA_FIELDS = ["_routing", "_ignored", "_seq_no", "_tsid"];

export interface BoostedField {
  readonly field: QueryField;
  readonly boost: number;
}

/** A pattern leaves out the metadata fields, and counts a field and its aliases once. */
export function fieldsMatching(mapping: Mapping, pattern: string): FieldType[] {
  const names = pattern.includes("*")
    ? mapping.fieldNames().filter((name) => matchesWildcard(pattern, name) && !METADATA_FIELDS.includes(name))
    : [pattern];
  const fields = names.flatMap((name) => mapping.field(name) ?? []);
  return [...new Map(fields.map((field) => [field.path, field])).values()];
}

export function defaultFields(planner: Planner): WeightedField[] {
  const setting = planner.context.reader.settings["index.query.default_field"] ?? "*";
  return (typeof setting === "string" ? setting.split(",") : setting).map((field) => parseWeightedField(field.trim()));
}

/** A search of every field is lenient unless it says otherwise, since no text suits every type. */
export function includesAllFields(fields: readonly WeightedField[]): boolean {
  return fields.some(({ pattern }) => pattern === "*");
}

/** The mapped fields that patterns name. A field that different patterns name gets the product of their boosts. */
export function resolveFields(planner: Planner, patterns: readonly WeightedField[], suffix = ""): BoostedField[] {
  const resolved = new Map<string, BoostedField>();
  for (const [pattern, boost] of new Map(patterns.map(({ pattern, boost }) => [pattern, boost]))) {
    const fields = pattern.includes("*")
      ? fieldsMatching(planner.mapping, pattern).filter((field) => field.searchable)
      : [planner.field(pattern)].filter((field) => field !== undefined);
    const suffixed = fields.map((field) => (suffix && planner.field(field.path + suffix)) || field);
    for (const field of new Set(suffixed)) {
      resolved.set(field.path, { field, boost: boost * (resolved.get(field.path)?.boost ?? 1) });
    }
  }
  return [...resolved.values()];
}
