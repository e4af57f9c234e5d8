import { currentBudget } from "../query-budget.js";
import type { HighlightOptions } from "./highlight-options.js";
import { cutPassages, cutSentences, cutWhole, cutWords, leadingPassage, rankPassages } from "./passages.js";
import type { MatchedValue, Passage } from "./passages.js";
import { leadingWords, plainFragments } from "./plain-fragments.js";
import { vectorFragments } from "./vector-fragments.js";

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
  const matched = values.filter(({ matches }) => matches.length > 0);
  let chosen: Passage[];
  if (options.type === "plain") chosen = plainFragments(matched, options, whole);
  else if (options.type === "fvh") chosen = vectorFragments(matched, options);
  else chosen = unifiedPassages(values, options, whole);
  if (chosen.length > 0) {
    const marks = chosen.reduce((sum, { matches }) => sum + matches.length, 0);
    const longestTag = [...options.preTags, ...options.postTags].reduce((most, tag) => Math.max(most, tag.length), 0);
    currentBudget().expect(4 * marks * longestTag + chosen.reduce((sum, { start, end }) => sum + 2 * (end - start), 0));
    return chosen.map((passage) => markUp(passage, options));
  }
  const first = options.noMatchSize > 0 ? values.find(({ text }) => text !== "") : undefined;
  if (!first) return [];
  const size = whole ? Infinity : options.noMatchSize;
  const leading =
    options.type === "plain" ? leadingWords(first, options.noMatchSize) : leadingPassage(first.text, size);
  return leading.end > 0 ? [markUp(leading, options)] : [];
}

function unifiedPassages(values: readonly MatchedValue[], options: HighlightOptions, whole: boolean): Passage[] {
  const passages: Passage[] = [];
  for (const { text, matches } of values) {
    if (matches.length === 0) continue;
    const bySize = options.boundary === "word" ? cutWords : cutSentences;
    const cutter = whole ? cutWhole(text) : bySize(text, options.fragmentSize);
    for (const passage of cutPassages(text, matches, cutter)) passages.push(passage);
  }
  return choose(
    passages,
    values.reduce((sum, { text }) => sum + text.length, 0),
    options,
  );
}

function choose(passages: Passage[], fieldLength: number, options: HighlightOptions): Passage[] {
  const count = options.fragmentCount || Infinity;
  if (passages.length <= count && !options.bestFirst) return passages;
  const best = rankPassages(passages, fieldLength).slice(0, count);
  if (options.bestFirst) return best;
  const chosen = new Set(best);
  return passages.filter((passage) => chosen.has(passage));
}

function markUp(
  { text, start, end, matches }: Passage,
  { type, preTags, postTags, escapeHtml }: HighlightOptions,
): string {
  const part = (from: number, to: number): string =>
    escapeHtml ? text.slice(from, to).replace(/[&<>"'/]/g, (unit) => HTML_ESCAPES[unit]) : text.slice(from, to);
  let snippet = "";
  let written = start;
  for (let i = 0; i < matches.length;) {
    const from = matches[i].start;
    const tag = type === "fvh" ? matches[i].clause : 0;
    let to = matches[i++].end;
    // Overlapping tokens, such as n-grams and synonyms, share one pair of tags.
    while (i < matches.length && matches[i].start < to) to = Math.max(to, matches[i++].end);
    snippet += part(written, from) + preTags[tag % preTags.length] + part(from, to) + postTags[tag % postTags.length];
    written = to;
  }
  snippet += part(written, end);
  return type === "unified" ? snippet.trim() : snippet;
}
