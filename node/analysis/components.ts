import type { JsonFields } from "../base/json-fields.js";
import type { Settings } from "../base/settings.js";
import type { Token } from "./analyzer.js";
import { linesOption } from "./word-files.js";

export interface FilteredText {
  readonly text: string;
  /** Where an offset into `text` lies in the filter's input. */
  originalOffset(offset: number): number;
}

export interface CharFilter {
  /** It refuses to make the text longer than `most`. */
  filter(text: string, most: number): FilteredText;
  /** Whether it also applies to normalizers, prefixes and wildcards. */
  readonly normalizes: boolean;
}

export interface Tokenizer {
  (text: string): Token[];
  /**
   * Set if it numbers its tokens in turn, makes none longer than this, and reads each without regard to what came
   * before. A long text can then be cut between two tokens.
   */
  readonly longestToken?: number;
  /** The most tokens that it makes for one character, if not a half. */
  readonly density?: number;
}

/** The words that earlier filters removed from the end of a text. */
export interface Tail {
  readonly positions: number;
  /** Where the last of them ended. */
  readonly end: number;
}

export interface TokenFilter {
  /** It may change the tokens that it is given. */
  filter(tokens: Token[], tail?: Tail): Token[];
  /** Whether the tokens that it drops keep their positions. */
  readonly leavesGaps?: boolean;
  /** Only a filter that works on characters has this; only such a filter may be part of a normalizer. */
  readonly normalize?: (text: string) => string;
  /** Whether it treats each token by itself, so that it can be given a text's tokens in several batches. */
  readonly isLocal?: boolean;
  /** By how much it may multiply the tokens of a text of short words, if at all. */
  readonly growth?: number;
  /** Set if it reads its own rules with the stages that come before it. The result takes its place. */
  readonly after?: (analyze: (text: string) => Token[]) => TokenFilter;
  readonly isForSearchOnly?: boolean;
}

export interface Environment {
  /** The index's settings, which hold the limits. */
  readonly settings: Settings;
  /** For a filter that is made of others. */
  filter(name: string): TokenFilter;
}

/** Makes a component from the options of its definition. As in Elasticsearch, unknown options are ignored. */
export type Factory<Component> = (options: JsonFields, environment: Environment) => Component;

/** A filter that rewrites each term by itself. */
export function termFilter(rewrite: (term: string) => string): TokenFilter {
  return {
    isLocal: true,
    filter(tokens) {
      for (const token of tokens) token.term = rewrite(token.term);
      return tokens;
    },
  };
}

export function normalizingFilter(normalize: (term: string) => string): TokenFilter {
  return { ...termFilter(normalize), normalize };
}

/** A filter that drops tokens, and leaves gaps in the positions. */
export function keepingFilter(keeps: (token: Token) => boolean): TokenFilter {
  return { isLocal: true, leavesGaps: true, filter: (tokens) => tokens.filter(keeps) };
}

/** A list in settings may also be one string with commas. */
export function listOption(options: JsonFields, key: string): string[] | undefined {
  const value = options.any(key);
  if (typeof value !== "string") return options.strings(key);
  return value
    .split(",")
    .map((item) => item.trim())
    .filter((item) => item !== "");
}

/** The words of a list, or of the file that `KEY_path` names. */
export function wordsOption(options: JsonFields, key: string): string[] | undefined {
  return linesOption(options, key) ?? listOption(options, key);
}

export function integerOption(options: JsonFields, key: string, fallback: number, least = 1): number {
  const value = options.integer(key) ?? fallback;
  if (value < least)
    throw options.fail(`[${options.owner}] field [${key}] must be at least ${least}, but got ${value}`);
  return value;
}

export function characterOption(options: JsonFields, key: string, fallback: string): string {
  const value = options.string(key) ?? fallback;
  if (value.length !== 1) throw options.fail(`[${options.owner}] field [${key}] must be one character`);
  return value;
}
