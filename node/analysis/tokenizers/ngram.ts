import type { JsonFields } from "../../base/json-fields.js";
import type { Token } from "../analyzer.js";
import { codePoints } from "../automata/expression.js";
import { listOption, type Tokenizer } from "../components.js";
import { forEachGram, gramsPerChar, type GramSizes } from "../ngrams.js";
import { addWord, characterClass, runTokenizer, type CharacterTest } from "./character-runs.js";

export function ngramTokenizer(options: JsonFields, sizes: GramSizes): Tokenizer {
  const custom = new Set(codePoints(options.string("custom_token_chars") ?? ""));
  const tests = (listOption(options, "token_chars") ?? []).map((name): CharacterTest => {
    if (name !== "custom") return characterClass(name, options);
    if (custom.size === 0) options.missing("custom_token_chars");
    return (codePoint) => custom.has(codePoint);
  });
  const runs = runTokenizer((codePoint) => tests.length === 0 || tests.some((test) => test(codePoint)), Infinity);
  const tokenize = (text: string): Token[] => {
    const tokens: Token[] = [];
    for (const run of runs(text)) {
      forEachGram(run.term, sizes, (start, end) => addWord(tokens, text, run.start + start, run.start + end));
    }
    return tokens;
  };
  return Object.assign(tokenize, { density: gramsPerChar(sizes) + 0.5 });
}
