import type { Token } from "../../analysis/analyzer.js";
import { currentBudget } from "../query-budget.js";
import type { HighlightOptions } from "./highlight-options.js";
import { cutPassages, cutSentences, cutWhole, cutWords, leadingPassage, rankPassages } from "./passages.js";
import type { Passage } from "./passages.js";

export interface MatchedValue {
  readonly text: string;
  readonly matches: readonly Token[];
}

const HTML_ESCAPES: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#x27;",
  "/": "&#x2F;",
};

/** The snippets of one field of one document. A keyword is never cut. */
export function highlightValues(
  values: readonly MatchedValue[],
  options: HighlightOptions,
  isKeyword: boolean,
): string[] {
  const whole = isKeyword || options.fragmentCount === 0;
  const passages = values.flatMap(({ text, matches }) => {
    if (matches.length === 0) return [];
    if (whole) return cutPassages(text, matches, cutWhole(text));
    const cutter = options.boundary === "word" ? cutWords(text) : cutSentences(text, options.fragmentSize);
    return cutPassages(text, matches, cutter);
  });
  if (passages.length > 0) {
    const fieldLength = values.reduce((sum, { text }) => sum + text.length, 0);
    const chosen = choose(passages, fieldLength, options);
    const marks = chosen.reduce((sum, { matches }) => sum + matches.length, 0);
    currentBudget().expect(2 * marks * (options.preTag.length + options.postTag.length));
    return chosen.map((passage) => markUp(passage, options));
  }
  const first = options.noMatchSize > 0 ? values.find(({ text }) => text !== "") : undefined;
  return first ? [markUp(leadingPassage(first.text, whole ? Infinity : options.noMatchSize), options)] : [];
}

function choose(passages: Passage[], fieldLength: number, options: HighlightOptions): Passage[] {
  const count = options.fragmentCount || Infinity;
  if (passages.length <= count && !options.bestFirst) return passages;
  const best = rankPassages(passages, fieldLength).slice(0, count);
  if (options.bestFirst) return best;
  const chosen = new Set(best);
  return passages.filter((passage) => chosen.has(passage));
}

function markUp({ text, start, end, matches }: Passage, { preTag, postTag, escapeHtml }: HighlightOptions): string {
  const part = (from: number, to: number): string =>
    escapeHtml ? text.slice(from, to).replace(/[&<>"'/]/g, (unit) => HTML_ESCAPES[unit]) : text.slice(from, to);
  let snippet = "";
  let written = start;
  for (let i = 0; i < matches.length;) {
    const from = matches[i].start;
    let to = matches[i++].end;
    // Overlapping tokens, such as n-grams and synonyms, share one pair of tags.
    while (i < matches.length && matches[i].start < to) to = Math.max(to, matches[i++].end);
    snippet += part(written, from) + preTag + part(from, to) + postTag;
    written = to;
  }
  return (snippet + part(written, end)).trim();
}
