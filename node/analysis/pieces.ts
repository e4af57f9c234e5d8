/** Token objects are some fifty times the size of their text, so a long text is analyzed a piece at a time. */
import { noteProgress } from "../base/progress.js";
import type { Token } from "./analyzer.js";
import type { Tokenizer } from "./components.js";

export const PIECE_CHARS = 8192;

// A token's last character may be a surrogate pair, and a tokenizer looks at the character after it.
const LOOKAHEAD_CHARS = 4;

export function canBeCut({ longestToken = Infinity }: Tokenizer): boolean {
  return longestToken + LOOKAHEAD_CHARS <= PIECE_CHARS / 2;
}

/** The tokens of `tokenizer(text)`, in batches. The tokenizer must pass `canBeCut`. */
export function* tokenizeInPieces(tokenizer: Tokenizer, text: string): Generator<Token[]> {
  // A token that starts before this ends within the piece, as it would in the whole text.
  const safeChars = PIECE_CHARS - tokenizer.longestToken! - LOOKAHEAD_CHARS;
  for (let from = 0, position = 0; from < text.length;) {
    noteProgress();
    const isLast = from + PIECE_CHARS >= text.length;
    const splitsPair = text.codePointAt(from + safeChars - 1)! > 0xffff;
    const cut = isLast ? PIECE_CHARS : safeChars + Number(splitsPair);
    const tokens = tokenizer(text.slice(from, from + PIECE_CHARS)).filter(({ start }) => start < cut);
    const next = from + Math.max(cut, tokens.at(-1)?.end ?? 0);
    for (const token of tokens) {
      token.start += from;
      token.end += from;
      token.position = position++;
    }
    from = next;
    yield tokens;
  }
}
