/** The analyzers of the fields beside a `search_as_you_type`. */
import type { Analyzer, Token } from "./analyzer.js";
import type { TokenFilter } from "./components.js";
import { forEachGram } from "./ngrams.js";
import { Pipeline } from "./pipeline.js";

export const PREFIX_SIZES = { min: 1, max: 20, edge: true };

/** Runs of exactly `size` words. */
export function shingledAnalyzer(analyzer: Analyzer, size: number): Analyzer {
  return extended(analyzer, { growth: 2, filter: (tokens) => shingles(tokens, size, false) });
}

/** The beginnings of such runs, from every word on. */
export function shinglePrefixAnalyzer(analyzer: Analyzer, size: number): Analyzer {
  return extended(analyzer, {
    growth: PREFIX_SIZES.max,
    filter: (tokens) =>
      shingles(tokens, size, true).flatMap((token) => {
        const prefixes: Token[] = [];
        forEachGram(token.term, PREFIX_SIZES, (_, end) => prefixes.push({ ...token, term: token.term.slice(0, end) }));
        return prefixes.at(-1)?.term === token.term ? prefixes : [...prefixes, token];
      }),
  });
}

function extended(analyzer: Analyzer, component: TokenFilter): Analyzer {
  const { stages } = analyzer as Pipeline;
  return new Pipeline({ ...stages, filters: [...stages.filters, { name: "", component }] });
}

/** A removed word counts as an empty one, and so, with `padsEnd`, do those past the end. Of stacked words the first counts. */
function shingles(tokens: readonly Token[], size: number, padsEnd: boolean): Token[] {
  const byPosition = new Map(tokens.toReversed().map((token) => [token.position, token]));
  const lastStart = (tokens.at(-1)?.position ?? 0) - (padsEnd ? 0 : size - 1);
  return tokens
    .filter(({ position }) => position <= lastStart)
    .map((first) => {
      const rest = Array.from({ length: size - 1 }, (_, i) => byPosition.get(first.position + i + 1));
      const term = [first, ...rest].map((token) => token?.term ?? "").join(" ");
      const { end } = rest.findLast((token) => token !== undefined) ?? first;
      return { term, position: first.position, start: first.start, end, type: "shingle" };
    });
}
