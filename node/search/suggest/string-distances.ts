import { editDistance } from "../../base/edit-distance.js";

/** How alike two words are, from 0 to 1. Words are lists of code points. */
type Likeness = (a: readonly number[], b: readonly number[]) => number;

function jaroWinkler(a: readonly number[], b: readonly number[]): number {
  const [short, long] = a.length > b.length ? [b, a] : [a, b];
  const range = Math.max((long.length >> 1) - 1, 0);
  const taken = new Set<number>();
  const matched = short.filter((letter, i) => {
    for (let j = Math.max(i - range, 0); j <= i + range; j++)
      if (long[j] === letter && !taken.has(j)) return taken.add(j);
    return false;
  });
  const count = matched.length;
  if (count === 0) return 0;
  const swapped = long.filter((_, j) => taken.has(j)).filter((letter, i) => letter !== matched[i]).length >> 1;
  const jaro = (count / a.length + count / b.length + (count - swapped) / count) / 3;
  const differsAt = short.findIndex((letter, i) => letter !== long[i]);
  const prefix = differsAt < 0 ? short.length : differsAt;
  return jaro < 0.7 ? jaro : jaro + Math.min(0.1, 1 / long.length) * prefix * (1 - jaro);
}

/** Kondrak's edit distance over pairs of letters, where replacing a pair costs the share of it that differs. */
function bigrams(a: readonly number[], b: readonly number[]): number {
  const longest = Math.max(a.length, b.length);
  if (a.length < 2 || b.length < 2) return Number(a[0] === b[0]) / longest;
  let old = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const differing = Number(a[i - 1] !== b[j - 1]) + Number(a[i - 2] !== b[j - 2]);
      row[j] = Math.min(old[j] + 1, row[j - 1] + 1, old[j - 1] + differing / (i === 1 && j === 1 ? 1 : 2));
    }
    old = row;
  }
  return 1 - old[b.length] / longest;
}

export const STRING_DISTANCES = {
  damerau_levenshtein: (a, b) => 1 - editDistance(a, b, true) / Math.min(a.length, b.length),
  levenshtein: (a, b) => 1 - editDistance(a, b) / Math.max(a.length, b.length),
  jaro_winkler: jaroWinkler,
  ngram: bigrams,
} satisfies Record<string, Likeness>;
