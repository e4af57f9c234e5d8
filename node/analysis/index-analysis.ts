import { LRUCache } from "lru-cache";
import { compilingTogether } from "../base/regex/costs.js";
import type { Settings } from "../base/settings.js";
import type { IndexAnalysis } from "./analyzer.js";
import { Definitions } from "./definitions.js";
import type { Pipeline } from "./pipeline.js";
import { fileStamp } from "./word-files.js";

const builtIn = new Definitions({});
/** Shared by all indices, and made when first named. */
const builtInAnalyzers = new Map<string, Pipeline>();

/** A mapping is compiled again for each new field, and a list of synonyms is costly to read. */
const built = new LRUCache<string, IndexAnalysis>({ max: 16 });

function builtInAnalyzer(name: string): Pipeline | undefined {
  const analyzer = builtInAnalyzers.get(name) ?? builtIn.analyzer(name);
  if (analyzer) builtInAnalyzers.set(name, analyzer);
  return analyzer;
}

function namesFile(key: string): boolean {
  return key.startsWith("index.analysis.") && key.endsWith("_path");
}

/** If so, building the same settings again may fail, or give other analyzers. */
export function readsFiles(settings: Settings): boolean {
  return Object.keys(settings).some(namesFile);
}

/** Throws a 400 if any definition in the settings is faulty, whether or not a field uses it. */
export function buildAnalysis(settings: Settings): IndexAnalysis {
  const relevant = Object.entries(settings).filter(([key]) =>
    /^index\.(analysis\.|max_(ngram|shingle)_diff)/.test(key),
  );
  const stamps = relevant.filter(([key]) => namesFile(key)).map(([, name]) => fileStamp(String(name)));
  const key = JSON.stringify([relevant, stamps]);
  const analysis = built.get(key) ?? compilingTogether(() => build(Object.fromEntries(relevant))).result;
  built.set(key, analysis);
  return analysis;
}

function build(settings: Settings): IndexAnalysis {
  const definitions = new Definitions(settings);
  definitions.checkComponents();
  const analyzers = new Map(definitions.names("analyzer").map((name) => [name, definitions.analyzer(name)]));
  const normalizers = new Map(definitions.names("normalizer").map((name) => [name, definitions.normalizer(name)]));
  return {
    analyzer: (name) => analyzers.get(name) ?? builtInAnalyzer(name),
    normalizer(name) {
      const normalizer = normalizers.get(name) ?? builtIn.normalizer(name);
      return normalizer && ((text) => normalizer.normalize(text));
    },
  };
}
