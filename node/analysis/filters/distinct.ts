import type { JsonFields } from "../../base/json-fields.js";
import { characterOption, integerOption, type TokenFilter } from "../components.js";

/** Drops repeated terms. Over a whole text the positions close up behind them. */
export function uniqueFilter(onlyOnSamePosition: boolean): TokenFilter {
  return {
    filter(tokens) {
      const seen = new Set<string>();
      let previous = -1;
      let position = -1;
      return tokens.filter((token) => {
        const increment = token.position - previous;
        previous = token.position;
        if (onlyOnSamePosition && increment > 0) seen.clear();
        if (seen.has(token.term)) return false;
        seen.add(token.term);
        token.position = position += increment;
        return true;
      });
    },
  };
}

/** One token of all the distinct terms in order, or none if that is too long. */
export function fingerprintFilter(options: JsonFields): TokenFilter {
  const separator = characterOption(options, "separator", " ");
  const maxLength = integerOption(options, "max_output_size", 255);
  return {
    filter(tokens) {
      const term = [...new Set(tokens.map((token) => token.term))].sort().join(separator);
      if (term === "" || term.length > maxLength) return [];
      return [{ term, position: 0, start: 0, end: tokens.at(-1)!.end, type: "fingerprint" }];
    },
  };
}
