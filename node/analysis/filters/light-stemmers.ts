/** Jacques Savoy's light stemmers, and Larkey's for Arabic. They take off little more than number and gender. */
import { step, unaccented, type Rule } from "./stem-rules.js";

const VOWELS = /[àáâäòóôöèéêëùúûüìíîï]/g;

const GERMAN_CASES: readonly Rule[] = [
  [5, /ern$/],
  [4, /e[mnrs]$/],
  [3, /(e|(?<=[bdfghklmnt])s)$/],
];
const GERMAN_DEGREES: readonly Rule[] = [
  [5, /est$/],
  [4, /(e[rn]|(?<=[bdfghklmnt])st)$/],
];
const MINIMAL_GERMAN: readonly Rule[] = [
  [6, /nnen$/, "n"],
  [5, /(en|se|es|er)$/],
  [4, /[nesr]$/],
];
const SPANISH: readonly Rule[] = [
  [4, /eses$/, "es"],
  [4, /ces$/, "z"],
  [4, /[oae]s?$/],
];
const ITALIAN: readonly Rule[] = [[5, /([ih]?[ei]|i?[ao])$/]];

const FRENCH: readonly Rule[] = [
  [5, /(?<!e)aux$/, "al", "and on"],
  [3, /x$/, "", "and on"],
  [3, /s$/, "", "and on"],
  [9, /issement$/, "ir"],
  [8, /issant$/, "ir"],
  [7, /ivement$/, "if"],
  [6, /ement$/, "e"],
  [11, /ficatrice$/, "fier"],
  [10, /ficateur$/, "fier"],
  [9, /catrice$/, "quer"],
  [8, /cateur$/, "quer"],
  [8, /atrice$/, "er"],
  [7, /ateur$/, "er"],
  [6, /trice$/, "teur", "and on"],
  [5, /ième$/],
  [7, /teuse$/, "ter"],
  [6, /teur$/, "ter"],
  [5, /euse$/, "eu"],
  [8, /ère$/, "er"],
  [7, /ive$/, "if"],
  [4, /(?<=[fm])olle$/, "ou"],
  [9, /nnel(le)?$/, "n"],
  [4, /ète$/, "et", "and on"],
  [8, /ique$/, "", "and on"],
  [8, /esse$/, "e"],
  [7, /inage$/, "in"],
  [12, /ualisation$/, "uel"],
  [9, /isation$/],
  [8, /[ai]tion$/],
];
const FRENCH_ENDS: readonly Rule[] = [
  [4, /ie$/, "", "and on"],
  [4, /e?e?r?$/],
];

const MINIMAL_FRENCH: readonly Rule[] = [
  [0, /aux$/, "al"],
  [0, /x$/],
  [0, /é?e?r?s?$/, "", "and on"],
  [0, /(?<=(\p{L}))\1$/u],
];

const PORTUGUESE_NUMBER: readonly Rule[] = [
  [4, /(?<=[rslz])es$/],
  [4, /[eé]is$/, "el"],
  [4, /ais$/, "al"],
  [4, /óis$/, "ol"],
  [4, /is$/, "il"],
  [3, /[õã]es$/, "ão"],
  [6, /mente$/],
  [3, /s$/],
];
const PORTUGUESE_GENDER: readonly Rule[] = [
  [6, /ona$/, "ão", "and on"],
  [4, /[eao]$/],
];

const ARABIC_PREFIXES: readonly Rule[] = [
  [3, /^ال/],
  [4, /^[وبكف]ال/],
  [3, /^(لل|و)/],
];
const ARABIC_SUFFIXES = ["ها", "ان", "ات", "ون", "ين", "يه", "ية", "ه", "ة", "ي"];

function french(word: string): string {
  let stem = step(word, FRENCH);
  if (stem.length > 4) stem = unaccented(stem, /[àáâôèéêùûîç]/g).replace(/(\p{L})\1+/gu, "$1");
  return step(stem, FRENCH_ENDS);
}

function portuguese(word: string): string {
  if (word.length < 4) return word;
  return unaccented(unaccented(step(step(word, PORTUGUESE_NUMBER), PORTUGUESE_GENDER), VOWELS), /[ãõç]/g);
}

function arabic(word: string): string {
  const strip = (stem: string, suffix: string): string =>
    stem.length >= suffix.length + 2 && stem.endsWith(suffix) ? stem.slice(0, -suffix.length) : stem;
  return ARABIC_SUFFIXES.reduce(strip, step(word, ARABIC_PREFIXES));
}

export const LIGHT_STEMMERS: ReadonlyMap<string, (word: string) => string> = new Map([
  ["arabic", arabic],
  ["light_french", french],
  ["minimal_french", (word) => (word.length < 6 ? word : step(word, MINIMAL_FRENCH))],
  ["light_german", (word) => step(step(unaccented(word, /[äàáâöòóôïìíîüùúû]/g), GERMAN_CASES), GERMAN_DEGREES)],
  ["minimal_german", (word) => (word.length < 5 ? word : step(unaccented(word, /[äöü]/g), MINIMAL_GERMAN))],
  ["light_italian", (word) => (word.length < 6 ? word : step(unaccented(word, VOWELS), ITALIAN))],
  ["light_portuguese", portuguese],
  ["light_spanish", (word) => (word.length < 5 ? word : step(unaccented(word, VOWELS), SPANISH))],
]);
