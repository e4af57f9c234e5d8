import { checkpoint } from "../../base/checkpoint.js";
import type { JsonFields } from "../../base/json-fields.js";
import type { Token } from "../analyzer.js";
import { listOption, type Tokenizer } from "../components.js";
import { unescapeRule } from "../escapes.js";

export type CharacterTest = (codePoint: number) => boolean;

function matching(pattern: RegExp): CharacterTest {
  const ascii = Array.from({ length: 128 }, (_, code) => pattern.test(String.fromCharCode(code)));
  return (codePoint) => (codePoint < ascii.length ? ascii[codePoint] : pattern.test(String.fromCodePoint(codePoint)));
}

export const isLetter = matching(/\p{L}/u);
const isSeparator = matching(/(?![\u00a0\u2007\u202f])[\p{Z}\t-\r]/u);
/** Java's white space: without the spaces that do not break, and with the four separators among the controls. */
export const isWhitespace: CharacterTest = (codePoint) =>
  isSeparator(codePoint) || (codePoint >= 0x1c && codePoint <= 0x1f);

const CHARACTER_CLASSES = new Map([
  ["letter", isLetter],
  ["digit", matching(/\p{Nd}/u)],
  ["whitespace", isWhitespace],
  ["punctuation", matching(/\p{P}/u)],
  ["symbol", matching(/\p{S}/u)],
]);

export function characterClass(name: string, options: JsonFields): CharacterTest {
  const test = CHARACTER_CLASSES.get(name.trim().toLowerCase());
  if (test) return test;
  const known = [...CHARACTER_CLASSES.keys()].join(", ");
  throw options.fail(`[${options.owner}] unknown class of characters [${name}], must be one of [${known}]`);
}

export function addWord(tokens: Token[], text: string, start: number, end: number): void {
  checkpoint();
  tokens.push({ term: text.slice(start, end), position: tokens.length, start, end, type: "word" });
}

/** The longest runs of the characters that pass a test, cut at `maxLength`. */
export function runTokenizer(inToken: CharacterTest, maxLength: number): Tokenizer {
  const tokenize = (text: string): Token[] => {
    const tokens: Token[] = [];
    let start = 0;
    for (let at = 0; at < text.length;) {
      const codePoint = text.codePointAt(at)!;
      const next = at + (codePoint > 0xffff ? 2 : 1);
      if (!inToken(codePoint)) {
        if (at > start) addWord(tokens, text, start, at);
        start = next;
      } else if (next - start >= maxLength || next === text.length) {
        addWord(tokens, text, start, next);
        start = next;
      }
      at = next;
    }
    return tokens;
  };
  return Object.assign(tokenize, { longestToken: maxLength });
}

/** The characters that `char_group` keeps. */
export function charGroupTest(options: JsonFields): CharacterTest {
  const separators = (listOption(options, "tokenize_on_chars") ?? []).map((entry): CharacterTest => {
    if (entry.length > 1 && !entry.startsWith("\\")) return characterClass(entry, options);
    const separator = (entry.length > 1 ? unescapeRule(entry) : entry).codePointAt(0);
    return (codePoint) => codePoint === separator;
  });
  return (codePoint) => !separators.some((test) => test(codePoint));
}
