import type { JsonFields } from "../base/json-fields.js";
import { listOption, type Factory, type TokenFilter, type Tokenizer } from "./components.js";
import { asciiFoldingFilter } from "./filters/ascii-folding.js";
import { fingerprintFilter } from "./filters/distinct.js";
import { porterFilter, possessiveFilter, snowballFilter } from "./filters/stemmers.js";
import { lowerCaseFilter } from "./filters/token-filters.js";
import { keywordMarkerFilter, stopFilter, stopWords, wordSet } from "./filters/word-lists.js";
import { Pipeline } from "./pipeline.js";
import { patternTokenizer } from "./tokenizers/pattern.js";
import { DEFAULT_MAX_TOKEN_LENGTH, standardTokenizer } from "./tokenizers/standard.js";
import { keywordTokenizer, letterTokenizer, maxTokenLength, whitespaceTokenizer } from "./tokenizers/tokenizers.js";

export const ANALYZERS: Readonly<Record<string, Factory<Pipeline>>> = {
  standard: standardAnalyzer,
  default: standardAnalyzer,
  keyword: () => pipeline(keywordTokenizer, []),
  whitespace: (options) => pipeline(whitespaceTokenizer(options), []),
  simple: () => pipeline(letterTokenizer, [lowerCaseFilter]),
  stop: (options) => pipeline(letterTokenizer, [lowerCaseFilter, ...stopping(options, "_english_")]),
  pattern: patternAnalyzer,
  english: englishAnalyzer,
  snowball: snowballAnalyzer,
  fingerprint: fingerprintAnalyzer,
};

function pipeline(tokenizer: Tokenizer, filters: readonly TokenFilter[], isStandard = false): Pipeline {
  const unnamed = filters.map((component) => ({ name: "", component }));
  return new Pipeline(
    { charFilters: [], tokenizer: { name: "", component: tokenizer }, filters: unnamed },
    { isStandard },
  );
}

function stopping(options: JsonFields, fallback: "_english_" | "_none_"): TokenFilter[] {
  const words = stopWords(options, fallback);
  return words.length === 0 ? [] : [stopFilter(words)];
}

function standardAnalyzer(options: JsonFields): Pipeline {
  const maxLength = maxTokenLength(options);
  const stop = stopping(options, "_none_");
  const isStandard = maxLength === DEFAULT_MAX_TOKEN_LENGTH && stop.length === 0;
  return pipeline(standardTokenizer(maxLength), [lowerCaseFilter, ...stop], isStandard);
}

function patternAnalyzer(options: JsonFields): Pipeline {
  const casing = (options.boolean("lowercase") ?? true) ? [lowerCaseFilter] : [];
  return pipeline(patternTokenizer(options, -1), [...casing, ...stopping(options, "_none_")]);
}

function englishAnalyzer(options: JsonFields): Pipeline {
  const exclusions = keywordMarkerFilter(wordSet(listOption(options, "stem_exclusion") ?? []));
  const stop = stopping(options, "_english_");
  return pipeline(standardTokenizer(), [possessiveFilter, lowerCaseFilter, ...stop, exclusions, porterFilter]);
}

function snowballAnalyzer(options: JsonFields): Pipeline {
  const language = options.choice("language", ["english"]) ?? "english";
  const stop = stopping(options, "_english_");
  return pipeline(standardTokenizer(), [possessiveFilter, lowerCaseFilter, ...stop, snowballFilter(language, options)]);
}

function fingerprintAnalyzer(options: JsonFields): Pipeline {
  const stop = stopping(options, "_none_");
  return pipeline(standardTokenizer(), [
    lowerCaseFilter,
    asciiFoldingFilter(false),
    ...stop,
    fingerprintFilter(options),
  ]);
}
