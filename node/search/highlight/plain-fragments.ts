/** The `plain` highlighter: a text is cut at even distances, and the parts with the most different terms win. */
import type { HighlightOptions } from "./highlight-options.js";
import type { MatchedValue, Passage } from "./passages.js";

export function plainFragments(values: readonly MatchedValue[], options: HighlightOptions, whole: boolean): Passage[] {
  const worth = ({ matches }: Passage): number => new Set(matches.map(({ term }) => term)).size;
  const byWorth = (a: Passage, b: Passage): number => worth(b) - worth(a);
  const found = values.flatMap((value) => fragmentsOf(value, whole ? 0 : options.fragmentSize, options).sort(byWorth));
  if (options.bestFirst) found.sort(byWorth);
  return found.slice(0, options.fragmentCount || Infinity);
}

function fragmentsOf(
  { text, tokens, matches }: MatchedValue,
  size: number,
  { fragmenter }: HighlightOptions,
): Passage[] {
  const fragments: Passage[] = [];
  let [start, reach, first, next, count] = [0, 0, 0, 0, 1];
  function close(end: number): void {
    if (next > first) fragments.push({ text, start, end, matches: matches.slice(first, next) });
    [start, first] = [end, next];
    count++;
  }
  for (const token of size > 0 ? tokens : []) {
    while (next < matches.length && matches[next].start < reach) next++;
    const phrase = matches.at(next)?.phrase;
    const isInPhrase = next > 0 && phrase !== undefined && phrase === matches[next - 1].phrase;
    const mayCut = fragmenter === "simple" || (!isInPhrase && text.length - token.end >= size >> 1);
    if (reach > 0 && token.start >= reach && token.end >= size * count && mayCut) close(reach);
    reach = Math.max(reach, token.end);
  }
  next = matches.length;
  close(text.length);
  return fragments;
}

/** The words that end within `size`. */
export function leadingWords({ text, tokens }: MatchedValue, size: number): Passage {
  return { text, start: 0, end: tokens.findLast(({ end }) => end <= size)?.end ?? 0, matches: [] };
}
