import { createRequire } from "node:module";
import { normalizingFilter, type TokenFilter } from "../components.js";
import { isAscii } from "../tokenizers/standard.js";

export function asciiFoldingFilter(preserveOriginal: boolean): TokenFilter {
  const folder = createRequire(import.meta.url)("fold-to-ascii") as { foldMaintaining(text: string): string };
  const fold = (term: string): string => (isAscii(term) ? term : folder.foldMaintaining(term));
  if (!preserveOriginal) return normalizingFilter(fold);
  return {
    isLocal: true,
    growth: 2,
    normalize: fold,
    filter: (tokens) =>
      tokens.flatMap((token) => {
        const term = fold(token.term);
        return term === token.term ? token : [{ ...token, term }, token];
      }),
  };
}
