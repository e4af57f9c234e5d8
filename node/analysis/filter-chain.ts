import { checkpoint } from "../base/checkpoint.js";
import { illegalArgument } from "../base/errors.js";
import { sumBy } from "../base/sum.js";
import type { Piece, Token } from "./analyzer.js";
import type { Tail, TokenFilter } from "./components.js";

/** Tokens are weighed in characters. */
const [TOKEN_WEIGHT, WEIGHT_ALWAYS_ALLOWED, MAX_WEIGHT_GROWTH] = [16, 1_000_000, 64];

/** Token filters, one after another. One that multiplies tokens is not given what others have multiplied too far. */
export function filterChain(filters: readonly TokenFilter[]): (tokens: Token[]) => Piece {
  const compounds = filters.filter(({ growth }) => growth).length > 1;
  return (tokens) => {
    let mostWeight: number | undefined;
    let tail: Tail | undefined;
    for (const component of filters) {
      checkpoint();
      if (compounds && component.growth) {
        const weight = weigh(tokens);
        mostWeight ??= Math.max(WEIGHT_ALWAYS_ALLOWED, MAX_WEIGHT_GROWTH * weight);
        if (weight > mostWeight) throw illegalArgument("the token filters would make too many tokens of one text");
      }
      const last = tokens.at(-1);
      tokens = component.filter(tokens, tail);
      const lost = component.leavesGaps && last ? last.position + 1 - positionsOf(tokens) : 0;
      if (lost > 0) tail = { positions: lost + (tail?.positions ?? 0), end: tail?.end ?? last!.end };
    }
    return { tokens, positions: positionsOf(tokens) + (tail?.positions ?? 0) };
  };
}

function weigh(tokens: readonly Token[]): number {
  return sumBy(tokens, ({ term }) => TOKEN_WEIGHT + term.length);
}

function positionsOf(tokens: readonly Token[]): number {
  return (tokens.at(-1)?.position ?? -1) + 1;
}
