import type { Analyzer, Piece, Token } from "../../../analysis/analyzer.js";
import type { Plan } from "../../plan.js";
import { currentBudget } from "../../query-budget.js";
import { bool, boosted } from "../combine-plans.js";
import { requiredClauses } from "../minimum-should-match.js";
import { checkText } from "../parse-options.js";
import type { Planner, QueryField } from "../planner.js";
import type { TextOptions } from "../query.js";

/** The terms at one position. There are several where a filter stacks variants of a word. */
export interface Slot {
  readonly position: number;
  readonly terms: readonly string[];
  /** Where its word ends in the text. */
  readonly end: number;
}

/**
 * What a text asks for, as clauses that its operator has yet to join: one for each position, or one for the whole.
 * It is empty if analysis left nothing of the text.
 */
export type Clauses = readonly Plan[];

/** Nothing for a field that takes the text whole. */
export function searchAnalyzer(planner: Planner, field: QueryField, options: TextOptions): Analyzer | undefined {
  if (options.analyzer !== undefined) return planner.analyzer(options.analyzer);
  if (field.storage === "keyword" && field.splitsQueries) return planner.analyzer("whitespace");
  if (field.storage !== "text") return undefined;
  return options.mode === "phrase" || options.mode === "phrase_prefix"
    ? field.searchQuoteAnalyzer
    : field.searchAnalyzer;
}

/** Prose has a token for every five or six characters, and each stage of an analyzer may copy it. */
const TOKEN_BYTES_PER_CHARACTER = 40;

export function analyzeWithinBudget(analyzer: Analyzer, text: string): Token[] {
  currentBudget().expect(TOKEN_BYTES_PER_CHARACTER * text.length);
  return analyzer.analyze(text);
}

export function piecesWithinBudget(analyzer: Analyzer, text: string): Piece[] {
  const budget = currentBudget();
  budget.expect(TOKEN_BYTES_PER_CHARACTER * text.length);
  return [...analyzer.analyzeInPieces(text, (bytes) => budget.expect(bytes))];
}

export function tokensOf(analyzer: Analyzer | undefined, text: string): Token[] {
  if (!analyzer) return [{ term: text, position: 0, start: 0, end: text.length, type: "word" }];
  return analyzeWithinBudget(analyzer, checkText(text));
}

export function slotsOf(tokens: readonly Token[]): Slot[] {
  const slots: { position: number; terms: string[]; end: number }[] = [];
  for (const { term, position, end } of tokens) {
    const last = slots.at(-1);
    if (last?.position === position) last.terms.push(term);
    else slots.push({ position, terms: [term], end });
  }
  return slots;
}

/** Joins at least one clause. `minimum_should_match` does not apply to a lone one. */
export function joinClauses(clauses: Clauses, options: Pick<TextOptions, "operator" | "minimumShouldMatch">): Plan {
  if (clauses.length === 1) return clauses[0];
  const isAnd = options.operator === "and";
  const minimumShouldMatch = requiredClauses(options.minimumShouldMatch, isAnd ? 0 : clauses.length);
  if (isAnd) return bool({ must: foldRepeats(clauses), minimumShouldMatch });
  return bool({ should: minimumShouldMatch > 1 ? clauses : foldRepeats(clauses), minimumShouldMatch });
}

const FEW_CLAUSES = 16;

/** A word that stands twice scores twice, but its postings need to be read only once. Repeats are one object. */
function foldRepeats(clauses: Clauses): Clauses {
  if (clauses.length <= FEW_CLAUSES && clauses.every((clause, i) => clauses.indexOf(clause) === i)) return clauses;
  const counts = new Map<Plan, number>();
  for (const clause of clauses) counts.set(clause, (counts.get(clause) ?? 0) + 1);
  return Array.from(counts, ([clause, count]) => boosted(clause, count));
}
