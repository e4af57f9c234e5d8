import type { JsonFields } from "../../base/json-fields.js";
import { keepingFilter, wordsOption, type TokenFilter } from "../components.js";
import { lowerCase } from "../letter-case.js";
import { stopList } from "./stop-lists.js";

export function wordSet(words: readonly string[], ignoreCase = false): (term: string) => boolean {
  const set = new Set(ignoreCase ? words.map(lowerCase) : words);
  return (term) => set.has(ignoreCase ? lowerCase(term) : term);
}

export function requiredWords(options: JsonFields, key: string, ignoreCase?: boolean): (term: string) => boolean {
  return wordSet(namedLists(wordsOption(options, key) ?? options.missing(key), options), ignoreCase);
}

/** `_french_` stands for that language's stop words. */
function namedLists(words: readonly string[], options: JsonFields): string[] {
  return words.flatMap((word) => {
    if (!/^_[a-z]+_$/.test(word)) return word;
    const list = stopList(word.slice(1, -1));
    if (!list) throw options.fail(`[${options.owner}] the stop word list [${word}] is not supported; list the words`);
    return list;
  });
}

/** The filter that an analyzer's `stopwords` ask for, if they are not empty. */
export function stopping(
  options: JsonFields,
  language: string,
  ignoreCase = options.boolean("stopwords_case"),
  spell = (word: string): string => word,
): TokenFilter[] {
  const words = namedLists(wordsOption(options, "stopwords") ?? [`_${language}_`], options);
  const isStopWord = wordSet(words.map(spell), ignoreCase);
  return words.length === 0 ? [] : [keepingFilter((token) => !isStopWord(token.term))];
}

export function stopFilter(options: JsonFields): TokenFilter {
  const [stop = keepingFilter(() => true)] = stopping(options, "english", options.boolean("ignore_case"));
  if (options.boolean("remove_trailing") ?? true) return stop;
  return { leavesGaps: true, filter: (tokens) => [...stop.filter(tokens.slice(0, -1)), ...tokens.slice(-1)] };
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
