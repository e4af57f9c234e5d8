import type { JsonFields } from "../../base/json-fields.js";
import { integerOption, termFilter, type Factory, type Tokenizer } from "../components.js";
import { lowerCase } from "../letter-case.js";
import { edgeGramSizes, gramSizes } from "../ngrams.js";
import { classicTokenizer, urlEmailTokenizer } from "./addresses.js";
import { charGroupTest, isLetter, isWhitespace, runTokenizer } from "./character-runs.js";
import { dictionaryTokenizer } from "./dictionary-words.js";
import { ngramTokenizer } from "./ngram.js";
import { pathHierarchyTokenizer } from "./path-hierarchy.js";
import { patternTokenizer, simplePatternSplitTokenizer, simplePatternTokenizer } from "./pattern.js";
import { DEFAULT_MAX_TOKEN_LENGTH, standardTokenizer } from "./standard.js";

export const keywordTokenizer: Tokenizer = Object.assign(
  (text: string) => [{ term: text, position: 0, start: 0, end: text.length, type: "word" }],
  { density: 0 },
);
export const letterTokenizer = runTokenizer(isLetter, DEFAULT_MAX_TOKEN_LENGTH);

export function maxTokenLength(options: JsonFields): number {
  return integerOption(options, "max_token_length", DEFAULT_MAX_TOKEN_LENGTH);
}

export function whitespaceTokenizer(options: JsonFields): Tokenizer {
  return runTokenizer((codePoint) => !isWhitespace(codePoint), maxTokenLength(options));
}

export const TOKENIZERS: Readonly<Record<string, Factory<Tokenizer>>> = {
  standard: (options) => standardTokenizer(maxTokenLength(options)),
  classic: (options) => classicTokenizer(maxTokenLength(options)),
  uax_url_email: (options) => urlEmailTokenizer(maxTokenLength(options)),
  thai: () => dictionaryTokenizer,
  smartcn_tokenizer: () => dictionaryTokenizer,
  icu_tokenizer(options) {
    if (options.any("rule_files") !== undefined) throw options.fail("[rule_files] is not supported");
    return dictionaryTokenizer;
  },
  keyword: () => keywordTokenizer,
  whitespace: whitespaceTokenizer,
  letter: () => letterTokenizer,
  lowercase: () =>
    Object.assign((text: string) => termFilter(lowerCase).filter(letterTokenizer(text)), {
      longestToken: DEFAULT_MAX_TOKEN_LENGTH,
    }),
  char_group: (options) => runTokenizer(charGroupTest(options), maxTokenLength(options)),
  ngram: (options, { settings }) => ngramTokenizer(options, gramSizes(options, settings)),
  edge_ngram: (options) => ngramTokenizer(options, edgeGramSizes(options)),
  pattern: (options) => patternTokenizer(options),
  simple_pattern: simplePatternTokenizer,
  simple_pattern_split: simplePatternSplitTokenizer,
  path_hierarchy: pathHierarchyTokenizer,
  PathHierarchy: pathHierarchyTokenizer,
};
