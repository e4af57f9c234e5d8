/** Which terms of a text tell most about it. */
export interface TermChoice {
  readonly maxTerms: number;
  readonly minTermFrequency: number;
  readonly maxTermFrequency: number;
  readonly minDocFrequency: number;
  readonly maxDocFrequency: number;
  readonly minWordLength: number;
  /** 0 for any. */
  readonly maxWordLength: number;
}

export interface CountedTerm {
  readonly term: string;
  readonly frequency: number;
}

/** The best by TF-IDF, best first. A term that no document has is never chosen. */
export function chooseTerms<Term extends CountedTerm>(
  terms: Iterable<Term>,
  choice: TermChoice,
  documents: number,
  docFrequencyOf: (term: Term) => number,
): (Term & { score: number })[] {
  const chosen: (Term & { score: number })[] = [];
  for (const each of terms) {
    const { term, frequency } = each;
    if (term.length < choice.minWordLength || term.length > (choice.maxWordLength || Infinity)) continue;
    if (frequency < choice.minTermFrequency || frequency > choice.maxTermFrequency) continue;
    const docFrequency = docFrequencyOf(each);
    if (docFrequency < Math.max(1, choice.minDocFrequency) || docFrequency > choice.maxDocFrequency) continue;
    const rarity = Math.fround(Math.log((documents + 1) / (docFrequency + 1)) + 1);
    chosen.push({ ...each, score: Math.fround(frequency * rarity) });
  }
  return chosen.sort((a, b) => b.score - a.score || (a.term < b.term ? -1 : 1)).slice(0, choice.maxTerms);
}
