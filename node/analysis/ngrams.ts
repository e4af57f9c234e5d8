import { illegalArgument } from "../base/errors.js";
import type { JsonFields } from "../base/json-fields.js";
import type { Settings } from "../base/settings.js";
import { integerOption } from "./components.js";

/** Lengths in code points. With `edge`, only the grams that begin a text. */
export interface GramSizes {
  readonly min: number;
  readonly max: number;
  readonly edge: boolean;
}

export function edgeGramSizes(options: JsonFields, defaultMax = 2): GramSizes {
  const min = integerOption(options, "min_gram", 1);
  return { min, max: integerOption(options, "max_gram", defaultMax, min), edge: true };
}

export function gramSizes(options: JsonFields, settings: Settings): GramSizes {
  const { min, max } = edgeGramSizes(options);
  const allowed = Number(settings["index.max_ngram_diff"] ?? 1);
  if (max - min <= allowed) return { min, max, edge: false };
  throw illegalArgument(
    `The difference between max_gram and min_gram in NGram Tokenizer must be less than or equal to: [${allowed}] ` +
      `but was [${max - min}]. This limit can be set by changing the [index.max_ngram_diff] index level setting.`,
  );
}

export function gramsPerChar({ min, max, edge }: GramSizes): number {
  return edge ? 1 : max - min + 1;
}

/** Visits the UTF-16 bounds of each gram, by start and then by length. */
export function forEachGram(text: string, sizes: GramSizes, visit: (start: number, end: number) => void): void {
  const after = (at: number): number => at + (text.codePointAt(at)! > 0xffff ? 2 : 1);
  for (let start = 0; start < text.length; start = after(start)) {
    for (let end = start, length = 1; end < text.length && length <= sizes.max; length++) {
      end = after(end);
      if (length >= sizes.min) visit(start, end);
    }
    if (sizes.edge) return;
  }
}
