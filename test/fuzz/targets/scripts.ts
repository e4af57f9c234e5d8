import { compileScript } from "../../../node/script/compile-script.js";
import { readValue, writeValue } from "../../../node/script/json-values.js";
import { compileTemplate } from "../../../node/script/mustache.js";
import { PAINLESS_SAMPLES } from "../../support/painless-samples.js";
import { JsonMutator, mutateText } from "../mutate.js";
import { searchShards, swapFields } from "../search-shards.js";
import { accepts, type Target } from "../target.js";

const SOURCES = PAINLESS_SAMPLES.map(([source]) => source);
const TEMPLATES = ["{{#a}}{{.}}{{/a}}{{^b}}{{{b.c}}}{{/b}}", "{{=< >=}}<#url><#join>a</join></url><#toJson>b</toJson>"];
const PARAMS = '{"a":[1,2.5,null],"b":{"c":"d"}}';
const VALUES = [
  "null",
  "-1",
  "0",
  "2147483647",
  "-9223372036854775807L",
  "0.0/0",
  "''",
  "'a'",
  "[]",
  "[null]",
  "[:]",
  "/a*/",
  "true",
];

export const painless: Target<{ source: string; isTemplate: boolean }> = {
  cases: 300,
  generate(random) {
    if (random.chance(0.1)) return { source: mutateText(random, random.pick(TEMPLATES), TEMPLATES), isTemplate: true };
    const sample = random.pick(SOURCES);
    // Most changes to the text break the syntax. Other values in it reach the library.
    const swapped = sample.replace(/'[^']*'|\b\d[\w.]*/g, (literal) =>
      random.chance(0.25) ? `(${random.pick(VALUES)})` : literal,
    );
    return { source: random.chance(0.5) ? swapped : mutateText(random, sample, SOURCES), isTemplate: false };
  },
  check: ({ source, isTemplate }) =>
    accepts(() =>
      isTemplate
        ? compileTemplate(source, "json")(readValue(PARAMS))
        : writeValue(
            compileScript({ lang: "painless", source, params: PARAMS }, { name: "fuzz", variables: [] }).run([]),
          ),
    ),
};

const COUNT = "doc['count'].size() == 0 ? 0 : doc['count'].value";
const BODIES = [
  { query: { script: { script: { source: "doc['tag'].size() > params.n", params: { n: 0 } } } } },
  {
    query: {
      script_score: { query: { match: { title: "quick" } }, script: `_score + Math.abs(${COUNT})`, min_score: 1 },
    },
  },
  {
    query: {
      function_score: {
        functions: [
          { filter: { term: { tag: "t1" } }, weight: 2, random_score: { seed: 1, field: "count" } },
          { gauss: { count: { origin: 1, scale: 5, offset: 1, decay: 0.3 }, multi_value_mode: "avg" } },
          { field_value_factor: { field: "count", modifier: "square", missing: 1 } },
        ],
        score_mode: "avg",
        boost_mode: "sum",
        max_boost: 9,
      },
    },
  },
  { query: { terms_set: { tag: { terms: ["t0", "t1"], minimum_should_match_field: "count" } } } },
  { sort: { _script: { type: "string", script: "doc['tag'].toString()" } }, script_fields: { a: { script: COUNT } } },
  { sort: { _script: { type: "number", script: COUNT, order: "desc" } }, search_after: [3] },
];
const mutator = new JsonMutator(BODIES);

export const scriptedSearches: Target<string> = {
  cases: 100,
  generate: (random) => swapFields(random, mutator.text(random, random.pick(BODIES))),
  check: searchShards,
};
