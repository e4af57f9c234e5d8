/** How likely a word is after the ones before it, by the counts of words and shingles in one field. */
import { illegalArgument, parsingError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { Json } from "../../base/json.js";
import { FieldTerms } from "../execution/statistics.js";
import { currentBudget } from "../query-budget.js";
import type { StringField } from "../query/terms/string-field.js";
import { termBytes } from "../query/terms/term-bytes.js";
import type { ShardContext } from "../shard-context.js";
import { documentCount } from "./spell-checker.js";

export interface Counts {
  readonly docFrequency: number;
  readonly occurrences: number;
}

export interface Word extends Counts {
  readonly word: string;
}

const CACHED_BYTES = 120;

/** One field's counts on one shard, each looked up once. */
export class Vocabulary {
  readonly occurrences: number;
  /** Several segments cannot tell without a merge, and then the number of documents stands in, as in Elasticsearch. */
  readonly termCount: number;
  readonly #terms: FieldTerms;
  readonly #hasFrequencies: boolean;
  readonly #known = new Map<string, Word>();

  constructor(context: ShardContext, field: StringField) {
    this.#terms = new FieldTerms(context, field.path);
    this.#hasFrequencies = field.storage === "text" && field.hasFrequencies;
    this.occurrences = this.#terms.totalFrequency;
    const dictionaries = context.reader.segments.flatMap(({ segment }) => segment.terms(field.path) ?? []);
    this.termCount = dictionaries.length > 1 ? documentCount(context) : (dictionaries.at(0)?.termCount ?? 0);
  }

  find(word: string): Word {
    let known = this.#known.get(word);
    if (known) return known;
    currentBudget().hold(CACHED_BYTES + 2 * word.length);
    const { docFrequency, entries } = this.#terms.find(termBytes(word));
    const total = entries.reduce((sum, entry) => sum + (entry?.totalFrequency ?? 0), 0);
    this.#known.set(word, (known = { word, docFrequency, occurrences: this.#hasFrequencies ? total : docFrequency }));
    return known;
  }
}

/** The last of one to three words, given the others. `count` gives the occurrences of a shingle. */
export type Smoothing = (
  words: readonly Word[],
  vocabulary: Vocabulary,
  count: (words: readonly Word[]) => number,
) => number;

function alone(words: readonly Word[], { occurrences, termCount }: Vocabulary): number {
  return (1 + words[words.length - 1].occurrences) / (occurrences + termCount);
}

function stupidBackoff(discount: number): Smoothing {
  return (words, vocabulary, count) => {
    if (words.length === 1) return alone(words, vocabulary);
    const pair = count(words.slice(-2));
    if (pair === 0) return discount * alone(words, vocabulary);
    const afterLast = pair / Math.max(1, words[words.length - 2].occurrences);
    if (words.length === 2) return afterLast;
    return count(words) === 0 ? discount * afterLast : count(words) / pair;
  };
}

function laplace(alpha: number): Smoothing {
  return (words, { occurrences, termCount }, count) => {
    if (words.length === 1) return (alpha + words[0].occurrences) / (occurrences + alpha * termCount);
    const before = words.length === 2 ? words[0].occurrences : count(words.slice(1));
    return (alpha + count(words)) / (before + alpha * termCount);
  };
}

function linear([unigram, bigram, trigram]: readonly number[]): Smoothing {
  return (words, vocabulary, count) => {
    if (words.length === 1) return alone(words, vocabulary);
    const pair = count(words.slice(-2));
    const lower = unigram * alone(words, vocabulary) + (bigram * pair) / (0.5 + words[words.length - 2].occurrences);
    return words.length === 2 ? lower : lower + (trigram * count(words)) / (1 + pair);
  };
}

export function parseSmoothing(json: Json | undefined): Smoothing {
  const holder = new JsonFields(json ?? { stupid_backoff: {} }, "smoothing");
  const [name = ""] = Object.keys(holder.source);
  const fields = new JsonFields(holder.any(name) ?? {}, name);
  const amount = (key: string, fallback?: number): number => {
    const value = fields.number(key) ?? fallback ?? fields.missing(key);
    if (value < 0) throw illegalArgument(`${key} must be positive`);
    return value;
  };
  let smoothing: Smoothing;
  if (name === "stupid_backoff") smoothing = stupidBackoff(amount("discount", 0.4));
  else if (name === "laplace") smoothing = laplace(amount("alpha", 0.5));
  else if (name === "linear" || name === "linear_interpolation") {
    const lambdas = ["unigram_lambda", "bigram_lambda", "trigram_lambda"].map((key) => amount(key));
    if (Math.abs(lambdas[0] + lambdas[1] + lambdas[2] - 1) > 0.001) {
      throw illegalArgument("linear smoothing lambdas must sum to 1");
    }
    smoothing = linear(lambdas);
  } else throw parsingError(`suggester[phrase] doesn't support the smoothing model [${name}]`);
  fields.finish();
  holder.finish();
  return smoothing;
}
