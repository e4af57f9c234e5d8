import { JsonMutator } from "../mutate.js";
import { QUERIES, SEARCHES } from "../samples/searches.js";
import { searchShards, swapFields } from "../search-shards.js";
import type { Target } from "../target.js";

const mutator = new JsonMutator([...QUERIES.map((query) => ({ query })), ...SEARCHES]);

export const queryDsl: Target<string> = {
  cases: 300,
  generate(random) {
    const sample = { query: random.pick(QUERIES), ...(random.chance(0.5) && random.pick(SEARCHES)) };
    return swapFields(random, mutator.text(random, sample));
  },
  check: searchShards,
};
