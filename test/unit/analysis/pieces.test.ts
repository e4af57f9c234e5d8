import { Definitions } from "../../../node/analysis/definitions.js";
import { provideTokenScripts } from "../../../node/analysis/filters/scripted.js";
import { TOKEN_FILTERS } from "../../../node/analysis/filters/token-filters.js";
import { PIECE_CHARS } from "../../../node/analysis/pieces.js";
import { unlessRefused } from "../../../node/mapping/mapping-errors.js";
import { tokenPredicate } from "../../../node/script/token-predicate.js";
import { Random } from "../../support/random.js";

const PARTS = [
  "the",
  "Runs",
  "l'été",
  "3.5",
  "a.b",
  " ",
  " ",
  ", ",
  "漢字",
  "𠮷",
  "😀",
  "👩‍👩‍👧",
  "🇫🇷",
  "ไทย",
  "_",
  "&amp;",
  "<b>",
];
provideTokenScripts(tokenPredicate);
const OPTIONS = {
  condition: { script: "token.position > 9", filter: ["uppercase"] },
  predicate_token_filter: { script: "token.position > 9" },
  pattern_replace: { pattern: "a" },
  keep_types: { types: ["<NUM>"] },
  stemmer_override: { rules: ["the => a"] },
  common_grams: { common_words: ["the"] },
  pattern_capture: { patterns: ["(t)"] },
  dictionary_decompounder: { word_list: ["the"] },
  synonym: { synonyms: ["the, a b"] },
  synonym_graph: { synonyms: ["the, a b"] },
  keep: { keep_words: ["the"] },
  keyword_marker: { keywords: ["Runs"] },
  asciifolding: { preserve_original: true },
};

function longText(seed: number, pieces: number): string {
  const random = new Random(seed);
  let text = "";
  while (text.length < pieces * PIECE_CHARS) text += random.pick(PARTS).repeat(random.chance(0.01) ? 200 : 1);
  return text;
}

function expectSameInPieces(definition, text: string): number {
  const analyzer = new Definitions({}).customAnalyzer({ charFilters: [], filters: [], ...definition });
  const batches = [...analyzer.analyzeInPieces(text, () => undefined)];
  expect(JSON.stringify(batches.flatMap(({ tokens }) => tokens)) === JSON.stringify(analyzer.analyze(text))).toBe(true);
  return batches.length;
}

test.each(["standard", { type: "standard", max_token_length: 3 }, "whitespace", "letter", "lowercase"])(
  "a long text gives the same tokens in pieces, with the tokenizer %j",
  (tokenizer) => {
    for (let seed = 0; seed < 4; seed++) {
      const charFilters = seed === 0 ? ["html_strip"] : [];
      expect(expectSameInPieces({ tokenizer, charFilters }, longText(seed, 5))).toBeGreaterThan(2);
    }
    for (const pad of ["", " "]) expectSameInPieces({ tokenizer }, pad + "𠮷".repeat(PIECE_CHARS));
  },
);

test.each(Object.keys(TOKEN_FILTERS))("and with the filter %s", (type) => {
  expectSameInPieces({ tokenizer: "standard", filters: [{ type, ...OPTIONS[type] }] }, longText(9, 1.05));
});

// Postings store the distances between positions, and have no room for a negative one.
test("positions never go back, whatever the filters", () => {
  const random = new Random(Number(process.env.SEED ?? 1));
  const stacking = [
    "synonym",
    "synonym_graph",
    "word_delimiter",
    "word_delimiter_graph",
    "flatten_graph",
    "cjk_bigram",
  ];
  const types = [
    ...Object.keys(TOKEN_FILTERS),
    ...Array<string[]>(6)
      .fill([...stacking, "shingle", "stop", "unique"])
      .flat(),
  ];
  for (let round = 0; round < 400; round++) {
    const filters = Array.from({ length: 3 }, () => random.pick(types)).map((type) => ({ type, ...OPTIONS[type] }));
    const tokenizer = random.pick(["standard", "whitespace"]);
    const text = Array.from({ length: 12 }, () => random.pick([...PARTS, " the ", " a b ", "-"])).join("");
    const analyzer = unlessRefused(() => new Definitions({}).customAnalyzer({ charFilters: [], tokenizer, filters }));
    if (!analyzer) continue;
    const [{ tokens, positions }] = analyzer.analyzeInPieces(text, () => undefined);
    const all = [0, ...tokens.map(({ position }) => position), positions];
    expect([filters, text, all]).toEqual([filters, text, all.toSorted((a, b) => a - b)]);
  }
});

test("an analyzer that needs the whole text says so before it makes a token", () => {
  const analyzer = new Definitions({}).customAnalyzer({ charFilters: [], tokenizer: "standard", filters: ["shingle"] });
  const refuseLarge = (bytes: number): void => {
    if (bytes > 1e6) throw new Error("no room");
  };
  expect(() => [...analyzer.analyzeInPieces(longText(1, 5), refuseLarge)]).toThrow("no room");
});

test.each([1, PIECE_CHARS])("%d stop words at the end of a text take their positions", (count) => {
  const analyzer = new Definitions({}).customAnalyzer({ charFilters: [], tokenizer: "standard", filters: ["stop"] });
  const text = `fox${" the".repeat(count)}${" ".repeat(2 * count)}`;
  expect([...analyzer.analyzeInPieces(text, () => undefined)].at(-1)!.positions).toBe(1 + count);
});

test("a shingle has a filler for a stop word at the end of a text", () => {
  const recipe = { charFilters: [], tokenizer: "standard", filters: ["stop", "shingle"] };
  expect(new Definitions({}).customAnalyzer(recipe).analyze("fox of the")).toMatchObject([
    { term: "fox" },
    { term: "fox _", start: 0, end: 10 },
  ]);
});
