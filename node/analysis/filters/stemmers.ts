import { createRequire } from "node:module";
import { LRUCache } from "lru-cache";
import { stemmer } from "stemmer";
import type { JsonFields } from "../../base/json-fields.js";
import { termFilter, type TokenFilter } from "../components.js";

type Stem = (term: string) => string;

interface SnowballLibrary {
  algorithms(): string[];
  newStemmer(algorithm: string): { stem(term: string): string };
}

const CACHED_STEMS = 20_000;
/** No word is longer, and the libraries take more than linear time. */
const LONGEST_WORD = 255;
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
export const possessiveFilter = termFilter((term) => term.replace(/['’＇][sS]$/, ""));

function minimalEnglishStem(term: string): string {
  if (term.length < 3 || /(?:[^s]|[us]s|[aeo]es)$/.test(term)) return term;
  if (!term.endsWith("ies")) return term.slice(0, -1);
  return /[^ae]ies$/.test(term) ? `${term.slice(0, -3)}y` : term;
}

export function snowballFilter(language: string, options: JsonFields): TokenFilter {
  const algorithm = language.toLowerCase();
  let stem = snowballStems.get(algorithm);
  if (!stem) {
    const library = createRequire(import.meta.url)("snowball-stemmers") as SnowballLibrary;
    if (!library.algorithms().includes(algorithm)) {
      throw options.fail(`[${options.owner}] the stemmer [${language}] is not supported`);
    }
    const snowball = library.newStemmer(algorithm);
    const cache = new LRUCache<string, string>({ max: CACHED_STEMS, memoMethod: (term) => snowball.stem(term) });
    // The copy keeps a cached term from holding on to the whole text that it was sliced from.
    stem = (term) => cache.get(term) ?? cache.memo(Buffer.from(term, "utf16le").toString("utf16le"));
    snowballStems.set(algorithm, stem);
  }
  return stemFilter(stem);
}

/** Elasticsearch has stemmers of its own under these names, which Snowball's do not equal. */
const NOT_SNOWBALL = ["arabic", "czech"];

export function stemmerFilter(options: JsonFields): TokenFilter {
  const language = (options.string("language") ?? options.string("name") ?? "porter").toLowerCase();
  if (language === "english" || language === "porter") return porterFilter;
  if (language === "possessive_english") return possessiveFilter;
  if (language === "minimal_english") return stemFilter(minimalEnglishStem);
  if (NOT_SNOWBALL.includes(language))
    throw options.fail(`[${options.owner}] the stemmer [${language}] is not supported`);
  return snowballFilter(language === "porter2" ? "english" : language, options);
}
