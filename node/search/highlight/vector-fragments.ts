/** The `fvh` highlighter: fragments are centred on their matches, and then widened to a boundary. */
import { illegalArgument } from "../../base/errors.js";
import { sentenceEnds, wordBoundaryAfter, wordBoundaryBefore } from "./boundaries.js";
import type { HighlightOptions } from "./highlight-options.js";
import type { Match, MatchedValue, Passage } from "./passages.js";

export function vectorFragments(values: readonly MatchedValue[], options: HighlightOptions): Passage[] {
  const { fragmentSize, fragmentCount, margin } = options;
  const least = Math.max(1, 3 * margin);
  if (fragmentCount > 0 && fragmentSize < least) {
    throw illegalArgument(`fragCharSize(${fragmentSize}) is too small. It must be ${least} or higher.`);
  }
  let phrasesLeft = options.phraseLimit;
  const found = values.flatMap(({ text, matches: words }) => {
    const matches = joinPhrases(words).slice(0, phrasesLeft);
    phrasesLeft -= matches.length;
    if (matches.length === 0) return [];
    return fragmentCount === 0 ? { text, start: 0, end: text.length, matches } : fragmentsOf(text, matches, options);
  });
  if (options.bestFirst) found.sort((a, b) => b.matches.length - a.matches.length);
  return found.slice(0, fragmentCount || Infinity);
}

/** The neighbouring words of a phrase are one match. */
function joinPhrases(words: readonly Match[]): Match[] {
  const joined: Match[] = [];
  for (const word of words) {
    const last = joined.at(-1);
    if (last?.phrase !== undefined && last.phrase === word.phrase && last.position + 1 === word.position) {
      joined[joined.length - 1] = { ...word, start: last.start };
    } else joined.push(word);
  }
  return joined;
}

function fragmentsOf(text: string, matches: readonly Match[], options: HighlightOptions): Passage[] {
  const { fragmentSize: size, margin } = options;
  const widen = boundaryScanner(text, options);
  const fragments: Passage[] = [];
  for (let first = 0, next = 0, taken = 0; first < matches.length; first = next) {
    const from = matches[first].start;
    const limit = Math.max(taken, from - margin) + size;
    let to = from;
    do to = Math.max(to, matches[next++].end);
    while (next < matches.length && matches[next].end <= Math.max(to, limit));
    const start = Math.min(from, Math.max(taken, from - Math.max(0, (size - (to - from)) >> 1)));
    taken = Math.max(to, start + size);
    fragments.push({ text, ...widen(start, Math.min(taken, text.length)), matches: matches.slice(first, next) });
  }
  return fragments;
}

function boundaryScanner(
  text: string,
  { boundary, boundaryChars, boundaryMaxScan }: HighlightOptions,
): (start: number, end: number) => { start: number; end: number } {
  if (boundary === "word") {
    return (start, end) => ({
      start: wordBoundaryBefore(text, start, 0),
      end: wordBoundaryAfter(text, end, text.length),
    });
  }
  if (boundary === "sentence") {
    const ends = sentenceEnds(text);
    let sentence = 0;
    return (start, end) => {
      while (ends[sentence] < start) sentence++;
      let last = sentence;
      while (ends[last] <= end) last++;
      return { start: ends[sentence - 1] ?? 0, end: ends[last] ?? text.length };
    };
  }
  const stops = new Set(boundaryChars);
  const scan = (from: number, step: -1 | 1): number => {
    for (let at = from; Math.abs(at - from) < boundaryMaxScan; at += step) {
      if (at === (step < 0 ? 0 : text.length) || stops.has(text[step < 0 ? at - 1 : at])) return at;
    }
    // No character is split.
    return text.codePointAt(from - 1)! > 0xffff ? from + step : from;
  };
  return (start, end) => ({ start: scan(start, -1), end: scan(end, 1) });
}
