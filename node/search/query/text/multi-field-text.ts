import type { JsonFields } from "../../../base/json-fields.js";
import type { Scalar } from "../../../mapping/field-type.js";
import { boosted, disMax, NONE } from "../combine-plans.js";
import type { BoostedField } from "../field-patterns.js";
import { parseWeightedField, tieBreakerOption } from "../parse-options.js";
import type { Planner } from "../planner.js";
import type { MultiMatchQuery, MultiMatchType, TextOptions } from "../query.js";
import { joinClauses, type Clauses } from "./analyzed-text.js";
import { blendedClauses, groupByAnalyzer } from "./cross-fields.js";
import { textClauses } from "./field-text.js";

const TYPES: Readonly<Record<MultiMatchType, { mode: TextOptions["mode"]; tieBreaker: number }>> = {
  best_fields: { mode: "boolean", tieBreaker: 0 },
  most_fields: { mode: "boolean", tieBreaker: 1 },
  cross_fields: { mode: "boolean", tieBreaker: 0 },
  phrase: { mode: "phrase", tieBreaker: 0 },
  phrase_prefix: { mode: "phrase_prefix", tieBreaker: 0 },
  bool_prefix: { mode: "bool_prefix", tieBreaker: 1 },
};

/** Which fields to search and how their scores combine, as `multi_match` and `query_string` both say it. */
export function parseFieldChoice(fields: JsonFields): Pick<MultiMatchQuery, "fields" | "type" | "tieBreaker"> {
  const type = fields.choice("type", Object.keys(TYPES) as MultiMatchType[]) ?? "best_fields";
  const weighted = fields.strings("fields")?.map(parseWeightedField) ?? [];
  return { fields: weighted, type, tieBreaker: tieBreakerOption(fields, TYPES[type].tieBreaker) };
}

export function modeOf(type: MultiMatchType): TextOptions["mode"] {
  return TYPES[type].mode;
}

/** The clauses stay apart only where a single field, or a single group of blended fields, has any. */
export function multiFieldClauses(
  planner: Planner,
  fields: readonly BoostedField[],
  text: Scalar,
  { type, tieBreaker, options }: Pick<MultiMatchQuery, "type" | "tieBreaker" | "options">,
): Clauses {
  if (fields.length === 0) return [NONE];
  const groups = type === "cross_fields" ? groupByAnalyzer(planner, fields, options) : fields.map((field) => [field]);
  const alternatives = groups
    .map((group): Clauses => {
      if (group.length > 1) return blendedClauses(planner, group, String(text), options, tieBreaker);
      const [{ field, boost }] = group;
      const clauses = textClauses(planner, field, text, options);
      return boost === 1 || clauses.length === 0 ? clauses : [boosted(joinClauses(clauses, options), boost)];
    })
    .filter((clauses) => clauses.length > 0);
  if (alternatives.length <= 1) return alternatives.at(0) ?? [];
  const plans = alternatives.map((clauses) => joinClauses(clauses, options));
  return [disMax(plans, tieBreaker)];
}
