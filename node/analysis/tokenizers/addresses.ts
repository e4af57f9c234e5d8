/** Tokenizers that keep e-mail addresses, host names and the like whole. */
import { checkpoint } from "../../base/checkpoint.js";
import type { Token } from "../analyzer.js";
import type { Tokenizer } from "../components.js";
import { standardTokenizer } from "./standard.js";

/** Longer runs of text are read in parts, which bounds what the patterns cost. */
const LONGEST_ADDRESS = 2048;

const HOST = String.raw`(?:[a-z\d-]{1,63}\.){1,20}`;
const PATH = String.raw`(?::\d{1,5})?(?:[/?#][\w\-.~%!$&'()*+,;=:@/?#]*)?`;
const COMMON_DOMAINS = "com|org|net|edu|gov|mil|int|info|biz|dev|app|cloud|[a-z]{2}";
const EMAIL = String.raw`[\w!#$%&'*+/=?^{|}~-][\w!#$%&'*+/=?^{|}~.-]{0,63}@${HOST}[a-z]{2,63}`;
const URL = String.raw`(?:https?|ftp|file)://(?:[\w.%:-]{1,128}@)?(?:[a-z\d-]+(?:\.[a-z\d-]+)*|\[[\da-f:.]+\])?${PATH}`;
const BARE_URL = String.raw`${HOST}(?:${COMMON_DOMAINS})(?![\w@-]|\.\w)${PATH}`;
const ADDRESS = new RegExp(String.raw`(?<![\p{L}\p{N}_])(?:${URL}|(${EMAIL})|${BARE_URL})`, "giu");

export function urlEmailTokenizer(maxLength: number): Tokenizer {
  const standard = standardTokenizer(maxLength);
  const tokenize = (text: string): Token[] => {
    const tokens: Token[] = [];
    let from = 0;
    const addWords = (end: number): void => {
      for (const word of standard(text.slice(from, end))) {
        tokens.push({ ...word, position: tokens.length, start: from + word.start, end: from + word.end });
      }
    };
    for (const { 0: term, 1: email, index: start } of text.matchAll(ADDRESS)) {
      checkpoint();
      if (term.length > maxLength) continue;
      addWords(start);
      from = start + term.length;
      tokens.push({ term, position: tokens.length, start, end: from, type: email ? "<EMAIL>" : "<URL>" });
    }
    addWords(text.length);
    return tokens;
  };
  return Object.assign(tokenize, { density: 1 });
}

const CJ = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Bopomofo}]`;
const LETTER = String.raw`(?:(?!${CJ})\p{L})`;
const WORD = String.raw`(?:${LETTER}|\p{Nd}|(?=\p{M})\p{sc=Thai}){1,4096}`;
const WORD_START = new RegExp(`(${CJ})|${WORD}`, "gu");
const JOINED = new RegExp(`^${WORD}(?:[_\\-/.,]${WORD})+`, "u");

/** The longest match wins, and then the first rule. */
const CLASSIC_RULES = Object.entries({
  "<APOSTROPHE>": `${LETTER}+(?:'${LETTER}+)+`,
  "<ACRONYM>": `${LETTER}\\.(?:${LETTER}\\.)+`,
  "<COMPANY>": `${LETTER}+[&@]${LETTER}+`,
  "<EMAIL>": `${WORD}(?:[._-]${WORD})*@${WORD}(?:[.-]${WORD})+`,
  "<HOST>": `${WORD}(?:\\.${WORD})+`,
}).map(([type, source]) => ({ type, pattern: new RegExp(`^${source}`, "u") }));

/** Words that punctuation joins are one number for as long as every other of them has a digit. */
function leadingNumber(text: string): string {
  const words = JOINED.exec(text)?.[0].split(/[_\-/.,]/) ?? [];
  const reach = (parity: number): number => {
    const failing = words.findIndex((word, i) => i % 2 === parity && !/\p{Nd}/u.test(word));
    return failing < 0 ? words.length : failing;
  };
  const count = Math.max(reach(0), reach(1));
  return count < 2 ? "" : text.slice(0, words.slice(0, count).join(".").length);
}

/** A grammar for English, which knows acronyms, company names and product numbers. Overlong tokens are dropped. */
export function classicTokenizer(maxLength: number): Tokenizer {
  const tokenize = (text: string): Token[] => {
    const tokens: Token[] = [];
    WORD_START.lastIndex = 0;
    for (let position = 0, word; (word = WORD_START.exec(text)); position++) {
      checkpoint();
      let best = { term: word[0], type: word[1] ? "<CJ>" : "<ALPHANUM>" };
      if (/['.&@_\-/,]/.test(text.charAt(WORD_START.lastIndex))) {
        const rest = text.slice(word.index, word.index + LONGEST_ADDRESS);
        const matches = CLASSIC_RULES.map(({ type, pattern }) => ({ type, term: pattern.exec(rest)?.[0] ?? "" }));
        for (const match of [...matches, { type: "<NUM>", term: leadingNumber(rest) }]) {
          if (match.term.length > best.term.length) best = match;
        }
      }
      const end = (WORD_START.lastIndex = word.index + best.term.length);
      if (best.term.length <= maxLength) tokens.push({ ...best, position, start: word.index, end });
    }
    return tokens;
  };
  return Object.assign(tokenize, { density: 1 });
}
