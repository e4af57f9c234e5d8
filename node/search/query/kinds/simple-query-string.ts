import { DEFAULT_MAX_STATES } from "../../../analysis/automata/lazy-automaton.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Plan } from "../../plan.js";
import { ALL, bool, NONE } from "../combine-plans.js";
import { defaultFields } from "../field-patterns.js";
import { parseMinimumShouldMatch } from "../minimum-should-match.js";
import {
  AUTO_FUZZINESS,
  checkText,
  CONSTANT_SCORE,
  countOption,
  DEFAULT_MAX_EXPANSIONS,
  finishQuery,
  flagsOption,
  parseWeightedField,
} from "../parse-options.js";
import type { QueryKind } from "../query-kind.js";
import { TermPlanner } from "../query-string/plan-terms.js";
import { parseSimpleSyntax, type SimpleClause } from "../query-string/simple-syntax.js";
import type { SimpleOperator, SimpleQueryStringQuery, TextOptions } from "../query.js";
import { joinClauses, type Clauses } from "../text/analyzed-text.js";

const OPERATORS: readonly SimpleOperator[] = [
  "AND",
  "OR",
  "NOT",
  "PHRASE",
  "PRECEDENCE",
  "ESCAPE",
  "PREFIX",
  "WHITESPACE",
  "FUZZY",
  "NEAR",
  "SLOP",
];
/** Each change between `+` and `|` nests all that came before one level deeper. */
const MAX_OPERATOR_CHANGES = 100;

type Operator = TextOptions["operator"];

export const simpleQueryStringKind: QueryKind<SimpleQueryStringQuery> = {
  parsers: {
    simple_query_string(body) {
      const fields = new JsonFields(body, "simple_query_string");
      const size = countOption(fields, "fuzzy_max_expansions", DEFAULT_MAX_EXPANSIONS, 1);
      return finishQuery(fields, {
        kind: "simple_query_string",
        text: checkText(fields.string("query") ?? fields.missing("query")),
        operators: flagsOption(fields, OPERATORS).map((operator) => (operator === "SLOP" ? "NEAR" : operator)),
        fields: fields.strings("fields")?.map(parseWeightedField) ?? [],
        type: "most_fields",
        tieBreaker: 1,
        phraseTieBreaker: 0,
        options: {
          mode: "boolean",
          analyzer: fields.string("analyzer"),
          operator: fields.choice("default_operator", ["or", "and"]) ?? "or",
          slop: 0,
          maxExpansions: DEFAULT_MAX_EXPANSIONS,
          lenient: fields.boolean("lenient"),
          synonymPhrases: fields.boolean("auto_generate_synonyms_phrase_query"),
        },
        minimumShouldMatch: parseMinimumShouldMatch(fields),
        quoteFieldSuffix: fields.string("quote_field_suffix"),
        analyzeWildcard: fields.boolean("analyze_wildcard") ?? false,
        allowLeadingWildcard: true,
        fuzzy: {
          fuzziness: AUTO_FUZZINESS,
          prefixLength: countOption(fields, "fuzzy_prefix_length", 0),
          transpositions: fields.boolean("fuzzy_transpositions") ?? true,
          rewrite: { method: "top_terms_blended_freqs", size },
        },
        rewrite: CONSTANT_SCORE,
        maxStates: DEFAULT_MAX_STATES,
      });
    },
  },

  plan(query, planner) {
    if (query.text.trim() === "*") return ALL;
    const terms = new TermPlanner(planner, {
      ...query,
      fields: query.fields.length > 0 ? query.fields : defaultFields(planner),
    });
    const implied = query.options.operator;
    let changes = 0;

    /** From left to right: a run of one operator is one bool, whose first clause is all that came before. */
    function fold(group: readonly SimpleClause[]): { clauses: Clauses; operator: Operator } {
      let clauses: Plan[] = [];
      let [current, isRun] = [implied, false];
      // The sign before a word that the analyzer removes passes on to the next word, in place of that word's own.
      let pending: Operator | undefined;
      for (const { operator: written, negated, body } of group) {
        if (clauses.length > 0) pending ??= written;
        const inner = "kind" in body ? { clauses: terms.clauses(body, undefined), operator: implied } : fold(body);
        if (inner.clauses.length === 0) continue;
        const operator = pending ?? implied;
        pending = undefined;
        const added = negated ? [bool({ should: [ALL], mustNot: [joinClauses(inner.clauses, inner)] })] : inner.clauses;
        if (clauses.length === 0) {
          [clauses, current] = [[...added], inner.operator];
          continue;
        }
        if (isRun && operator !== current && ++changes > MAX_OPERATOR_CHANGES) {
          throw planner.error(`[simple_query_string] changes its operator more than ${MAX_OPERATOR_CHANGES} times`);
        }
        if (!isRun || operator !== current) clauses = [joinClauses(clauses, { operator: current })];
        clauses.push(joinClauses(added, inner));
        [current, isRun] = [operator, true];
      }
      return { clauses, operator: current };
    }

    const { clauses, operator } = fold(parseSimpleSyntax(query.text, query.operators));
    return clauses.length === 0
      ? NONE
      : joinClauses(clauses, { operator, minimumShouldMatch: query.minimumShouldMatch });
  },
};
