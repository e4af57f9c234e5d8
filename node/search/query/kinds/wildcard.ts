import { acceptsText } from "../../../analysis/automata/automaton.js";
import { wildcardExpression } from "../../../analysis/automata/expression.js";
import type { Plan } from "../../plan.js";
import { ALL, NONE } from "../combine-plans.js";
import { checkPattern, fieldOptions, finishQuery, patternOptions } from "../parse-options.js";
import type { Planner, QueryField } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { Rewrite, WildcardQuery } from "../query.js";
import { budgetedAutomaton } from "../terms/budgeted-automaton.js";
import { rewritten } from "../terms/expansions.js";
import { indexedText, stringField } from "../terms/string-field.js";
import { acceptedTerms } from "../terms/term-sets.js";

export const wildcardKind: QueryKind<WildcardQuery> = {
  parsers: {
    wildcard(body) {
      const [field, options] = fieldOptions(body, "wildcard", "value");
      return finishQuery(options, { kind: "wildcard", field, ...patternOptions(options, options.string("wildcard")) });
    },
  },

  plan({ field: name, value, rewrite, caseInsensitive }, planner) {
    const field = planner.field(name);
    return field ? planWildcard(planner, field, value, rewrite, caseInsensitive) : NONE;
  },
};

export function planWildcard(
  planner: Planner,
  target: QueryField,
  pattern: string,
  rewrite: Rewrite,
  ignoreCase = false,
): Plan {
  const { reader, deadline } = planner.context;
  checkPattern(pattern);
  if (target.storage === "index") {
    return acceptsText(budgetedAutomaton(wildcardExpression(pattern, ignoreCase)), reader.indexName) ? ALL : NONE;
  }
  const field = stringField(target, "wildcard");
  // Every keyword is a term, so the column answers without a pass over the dictionary.
  if (pattern === "*" && field.storage === "keyword" && rewrite.method === "constant_score") {
    return { kind: "exists", field: field.path };
  }
  planner.expensive("[wildcard] queries");
  const normalized = normalizeLiterals(pattern, (text) => indexedText(field, text));
  const automaton = budgetedAutomaton(wildcardExpression(normalized, ignoreCase));
  return rewritten(planner, acceptedTerms(field.path, automaton, deadline), rewrite);
}

/** Leaves the wildcards and the escaped characters of a pattern as they are. */
export function normalizeLiterals(pattern: string, normalize: (text: string) => string): string {
  return pattern.replace(/\\[^]|([^\\*?]+)/g, (whole, literal?: string) => (literal ? normalize(literal) : whole));
}
