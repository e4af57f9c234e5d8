import type { JsonFields } from "../../base/json-fields.js";
import type { Token } from "../analyzer.js";
import { listOption, type TokenFilter } from "../components.js";

const TYPES = { han: "<IDEOGRAPHIC>", hiragana: "<HIRAGANA>", katakana: "<KATAKANA>", hangul: "<HANGUL>" };

/** Makes overlapping pairs of the Chinese, Japanese and Korean characters that touch. One that stands alone stays. */
export function cjkBigramFilter(options: JsonFields): TokenFilter {
  const ignored = listOption(options, "ignored_scripts") ?? [];
  const types = Object.entries(TYPES).flatMap(([script, type]) => (ignored.includes(script) ? [] : type));
  const unigrams = options.boolean("output_unigrams") ?? false;
  return {
    growth: 3,
    filter(tokens) {
      const output: Token[] = [];
      let run: Omit<Token, "position">[] = [];
      let [position, previous] = [-1, -1];
      const endRun = (): void => {
        run.forEach((single, i) => {
          const next = run.at(i + 1);
          if (unigrams || run.length === 1) output.push({ ...single, position: ++position });
          if (!next) return;
          const pair = { term: single.term + next.term, start: single.start, end: next.end, type: "<DOUBLE>" };
          output.push(unigrams ? { ...pair, position, positionLength: 2 } : { ...pair, position: ++position });
        });
        run = [];
      };
      for (const token of tokens) {
        const increment = token.position - previous;
        previous = token.position;
        const isPaired = types.includes(token.type);
        if (!isPaired || run.at(-1)?.end !== token.start) endRun();
        if (!isPaired) output.push({ ...token, position: (position += increment) });
        let { start } = token;
        const keepsOffsets = token.end - start === token.term.length;
        for (const term of isPaired ? token.term : "") {
          const end = keepsOffsets ? start + term.length : token.end;
          run.push({ term, start, end, type: "<SINGLE>" });
          if (keepsOffsets) start = end;
        }
      }
      endRun();
      return output;
    },
  };
}
