import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildAnalysis } from "../../../node/analysis/index-analysis.js";
import { setConfigDirectory } from "../../../node/analysis/word-files.js";
import type { Settings } from "../../../node/base/settings.js";
import { buildShard } from "../../support/build-shard.js";
import { idsOf, refusal } from "../../support/query-shard.js";

function settings(filter: Settings, chain = ["lowercase", "f"]): Settings {
  const options = Object.entries(filter).map(([key, value]) => [`index.analysis.filter.f.${key}`, value]);
  const analyzer = { "index.analysis.analyzer.a.tokenizer": "standard", "index.analysis.analyzer.a.filter": chain };
  return { ...Object.fromEntries(options), ...analyzer };
}

function analyze(filter: Settings, text: string, chain?: string[]): string {
  const tokens = buildAnalysis(settings(filter, chain)).analyzer("a")!.analyze(text);
  return tokens
    .map(({ term, position, positionLength = 1 }) => `${term}:${position}-${position + positionLength}`)
    .join(" ");
}

const GRAPH = {
  type: "synonym_graph",
  synonyms: ["NY, New York", "usa, united states of america", "tv => television"],
};

test("synonyms lie over the text, or run beside it", () => {
  expect(analyze({ ...GRAPH, type: "synonym" }, "ny tv")).toBe("ny:0-1 new:0-1 york:1-2 television:1-2");
  expect(analyze(GRAPH, "ny tv")).toBe("new:0-1 ny:0-2 york:1-2 television:2-3");
  expect(analyze({ ...GRAPH, expand: "false" }, "new york")).toBe("ny:0-1");
});

test("a rule that the analyzer empties is refused, unless the filter is lenient", () => {
  const filter = { type: "synonym", synonyms: ["the, this one => x", "y => z"] };
  expect(() => analyze(filter, "y", ["stop", "f"])).toThrow(refusal("failed to build synonyms"));
  expect(analyze({ ...filter, lenient: "true" }, "y", ["stop", "f"])).toBe("z:0-1");
});

test("queries follow each path of a graph, over removed words too", () => {
  const texts = ["ny pizza", "new york pizza", "york is new", "new pizza", "united states of america pizza", "america"];
  const shard = buildShard({
    settings: settings(GRAPH, ["lowercase", "f", "stop"]),
    mapping: { properties: { t: { type: "text", analyzer: "standard", search_analyzer: "a" } } },
    segments: [texts.map((t) => ({ t }))],
  });
  expect(idsOf(shard, { match: { t: "ny" } })).toEqual([0, 1]);
  expect(idsOf(shard, { match: { t: { query: "ny", auto_generate_synonyms_phrase_query: false } } })).toEqual([
    0, 1, 2,
  ]);
  expect(idsOf(shard, { match_phrase: { t: "new york pizza" } })).toEqual([0, 1]);
  expect(idsOf(shard, { match_phrase_prefix: { t: "ny piz" } })).toEqual([0, 1]);
  expect(idsOf(shard, { match_phrase: { t: "usa pizza" } })).toEqual([4]);
  expect(idsOf(shard, { query_string: { query: "t:usa" } })).toEqual([4]);
  expect(() => idsOf(shard, { match_phrase: { t: "ny ".repeat(40) } })).toThrow(refusal("too many clauses"));
});

test("word lists are read from the config directory, and nothing else is", () => {
  const root = mkdtempSync(join(tmpdir(), "trawl-words-"));
  const config = join(root, "config");
  mkdirSync(config);
  setConfigDirectory(config);
  const fromFile = (name: string): string => analyze({ type: "synonym", synonyms_path: name }, "a");
  try {
    writeFileSync(join(config, "words.txt"), "\ufeffa => b\r\n\r\n# a => c\r\n");
    expect(fromFile("words.txt")).toBe("b:0-1");
    writeFileSync(join(config, "words.txt"), "a => changed");
    expect(fromFile("words.txt")).toBe("changed:0-1");
    for (const path of [join(root, "outside.txt"), join(config, "trawl.yml")]) writeFileSync(path, "a => b");
    symlinkSync(join(root, "outside.txt"), join(config, "link.txt"));
    for (const name of ["../outside.txt", join(root, "outside.txt"), "link.txt", "trawl.yml", "absent.txt"]) {
      expect(() => fromFile(name)).toThrow(refusal("must be a file"));
    }
  } finally {
    rmSync(root, { recursive: true });
  }
});
