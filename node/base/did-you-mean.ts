import { editDistance } from "./edit-distance.js";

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
