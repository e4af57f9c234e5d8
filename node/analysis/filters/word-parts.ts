/** Where `word_delimiter` cuts a word. */
import type { JsonFields } from "../../base/json-fields.js";
import { unescapeRule } from "../escapes.js";
import { linesOption } from "../word-files.js";

const [DELIMITER, LOWER, UPPER, DIGIT] = [0, 1, 2, 4];
const ALPHA = LOWER | UPPER;
const KINDS = new Map(
  Object.entries({ LOWER, UPPER, ALPHA, DIGIT, ALPHANUM: ALPHA | DIGIT, SUBWORD_DELIM: DELIMITER }),
);

export interface WordPart {
  readonly start: number;
  readonly end: number;
  readonly isNumber: boolean;
}

function kindOf(character: string): number {
  if (/\p{Ll}/u.test(character)) return LOWER;
  if (/\p{Lu}/u.test(character)) return UPPER;
  if (/[\p{L}\p{M}]/u.test(character)) return ALPHA;
  if (/\p{Cs}/u.test(character)) return ALPHA | DIGIT;
  return /\p{N}/u.test(character) ? DIGIT : DELIMITER;
}

function typeTable(options: JsonFields): Map<string, number> {
  const rules = linesOption(options, "type_table") ?? options.strings("type_table") ?? [];
  return new Map(
    rules.map((rule) => {
      const arrow = rule.lastIndexOf("=>");
      const character = unescapeRule(rule.slice(0, Math.max(arrow, 0)).trim());
      const kind = KINDS.get(rule.slice(arrow + 2).trim());
      if (character.length !== 1 || kind === undefined) throw options.fail(`Invalid Mapping Rule : [${rule}]`);
      return [character, kind];
    }),
  );
}

export function wordSplitter(options: JsonFields): (word: string) => WordPart[] {
  const table = typeTable(options);
  const ascii = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code)).map(
    (each) => table.get(each) ?? kindOf(each),
  );
  const [onCase, onNumbers, dropsPossessive] = [
    "split_on_case_change",
    "split_on_numerics",
    "stem_english_possessive",
  ].map((key) => options.boolean(key) ?? true);
  function breaks(before: number, after: number): boolean {
    if (before & after) return false;
    if (before & ALPHA && after & ALPHA) return onCase && !(before & UPPER);
    return onNumbers || after === DELIMITER;
  }
  return (word) => {
    const kind = (at: number): number =>
      at < word.length ? (ascii[word.charCodeAt(at)] ?? table.get(word[at]) ?? kindOf(word[at])) : DELIMITER;
    const parts: WordPart[] = [];
    for (let start = 0; start < word.length;) {
      let end = start + 1;
      if (kind(start) !== DELIMITER) {
        while (!breaks(kind(end - 1), kind(end))) end++;
        parts.push({ start, end, isNumber: (kind(start) & ALPHA) === 0 });
        const isPossessive =
          kind(end - 1) & ALPHA && /^'s$/i.test(word.slice(end, end + 2)) && kind(end + 2) === DELIMITER;
        if (dropsPossessive && isPossessive) end += 2;
      }
      start = end;
    }
    return parts;
  };
}
