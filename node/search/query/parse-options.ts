/** The parts that several queries have in common. */
import { illegalArgument, parsingError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isArray, isObject, type Json } from "../../base/json.js";
import type { Scalar } from "../../mapping/field-type.js";
import { MAX_TERM_BYTES } from "../../mapping/parsed-document.js";
import type { Fuzziness } from "./fuzziness.js";
import { parseMinimumShouldMatch } from "./minimum-should-match.js";
import type { FuzzyOptions, Labels, Query, Rewrite, TextOptions, WeightedField } from "./query.js";

export const CONSTANT_SCORE: Rewrite = { method: "constant_score" };
export const AUTO_FUZZINESS: Fuzziness = { low: 3, high: 6 };
export const DEFAULT_MAX_EXPANSIONS = 50;

/** No term is longer. */
const LONGEST_PATTERN = MAX_TERM_BYTES;
/** Its tokens are all in memory before they can be counted. */
const LONGEST_TEXT = 1_000_000;

/** Adds `boost` and `_name` to a query whose other options have been read, and refuses what is left. */
export function finishQuery(fields: JsonFields, query: Query): Query {
  const labels: Labels = { boost: fields.number("boost"), name: fields.string("_name") };
  if (labels.boost !== undefined && !(labels.boost >= 0 && labels.boost < Infinity)) {
    throw illegalArgument(
      `negative [boost] are not allowed in [${fields.owner}], use a value between 0 and 1 to deboost`,
    );
  }
  fields.finish();
  return Object.assign(query, labels);
}

/** Reads `{"FIELD": {options}}`, or `{"FIELD": value}` where a value may stand for the option `shorthand`. */
export function fieldOptions(body: Json, name: string, shorthand?: string): [field: string, options: JsonFields] {
  const { source } = new JsonFields(body, name);
  const [field, another] = Object.keys(source);
  if (!field) throw illegalArgument(`[${name}] field name is null or empty`);
  if (another !== undefined) {
    throw parsingError(`[${name}] query doesn't support multiple fields, found [${field}] and [${another}]`);
  }
  const value = source[field];
  if (isArray(value)) throw parsingError(`[${name}] query does not support array of values`);
  return [field, new JsonFields(isObject(value) || !shorthand ? value : { [shorthand]: value }, name)];
}

export function scalarOption(fields: JsonFields, key: string): Scalar | undefined {
  const value = fields.any(key);
  if (typeof value === "object") throw fields.fail(`[${fields.owner}] field [${key}] must be a single value`);
  return value;
}

export function countOption(fields: JsonFields, key: string, fallback: number, least = 0): number {
  const count = fields.integer(key) ?? fallback;
  if (count < least) throw illegalArgument(`[${fields.owner}] requires [${key}] to be at least ${least}`);
  return count;
}

export function tieBreakerOption(fields: JsonFields, fallback: number): number {
  const tieBreaker = fields.number("tie_breaker") ?? fallback;
  if (tieBreaker < 0 || tieBreaker > 1)
    throw illegalArgument(`[${fields.owner}] requires [tie_breaker] to be in [0, 1]`);
  return tieBreaker;
}

/** Reads `flags`, such as `A|B`, `NONE` or `ALL`, which Java clients send as -1. */
export function flagsOption<Flag extends string>(fields: JsonFields, known: readonly Flag[]): Flag[] {
  return (fields.string("flags") || "ALL")
    .toUpperCase()
    .split("|")
    .flatMap((name) => {
      if (name === "ALL" || name === "-1") return known;
      const flags = known.filter((flag) => flag === name);
      if (flags.length === 0 && name !== "NONE" && name !== "")
        throw illegalArgument(`Unknown ${fields.owner} flag [${name}]`);
      return flags;
    });
}

export function parseFuzziness(text: string): Fuzziness {
  const auto = /^auto(?::(\d+),(\d+))?$/i.exec(text);
  if (auto && auto[1] === undefined) return AUTO_FUZZINESS;
  if (auto && Number(auto[1]) <= Number(auto[2])) return { low: Number(auto[1]), high: Number(auto[2]) };
  if (/^[012](\.0*)?$/.test(text)) return Number(text);
  throw illegalArgument(`Valid edit distances are [0, 1, 2] or AUTO, but was [${text}]`);
}

export function rewriteOption(fields: JsonFields, key: string): Rewrite | undefined {
  const name = fields.string(key);
  if (name === undefined) return undefined;
  if (/^constant_score(_blended|_boolean)?$/.test(name)) return CONSTANT_SCORE;
  if (name === "scoring_boolean") return { method: name };
  for (const method of ["top_terms", "top_terms_boost", "top_terms_blended_freqs"] as const) {
    const size = name.startsWith(`${method}_`) ? Number(name.slice(method.length + 1)) : NaN;
    if (Number.isInteger(size) && size > 0) return { method, size };
  }
  throw illegalArgument(`Failed to parse rewrite_method [${name}]`);
}

/** The same options go by different names in different queries. */
type FuzzyKeys = Readonly<Record<"prefixLength" | "maxExpansions" | "transpositions" | "rewrite", string>>;

export function fuzzyOptions(fields: JsonFields, keys: FuzzyKeys): FuzzyOptions {
  const size = countOption(fields, keys.maxExpansions, DEFAULT_MAX_EXPANSIONS, 1);
  return {
    fuzziness: parseFuzziness(fields.string("fuzziness") ?? "AUTO"),
    prefixLength: countOption(fields, keys.prefixLength, 0),
    transpositions: fields.boolean(keys.transpositions) ?? true,
    rewrite: rewriteOption(fields, keys.rewrite) ?? { method: "top_terms_blended_freqs", size },
  };
}

const MATCH_FUZZY_KEYS: FuzzyKeys = {
  prefixLength: "prefix_length",
  maxExpansions: "max_expansions",
  transpositions: "fuzzy_transpositions",
  rewrite: "fuzzy_rewrite",
};

/** The options of `match` and its relatives. */
export function textOptions(fields: JsonFields, mode: TextOptions["mode"], takesSlop: boolean): TextOptions {
  const fuzzy = fuzzyOptions(fields, MATCH_FUZZY_KEYS);
  const isFuzzy = fields.any("fuzziness") !== undefined;
  if (isFuzzy && mode.startsWith("phrase")) throw parsingError(`Fuzziness not allowed for type [${mode}]`);
  return {
    mode,
    analyzer: fields.string("analyzer"),
    operator: fields.choice("operator", ["or", "and"]) ?? "or",
    minimumShouldMatch: parseMinimumShouldMatch(fields),
    fuzzy: isFuzzy ? fuzzy : undefined,
    slop: takesSlop ? countOption(fields, "slop", 0) : 0,
    maxExpansions: countOption(fields, "max_expansions", DEFAULT_MAX_EXPANSIONS, 1),
    lenient: fields.boolean("lenient"),
    synonymPhrases: fields.boolean("auto_generate_synonyms_phrase_query"),
  };
}

export function zeroTermsOption(fields: JsonFields): "none" | "all" {
  return fields.choice("zero_terms_query", ["none", "all"]) ?? "none";
}

/** Reads `title^2` and `name.*`. */
export function parseWeightedField(text: string): WeightedField {
  const caret = text.indexOf("^");
  if (caret < 0) return { pattern: text, boost: 1 };
  const boost = caret + 1 < text.length ? Number(text.slice(caret + 1)) : NaN;
  if (!(boost >= 0 && boost < Infinity)) throw illegalArgument(`the field [${text}] needs a boost of 0 or more`);
  return { pattern: text.slice(0, caret), boost };
}

/** What `prefix`, `wildcard` and `regexp` share. */
export function patternOptions(
  fields: JsonFields,
  value = fields.string("value") ?? fields.missing("value"),
): { value: string; caseInsensitive: boolean; rewrite: Rewrite } {
  const rewrite = rewriteOption(fields, "rewrite") ?? CONSTANT_SCORE;
  return { value, caseInsensitive: fields.boolean("case_insensitive") ?? false, rewrite };
}

export function checkPattern(pattern: string): string {
  return checkLength(pattern, LONGEST_PATTERN, "pattern");
}

export function checkText(text: string): string {
  return checkLength(text, LONGEST_TEXT, "text");
}

function checkLength(text: string, most: number, what: string): string {
  if (text.length <= most) return text;
  throw illegalArgument(`the ${what} of a query has [${text.length}] characters, but may have at most [${most}]`);
}
