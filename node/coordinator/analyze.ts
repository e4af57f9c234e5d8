/** `_analyze`. It runs on a worker, since both the text and the analyzer are the user's choice. */
import type { Analyzer } from "../analysis/analyzer.js";
import type { Tokenizer } from "../analysis/components.js";
import { Definitions } from "../analysis/definitions.js";
import { Pipeline } from "../analysis/pipeline.js";
import { explainTokens, listTokens } from "../analysis/token-report.js";
import { keywordTokenizer } from "../analysis/tokenizers/tokenizers.js";
import { defineAction } from "../base/action.js";
import { illegalArgument, validationError } from "../base/errors.js";
import { JsonFields } from "../base/json-fields.js";
import { parseJson, stringifyJson, type JsonObject } from "../base/json.js";
import { compilingTogether } from "../base/regex/costs.js";
import type { Settings } from "../base/settings.js";
import { compileMapping } from "../mapping/compile-mapping.js";
import { DEFAULT_POSITION_GAP } from "../mapping/types/text.js";
import { currentBudget } from "../search/query-budget.js";

interface AnalyzedIndex {
  readonly settings: Settings;
  readonly mapping: JsonObject;
}

export interface AnalyzeRequest {
  readonly body: Uint8Array;
  readonly index: AnalyzedIndex | undefined;
}

interface Choice {
  readonly analyzer: Analyzer;
  readonly positionGap: number;
}

const PARSED_PER_BYTE = 16;
const DEFAULT_MAX_TOKENS = 10_000;

/** Answers with the JSON of the response. */
export const analyzeTask = defineAction<AnalyzeRequest & { readonly flag: number }, string>("analyze");

export function analyzeText({ body, index }: AnalyzeRequest): string {
  currentBudget().hold(PARSED_PER_BYTE * body.length);
  const fields = new JsonFields(parseJson(body), "analyze_request");
  const texts = fields.strings("text") ?? [];
  if (texts.length === 0) throw validationError("text is missing");
  const report = fields.boolean("explain") ? explainTokens : listTokens;
  const attributes = fields.strings("attributes") ?? [];
  const { analyzer, positionGap } = compilingTogether(() => chooseAnalyzer(fields, index)).result;
  const maxTokens = Number(index?.settings["index.analyze.max_token_count"] ?? DEFAULT_MAX_TOKENS);
  const expect = (bytes: number): void => currentBudget().expect(bytes);
  return stringifyJson(report(analyzer, { texts, positionGap, maxTokens, attributes, expect }));
}

function chooseAnalyzer(fields: JsonFields, index: AnalyzedIndex | undefined): Choice {
  const [name, normalizer, field] = ["analyzer", "normalizer", "field"].map((key) => fields.string(key));
  const tokenizer = fields.any("tokenizer");
  const parts = { charFilters: fields.list("char_filter") ?? [], filters: fields.list("filter") ?? [] };
  fields.finish();
  const definitions = new Definitions(index?.settings ?? {});
  if (tokenizer !== undefined || parts.charFilters.length + parts.filters.length > 0) {
    if ((name ?? normalizer ?? field) !== undefined) {
      throw validationError("cannot define extra components on a named analyzer, a normalizer or a field");
    }
    if (tokenizer === undefined) return { analyzer: definitions.customNormalizer(parts), positionGap: 0 };
    return { analyzer: definitions.customAnalyzer({ ...parts, tokenizer }), positionGap: DEFAULT_POSITION_GAP };
  }
  if (normalizer !== undefined) {
    if (!index) throw validationError("index is required if normalizer is specified");
    const analyzer = definitions.normalizer(normalizer);
    if (!analyzer) throw illegalArgument(`failed to find normalizer under [${normalizer}]`);
    return { analyzer, positionGap: 0 };
  }
  const ofField = name === undefined && field !== undefined ? fieldAnalyzer(field, index) : undefined;
  if (ofField) return ofField;
  const analyzer = definitions.analyzer(name ?? (index ? "default" : "standard"));
  if (!analyzer) throw illegalArgument(`failed to find ${index ? "" : "global "}analyzer [${name}]`);
  return { analyzer, positionGap: analyzer.positionIncrementGap ?? (index ? DEFAULT_POSITION_GAP : 0) };
}

/** Nothing for a field that is not mapped. */
function fieldAnalyzer(name: string, index: AnalyzedIndex | undefined): Choice | undefined {
  if (!index) throw illegalArgument("analysis based on a specific field requires an index");
  const field = compileMapping(index.mapping, index.settings).field(name);
  if (!field) return undefined;
  if (field.storage === "text") return { analyzer: field.indexAnalyzer, positionGap: field.positionIncrementGap };
  if (field.storage === "number" || field.family !== "string") {
    throw illegalArgument(`Can't process field [${name}], Analysis requests are only supported on tokenized fields`);
  }
  const component: Tokenizer = (text) =>
    keywordTokenizer(text).map((token) => ({ ...token, term: Buffer.from(field.term(text)).toString() }));
  const stages = { charFilters: [], tokenizer: { name: "keyword", component }, filters: [] };
  return { analyzer: new Pipeline(stages, { name: "keyword" }), positionGap: 0 };
}
