import type { Json } from "../../../node/base/json.js";
import type { Random } from "../../support/random.js";
import { JsonMutator } from "../mutate.js";
import { BUCKETS, METRICS } from "../samples/searches.js";
import { searchShards, swapFields } from "../search-shards.js";
import type { Target } from "../target.js";

const mutator = new JsonMutator([...BUCKETS, ...METRICS]);

function tree(random: Random, depth: number): Json {
  if (depth === 0) return random.pick(METRICS);
  if (random.chance(0.1))
    return { terms: { field: "tag", order: { a: "desc" } }, aggs: { a: tree(random, depth - 1) } };
  return { ...random.pick(BUCKETS), ...(random.chance(0.6) && { aggs: { a: tree(random, depth - 1) } }) };
}

export const aggregations: Target<string> = {
  cases: 250,
  generate: (random) =>
    swapFields(random, `{"size":0,"aggs":{"a":${mutator.text(random, tree(random, random.int(0, 3)))}}}`),
  check: searchShards,
};
