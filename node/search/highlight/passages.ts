import type { Token } from "../../analysis/analyzer.js";
import { sentenceEnds, wordBoundaryAfter, wordBoundaryBefore } from "./boundaries.js";

export interface Match extends Token {
  /** Which of the query's clauses asked for it, counted from 0. */
  readonly clause: number;
  /** The same for the words of one occurrence of a phrase. */
  readonly phrase?: number;
}

export interface MatchedValue {
  readonly text: string;
  /** Kept only for the `plain` highlighter, which cuts between them. */
  readonly tokens: readonly Token[];
  readonly matches: readonly Match[];
}

/** A stretch of one of a field's values, with the matches that begin in it. */
export interface Passage {
  readonly text: string;
  readonly start: number;
  readonly end: number;
  /** By ascending start. */
  readonly matches: readonly Match[];
}

/** Gives the stretch around a match. It is called for ascending matches, each past the stretch before. */
type Cutter = (match: Token, previousEnd: number) => readonly [start: number, end: number];

export function cutWhole(text: string): Cutter {
  return () => [0, text.length];
}

export function cutWords(text: string): Cutter {
  return (match, previousEnd) => [
    wordBoundaryBefore(text, match.start + 1, previousEnd),
    wordBoundaryAfter(text, match.end - 1, text.length),
  ];
}

/** A match's sentence and as many of the next as fit in `size`. A longer sentence is cut between words. */
export function cutSentences(text: string, size: number): Cutter {
  const ends = sentenceEnds(text);
  let sentence = 0;
  return (match, previousEnd) => {
    while (ends[sentence] <= match.start) sentence++;
    let start = Math.max(ends[sentence - 1] ?? 0, previousEnd);
    if (size === 0 || ends[sentence] - start <= size) {
      while (ends[sentence + 1] - start <= size) sentence++;
      return [start, ends[sentence]];
    }
    if (match.start - start >= size) start = wordBoundaryBefore(text, match.start + 1 - size, start);
    return [start, wordBoundaryAfter(text, Math.max(start + size, match.start + 1), ends[sentence])];
  };
}

export function cutPassages(text: string, matches: readonly Match[], cutter: Cutter): Passage[] {
  const passages: Passage[] = [];
  for (let first = 0, next = 0; first < matches.length; first = next) {
    const [start, cut] = cutter(matches[first], passages.at(-1)?.end ?? 0);
    let end = cut;
    do end = Math.max(end, matches[next++].end);
    while (next < matches.length && matches[next].start < end);
    passages.push({ text, start, end, matches: matches.slice(first, next) });
  }
  return passages;
}

const K1 = 1.2;
const B = 0.75;
const TYPICAL_SENTENCE_LENGTH = 87;

/**
 * Best first, by BM25 with the field for a corpus and its passages for documents, as Lucene's unified highlighter
 * ranks them. Early passages get a small bonus.
 */
export function rankPassages(passages: readonly Passage[], fieldLength: number): Passage[] {
  const inField = countTerms(passages.flatMap((passage) => passage.matches));
  const sentences = 1 + fieldLength / TYPICAL_SENTENCE_LENGTH;
  const scored = passages.map((passage) => {
    const lengthNorm = K1 * (1 - B + (B * (passage.end - passage.start)) / TYPICAL_SENTENCE_LENGTH);
    let score = 0;
    for (const [term, frequency] of countTerms(passage.matches)) {
      const rarity = Math.log(1 + (sentences + 0.5) / (inField.get(term)! + 0.5));
      score += (rarity * frequency) / (frequency + lengthNorm);
    }
    return { passage, score: score * (1 + 1 / Math.log(TYPICAL_SENTENCE_LENGTH + passage.start)) };
  });
  return scored.sort((a, b) => b.score - a.score).map(({ passage }) => passage);
}

function countTerms(matches: readonly Token[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { term } of matches) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

/** The start of a text in which nothing matched: the sentences that fit in `size`, or else about that many characters. */
export function leadingPassage(text: string, size: number): Passage {
  const end = sentenceEnds(text).findLast((offset) => offset <= size) ?? wordBoundaryAfter(text, size, text.length);
  return { text, start: 0, end, matches: [] };
}
