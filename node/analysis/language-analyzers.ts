import type { JsonFields } from "../base/json-fields.js";
import { normalizingFilter, wordsOption, type Factory, type TokenFilter, type Tokenizer } from "./components.js";
import { cjkBigramFilter } from "./filters/cjk-bigram.js";
import { foldCase, LOWER_CASES, NORMALIZATIONS } from "./filters/normalizations.js";
import { namedStemmer, possessiveFilter } from "./filters/stemmers.js";
import { apostropheFilter, elisionFilter, FRENCH_ARTICLES, lowerCaseFilter } from "./filters/token-filters.js";
import { keywordMarkerFilter, stopping, wordSet } from "./filters/word-lists.js";
import { builtInPipeline, type Pipeline } from "./pipeline.js";
import { dictionaryTokenizer } from "./tokenizers/dictionary-words.js";
import { standardTokenizer } from "./tokenizers/standard.js";

/** How a language's analyzer differs from lower-casing, dropping its stop words and using the stemmer of its name. */
interface Language {
  readonly tokenizer?: Tokenizer;
  /** In place of lower-casing. */
  readonly first?: (options: JsonFields) => TokenFilter[];
  /** Whether `first` changes more than the case of ordinary words. */
  readonly respells?: boolean;
  readonly afterStopWords?: readonly TokenFilter[];
  readonly stopWords?: string;
  readonly stemmer?: string | false;
}

const ITALIAN_ARTICLES = "c l all dall dell nell sull coll pell gl agl dagl degl negl sugl un m t s v d".split(" ");

const normalizing = (name: keyof typeof NORMALIZATIONS): TokenFilter => normalizingFilter(NORMALIZATIONS[name]);
const eliding = (articles: readonly string[]) => (): TokenFilter[] => [elisionFilter(articles, true), lowerCaseFilter];
const withDigits = (): TokenFilter[] => [lowerCaseFilter, normalizing("decimal_digit")];
const indic = (name: keyof typeof NORMALIZATIONS) => (): TokenFilter[] => [
  ...withDigits(),
  normalizing("indic_normalization"),
  normalizing(name),
];

/** A zero-width non-joiner parts a word from its affixes. */
function persianTokenizer(): Tokenizer {
  const standard = standardTokenizer();
  return Object.assign((text: string) => standard(text.replaceAll("\u200c", " ")), standard);
}

const LANGUAGES: Readonly<Record<string, Language>> = {
  arabic: { first: withDigits, afterStopWords: [normalizing("arabic_normalization")] },
  armenian: {},
  basque: {},
  bengali: { first: indic("bengali_normalization"), respells: true },
  brazilian: {},
  bulgarian: {},
  catalan: { first: eliding(["d", "l", "m", "n", "s", "t"]) },
  chinese: { stopWords: "english", stemmer: false },
  cjk: { first: (options) => [normalizing("cjk_width"), lowerCaseFilter, cjkBigramFilter(options)], stemmer: false },
  czech: {},
  danish: {},
  dutch: {},
  english: { first: () => [possessiveFilter, lowerCaseFilter] },
  finnish: {},
  french: { first: eliding(FRENCH_ARTICLES), stemmer: "light_french" },
  german: { afterStopWords: [normalizing("german_normalization")], stemmer: "light_german" },
  greek: { first: () => [normalizingFilter(LOWER_CASES.greek)], respells: true },
  hindi: { first: indic("hindi_normalization"), respells: true },
  hungarian: {},
  indonesian: {},
  irish: { first: () => [elisionFilter(["d", "m", "b"], true), normalizingFilter(LOWER_CASES.irish)] },
  italian: { first: eliding(ITALIAN_ARTICLES), stemmer: "light_italian" },
  latvian: {},
  lithuanian: {},
  norwegian: {},
  persian: {
    tokenizer: persianTokenizer(),
    first: () => [...withDigits(), normalizing("arabic_normalization"), normalizing("persian_normalization")],
    respells: true,
    stemmer: false,
  },
  portuguese: { stemmer: "light_portuguese" },
  romanian: {},
  russian: {},
  sorani: { first: () => [normalizing("sorani_normalization"), ...withDigits()] },
  spanish: { stemmer: "light_spanish" },
  swedish: {},
  thai: { tokenizer: dictionaryTokenizer, first: withDigits, stemmer: false },
  turkish: { first: () => [apostropheFilter, normalizingFilter(LOWER_CASES.turkish)] },
  smartcn: {
    tokenizer: dictionaryTokenizer,
    first: () => [normalizingFilter(foldCase)],
    stopWords: "none",
    stemmer: "porter",
  },
  icu_analyzer: {
    tokenizer: dictionaryTokenizer,
    first: () => [normalizingFilter(foldCase)],
    stopWords: "none",
    stemmer: false,
  },
};

function languageAnalyzer(name: string, language: Language, options: JsonFields): Pipeline {
  const exclusions = wordsOption(options, "stem_exclusion");
  const first = language.first?.(options) ?? [lowerCaseFilter];
  // The lists are in everyday spelling, which these filters have changed by then.
  const spell = (word: string): string => first.reduce((text, filter) => filter.normalize?.(text) ?? text, word);
  return builtInPipeline(language.tokenizer ?? standardTokenizer(), [
    ...first,
    ...stopping(options, language.stopWords ?? name, undefined, language.respells ? spell : undefined),
    ...(exclusions ? [keywordMarkerFilter(wordSet(language.respells ? exclusions.map(spell) : exclusions))] : []),
    ...(language.afterStopWords ?? []),
    ...(language.stemmer === false ? [] : [namedStemmer(language.stemmer ?? name, options)]),
  ]);
}

export const LANGUAGE_ANALYZERS: Readonly<Record<string, Factory<Pipeline>>> = Object.fromEntries(
  Object.entries(LANGUAGES).map(([name, language]) => [
    name,
    (options: JsonFields) => languageAnalyzer(name, language, options),
  ]),
);
