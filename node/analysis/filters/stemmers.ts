import { createRequire } from "node:module";
import { LRUCache } from "lru-cache";
import { stemmer } from "stemmer";
import type { JsonFields } from "../../base/json-fields.js";
import { termFilter, type TokenFilter } from "../components.js";
import { linesOption } from "../word-files.js";
import { LIGHT_STEMMERS } from "./light-stemmers.js";
import { unaccented } from "./stem-rules.js";
import { caumannsStem, SUFFIX_STEMMERS } from "./suffix-stemmers.js";

type Stem = (term: string) => string;

interface SnowballLibrary {
  algorithms(): string[];
  newStemmer(algorithm: string): { stem(term: string): string };
}

const CACHED_STEMS = 20_000;
/** No word is longer, and the libraries take more than linear time. */
const LONGEST_WORD = 255;
/** Those that `snowball-stemmers` lacks. */
const ORAMA_LANGUAGES = ["greek", "indonesian", "lithuanian"];
const load = createRequire(import.meta.url);
const snowballStems = new Map<string, Stem>();

function stemFilter(stem: Stem): TokenFilter {
  return {
    isLocal: true,
    filter(tokens) {
      for (const token of tokens)
        if (!token.keyword && token.term.length <= LONGEST_WORD) token.term = stem(token.term);
      return tokens;
    },
  };
}

/** The library lower-cases, which is not a stemmer's job: the letters that it keeps get their case back. */
function porterStem(term: string): string {
  const masked = term.replace(/[^a-z]/g, "#");
  const stem = stemmer(masked);
  return masked === term ? stem : stem.replace(/#/g, (_, at: number) => term[at]);
}

export const porterFilter = stemFilter(porterStem);
export const caumannsFilter = stemFilter(caumannsStem);
export const possessiveFilter = termFilter((term) => term.replace(/['’＇][sS]$/, ""));

function minimalEnglishStem(term: string): string {
  if (term.length < 3 || /(?:[^s]|[us]s|[aeo]es)$/.test(term)) return term;
  if (!term.endsWith("ies")) return term.slice(0, -1);
  return /[^ae]ies$/.test(term) ? `${term.slice(0, -3)}y` : term;
}

function loadStem(algorithm: string): Stem | undefined {
  if (algorithm === "german2") {
    const german = loadStem("german")!;
    return (term) => german(term.replace(/([ao]|(?<![qaeiouyäöü])u)e/g, "$1\u0308").normalize("NFC"));
  }
  if (ORAMA_LANGUAGES.includes(algorithm)) return (load(`@orama/stemmers/${algorithm}`) as { stemmer: Stem }).stemmer;
  const library = load("snowball-stemmers") as SnowballLibrary;
  if (!library.algorithms().includes(algorithm)) return undefined;
  const snowball = library.newStemmer(algorithm);
  return (term) => snowball.stem(term);
}

function libraryStem(language: string, options: JsonFields): Stem {
  const algorithm = language.toLowerCase();
  let stem = snowballStems.get(algorithm);
  if (!stem) {
    const uncached = loadStem(algorithm);
    if (!uncached) throw options.fail(`[${options.owner}] the stemmer [${language}] is not supported`);
    const cache = new LRUCache<string, string>({ max: CACHED_STEMS, memoMethod: (term) => uncached(term) });
    // The copy keeps a cached term from holding on to the whole text that it was sliced from.
    stem = (term) => cache.get(term) ?? cache.memo(Buffer.from(term, "utf16le").toString("utf16le"));
    snowballStems.set(algorithm, stem);
  }
  return stem;
}

export function snowballFilter(language: string, options: JsonFields): TokenFilter {
  return stemFilter(libraryStem(language, options));
}

export function namedStemmer(name: string, options: JsonFields): TokenFilter {
  const language = name.replace(/(?<=[a-z])[A-Z]/g, "_$&").toLowerCase();
  if (language === "english" || language === "porter") return porterFilter;
  if (language === "possessive_english") return possessiveFilter;
  if (language === "greek") {
    const greek = libraryStem(language, options);
    return stemFilter((term) => (term.length < 4 ? term : greek(term)));
  }
  if (language === "brazilian") {
    const portuguese = libraryStem("portuguese", options);
    return stemFilter((term) => unaccented(portuguese(term.toLowerCase()), /[áâãéêíóôõúüçñ]/g));
  }
  const light =
    language === "minimal_english"
      ? minimalEnglishStem
      : (LIGHT_STEMMERS.get(language) ?? SUFFIX_STEMMERS.get(language));
  return light ? stemFilter(light) : snowballFilter(language === "porter2" ? "english" : language, options);
}

/** Gives words their stems by rules such as `mice => mouse`, and keeps later stemmers from them. */
export function stemmerOverrideFilter(options: JsonFields): TokenFilter {
  const stems = new Map<string, string>();
  for (const rule of linesOption(options, "rules") ?? options.strings("rules") ?? options.missing("rules")) {
    const sides = rule.split("=>").map((side) => side.split(",").map((word) => word.trim()));
    if (sides.length !== 2 || sides[1].length !== 1 || sides.flat().includes("")) {
      throw options.fail(`Invalid Keyword override Rule:${rule}`);
    }
    for (const word of sides[0]) if (!stems.has(word)) stems.set(word, sides[1][0]);
  }
  return {
    isLocal: true,
    filter: (tokens) =>
      tokens.map((token) => {
        const term = token.keyword ? undefined : stems.get(token.term);
        return term === undefined ? token : { ...token, term, keyword: true };
      }),
  };
}
