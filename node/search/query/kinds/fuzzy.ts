import { codePoints } from "../../../analysis/automata/expression.js";
import { LevenshteinAutomaton } from "../../../analysis/automata/levenshtein-automaton.js";
import type { Plan } from "../../plan.js";
import { NONE } from "../combine-plans.js";
import { fieldOptions, finishQuery, fuzzyOptions } from "../parse-options.js";
import type { Planner, QueryField } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { Fuzziness, FuzzyOptions, FuzzyQuery } from "../query.js";
import { walkDictionary } from "../terms/dictionary-walk.js";
import { rewritten } from "../terms/expansions.js";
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
  const startsAnywhere = maxEdits > 0 && options.prefixLength === 0;
  return rewritten(planner, acceptedTerms(field.path, automaton, deadline), options.rewrite, (open, offer) => {
    const visit = (state: number, length: number): void => {
      const edits = automaton.edits(state, length);
      offer(edits === 0 ? 1 : 1 - edits / Math.min(length, word.length));
    };
    if (startsAnywhere && open.dictionary.termCount <= MOST_SIGNED_TERMS)
      scanSignatures(indexed, automaton, open, deadline, visit);
    else walkDictionary(automaton, open.cursor, deadline, visit);
  });
}

function allowedEdits(fuzziness: Fuzziness, length: number): number {
  if (typeof fuzziness === "number") return fuzziness;
  return length < fuzziness.low ? 0 : length < fuzziness.high ? 1 : 2;
}
