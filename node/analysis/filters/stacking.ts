/** Filters that put further tokens at a token's position. */
import { checkpoint } from "../../base/checkpoint.js";
import type { JsonFields } from "../../base/json-fields.js";
import type { Token } from "../analyzer.js";
import { integerOption, type Environment, type TokenFilter } from "../components.js";
import { filterChain } from "../filter-chain.js";
import { checkGrowth } from "../growth.js";
import { patternOption } from "../pattern-option.js";
import { requiredWords } from "./word-lists.js";

function stackingFilter(variants: (token: Token) => Token[]): TokenFilter {
  return {
    isLocal: true,
    growth: 4,
    filter(tokens) {
      let count = 0;
      return tokens.flatMap((token) => {
        checkpoint();
        const stack = variants(token);
        checkGrowth((count += stack.length), tokens);
        return stack;
      });
    },
  };
}

export function patternCaptureFilter(options: JsonFields): TokenFilter {
  const patterns = (options.strings("patterns") ?? options.missing("patterns")).map((source) =>
    patternOption(source, options),
  );
  const keepsOriginal = options.boolean("preserve_original") ?? true;
  return stackingFilter((token) => {
    const groups: { start: number; term: string }[] = [];
    for (const pattern of patterns) {
      for (const match of pattern.matches(token.term)) {
        for (let group = 1; group <= pattern.groupCount; group++) {
          const term = match.group(group);
          if (term && !(keepsOriginal && term === token.term)) groups.push({ start: match.start(group), term });
        }
      }
    }
    const captured = groups.sort((a, b) => a.start - b.start).map(({ term }) => ({ ...token, term }));
    return keepsOriginal || captured.length === 0 ? [token, ...captured] : captured;
  });
}

export function decompounderFilter(options: JsonFields): TokenFilter {
  const isWord = requiredWords(options, "word_list", options.boolean("word_list_case"));
  const shortestWord = integerOption(options, "min_word_size", 5, 0);
  const shortest = integerOption(options, "min_subword_size", 2);
  const longest = Math.min(integerOption(options, "max_subword_size", 15), 255);
  const onlyLongest = options.boolean("only_longest_match") ?? false;
  return stackingFilter((token) => {
    const { term } = token;
    const stack = [token];
    for (let start = 0; term.length >= shortestWord && start < term.length; start++) {
      const found: Token[] = [];
      for (let end = start + shortest; end <= Math.min(term.length, start + longest); end++) {
        if (isWord(term.slice(start, end))) found.push({ ...token, term: term.slice(start, end) });
      }
      stack.push(...(onlyLongest ? found.slice(-1) : found));
    }
    return stack;
  });
}

/** Runs each token through several chains of filters. */
export function multiplexerFilter(options: JsonFields, environment: Environment): TokenFilter {
  const chains = (options.strings("filters") ?? []).map((chain) =>
    filterChain(chain.split(",").map((name) => environment.filter(name.trim()))),
  );
  if (options.boolean("preserve_original") ?? true) chains.unshift(filterChain([]));
  return stackingFilter((token) => {
    const variants = new Map<string, Token>();
    for (const chain of chains) {
      for (const variant of chain([{ ...token }]).tokens) {
        if (!variants.has(variant.term)) variants.set(variant.term, { ...variant, position: token.position });
      }
    }
    return [...variants.values()];
  });
}

/** Joins each common word to its neighbours. For a query, the pairs take the place of their words. */
export function commonGramsFilter(options: JsonFields): TokenFilter {
  const isCommon = requiredWords(options, "common_words", options.boolean("ignore_case"));
  const isForQuery = options.boolean("query_mode") ?? false;
  return {
    growth: 2,
    filter(tokens) {
      const pairs = tokens.map((token, i): Token | undefined => {
        const next = tokens.at(i + 1);
        if (!next || !(isCommon(token.term) || isCommon(next.term))) return undefined;
        return {
          ...token,
          term: `${token.term}_${next.term}`,
          end: next.end,
          type: "gram",
          positionLength: isForQuery ? 1 : 2,
        };
      });
      if (!isForQuery) return tokens.flatMap((token, i) => (pairs[i] ? [token, pairs[i]] : token));
      return tokens.map((token, i) => pairs[i] ?? token).slice(0, pairs.at(-2) ? -1 : undefined);
    },
  };
}
