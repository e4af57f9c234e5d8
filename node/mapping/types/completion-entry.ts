/**
 * The terms of a `completion` field, version 1. Each is UTF-8, so that automata can read it:
 *
 *   term    = (context 0x1d)? key 0x00 weight:hex[8] input
 *   context = name 0x1e value
 *   key     = word (0x1f word)*
 *
 * The key is the analysed input. An input has a term for each of its contexts and each reading of its words.
 */
import type { Analyzer, Token } from "../../analysis/analyzer.js";
import { illegalArgument } from "../../base/errors.js";

export const END_OF_KEY = 0;
export const END_OF_CONTEXT = "\x1d";
const WORD_SEPARATOR = "\x1f";
export const WEIGHT_DIGITS = 8;
const END_OF_NAME = "\x1e";
const RESERVED = ["\0", END_OF_CONTEXT, END_OF_NAME, WORD_SEPARATOR];
/** Stacked tokens multiply the readings of a text. Later ones are dropped. */
const MAX_READINGS = 256;

export interface CompletionContext {
  readonly name: string;
  readonly type: "category" | "geo";
  /** The field of the document that gives values. */
  readonly path: string | undefined;
  /** The length of a geohash. */
  readonly precision: number;
}

export interface CompletionOptions {
  readonly searchAnalyzer: Analyzer;
  readonly preserveSeparators: boolean;
  readonly preservePositions: boolean;
  readonly contexts: readonly CompletionContext[];
}

export function contextKey(name: string, value: string): string {
  return name + END_OF_NAME + checkUnreserved(value);
}

export function entryTerm(context: string | undefined, key: string, weight: number, input: string): string {
  const head = context === undefined ? "" : context + END_OF_CONTEXT;
  return `${head}${key}\0${weight.toString(16).padStart(WEIGHT_DIGITS, "0")}${input}`;
}

export function readEntry(term: string): { readonly input: string; readonly context?: readonly [string, string] } {
  const end = term.indexOf("\0");
  const input = term.slice(end + 1 + WEIGHT_DIGITS);
  const head = term.lastIndexOf(END_OF_CONTEXT, end);
  if (head < 0) return { input };
  const name = term.indexOf(END_OF_NAME);
  return { input, context: [term.slice(0, name), term.slice(name + 1, head)] };
}

export function checkUnreserved(text: string): string {
  for (const character of RESERVED) {
    const at = text.indexOf(character);
    if (at < 0) continue;
    const code = character.charCodeAt(0).toString(16);
    throw illegalArgument(
      `Illegal input [${text}] UTF-16 codepoint [0x${code}] at position ${at} is a reserved character`,
    );
  }
  return text;
}

/** Each way through the tokens. Removed words leave their separators if positions are preserved. */
export function keysOf(tokens: readonly Token[], options: CompletionOptions): string[] {
  const separator = options.preserveSeparators ? WORD_SEPARATOR : "";
  // The readings so far, by the position at which they go on. Each word is followed by its separator.
  const open = new Map<number, string[]>([[0, [""]]]);
  let reach = 0;
  for (const { term, position, positionLength = 1 } of tokens) {
    if (!open.has(position)) {
      const from = Math.max(...[...open.keys()].filter((each) => each < position));
      const holes = options.preservePositions ? separator.repeat(position - from) : "";
      open.set(
        position,
        open.get(from)!.map((key) => key + holes),
      );
    }
    for (const passed of open.keys()) if (passed < position) open.delete(passed);
    const to = position + positionLength;
    const longer = open.get(position)!.map((key) => key + term + separator);
    open.set(to, [...(open.get(to) ?? []), ...longer].slice(0, MAX_READINGS));
    reach = Math.max(reach, to);
  }
  return reach === 0 ? [] : [...new Set(open.get(reach)!.map((key) => key.slice(0, key.length - separator.length)))];
}
