/** Stages that each multiply their input would, one after another, make gigabytes of a word. These bounds stop that. */
import { illegalArgument } from "../base/errors.js";
import type { Token } from "./analyzer.js";

export const CHARACTERS_ALWAYS_ALLOWED = 100_000;

const MAX_GROWTH = 16;
const TOKENS_ALWAYS_ALLOWED = 100_000;

/** For a filter whose rules, rather than its input, decide how many tokens it makes. */
export function checkGrowth(count: number, input: readonly Token[]): void {
  const most = Math.max(TOKENS_ALWAYS_ALLOWED, MAX_GROWTH * input.length);
  if (count > most) throw illegalArgument(`a token filter would make more than [${most}] tokens of one text`);
}

/** How long all its char filters together may make a text. */
export function longestFiltered(text: string): number {
  return Math.max(CHARACTERS_ALWAYS_ALLOWED, MAX_GROWTH * text.length);
}

export function checkLength(length: number, most: number): void {
  if (length > most) throw illegalArgument(`a filter would make more than [${most}] characters of one text`);
}
