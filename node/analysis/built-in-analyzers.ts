import type { JsonFields } from "../base/json-fields.js";
import type { Factory } from "./components.js";
import { asciiFoldingFilter } from "./filters/ascii-folding.js";
import { fingerprintFilter } from "./filters/distinct.js";
import { possessiveFilter, snowballFilter } from "./filters/stemmers.js";
import { lowerCaseFilter } from "./filters/token-filters.js";
import { stopping } from "./filters/word-lists.js";
import { LANGUAGE_ANALYZERS } from "./language-analyzers.js";
import { builtInPipeline, type Pipeline } from "./pipeline.js";
import { patternTokenizer } from "./tokenizers/pattern.js";
import { DEFAULT_MAX_TOKEN_LENGTH, standardTokenizer } from "./tokenizers/standard.js";
import { keywordTokenizer, letterTokenizer, maxTokenLength, whitespaceTokenizer } from "./tokenizers/tokenizers.js";

export const ANALYZERS: Readonly<Record<string, Factory<Pipeline>>> = {
  standard: standardAnalyzer,
  default: standardAnalyzer,
  keyword: () => builtInPipeline(keywordTokenizer, []),
  whitespace: (options) => builtInPipeline(whitespaceTokenizer(options), []),
  simple: () => builtInPipeline(letterTokenizer, [lowerCaseFilter]),
  stop: (options) => builtInPipeline(letterTokenizer, [lowerCaseFilter, ...stopping(options, "english")]),
  pattern: patternAnalyzer,
  ...LANGUAGE_ANALYZERS,
  snowball: snowballAnalyzer,
  fingerprint: fingerprintAnalyzer,
};

function standardAnalyzer(options: JsonFields): Pipeline {
  const maxLength = maxTokenLength(options);
  const stop = stopping(options, "none");
  const isStandard = maxLength === DEFAULT_MAX_TOKEN_LENGTH && stop.length === 0;
  return builtInPipeline(standardTokenizer(maxLength), [lowerCaseFilter, ...stop], isStandard);
}

function patternAnalyzer(options: JsonFields): Pipeline {
  const casing = (options.boolean("lowercase") ?? true) ? [lowerCaseFilter] : [];
  return builtInPipeline(patternTokenizer(options, -1), [...casing, ...stopping(options, "none")]);
}

function snowballAnalyzer(options: JsonFields): Pipeline {
  const language = (options.string("language") ?? options.string("name") ?? "english").toLowerCase();
  const isEnglish = language === "english" || language === "porter";
  return builtInPipeline(standardTokenizer(), [
    ...(isEnglish ? [possessiveFilter] : []),
    lowerCaseFilter,
    ...stopping(options, ["english", "dutch", "german", "french"].includes(language) ? language : "none"),
    snowballFilter(language, options),
  ]);
}

function fingerprintAnalyzer(options: JsonFields): Pipeline {
  const stop = stopping(options, "none");
  return builtInPipeline(standardTokenizer(), [
    lowerCaseFilter,
    asciiFoldingFilter(false),
    ...stop,
    fingerprintFilter(options),
  ]);
}
