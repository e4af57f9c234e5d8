import { mutateText } from "../mutate.js";
import { FIELDS } from "../samples/index.js";
import { searchShards } from "../search-shards.js";
import type { Target } from "../target.js";

const SAMPLES = [
  'title:(quick OR brown) AND NOT "lazy dog"~2^3',
  "+fox -sea qu?c* quack~1 /t[0-2]/",
  "count:[1 TO 20} price:>=1.5 at:{2024-01-01 TO now/d] address:10.0.0.0\\/24",
  "_exists_:tag user.\\*:u1 *:* (a || b) && !c",
  '(sea | shore) + -"brown fox"~3 qui* lazy~2',
];

export const queryStrings: Target<string> = {
  cases: 200,
  generate(random) {
    const options = {
      query: mutateText(random, random.pick(SAMPLES), SAMPLES),
      fields: random.pick([undefined, ["title", "body^2"], [random.pick(FIELDS)]]),
      default_operator: random.pick(["and", "or"]),
      analyze_wildcard: random.chance(0.5),
    };
    const query = { [random.pick(["query_string", "simple_query_string"])]: options };
    return JSON.stringify({ query, highlight: { fields: { title: {} } } });
  },
  check: searchShards,
};
