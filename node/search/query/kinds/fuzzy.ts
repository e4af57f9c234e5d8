import { codePoints } from "../../../analysis/automata/expression.js";
import { LevenshteinAutomaton } from "../../../analysis/automata/levenshtein-automaton.js";
import type { Deadline } from "../../deadline.js";
import type { Plan } from "../../plan.js";
import { NONE } from "../combine-plans.js";
import { allowedEdits } from "../fuzziness.js";
import { fieldOptions, finishQuery, fuzzyOptions } from "../parse-options.js";
import type { Planner, QueryField } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { FuzzyOptions, FuzzyQuery } from "../query.js";
import { walkDictionary } from "../terms/dictionary-walk.js";
import { rewritten, type Candidates } from "../terms/expansions.js";
import { MOST_SIGNED_TERMS, scanSignatures } from "../terms/similar-terms.js";
import { indexedText, stringField } from "../terms/string-field.js";
import { acceptedTerms } from "../terms/term-sets.js";

const KEYS = {
  prefixLength: "prefix_length",
  maxExpansions: "max_expansions",
  transpositions: "transpositions",
  rewrite: "rewrite",
};

export const fuzzyKind: QueryKind<FuzzyQuery> = {
  parsers: {
    fuzzy(body) {
      const [field, options] = fieldOptions(body, "fuzzy", "value");
      const value = options.string("value") ?? options.missing("value");
      return finishQuery(options, { kind: "fuzzy", field, value, options: fuzzyOptions(options, KEYS) });
    },
  },

  plan(query, planner) {
    const field = planner.field(query.field);
    return field ? planFuzzy(planner, field, query.value, query.options) : NONE;
  },
};

export function planFuzzy(planner: Planner, target: QueryField, text: string, options: FuzzyOptions): Plan {
  const { deadline } = planner.context;
  const field = stringField(target, "fuzzy");
  planner.expensive("[fuzzy] queries");
  const indexed = indexedText(field, text);
  const word = codePoints(indexed);
  const maxEdits = allowedEdits(options.fuzziness, word.length);
  const automaton = new LevenshteinAutomaton(word, maxEdits, options.prefixLength, options.transpositions);
  const set = acceptedTerms(field.path, automaton, deadline);
  return rewritten(planner, set, options.rewrite, nearTerms(indexed, automaton, options.prefixLength, deadline));
}

/** The terms that the automaton of `text` accepts, each weighed by how little it differs. */
export function nearTerms(
  text: string,
  automaton: LevenshteinAutomaton,
  prefixLength: number,
  deadline: Deadline,
): Candidates {
  const wordLength = codePoints(text).length;
  const startsAnywhere = automaton.maxEdits > 0 && prefixLength === 0;
  return (open, offer) => {
    const visit = (state: number, length: number): void => {
      const edits = automaton.edits(state, length);
      offer(edits === 0 ? 1 : 1 - edits / Math.min(length, wordLength));
    };
    if (startsAnywhere && open.dictionary.termCount <= MOST_SIGNED_TERMS)
      scanSignatures(text, automaton, open, deadline, visit);
    else walkDictionary(automaton, open.cursor, deadline, visit);
  };
}
