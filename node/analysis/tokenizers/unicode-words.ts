/** Words by UAX #29, with Lucene's additions: Han and Hiragana one by one, emoji, and runs of South-East Asian text. */
import type { Token } from "../analyzer.js";
import { DEAD } from "../automata/automaton.js";
import { LazyAutomaton } from "../automata/lazy-automaton.js";
import { parseRegexp } from "../automata/parse-regexp.js";
import { wordClass } from "./word-classes.js";

// The rules are regular expressions over the letters that name classes of characters.
const withMarks = (classes: string): string => `([${classes}][xSzcotTvV]*)`;
const LETTER = withMarks("aghIE");
const HEBREW = withMarks("h");
const DIGIT = withMarks("dn");
const KATAKANA = withMarks("k");
const CONNECTOR = withMarks("u");
const NUMBER = `${DIGIT}((${CONNECTOR}*|${withMarks("mpq")})${DIGIT})*`;
const LETTERS = `${LETTER}((${CONNECTOR}*|${withMarks("lpq")})${LETTER})*`;
const QUOTED_HEBREW = `${HEBREW}(${withMarks("q")}|${withMarks("Q")}${HEBREW})`;
const WORD_PART = `(${KATAKANA}+|(${QUOTED_HEBREW}|${NUMBER}|${LETTERS})+)`;
const EMOJI_MARKS = "[xSzcotT]*";
const PICTURE = `(z*[eE]${EMOJI_MARKS}v?|o${EMOJI_MARKS})`;

/** The longest match wins, and then the first rule. */
const RULES: readonly (readonly [type: string, pattern: string])[] = [
  ["<EMOJI>", `${PICTURE}((z${PICTURE})*|t+T)|[db]${EMOJI_MARKS}v?c${EMOJI_MARKS}|${withMarks("f")}{2}`],
  ["<NUM>", `${CONNECTOR}*${NUMBER}${CONNECTOR}*`],
  ["<HANGUL>", `${withMarks("g")}+`],
  ["<KATAKANA>", `${KATAKANA}+`],
  ["<ALPHANUM>", `${CONNECTOR}*${WORD_PART}(${CONNECTOR}+${WORD_PART})*${CONNECTOR}*`],
  ["<SOUTHEAST_ASIAN>", `${withMarks("sS")}+`],
  ["<IDEOGRAPHIC>", withMarks("iI")],
  ["<HIRAGANA>", withMarks("r")],
];

const ZERO = 0x30;

/** One automaton for all rules. Each ends in its own number, so a state that can take that digit has matched it. */
class WordScanner {
  readonly automaton = new LazyAutomaton(parseRegexp(RULES.map(([, rule], i) => `(${rule})${i}`).join("|")));
  readonly #types: string[] = [];

  /** The type of the token that ends in `state`; empty if none does. */
  typeAt(state: number): string {
    return (this.#types[state] ??= RULES.find((_, i) => this.automaton.step(state, ZERO + i) !== DEAD)?.[0] ?? "");
  }
}

let scanner: WordScanner | undefined;

/** A word longer than `maxLength` UTF-16 units is cut, and the rest is read as new text. */
export function unicodeWords(text: string, maxLength: number): Token[] {
  scanner ??= new WordScanner();
  const { automaton } = scanner;
  const tokens: Token[] = [];
  for (let start = 0; start < text.length;) {
    const limit = Math.min(text.length, start + maxLength);
    let end = start + width(text.codePointAt(start)!);
    let type = "";
    for (let at = start, state = automaton.start; at < limit;) {
      const codePoint = text.codePointAt(at)!;
      at += width(codePoint);
      state = automaton.step(state, wordClass(codePoint));
      if (state === DEAD || at > limit) break;
      const matched = scanner.typeAt(state);
      if (matched === "") continue;
      type = matched;
      end = at;
    }
    if (type !== "") tokens.push({ term: text.slice(start, end), position: tokens.length, start, end, type });
    start = end;
  }
  return tokens;
}

function width(codePoint: number): number {
  return codePoint > 0xffff ? 2 : 1;
}
