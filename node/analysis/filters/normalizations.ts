/** Filters that give the letters of one script or language a single spelling. */
import type { JsonFields } from "../../base/json-fields.js";
import { lowerCase } from "../letter-case.js";

type Normalize = (term: string) => string;

/** Each key lists letters that become its value. */
function replacing(table: Readonly<Record<string, string>>): Normalize {
  const letters = new Map(
    Object.entries(table).flatMap(([from, to]) => Array.from(from, (letter) => [letter, to] as const)),
  );
  return (term) => Array.from(term, (letter) => letters.get(letter) ?? letter).join("");
}

const DIGIT = /\p{Nd}/u;

/** Unicode keeps each script's ten digits together and in order. */
function decimalDigits(term: string): string {
  return term.replace(/(?![0-9])\p{Nd}/gu, (digit) => {
    let before = 0;
    while (DIGIT.test(String.fromCodePoint(digit.codePointAt(0)! - before - 1))) before++;
    return String(before % 10);
  });
}

/** `ae` and `oe` lose their `e`, and so does `ue` unless a vowel or `q` comes before it. */
function german(term: string): string {
  return term
    .replace(/(?<=[ao]|(?<![aeiouyqäöü])u)e/g, "")
    .replace(/[äöü]/g, (letter) => letter.normalize("NFD")[0])
    .replaceAll("ß", "ss");
}

const scandinavianLetters = replacing({ ä: "æ", Ä: "Æ", ö: "ø", Ö: "Ø" });
const scandinavianBases = replacing({ åäæ: "a", ÅÄÆ: "A", öø: "o", ÖØ: "O" });

function scandinavian(term: string): string {
  return scandinavianLetters(term).replace(/a[aeo]|o[eo]/gi, (pair) => {
    const letter = /^o/i.test(pair) ? "ø" : /e$/i.test(pair) ? "æ" : "å";
    return /^[AO]/.test(pair) ? letter.toUpperCase() : letter;
  });
}

export function foldCase(term: string): string {
  return term
    .normalize("NFKC")
    .toUpperCase()
    .toLowerCase()
    .replaceAll("ς", "σ")
    .replace(/\p{DI}/gu, "")
    .normalize("NFKC");
}

export function unicodeNormalizer(options: JsonFields): Normalize {
  if (options.any("unicode_set_filter") !== undefined) throw options.fail("[unicode_set_filter] is not supported");
  const name = options.choice("name", ["nfkc_cf", "nfc", "nfkc"]) ?? "nfkc_cf";
  const decomposes = options.choice("mode", ["compose", "decompose"]) === "decompose";
  const form = (name === "nfc" ? "NF" : "NFK") + (decomposes ? "D" : "C");
  return (term) => (name === "nfkc_cf" ? foldCase(term) : term).normalize(form);
}

/** Vowels that were typed in parts, and letters with a dot that Unicode's NFC leaves apart. */
const INDIC_LETTERS = new Map(
  Object.entries({
    ...{ अाॅ: "ऑ", अाॆ: "ऒ", अाे: "ओ", अाै: "औ", अा: "आ", अॅ: "ॲ", अॆ: "ऄ", अॉ: "ऑ", अॊ: "ऒ", अो: "ओ", अौ: "औ", आॅ: "ऑ" },
    ...{
      आॆ: "ऒ",
      आे: "ओ",
      आै: "औ",
      उु: "ऊ",
      एॅ: "ऍ",
      एॆ: "ऎ",
      एे: "ऐ",
      "ाॅ": "ॉ",
      "ाॆ": "ॊ",
      "ाे": "ो",
      "ाै": "ौ",
      অা: "আ",
      "ত্\u200d": "ৎ",
    },
    ...Object.fromEntries(
      Array.from("\u0958\u0959\u095a\u095b\u095c\u095d\u095e\u095f\u09dc\u09dd\u09df", (dotted) => [
        dotted.normalize("NFD"),
        dotted,
      ]),
    ),
  }),
);
const INDIC_PARTS = new RegExp([...INDIC_LETTERS.keys()].join("|"), "g");

function indic(term: string): string {
  return term
    .replace(/[\u0900-\u0d7f]+/g, (run) => run.normalize("NFC"))
    .replace(INDIC_PARTS, (parts) => INDIC_LETTERS.get(parts)!);
}

const hindiLetters = replacing({
  "\u093c\u094d\u200c\u200d": "",
  ...{ "ँ": "ं", "ॅॆै": "े", "ॉॊौ": "ो", "ी": "ि", "ू": "ु", "ॄ": "ृ", "ॣ": "ॢ" },
  ...{ ऍऎऐ: "ए", ऑऒऔ: "ओ", ॲआ: "अ", ई: "इ", ऊ: "उ", ॠ: "ऋ", ॡ: "ऌ" },
});

function hindi(term: string): string {
  return hindiLetters(
    term.replaceAll("न्", "ं").replace(/[\u0929\u0931\u0934\u0958-\u095f]/g, (dotted) => dotted.normalize("NFD")),
  );
}

const bengaliLetters = replacing({ "ঁ": "", "ী": "ি", "ূ": "ু", ঙ: "ং", শষ: "স", ণ: "ন", "\u09dc\u09dd": "র", ৎ: "ত" });

/** Spells joined consonants as they sound. */
function bengali(term: string): string {
  return bengaliLetters(term)
    .replace(/(?<=^.)্যা?/, "ে")
    .replace(/্য|(?<=^.|..্.)্ব/g, "")
    .replace(/(.)্ব/g, "$1$1")
    .replace(/ঃ(.)/g, "$1$1")
    .replace(/(?<=^.{0,2})ঃ$/, "হ")
    .replace(/ঃ$/, "");
}

const soraniLetters = replacing({
  "\u064a\u0649": "\u06cc",
  "\u0643": "\u06a9",
  "\u06be": "\u0647",
  "\u0629": "\u06d5",
  "\u0692": "\u0695",
});

function sorani(term: string): string {
  const joined = term.replace(/\u0647(?=\u200c|$)/g, "\u06d5").replace(/[\u064b-\u0652\p{Cf}\u0640]/gu, "");
  return soraniLetters(joined.replace(/^\u0631/, "\u0695"));
}

export const NORMALIZATIONS = {
  indic_normalization: indic,
  hindi_normalization: hindi,
  bengali_normalization: bengali,
  sorani_normalization: sorani,
  decimal_digit: decimalDigits,
  cjk_width: (term) =>
    term.replace(/[\uff01-\uff5e]+|[\u30a1-\u30fd]?[\uff65-\uff9f]+/g, (run) => run.normalize("NFKC")),
  german_normalization: german,
  arabic_normalization: replacing({
    آأإ: "ا",
    ى: "ي",
    ة: "ه",
    "\u0640\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652": "",
  }),
  persian_normalization: replacing({
    "\u06cc\u06d2": "\u064a",
    "\u06a9": "\u0643",
    "\u06c0\u06c1": "\u0647",
    "\u0654": "",
  }),
  scandinavian_normalization: scandinavian,
  scandinavian_folding: (term) => scandinavianBases(term.replace(/a[aeo]|o[eo]/gi, (pair) => pair[0])),
  serbian_normalization: replacing({
    ...{ а: "a", б: "b", в: "v", г: "g", д: "d", ђđ: "dj", е: "e", жзž: "z", и: "i", ј: "j", к: "k", л: "l", љ: "lj" },
    ...{
      м: "m",
      н: "n",
      њ: "nj",
      о: "o",
      п: "p",
      р: "r",
      сшš: "s",
      т: "t",
      ћцчčć: "c",
      у: "u",
      ф: "f",
      х: "h",
      џ: "dz",
    },
  }),
} satisfies Record<string, Normalize>;

const greekLetters = replacing({ ς: "σ", ά: "α", έ: "ε", ή: "η", ίϊΐ: "ι", ύϋΰ: "υ", ό: "ο", ώ: "ω" });

export const LOWER_CASES = {
  greek: (term) => greekLetters(lowerCase(term)),
  irish: (term) => lowerCase(term.replace(/^[nt](?=[AEIOUÁÉÍÓÚ])/, "$&-")),
  turkish: (term) => lowerCase(term.replaceAll("I\u0307", "i").replaceAll("I", "ı")),
} satisfies Record<string, Normalize>;
