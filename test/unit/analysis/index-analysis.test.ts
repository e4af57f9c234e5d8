import { Definitions } from "../../../node/analysis/definitions.js";
import { buildAnalysis } from "../../../node/analysis/index-analysis.js";
import type { Json } from "../../../node/base/json.js";
import type { Settings } from "../../../node/base/settings.js";

function analyze(text: string, tokenizer: Json, filters: Json[] = [], charFilters: Json[] = []) {
  return new Definitions({}).customAnalyzer({ tokenizer, filters, charFilters }).analyze(text);
}

function analysis(settings: Settings) {
  return buildAnalysis(
    Object.fromEntries(Object.entries(settings).map(([key, value]) => [`index.analysis.${key}`, value])),
  );
}

const joined = (tokens: { term: string }[]) => tokens.map((token) => token.term).join("|");

test.each([
  ["standard", "the|dog's|2|naïve|ponies"],
  ["simple", "the|dog|s|naïve|ponies"],
  ["whitespace", "The|dog's|2|naïve-Ponies"],
  ["keyword", "The dog's 2 naïve-Ponies"],
  ["stop", "dog|s|naïve|ponies"],
  ["pattern", "the|dog|s|2|na|ve|ponies"],
  ["english", "dog|2|naïv|poni"],
  ["snowball", "dog|2|naïv|poni"],
  ["fingerprint", "2 dog's naive ponies the"],
])("the %s analyzer", (name, terms) => {
  expect(joined(analysis({}).analyzer(name)!.analyze("The dog's 2 naïve-Ponies"))).toBe(terms);
});

test.each<[Json, string, string]>([
  ["lowercase", "Ab1c", "ab|c"],
  [{ type: "whitespace", max_token_length: 3 }, "abcde\u00a0f g", "abc|de\u00a0|f|g"],
  ["ngram", "a😀b", "a|a😀|😀|😀b|b"],
  [{ type: "edge_ngram", min_gram: 2, max_gram: 3, token_chars: ["letter"] }, "quick 1 ox", "qu|qui|ox"],
  [{ type: "char_group", tokenize_on_chars: ["-", "\\n", "digit"] }, "a-b\nc1d e", "a|b|c|d e"],
  [{ type: "pattern", pattern: '"([^"]*)"', group: 1 }, '"a" b "c d"', "a|c d"],
  [{ type: "pattern", pattern: "(?<=\\p{Ll})(?=\\p{Lu})|X", flags: "DOTALL" }, "camelCaseÉté", "camel|Case|Été"],
  [{ type: "simple_pattern", pattern: "[0-9]{2,3}" }, "1-22-4444", "22|444"],
  [{ type: "simple_pattern_split", pattern: "_+" }, "_a__b", "a|b"],
  ["uax_url_email", "a.b@c.org, or http://d.org/e?f=1 x.txt", "a.b@c.org|or|http://d.org/e?f=1|x.txt"],
  ["classic", "AT&T U.S.A. x-15-b well-known", "AT&T|U.S.A.|x-15-b|well|known"],
  ["icu_tokenizer", "我爱北京 a-b", "我|爱|北京|a|b"],
  ["path_hierarchy", "/a/b/", "/a|/a/b|/a/b/"],
  [{ type: "path_hierarchy", delimiter: ".", reverse: true }, "a.b.c", "a.b.c|b.c|c"],
  [{ type: "path_hierarchy", skip: 1, replacement: "-" }, "/a/b/c", "-b|-b-c"],
])("the tokenizer %j", (tokenizer, text, terms) => {
  expect(joined(analyze(text, tokenizer))).toBe(terms);
});

test.each<[Json[], string, string]>([
  [[{ type: "asciifolding", preserve_original: true }], "œuf a", "oeuf|œuf|a"],
  [[{ type: "stop", stopwords: ["Foo", "_english_"], ignore_case: true }], "foo The bar", "bar"],
  [["porter_stem"], "Running generalizations sky", "Run|gener|sky"],
  [[{ type: "stemmer", language: "german" }], "häusern", "haus"],
  [[{ type: "stemmer", language: "minimal_english" }], "ponies cats bus", "pony|cat|bus"],
  [[{ type: "keyword_marker", keywords: ["cats"] }, "stemmer"], "cats dogs", "cats|dog"],
  [["keyword_repeat", "stemmer", "remove_duplicates"], "cats dog dog", "cats|cat|dog|dog"],
  [
    [{ type: "word_delimiter_graph", catenate_all: true }],
    "Wi-Fi's -- PowerShot5",
    "WiFi|Wi|Fi|PowerShot5|Power|Shot|5",
  ],
  [[{ type: "pattern_capture", patterns: ["(\\d+)"] }], "a1b22", "a1b22|1|22"],
  [[{ type: "multiplexer", filters: ["lowercase, porter_stem"] }], "Going", "Going|go"],
  [[{ type: "common_grams", common_words: "_english_", query_mode: true }], "fox is a", "fox_is|is_a"],
  [["cjk_width", "decimal_digit", "icu_folding"], "Ｔｅｓｔ ٤٢ Straße Ά", "test|42|strasse|α"],
  [["unique"], "a b a c", "a|b|c"],
  [[{ type: "length", min: 2, max: 3 }, "reverse"], "a a😀 abcd", "😀a"],
  [[{ type: "truncate", length: 2 }, "uppercase"], "abc d", "AB|D"],
  [[{ type: "edge_ngram", min_gram: 2, max_gram: 3, preserve_original: true }], "a abc abcd", "a|ab|abc|ab|abc|abcd"],
  [["stop", "shingle"], "x of y z", "x|x _|_ y|y|y z|z"],
  [["elision", "apostrophe"], "l'avion ankara'ya", "avion|ankara"],
  [[{ type: "pattern_replace", pattern: "(?<x>a)(b)", replacement: "$2${x}\\$", all: false }], "abab", "ba$ab"],
])("the filters %j", (filters, text, terms) => {
  expect(joined(analyze(text, "whitespace", filters))).toBe(terms);
});

test.each([
  ["french", "L'avion des chevaux", "avion|cheval"],
  ["german", "Die Häuser der Straßen", "haus|strass"],
  ["spanish", "Las luces", "luz"],
  ["russian", "Вместе с энергией", "вмест|энерг"],
  ["cjk", "東京都 ｶﾞｽ", "東京|京都|ガス"],
  ["smartcn", "北京天安门，Running", "北京|天安门|run"],
])("the %s analyzer", (name, text, terms) => {
  expect(joined(analysis({}).analyzer(name)!.analyze(text))).toBe(terms);
});

test("removed tokens leave gaps and stacked ones share a position", () => {
  const tokens = analyze("the cat is ok", "standard", ["stop", { type: "ngram", min_gram: 2, max_gram: 2 }]);
  expect(tokens.map(({ term, position }) => `${term}@${position}`)).toEqual(["ca@1", "at@1", "ok@3"]);
});

test("offsets point into the text as it was before the char filters", () => {
  const text = "<p title='a>b'>caf&eacute; <!-- x --><i>ph</i>ish</p><script>1<2</script>a < b";
  const tokens = analyze(text, "whitespace", [], ["html_strip", { type: "mapping", mappings: ["ph => f", "p => q"] }]);
  expect(tokens.map(({ term, start, end }) => [term, text.slice(start, end)])).toEqual([
    ["café", "caf&eacute;"],
    ["fish", "ph</i>ish"],
    ["a", "a"],
    ["<", "<"],
    ["b", "b"],
  ]);
});

const many = (part: Json): Json[] => Array<Json>(40).fill(part);
const TENFOLD = { type: "pattern_replace", pattern: "a+", replacement: "$0".repeat(10) };

test.each<[Json[], Json[]]>([
  [many("keyword_repeat"), []],
  [many("shingle"), []],
  [[{ type: "multiplexer", filters: [many("keyword_repeat").join()] }], []],
  [many(TENFOLD), []],
  [[], many(TENFOLD)],
  [[], many({ type: "mapping", mappings: ["a => aaaaaaaaaa"] })],
])("stages that multiply one another's output are stopped (%#)", (filters, charFilters) => {
  expect(() => analyze("a b c", "whitespace", filters, charFilters)).toThrow("of one text");
});

test("text that invites backtracking is read to its end", () => {
  const text = "a".repeat(50_000);
  expect(analyze(text, { type: "simple_pattern", pattern: "a+b" })).toEqual([]);
  expect(analyze(text, { type: "pattern", pattern: "(a+)+b" })).toHaveLength(1);
  expect(analyze("<a b=".repeat(20_000), "keyword", [], ["html_strip"])[0].term).toHaveLength(100_000);
});

test("an index defines analyzers and normalizers from its own parts", () => {
  const index = analysis({
    "char_filter.dashes.type": "mapping",
    "char_filter.dashes.mappings": ["- => _"],
    "filter.__proto__.type": "stop",
    "filter.__proto__.stopwords": "x, y",
    "analyzer.default.tokenizer": "standard",
    "analyzer.default.char_filter": "dashes",
    "analyzer.default.filter": ["lowercase", "__proto__", "porter_stem"],
    "analyzer.plain.tokenizer": "standard",
    "analyzer.plain.filter": "lowercase",
    "normalizer.folded.filter": ["lowercase", "asciifolding"],
  });
  const analyzer = index.analyzer("default")!;
  expect(joined(analyzer.analyze("X Wi-Fi Cats"))).toBe("wi_fi|cat");
  expect(analyzer.normalize("X-Cats")).toBe("x_cats");
  expect([analyzer.isStandard, index.analyzer("plain")!.isStandard]).toEqual([false, true]);
  expect(index.normalizer("folded")!("Crème Brûlée")).toBe("creme brulee");
  expect([index.analyzer("constructor"), index.analyzer("default_search")]).toEqual([undefined, undefined]);
});

test.each<[Settings, string]>([
  [{ "analyzer.a.filter": "lowercase" }, "must specify either an analyzer type, or a tokenizer"],
  [{ "analyzer.a.tokenizer": "standard", "analyzer.a.filter": Array(257).fill("trim") }, "at most [256] char filters"],
  [{ "filter.f.type": "multiplexer", "filter.f.filters": Array(257).fill("trim") }, "may hold at most [256] filters"],
  [{ "analyzer.a.tokenizer": "nope" }, "failed to find tokenizer under name [nope]"],
  [{ "filter.f.type": "nope" }, "Unknown filter type [nope] for [f]"],
  [{ "filter.f.type": "stop", "filter.f.stopwords": "_klingon_" }, "[_klingon_] is not supported"],
  [{ "tokenizer.t.type": "ngram", "tokenizer.t.max_gram": "3" }, "index.max_ngram_diff"],
  [{ "tokenizer.t.type": "pattern", "tokenizer.t.pattern": "(" }, "Invalid regex pattern [(]"],
  [{ "tokenizer.t.type": "pattern", "tokenizer.t.pattern": "a{1000}".repeat(31) }, "too complex"],
  [{ "normalizer.n.filter": "stop" }, "Custom normalizer may not use filter [stop]"],
  [{ "analyser.a.type": "standard" }, "unknown setting [index.analysis.analyser.a.type]"],
])("%j is refused", (settings, message) => {
  expect(() => analysis(settings)).toThrow(
    expect.objectContaining({ status: 400, message: expect.stringContaining(message) }),
  );
});

test.each([
  ["bengali", "বাড়ী", "বার"],
  ["brazilian", "Brasília", "brasil"],
  ["bulgarian", "градът градовете", "град|град"],
  ["czech", "pánové hradech ženami", "pán|hrad|žn"],
  ["greek", "Ελληνικής και γλώσσας", "ελληνικ|γλωσσ"],
  ["hindi", "हिन्दी में किताबें", "हिंद|किताब"],
  ["indonesian", "peledakan", "ledak"],
  ["latvian", "tirgiem lāčiem", "tirg|lāc"],
  ["lithuanian", "vaikų", "vaik"],
  ["persian", "می\u200cخورد", "خورد"],
  ["sorani", "پیاوە پیاوەکان", "پیاو|پیاو"],
])("the %s analyzer stems %s", (name, text, terms) => {
  expect(joined(analysis({}).analyzer(name)!.analyze(text))).toBe(terms);
});

test("german2 reads a vowel and an e as an umlaut", () => {
  const stemmer = { type: "stemmer", language: "german2" };
  expect(joined(analyze("haeuser häuser quellen", "standard", [stemmer]))).toBe("haus|haus|quell");
});

test("german_stem takes no letter of a pair", () => {
  expect(joined(analyze("Tische abschließen Lehrerinnen", "standard", ["german_stem"]))).toBe(
    "tisch|abschliess|lehreri",
  );
});
