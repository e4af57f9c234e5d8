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

export const NORMALIZATIONS = {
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
