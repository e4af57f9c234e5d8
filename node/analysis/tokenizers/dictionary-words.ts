import { checkpoint } from "../../base/checkpoint.js";
import type { Token } from "../analyzer.js";
import type { Tokenizer } from "../components.js";
import { standardTokenizer } from "./standard.js";

const UNSPACED_TYPES = ["<IDEOGRAPHIC>", "<HIRAGANA>", "<KATAKANA>", "<SOUTHEAST_ASIAN>"];
/** The segmenter takes more than linear time. */
const LONGEST_RUN = 1024;

const standard = standardTokenizer();
let segmenter: Intl.Segmenter | undefined;

/** Like `standard`, but finds the words of scripts without spaces, such as Chinese and Thai, in ICU's dictionaries. */
export const dictionaryTokenizer: Tokenizer = Object.assign(
  (text: string) => {
    const runs: Token[] = [];
    for (const token of standard(text)) {
      const last = runs.at(-1);
      const continues = last?.end === token.start && isUnspaced(last) && isUnspaced(token);
      if (continues && last.end - last.start < LONGEST_RUN) last.end = token.end;
      else runs.push(token);
    }
    const words = runs.flatMap((run) => (isUnspaced(run) ? wordsOf(text, run) : run));
    words.forEach((word, position) => (word.position = position));
    return words;
  },
  { density: 1 },
);

function isUnspaced({ type }: Token): boolean {
  return UNSPACED_TYPES.includes(type);
}

function wordsOf(text: string, { start, end, type }: Token): Token[] {
  checkpoint();
  segmenter ??= new Intl.Segmenter("zh", { granularity: "word" });
  return Array.from(segmenter.segment(text.slice(start, end)), ({ segment, index }) => ({
    term: segment,
    position: 0,
    start: start + index,
    end: start + index + segment.length,
    type: type === "<SOUTHEAST_ASIAN>" ? "<ALPHANUM>" : "<IDEOGRAPHIC>",
  }));
}
