import { ANY_TEXT, literal } from "../../../analysis/automata/expression.js";
import type { Plan } from "../../plan.js";
import { ALL, constantScore, NONE } from "../combine-plans.js";
import { fieldOptions, finishQuery, patternOptions } from "../parse-options.js";
import type { Planner, QueryField } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { PrefixQuery, Rewrite } from "../query.js";
import { budgetedAutomaton } from "../terms/budgeted-automaton.js";
import { rewritten } from "../terms/expansions.js";
import { indexedTerm, indexedText, stringField } from "../terms/string-field.js";
import { acceptedTerms, prefixedTerms } from "../terms/term-sets.js";

export const prefixKind: QueryKind<PrefixQuery> = {
  parsers: {
    prefix(body) {
      const [field, options] = fieldOptions(body, "prefix", "value");
      return finishQuery(options, { kind: "prefix", field, ...patternOptions(options) });
    },
  },

  plan({ field: name, value, rewrite, caseInsensitive }, planner) {
    const field = planner.field(name);
    return field ? planPrefix(planner, field, value, rewrite, caseInsensitive) : NONE;
  },
};

export function planPrefix(
  planner: Planner,
  target: QueryField,
  prefix: string,
  rewrite: Rewrite,
  ignoreCase = false,
): Plan {
  const { reader, deadline } = planner.context;
  if (target.storage === "index")
    return reader.indexName.startsWith(ignoreCase ? prefix.toLowerCase() : prefix) ? ALL : NONE;
  const field = stringField(target, "prefix");
  const prefixes = field.storage === "text" && !ignoreCase ? field.prefixes : undefined;
  if (prefixes && prefix !== "" && prefix.length <= prefixes.longest) {
    planner.addClauses(1);
    return constantScore({ kind: "term", field: prefixes.path, term: indexedTerm(field, prefix) });
  }
  planner.expensive("[prefix] queries", " For optimised prefix queries on text fields please enable [index_prefixes].");
  if (!ignoreCase) return rewritten(planner, prefixedTerms(field.path, indexedTerm(field, prefix), deadline), rewrite);
  const automaton = budgetedAutomaton({
    kind: "sequence",
    parts: [literal(indexedText(field, prefix), true), ANY_TEXT],
  });
  return rewritten(planner, acceptedTerms(field.path, automaton, deadline), rewrite);
}
