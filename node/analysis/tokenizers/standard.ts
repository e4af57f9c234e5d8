import type { Token } from "../analyzer.js";
import type { Tokenizer } from "../components.js";
import { unicodeWords } from "./unicode-words.js";

export const DEFAULT_MAX_TOKEN_LENGTH = 255;
const NOT_ASCII = /[\u0080-\uffff]/;

// A joiner has the bits of the kinds that it joins, shifted past those of the word characters.
const LETTER = 1;
const DIGIT = 2;
const UNDERSCORE = 4;
const IN_WORD = LETTER | DIGIT | UNDERSCORE;
const JOINS = 3;
const KINDS = Uint8Array.from({ length: 128 }, (_, code) => {
  const letter = String.fromCharCode(code);
  if (/\w/.test(letter)) return letter === "_" ? UNDERSCORE : /\d/.test(letter) ? DIGIT : LETTER;
  return ((".:'".includes(letter) ? LETTER : 0) | (".,;'".includes(letter) ? DIGIT : 0)) << JOINS;
});

export function isAscii(text: string): boolean {
  return !NOT_ASCII.test(text);
}

export function standardTokenizer(maxLength = DEFAULT_MAX_TOKEN_LENGTH): Tokenizer {
  const tokenize = (text: string): Token[] => (isAscii(text) ? asciiWords : unicodeWords)(text, maxLength);
  // Each ideograph is a token.
  return Object.assign(tokenize, { longestToken: maxLength, density: 1 });
}

/** What UAX #29 comes to on ASCII: runs of letters, digits and `_`, joined by punctuation between two of a kind. */
export function asciiWords(text: string, maxLength: number): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; start < text.length;) {
    const limit = Math.min(text.length, start + maxLength);
    let end = start;
    let seen = 0;
    for (let previous = 0; end < limit; end++) {
      const kind = KINDS[text.charCodeAt(end)];
      if ((kind & IN_WORD) === 0) {
        const joins = (kind >> JOINS) & previous;
        if (joins === 0 || end + 1 === limit || (KINDS[text.charCodeAt(end + 1)] & joins) === 0) break;
      }
      seen |= kind;
      previous = kind;
    }
    if ((seen & (LETTER | DIGIT)) === 0) {
      start++;
      continue;
    }
    const type = seen & LETTER ? "<ALPHANUM>" : "<NUM>";
    tokens.push({ term: text.slice(start, end), position: tokens.length, start, end, type });
    start = end;
  }
  return tokens;
}
