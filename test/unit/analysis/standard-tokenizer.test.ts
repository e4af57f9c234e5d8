import { lowerCase, upperCase } from "../../../node/analysis/letter-case.js";
import { asciiWords, standardTokenizer } from "../../../node/analysis/tokenizers/standard.js";
import { unicodeWords } from "../../../node/analysis/tokenizers/unicode-words.js";
import { Random } from "../../support/random.js";

const tokenize = standardTokenizer();
const typed = (text: string) => tokenize(text).map(({ term, type }) => `${term}${type}`);

test.each([
  ["it's 3.14, a.b a:b 1:2 a,b 1,000", ["it's", "3.14", "a.b", "a:b", "1", "2", "a", "b", "1,000"]],
  ["wi-fi foo_bar ___ _1 a1.b", ["wi", "fi", "foo_bar", "_1", "a1", "b"]],
  ["cafe\u0301 l’été co\u00adop a\u200bb", ["cafe\u0301", "l’été", "co\u00adop", "a", "b"]],
  ['צה"ל ג\' a"b', ['צה"ל', "ג'", "a", "b"]],
  ["\ud800a\udc00b", ["a", "b"]],
])("splits %j", (text, terms) => {
  expect(tokenize(text).map((token) => token.term)).toEqual(terms);
});

test("each script has its own kind of token", () => {
  expect(typed("𠮷田のカタカナ한글 ภาษาไทย ٣٤ x1")).toEqual([
    "𠮷<IDEOGRAPHIC>",
    "田<IDEOGRAPHIC>",
    "の<HIRAGANA>",
    "カタカナ<KATAKANA>",
    "한글<HANGUL>",
    "ภาษาไทย<SOUTHEAST_ASIAN>",
    "٣٤<NUM>",
    "x1<ALPHANUM>",
  ]);
});

test("a sequence that shows as one emoji is one token", () => {
  const emoji = ["👩\u200d👩\u200d👧", "👍🏽", "🇩🇪", "🇫🇷", "#\ufe0f\u20e3", "❤\ufe0f", "★"];
  expect(typed(emoji.join(""))).toEqual(emoji.map((term) => `${term}<EMOJI>`));
});

test.each(["a", "é"])("a long run of %s is cut every 255 characters", (letter) => {
  const spans = tokenize(letter.repeat(600)).map(({ start, end, position }) => [start, end, position]);
  expect(spans).toEqual([
    [0, 255, 0],
    [255, 510, 1],
    [510, 600, 2],
  ]);
});

test("the ASCII path equals the Unicode rules", () => {
  const random = new Random(1);
  const letter = () =>
    random.chance(0.9) ? random.pick([..."abZ019__.,:;'\" -#*"]) : String.fromCharCode(random.int(0, 127));
  for (let round = 0; round < 3000; round++) {
    const text = Array.from({ length: random.int(0, 24) }, letter).join("");
    const maxLength = random.pick([1, 2, 3, 5, 255]);
    expect([text, asciiWords(text, maxLength)]).toEqual([text, unicodeWords(text, maxLength)]);
  }
});

test("case changes one code point at a time", () => {
  expect(lowerCase("ΟΔΟΣ İSTANBUL 𐐀")).toBe("οδοσ istanbul 𐐨");
  expect(upperCase("straße 𐐨")).toBe("STRAßE 𐐀");
});
