import { mutateText } from "../mutate.js";
import { searchShards } from "../search-shards.js";
import type { Target } from "../target.js";

const SAMPLES = [
  "t[0-2]+",
  "(qu|br)[^x-z]{2,5}.*",
  '~(se.)&@"a"?#|<01-120>',
  "\\d\\W*(a*)*b{3}",
  "(.*a){9}é",
  "q?i*\\*",
];

export const regexps: Target<string> = {
  cases: 150,
  generate(random) {
    const value = mutateText(random, random.pick(SAMPLES), SAMPLES);
    if (random.chance(0.2)) return JSON.stringify({ aggs: { a: { terms: { field: "tag", include: value } } } });
    const clause = { [random.pick(["title", "tag"])]: { value, case_insensitive: random.chance(0.3) } };
    return JSON.stringify({ query: { [random.pick(["regexp", "regexp", "wildcard"])]: clause } });
  },
  check: searchShards,
};
