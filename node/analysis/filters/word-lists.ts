import type { JsonFields } from "../../base/json-fields.js";
import { keepingFilter, listOption, type TokenFilter } from "../components.js";
import { lowerCase } from "../letter-case.js";

const ENGLISH_STOP_WORDS =
  "a an and are as at be but by for if in into is it no not of on or such that the their then there these they this to was will with";
const NAMED_LISTS = new Map([
  ["_english_", ENGLISH_STOP_WORDS.split(" ")],
  ["_none_", []],
]);

export function wordSet(words: readonly string[], ignoreCase = false): (term: string) => boolean {
  const set = new Set(ignoreCase ? words.map(lowerCase) : words);
  return (term) => set.has(ignoreCase ? lowerCase(term) : term);
}

export function stopWords(options: JsonFields, fallback: "_english_" | "_none_"): string[] {
  return (listOption(options, "stopwords") ?? [fallback]).flatMap((word) => {
    if (!/^_[a-z]+_$/.test(word)) return [word];
    const list = NAMED_LISTS.get(word);
    if (!list) throw options.fail(`[${options.owner}] the stop word list [${word}] is not supported; list the words`);
    return list;
  });
}

export function stopFilter(words: readonly string[], ignoreCase = false): TokenFilter {
  const isStopWord = wordSet(words, ignoreCase);
  return keepingFilter((token) => !isStopWord(token.term));
}

export function keywordMarkerFilter(isKeyword: (term: string) => boolean): TokenFilter {
  return {
    isLocal: true,
    filter(tokens) {
      for (const token of tokens) if (isKeyword(token.term)) token.keyword = true;
      return tokens;
    },
  };
}
