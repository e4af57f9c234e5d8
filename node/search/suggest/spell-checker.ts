/** Finds the terms of a field that a word may be a misspelling of. */
import type { Analyzer } from "../../analysis/analyzer.js";
import { codePoints } from "../../analysis/automata/expression.js";
import { LevenshteinAutomaton } from "../../analysis/automata/levenshtein-automaton.js";
import { illegalArgument } from "../../base/errors.js";
import type { JsonFields } from "../../base/json-fields.js";
import { nearTerms } from "../query/kinds/fuzzy.js";
import { countOption } from "../query/parse-options.js";
import { MAX_CLAUSES } from "../query/planner.js";
import { expansionTerm, topTerms } from "../query/terms/expansions.js";
import { isStringField, type StringField } from "../query/terms/string-field.js";
import { termText } from "../query/terms/term-bytes.js";
import type { ShardContext } from "../shard-context.js";
import { STRING_DISTANCES } from "./string-distances.js";
import { byText, type Option } from "./suggester.js";

/** Comparing words takes the square of their length. */
const LONGEST_WORD = 255;

export interface Spelling {
  readonly mode: "missing" | "popular" | "always";
  readonly maxEdits: number;
  readonly prefixLength: number;
  readonly minWordLength: number;
  readonly maxInspections: number;
  /** These two count documents, or below 1 are a share of them. */
  readonly minDocFrequency: number;
  readonly maxTermFrequency: number;
  readonly accuracy: number;
  readonly distance: "internal" | keyof typeof STRING_DISTANCES;
  readonly compare: (a: Option, b: Option) => number;
}

const byScore = (a: Option, b: Option): number => b.score - a.score;
const byFrequency = (a: Option, b: Option): number => b.frequency! - a.frequency!;

export function parseSpelling(fields: JsonFields): Spelling {
  const maxEdits = fields.integer("max_edits") ?? 2;
  if (maxEdits !== 1 && maxEdits !== 2) throw illegalArgument("Illegal max_edits value, must be between 1 and 2");
  const accuracy = fields.number("accuracy") ?? 0.5;
  if (accuracy < 0 || accuracy > 1) throw illegalArgument("accuracy must be between 0 and 1");
  const frequency = (key: string, fallback: number): number => {
    const value = fields.number(key) ?? fallback;
    if (value >= 0 && (value < 1 || Number.isInteger(value))) return value;
    throw illegalArgument(`[${key}] must be a fraction between 0 and 1, or a whole number`);
  };
  const [first, second] =
    fields.choice("sort", ["score", "frequency"]) === "frequency" ? [byFrequency, byScore] : [byScore, byFrequency];
  const distances = Object.keys(STRING_DISTANCES) as (keyof typeof STRING_DISTANCES)[];
  return {
    mode: fields.choice("suggest_mode", ["missing", "popular", "always"]) ?? "missing",
    maxEdits,
    prefixLength: countOption(fields, "prefix_length", 1),
    minWordLength: countOption(fields, "min_word_length", 4, 1),
    maxInspections: countOption(fields, "max_inspections", 5),
    minDocFrequency: frequency("min_doc_freq", 0),
    maxTermFrequency: frequency("max_term_freq", 0.01),
    accuracy,
    distance: fields.choice("string_distance", ["internal", ...distances]) ?? "internal",
    compare: (a, b) => first(a, b) || second(a, b) || byText(a, b),
  };
}

export function suggestedField({ reader }: ShardContext, name: string): StringField {
  const field = reader.mapping.field(name);
  if (!field) throw illegalArgument(`no mapping found for field [${name}]`);
  if (isStringField(field)) return field;
  throw illegalArgument(`Can only suggest from keyword and text fields, but [${name}] is of type [${field.type}]`);
}

export function namedAnalyzer({ reader }: ShardContext, name: string): Analyzer {
  const analyzer = reader.mapping.analysis.analyzer(name);
  if (!analyzer) throw illegalArgument(`analyzer [${name}] doesn't exist`);
  return analyzer;
}

/** Nothing for a field that takes the text whole. */
export function textAnalyzer(
  context: ShardContext,
  field: StringField,
  name: string | undefined,
): Analyzer | undefined {
  if (name !== undefined) return namedAnalyzer(context, name);
  return field.storage === "text" ? field.searchAnalyzer : undefined;
}

export function documentCount({ reader }: ShardContext): number {
  return reader.segments.reduce((sum, { segment }) => sum + segment.docCount, 0);
}

/** The best `size` corrections of a word that is in `docFrequency` of the shard's documents. */
export function corrections(
  context: ShardContext,
  field: string,
  { word, docFrequency }: { readonly word: string; readonly docFrequency: number },
  size: number,
  spelling: Spelling,
): Option[] {
  const { mode, prefixLength, distance } = spelling;
  const letters = codePoints(word);
  const inDocuments = (amount: number): number => (amount >= 1 ? amount : amount * documentCount(context));
  if (letters.length < spelling.minWordLength || letters.length > LONGEST_WORD) return [];
  if (docFrequency > (mode === "missing" ? 0 : Math.ceil(inDocuments(spelling.maxTermFrequency)))) return [];
  const least = Math.floor(inDocuments(spelling.minDocFrequency)) - Number(spelling.minDocFrequency < 1);
  const toExceed = Math.max(mode === "popular" ? docFrequency : 0, least);
  const inspections = size * Math.max(1, spelling.maxInspections);

  const found = new Map<string, Option>();
  // Two edits cost far more than one, and are tried only if one gives too few.
  for (let edits = 1; edits <= spelling.maxEdits && found.size < inspections; edits++) {
    const automaton = new LevenshteinAutomaton(letters, edits, prefixLength, true);
    const near = topTerms({ context }, field, MAX_CLAUSES, nearTerms(word, automaton, prefixLength, context.deadline));
    let inspected = 0;
    for (const candidate of near) {
      const text = termText(expansionTerm(candidate));
      if (text === word || candidate.docFrequency <= toExceed) continue;
      const score = Math.fround(
        distance === "internal"
          ? 1 - Math.fround(1 - candidate.weight)
          : STRING_DISTANCES[distance](letters, codePoints(text)),
      );
      if (score < Math.fround(spelling.accuracy)) continue;
      found.set(text, { text, score, frequency: candidate.docFrequency });
      if (++inspected === inspections) break;
    }
  }
  return [...found.values()].sort(spelling.compare).slice(0, size);
}
