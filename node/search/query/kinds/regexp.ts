import { DEFAULT_MAX_STATES } from "../../../analysis/automata/lazy-automaton.js";
import { parseRegexp, REGEXP_OPERATORS } from "../../../analysis/automata/parse-regexp.js";
import { illegalArgument } from "../../../base/errors.js";
import type { Plan } from "../../plan.js";
import { NONE } from "../combine-plans.js";
import { countOption, fieldOptions, finishQuery, flagsOption, patternOptions } from "../parse-options.js";
import type { Planner, QueryField } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { RegexpQuery } from "../query.js";
import { budgetedAutomaton } from "../terms/budgeted-automaton.js";
import { rewritten } from "../terms/expansions.js";
import { indexedText, stringField } from "../terms/string-field.js";
import { acceptedTerms } from "../terms/term-sets.js";

const DEFAULT_MAX_LENGTH = 1000;

export const regexpKind: QueryKind<RegexpQuery> = {
  parsers: {
    regexp(body) {
      const [field, options] = fieldOptions(body, "regexp", "value");
      const operators = flagsOption(options, REGEXP_OPERATORS);
      const maxStates = countOption(options, "max_determinized_states", DEFAULT_MAX_STATES, 1);
      return finishQuery(options, { kind: "regexp", field, operators, maxStates, ...patternOptions(options) });
    },
  },

  plan(query, planner) {
    checkRegexpLength(planner, query.value);
    const field = planner.field(query.field);
    return field ? planRegexp(planner, field, query) : NONE;
  },
};

export function checkRegexpLength(planner: Pick<Planner, "limit">, pattern: string): void {
  const most = planner.limit("index.max_regex_length", DEFAULT_MAX_LENGTH);
  if (pattern.length <= most) return;
  throw illegalArgument(
    `The length of regex [${pattern.length}] used in the Regexp Query request has exceeded the allowed maximum of ` +
      `[${most}]. This maximum can be set by changing the [index.max_regex_length] index level setting.`,
  );
}

export function planRegexp(planner: Planner, target: QueryField, query: Omit<RegexpQuery, "kind" | "field">): Plan {
  const field = stringField(target, "regexp");
  planner.expensive("[regexp] queries");
  const expression = parseRegexp(indexedText(field, query.value), query.operators, query.caseInsensitive);
  const automaton = budgetedAutomaton(expression, query.maxStates);
  return rewritten(planner, acceptedTerms(field.path, automaton, planner.context.deadline), query.rewrite);
}
