/** Text against one field: the heart of `match`, `multi_match` and `query_string`. */
import { illegalArgument } from "../../../base/errors.js";
import type { Scalar } from "../../../mapping/field-type.js";
import type { Plan } from "../../plan.js";
import { anyOf, bool, disMax, NONE } from "../combine-plans.js";
import { planFuzzy } from "../kinds/fuzzy.js";
import { planPrefix } from "../kinds/prefix.js";
import { planTerm } from "../kinds/term.js";
import { CONSTANT_SCORE } from "../parse-options.js";
import type { Planner, QueryField } from "../planner.js";
import type { TextOptions } from "../query.js";
import { docFrequencyOf, expansionTerm, topTerms, unweighted } from "../terms/expansions.js";
import { termBytes } from "../terms/term-bytes.js";
import { prefixedTerms } from "../terms/term-sets.js";
import { searchAnalyzer, slotsOf, tokensOf, type Clauses, type Slot } from "./analyzed-text.js";
import { isGraph, stretchesOf, wholePaths, type Path, type Stretch } from "./token-graph.js";

export function textClauses(planner: Planner, field: QueryField, text: Scalar, options: TextOptions): Clauses {
  const analyzer = searchAnalyzer(planner, field, options);
  return planner.leniently<Clauses>(options.lenient, [NONE], () => {
    const { mode } = options;
    if (!analyzer && !options.fuzzy && (mode === "boolean" || mode === "phrase"))
      return [planTerm(planner, field, text)];
    const tokens = tokensOf(analyzer, String(text));
    if (isGraph(tokens)) return graphClauses(planner, field, stretchesOf(tokens), options);
    const slots = slotsOf(tokens);
    if (slots.length === 0) return [];
    if (mode === "phrase_prefix") return [phrasePrefix(planner, field, slots, options)];
    if (mode === "phrase" && slots.length > 1) return [phrase(planner, field, slots.map(encodeSlot), options.slop)];
    // A word that something follows, if only a space, is complete.
    if (mode !== "bool_prefix" || slots.at(-1)!.end < String(text).length)
      return wordClauses(planner, field, slots, options);
    return endingInPrefix(planner, field, slots, options);
  });
}

/** A clause for each stretch, which any of its readings satisfies; or, for a phrase, one for the whole text. */
function graphClauses(
  planner: Planner,
  field: QueryField,
  stretches: readonly Stretch[],
  options: TextOptions,
): Clauses {
  const { mode, slop } = options;
  const words = (path: Path): Plan => bool({ must: wordClauses(planner, field, path, options) });
  const inOrder = (path: Path, slop: number): Plan =>
    path.length > 1 ? phrase(planner, field, path.map(encodeSlot), slop) : words(path);
  if (mode === "phrase") return [anyOf(wholePaths(stretches).map((path) => inOrder(path, slop)))];
  if (mode === "phrase_prefix")
    return [anyOf(wholePaths(stretches).map((path) => phrasePrefix(planner, field, path, options)))];
  const asPhrases = options.synonymPhrases !== false && field.storage === "text" && field.hasPositions;
  return stretches.map(({ paths }, i) => {
    if (mode === "boolean" || i < stretches.length - 1)
      return anyOf(paths.map((path) => (asPhrases ? inOrder(path, 0) : words(path))));
    return anyOf(paths.map((path) => bool({ must: endingInPrefix(planner, field, path, options) })));
  });
}

function endingInPrefix(planner: Planner, field: QueryField, slots: readonly Slot[], options: TextOptions): Plan[] {
  const prefixes = slots.at(-1)!.terms.map((term) => planPrefix(planner, field, term, CONSTANT_SCORE));
  return [...wordClauses(planner, field, slots.slice(0, -1), options), anyOf(prefixes)];
}

function wordClauses(planner: Planner, field: QueryField, slots: readonly Slot[], { fuzzy }: TextOptions): Plan[] {
  const planned = new Map<string, Plan>();
  return slots.map(({ terms }) => {
    if (terms.length > 1) return synonyms(planner, field, terms);
    const [term] = terms;
    if (planned.has(term)) planner.addClauses(1);
    else planned.set(term, fuzzy ? planFuzzy(planner, field, term, fuzzy) : planTerm(planner, field, term));
    return planned.get(term)!;
  });
}

/** The variants of one word weigh alike, and the best of them counts. */
export function synonyms(planner: Planner, field: QueryField, terms: readonly string[]): Plan {
  const plans = [...new Set(terms)].map((term) => planTerm(planner, field, term));
  if (plans.length === 1 || !plans.every((plan) => plan.kind === "term")) return disMax(plans, 0);
  const docFrequency = Math.max(...plans.map((plan) => docFrequencyOf(planner, plan.field, plan.term)));
  return docFrequency === 0
    ? NONE
    : disMax(
        plans.map((plan) => ({ ...plan, docFrequency })),
        0,
      );
}

interface EncodedSlot {
  readonly position: number;
  readonly terms: readonly Uint8Array[];
}

function encodeSlot({ position, terms }: Slot): EncodedSlot {
  return { position, terms: (terms.length > 1 ? [...new Set(terms)] : terms).map(termBytes) };
}

function phrase(planner: Planner, field: QueryField, slots: readonly EncodedSlot[], slop: number): Plan {
  if (field.storage !== "text" || !field.hasPositions) {
    throw illegalArgument(`field:[${field.path}] was indexed without position data; cannot run PhraseQuery`);
  }
  for (const { terms } of slots) planner.addClauses(terms.length);
  return slots.some(({ terms }) => terms.length === 0) ? NONE : { kind: "phrase", field: field.path, slots, slop };
}

/** The last word stands for the first `maxExpansions` terms that begin with it. */
function phrasePrefix(planner: Planner, field: QueryField, slots: readonly Slot[], options: TextOptions): Plan {
  const { path, type } = field;
  if (field.storage !== "text") {
    throw illegalArgument(
      `Can only use phrase prefix queries on text fields - not on [${path}] which is of type [${type}]`,
    );
  }
  const last = encodeSlot(slots.at(-1)!);
  const sets = last.terms.map((prefix) => prefixedTerms(path, prefix, planner.context.deadline));
  const terms = topTerms(planner, path, options.maxExpansions, (open, offer) => {
    for (const set of sets) unweighted(set)(open, offer);
  }).map(expansionTerm);
  if (slots.length > 1)
    return phrase(planner, field, [...slots.slice(0, -1).map(encodeSlot), { ...last, terms }], options.slop);
  planner.addClauses(terms.length);
  return anyOf(terms.map((term) => ({ kind: "term", field: path, term })));
}
