function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++)
      next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + (a[i] === b[j] ? 0 : 1)));
    row = next;
  }
  return row[b.length];
}

/** ` did you mean [doc]?`, to end a message with, or nothing if no candidate is close to the word. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  let best: string | undefined;
  let limit = Infinity;
  for (const candidate of candidates) {
    const allowed = Math.min(limit, Math.ceil(candidate.length / 3));
    if (Math.abs(candidate.length - word.length) > allowed) continue;
    const distance = editDistance(word, candidate);
    if (distance <= allowed) [best, limit] = [candidate, distance - 1];
  }
  return best === undefined ? "" : ` did you mean [${best}]?`;
}
