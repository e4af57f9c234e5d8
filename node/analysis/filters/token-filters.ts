import type { JsonFields } from "../../base/json-fields.js";
import type { Token } from "../analyzer.js";
import {
  integerOption,
  keepingFilter,
  listOption,
  normalizingFilter,
  termFilter,
  type Factory,
  type TokenFilter,
} from "../components.js";
import { JavaPattern } from "../java-pattern.js";
import { lowerCase, upperCase } from "../letter-case.js";
import { edgeGramSizes, forEachGram, gramSizes, gramsPerChar, type GramSizes } from "../ngrams.js";
import { isWhitespace } from "../tokenizers/character-runs.js";
import { asciiFoldingFilter } from "./ascii-folding.js";
import { fingerprintFilter, uniqueFilter } from "./distinct.js";
import { shingleFilter } from "./shingle.js";
import { porterFilter, snowballFilter, stemmerFilter } from "./stemmers.js";
import { keywordMarkerFilter, stopFilter, stopWords, wordSet } from "./word-lists.js";

export const lowerCaseFilter = normalizingFilter(lowerCase);

const FRENCH_ARTICLES = ["l", "m", "t", "qu", "n", "s", "j", "d", "c", "jusqu", "quoiqu", "lorsqu", "puisqu"];

export const TOKEN_FILTERS: Readonly<Record<string, Factory<TokenFilter>>> = {
  lowercase: () => lowerCaseFilter,
  uppercase: () => normalizingFilter(upperCase),
  asciifolding: (options) => asciiFoldingFilter(options.boolean("preserve_original") ?? false),
  trim: () => normalizingFilter(trim),
  elision: elisionFilter,
  pattern_replace: patternReplaceFilter,
  apostrophe: () => termFilter((term) => term.split(/['’]/, 1)[0]),
  reverse: () => termFilter((term) => [...term].reverse().join("")),
  truncate: truncateFilter,
  stop: (options) => stopFilter(stopWords(options, "_english_"), options.boolean("ignore_case")),
  keep: keepFilter,
  length: lengthFilter,
  limit: limitFilter,
  unique: (options) => uniqueFilter(options.boolean("only_on_same_position") ?? false),
  remove_duplicates: () => uniqueFilter(true),
  fingerprint: fingerprintFilter,
  stemmer: stemmerFilter,
  porter_stem: () => porterFilter,
  snowball: (options) => snowballFilter(options.string("language") ?? options.string("name") ?? "English", options),
  keyword_marker: (options) => keywordMarkerFilter(requiredWords(options, "keywords", "ignore_case")),
  keyword_repeat: () => ({
    isLocal: true,
    growth: 2,
    filter: (tokens) => tokens.flatMap((token) => [{ ...token, keyword: true }, token]),
  }),
  ngram: (options, { settings }) => gramFilter(options, gramSizes(options, settings)),
  // Named without a definition, it gives only the first letter.
  edge_ngram: (options) => gramFilter(options, edgeGramSizes(options, "type" in options.source ? 2 : 1)),
  shingle: shingleFilter,
};

function trim(term: string): string {
  let [start, end] = [0, term.length];
  while (start < end && isWhitespace(term.charCodeAt(start))) start++;
  while (start < end && isWhitespace(term.charCodeAt(end - 1))) end--;
  return term.slice(start, end);
}

function requiredWords(options: JsonFields, key: string, ignoreCaseKey: string): (term: string) => boolean {
  return wordSet(listOption(options, key) ?? options.missing(key), options.boolean(ignoreCaseKey));
}

function elisionFilter(options: JsonFields): TokenFilter {
  const articles = listOption(options, "articles");
  const isArticle = wordSet(articles ?? FRENCH_ARTICLES, options.boolean("articles_case") ?? !articles);
  return normalizingFilter((term) => {
    const apostrophe = term.search(/['’]/);
    return apostrophe >= 0 && isArticle(term.slice(0, apostrophe)) ? term.slice(apostrophe + 1) : term;
  });
}

function patternReplaceFilter(options: JsonFields): TokenFilter {
  const pattern = new JavaPattern(options.string("pattern") ?? options.missing("pattern"), options);
  const replacement = pattern.replacer(options.string("replacement") ?? "");
  const all = options.boolean("all") ?? true;
  return normalizingFilter((term) => {
    let [replaced, from] = ["", 0];
    for (const match of pattern.matches(term)) {
      replaced += term.slice(from, match.start()) + replacement(match);
      from = match.end();
      if (!all) break;
    }
    return replaced + term.slice(from);
  });
}

function truncateFilter(options: JsonFields): TokenFilter {
  const length = integerOption(options, "length", 10);
  return {
    isLocal: true,
    filter: (tokens) =>
      tokens.map((token) => (token.keyword ? token : { ...token, term: token.term.slice(0, length) })),
  };
}

function keepFilter(options: JsonFields): TokenFilter {
  const isKept = requiredWords(options, "keep_words", "keep_words_case");
  return keepingFilter((token) => isKept(token.term));
}

function lengthFilter(options: JsonFields): TokenFilter {
  const min = integerOption(options, "min", 0, 0);
  const max = integerOption(options, "max", Infinity, min);
  return keepingFilter(({ term }) => term.length >= min && term.length <= max);
}

function limitFilter(options: JsonFields): TokenFilter {
  const count = integerOption(options, "max_token_count", 1);
  options.boolean("consume_all_tokens");
  return { filter: (tokens) => tokens.slice(0, count) };
}

/** Grams keep the position and the offsets of their token. */
function gramFilter(options: JsonFields, sizes: GramSizes): TokenFilter {
  const preserveOriginal = options.boolean("preserve_original") ?? false;
  options.choice("side", ["front"]);
  return {
    isLocal: true,
    growth: 2 * gramsPerChar(sizes),
    filter(tokens) {
      const grams: Token[] = [];
      for (const token of tokens) {
        let sawWhole = false;
        forEachGram(token.term, sizes, (start, end) => {
          grams.push({ ...token, term: token.term.slice(start, end) });
          sawWhole ||= end - start === token.term.length;
        });
        if (preserveOriginal && !sawWhole) grams.push(token);
      }
      return grams;
    },
  };
}
