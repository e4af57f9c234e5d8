/** Where a snippet may begin and end. Offsets count UTF-16 units, and a text's two ends are always boundaries. */

// A full stop ends a sentence unless a small letter or a digit follows, as in "e.g. this" and "No. 5".
const SENTENCE_END = /[!?][)\]"'”’»]*\s+|\.[)\]"'”’»]*\s+(?![\s\p{Ll}\p{Nd}])|[。！？।\u2029](?![。！？])\s*/gu;
// Scripts without spaces may be cut anywhere. Half a surrogate pair counts as a letter, so that no pair is split.
const WORD_UNIT = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}\p{M}\p{Cs}_]/u;
const JOINER = /[.'’-]/;

/** The offset after each sentence, ascending. */
export function sentenceEnds(text: string): number[] {
  const ends: number[] = [];
  SENTENCE_END.lastIndex = 0;
  while (SENTENCE_END.test(text)) ends.push(SENTENCE_END.lastIndex);
  if (ends.at(-1) !== text.length) ends.push(text.length);
  return ends;
}

/** The last boundary between words before `offset`, but not before `limit`. */
export function wordBoundaryBefore(text: string, offset: number, limit: number): number {
  let at = offset - 1;
  while (at > limit && isInsideWord(text, at)) at--;
  return Math.max(at, limit);
}

/** The first boundary between words after `offset`, but not after `limit`. */
export function wordBoundaryAfter(text: string, offset: number, limit: number): number {
  let at = offset + 1;
  while (at < limit && isInsideWord(text, at)) at++;
  return Math.min(at, limit);
}

function isInsideWord(text: string, at: number): boolean {
  const before = isWordUnit(text, at - 1);
  const after = isWordUnit(text, at);
  if (before === after) return before;
  return before
    ? JOINER.test(text[at]) && isWordUnit(text, at + 1)
    : JOINER.test(text[at - 1]) && isWordUnit(text, at - 2);
}

function isWordUnit(text: string, at: number): boolean {
  return WORD_UNIT.test(text.charAt(at));
}
