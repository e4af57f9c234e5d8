import { analyzeText } from "../../../node/coordinator/analyze.js";
import { JsonMutator } from "../mutate.js";
import { accepts, type Target } from "../target.js";

const text = "<b>The Quick</b> foxes&amp; 3.5 /a/b Über 中文";
const mutator = new JsonMutator([
  { text: [text, "b"], analyzer: "english", explain: true },
  { text, tokenizer: { type: "pattern", pattern: "(\\w)(\\w+)", group: 2, flags: "DOTALL" }, filter: ["lowercase"] },
  { text, tokenizer: { type: "simple_pattern", pattern: "[a-z]{2,3}" }, char_filter: ["html_strip"], explain: true },
  { text, tokenizer: { type: "edge_ngram", min_gram: 1, max_gram: 3, token_chars: ["letter"] } },
  { text, tokenizer: { type: "path_hierarchy", delimiter: "/", skip: 1, reverse: true }, filter: ["asciifolding"] },
  { text, tokenizer: { type: "standard", max_token_length: 4 }, filter: [{ type: "shingle", max_shingle_size: 3 }] },
  {
    text,
    tokenizer: "whitespace",
    filter: [
      { type: "ngram", min_gram: 1, max_gram: 2 },
      { type: "truncate", length: 2 },
    ],
  },
  {
    text,
    tokenizer: "letter",
    filter: [
      { type: "stop", stopwords: ["the"] },
      { type: "stemmer", language: "english" },
    ],
  },
  {
    text,
    char_filter: [
      { type: "mapping", mappings: ["a => \\u0062"] },
      { type: "pattern_replace", pattern: "(o)", replacement: "$1$1" },
    ],
  },
]);

export const analysis: Target<string> = {
  cases: 150,
  generate: (random) => mutator.text(random),
  check: (body) => accepts(() => analyzeText({ body: Buffer.from(body), index: undefined })),
};
