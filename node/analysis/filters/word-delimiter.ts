import type { JsonFields } from "../../base/json-fields.js";
import type { Token } from "../analyzer.js";
import { wordsOption, type TokenFilter } from "../components.js";
import { wordSplitter, type WordPart } from "./word-parts.js";

/** A token made of one or more of a word's parts, which spans the positions `from..to` counted from the word's. */
interface Piece {
  readonly parts: readonly WordPart[];
  readonly from: number;
  readonly to: number;
}

/** Splits words such as `PowerShot-500`. Only as a graph do joined parts say how many positions they span. */
export function wordDelimiterFilter(options: JsonFields, isGraph: boolean): TokenFilter {
  const split = wordSplitter(options);
  const choosePieces = pieceChooser(options);
  const isProtected = new Set(wordsOption(options, "protected_words"));
  const keepsOriginal = options.boolean("preserve_original") ?? false;
  const adjustsOffsets = options.boolean("adjust_offsets") ?? true;
  const skipsKeywords = options.boolean("ignore_keywords") ?? false;

  function tokensOf(token: Token): { tokens: Token[]; positions: number } {
    const { term, start, end } = token;
    const parts = isProtected.has(term) || (skipsKeywords && token.keyword) ? undefined : split(term);
    if (!parts || (parts[0]?.start === 0 && parts[0].end === term.length)) return { tokens: [token], positions: 1 };
    const pieces = parts.length === 1 ? [{ parts, from: 0, to: 1 }] : choosePieces(parts);
    // A word that leaves nothing leaves a gap, except that the older filter closes up over mere punctuation.
    const least = Number(keepsOriginal || isGraph || parts.length > 0);
    const positions = pieces.reduce((most, { to }) => Math.max(most, to), least);
    const hasOffsets = adjustsOffsets && end - start === term.length;
    const tokens = pieces.map(({ parts, from, to }): Token => ({
      ...token,
      term: parts.map((part) => term.slice(part.start, part.end)).join(""),
      position: token.position + from,
      positionLength: isGraph ? to - from : 1,
      start: hasOffsets ? start + parts[0].start : start,
      end: hasOffsets ? start + parts[parts.length - 1].end : end,
    }));
    if (keepsOriginal) tokens.unshift({ ...token, positionLength: isGraph ? positions : 1 });
    return { tokens, positions };
  }

  return {
    growth: 4,
    filter(input) {
      const output: Token[] = [];
      let [shift, previous, width] = [0, -1, 1];
      for (const token of input) {
        if (token.position > previous) [shift, previous, width] = [shift + width - 1, token.position, 0];
        const { tokens, positions } = tokensOf({ ...token, position: token.position + shift });
        width = Math.max(width, positions);
        for (const each of tokens) output.push(each);
      }
      const tieBreak = (a: Token, b: Token): number =>
        isGraph ? (b.positionLength ?? 1) - (a.positionLength ?? 1) : 0;
      return output.sort((a, b) => a.position - b.position || tieBreak(a, b));
    },
  };
}

function pieceChooser(options: JsonFields): (parts: readonly WordPart[]) => Piece[] {
  const [words, numbers] = ["generate_word_parts", "generate_number_parts"].map((key) => options.boolean(key) ?? true);
  const [joinsWords, joinsNumbers, joinsAll] = ["words", "numbers", "all"].map((key) =>
    options.boolean(`catenate_${key}`),
  );
  return (parts) => {
    const runs: WordPart[][] = [];
    for (const part of parts) {
      if (runs.at(-1)?.[0].isNumber === part.isNumber) runs[runs.length - 1].push(part);
      else runs.push([part]);
    }
    const pieces: Piece[] = [];
    let position = 0;
    for (const run of runs) {
      const [alone, joined] = run[0].isNumber ? [numbers, joinsNumbers] : [words, joinsWords];
      const from = position;
      if (alone) for (const part of run) pieces.push({ parts: [part], from: position, to: ++position });
      if (joined && (run.length > 1 || !alone)) pieces.push({ parts: run, from, to: alone ? position : ++position });
    }
    if (joinsAll && parts.length > 0 && !pieces.some((piece) => piece.parts.length === parts.length)) {
      pieces.push({ parts, from: 0, to: Math.max(1, position) });
    }
    return pieces;
  };
}
