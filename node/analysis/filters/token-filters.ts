import type { JsonFields } from "../../base/json-fields.js";
import type { Match } from "../../base/regex/matcher.js";
import type { Token } from "../analyzer.js";
import {
  characterOption,
  integerOption,
  keepingFilter,
  listOption,
  normalizingFilter,
  termFilter,
  wordsOption,
  type Factory,
  type TokenFilter,
} from "../components.js";
import { CHARACTERS_ALWAYS_ALLOWED, checkLength } from "../growth.js";
import { patternOption } from "../pattern-option.js";
import { lowerCase, upperCase } from "../letter-case.js";
import { edgeGramSizes, forEachGram, gramSizes, gramsPerChar, type GramSizes } from "../ngrams.js";
import { isWhitespace } from "../tokenizers/character-runs.js";
import { asciiFoldingFilter } from "./ascii-folding.js";
import { cjkBigramFilter } from "./cjk-bigram.js";
import { fingerprintFilter, uniqueFilter } from "./distinct.js";
import { LOWER_CASES, NORMALIZATIONS, unicodeNormalizer } from "./normalizations.js";
import { conditionFilter, predicateFilter } from "./scripted.js";
import { shingleFilter } from "./shingle.js";
import { commonGramsFilter, decompounderFilter, multiplexerFilter, patternCaptureFilter } from "./stacking.js";
import { caumannsFilter, namedStemmer, porterFilter, snowballFilter, stemmerOverrideFilter } from "./stemmers.js";
import { flattenGraphFilter, synonymFilter, synonymGraphFilter } from "./synonyms.js";
import { wordDelimiterFilter } from "./word-delimiter.js";
import { keywordMarkerFilter, requiredWords, stopFilter, wordSet } from "./word-lists.js";

export const lowerCaseFilter = normalizingFilter(lowerCase);

export const apostropheFilter = termFilter((term) => term.split(/['’]/, 1)[0]);

export const FRENCH_ARTICLES = ["l", "m", "t", "qu", "n", "s", "j", "d", "c", "jusqu", "quoiqu", "lorsqu", "puisqu"];

export const TOKEN_FILTERS: Readonly<Record<string, Factory<TokenFilter>>> = {
  lowercase(options) {
    const language = options.choice("language", ["greek", "irish", "turkish"]);
    return language ? normalizingFilter(LOWER_CASES[language]) : lowerCaseFilter;
  },
  ...Object.fromEntries(
    Object.entries(NORMALIZATIONS).map(([name, normalize]) => [name, () => normalizingFilter(normalize)]),
  ),
  icu_normalizer: (options) => normalizingFilter(unicodeNormalizer(options)),
  icu_folding: icuFoldingFilter,
  uppercase: () => normalizingFilter(upperCase),
  asciifolding: (options) => asciiFoldingFilter(options.boolean("preserve_original") ?? false),
  trim: () => normalizingFilter(trim),
  elision(options) {
    const articles = wordsOption(options, "articles");
    return elisionFilter(articles ?? FRENCH_ARTICLES, options.boolean("articles_case") ?? !articles);
  },
  pattern_replace: patternReplaceFilter,
  apostrophe: () => apostropheFilter,
  classic: () => ({
    isLocal: true,
    filter: (tokens) => tokens.map((token) => ({ ...token, term: classicTerm(token) })),
  }),
  type_as_payload: () => ({
    isLocal: true,
    filter: (tokens) => tokens.map((token) => ({ ...token, payload: Buffer.from(token.type).toString("base64") })),
  }),
  delimited_payload: delimitedPayloadFilter,
  reverse: () => termFilter((term) => [...term].reverse().join("")),
  truncate: truncateFilter,
  stop: stopFilter,
  keep_types: keepTypesFilter,
  keep: keepFilter,
  length: lengthFilter,
  limit: limitFilter,
  unique: (options) => uniqueFilter(options.boolean("only_on_same_position") ?? false),
  remove_duplicates: () => uniqueFilter(true),
  fingerprint: fingerprintFilter,
  stemmer: (options) => namedStemmer(options.string("language") ?? options.string("name") ?? "porter", options),
  stemmer_override: stemmerOverrideFilter,
  arabic_stem: (options) => namedStemmer("arabic", options),
  brazilian_stem: (options) => namedStemmer("brazilian", options),
  czech_stem: (options) => namedStemmer("czech", options),
  german_stem: () => caumannsFilter,
  dutch_stem: (options) => namedStemmer("dutch", options),
  french_stem: (options) => namedStemmer("french", options),
  russian_stem: (options) => namedStemmer("russian", options),
  porter_stem: () => porterFilter,
  snowball: (options) => snowballFilter(options.string("language") ?? options.string("name") ?? "English", options),
  keyword_marker: (options) => keywordMarkerFilter(keywordsOption(options)),
  keyword_repeat: () => ({
    isLocal: true,
    growth: 2,
    filter: (tokens) => tokens.flatMap((token) => [{ ...token, keyword: true }, token]),
  }),
  ngram: (options, { settings }) => gramFilter(options, gramSizes(options, settings)),
  // Named without a definition, it gives only the first letter.
  edge_ngram: (options) => gramFilter(options, edgeGramSizes(options, "type" in options.source ? 2 : 1)),
  shingle: shingleFilter,
  cjk_bigram: cjkBigramFilter,
  common_grams: commonGramsFilter,
  pattern_capture: patternCaptureFilter,
  dictionary_decompounder: decompounderFilter,
  condition: conditionFilter,
  predicate_token_filter: predicateFilter,
  multiplexer: multiplexerFilter,
  word_delimiter: (options) => wordDelimiterFilter(options, false),
  word_delimiter_graph: (options) => wordDelimiterFilter(options, true),
  synonym: synonymFilter,
  synonym_graph: synonymGraphFilter,
  flatten_graph: () => flattenGraphFilter,
};

function trim(term: string): string {
  let [start, end] = [0, term.length];
  while (start < end && isWhitespace(term.charCodeAt(start))) start++;
  while (start < end && isWhitespace(term.charCodeAt(end - 1))) end--;
  return term.slice(start, end);
}

function keywordsOption(options: JsonFields): (term: string) => boolean {
  const source = options.string("keywords_pattern");
  if (source === undefined) return requiredWords(options, "keywords", options.boolean("ignore_case"));
  if (wordsOption(options, "keywords"))
    throw options.fail("cannot specify both `keywords_pattern` and `keywords` or `keywords_path`");
  const pattern = patternOption(source, options);
  return (term) => pattern.matchesWhole(term);
}

function keepTypesFilter(options: JsonFields): TokenFilter {
  const types = listOption(options, "types") ?? options.missing("types");
  const includes = options.choice("mode", ["include", "exclude"]) !== "exclude";
  return keepingFilter(({ type }) => types.includes(type) === includes);
}

function delimitedPayloadFilter(options: JsonFields): TokenFilter {
  const delimiter = characterOption(options, "delimiter", "|");
  const encoding = options.choice("encoding", ["float", "int", "identity"]) ?? "float";
  function encode(text: string): Buffer {
    if (encoding === "identity") return Buffer.from(text);
    const bytes = Buffer.alloc(4);
    if (encoding === "int") bytes.writeInt32BE(Number(text) | 0);
    else bytes.writeFloatBE(Number(text));
    return bytes;
  }
  function split(token: Token): Token {
    const at = token.term.indexOf(delimiter);
    if (at < 0) return token;
    return { ...token, term: token.term.slice(0, at), payload: encode(token.term.slice(at + 1)).toString("base64") };
  }
  return { isLocal: true, filter: (tokens) => tokens.map(split) };
}

function classicTerm({ term, type }: Token): string {
  if (type === "<ACRONYM>") return term.replaceAll(".", "");
  return type === "<APOSTROPHE>" ? term.replace(/'s$/i, "") : term;
}

function icuFoldingFilter(options: JsonFields): TokenFilter {
  const [normalize, fold] = [unicodeNormalizer(options), asciiFoldingFilter(false).normalize!];
  return normalizingFilter((term) =>
    fold(
      normalize(term)
        .normalize("NFD")
        .replace(/(?=\p{M})\p{Diacritic}/gu, ""),
    ),
  );
}

export function elisionFilter(articles: readonly string[], ignoreCase: boolean): TokenFilter {
  const isArticle = wordSet(articles, ignoreCase);
  return normalizingFilter((term) => {
    const apostrophe = term.search(/['’]/);
    return apostrophe >= 0 && isArticle(term.slice(0, apostrophe)) ? term.slice(apostrophe + 1) : term;
  });
}

function patternReplaceFilter(options: JsonFields): TokenFilter {
  const pattern = patternOption(options.string("pattern") ?? options.missing("pattern"), options);
  const replacement = pattern.replacement(options.string("replacement") ?? "");
  const most = (options.boolean("all") ?? true) ? Infinity : 1;
  return normalizingFilter((term) => {
    let added = 0;
    const bounded = (match: Match): string => {
      const text = replacement(match);
      added += text.length - (match.end() - match.start());
      checkLength(term.length + added, Math.max(term.length, CHARACTERS_ALWAYS_ALLOWED));
      return text;
    };
    return pattern.replace(term, bounded, most);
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
  const isKept = requiredWords(options, "keep_words", options.boolean("keep_words_case"));
  return keepingFilter((token) => isKept(token.term));
}

function lengthFilter(options: JsonFields): TokenFilter {
  const min = integerOption(options, "min", 0, 0);
  const max = integerOption(options, "max", Infinity, min);
  return keepingFilter(({ term }) => term.length >= min && term.length <= max);
}

function limitFilter(options: JsonFields): TokenFilter {
  const count = integerOption(options, "max_token_count", 1);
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
