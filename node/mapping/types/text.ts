import type { Analyzer } from "../../analysis/analyzer.js";
import { isAscii } from "../../analysis/tokenizers/standard.js";
import type { TextFieldType } from "../field-type.js";
import { mapperError } from "../mapping-errors.js";
import { Entry } from "../parsed-document.js";
import { similarityName, type FieldContext, type FieldKind, type FieldMapper } from "./field-kind.js";
import { checkTermLength } from "./keyword.js";
import {
  choice,
  COMMON_PARAMETERS,
  count,
  flag,
  norms,
  onlyDefault,
  SIMILARITY,
  updatable,
  word,
  type Parameter,
} from "./parameters.js";

export const DEFAULT_POSITION_GAP = 100;
const ANALYZER: Parameter = { ...word("default"), explicit: true };
const ANALYZERS = {
  analyzer: ANALYZER,
  search_analyzer: updatable(ANALYZER),
  search_quote_analyzer: updatable(ANALYZER),
};

export const text: FieldKind = {
  parameters: {
    index: flag(true),
    ...COMMON_PARAMETERS,
    doc_values: onlyDefault(flag(false)),
    index_options: choice("positions", "docs", "freqs", "offsets"),
    norms: norms(true),
    term_vector: choice(
      "no",
      "yes",
      "with_positions",
      "with_offsets",
      "with_positions_offsets",
      "with_positions_payloads",
      "with_positions_offsets_payloads",
    ),
    ...ANALYZERS,
    similarity: SIMILARITY,
    position_increment_gap: { ...count(DEFAULT_POSITION_GAP), explicit: true },
    eager_global_ordinals: updatable(flag(false)),
    fielddata: updatable(flag(false)),
    index_prefixes: { read: (fields, name) => fields.object(name) },
    index_phrases: flag(false),
  },
  build(context) {
    const { norms, index_options: options } = context.definition;
    return textMapper(context, {
      hasNorms: norms !== false,
      hasFrequencies: options !== "docs",
      hasPositions: options !== "docs" && options !== "freqs",
    });
  },
};

export const matchOnlyText: FieldKind = {
  parameters: { ...COMMON_PARAMETERS, ...ANALYZERS },
  build: (context) => textMapper(context, { hasNorms: false, hasFrequencies: false, hasPositions: true }),
};

function textMapper(
  context: FieldContext,
  features: Pick<TextFieldType, "hasNorms" | "hasFrequencies" | "hasPositions">,
): FieldMapper {
  const { common, definition, analysis } = context;
  const declared = namedAnalyzer(context, "analyzer");
  const indexAnalyzer = declared ?? requireAnalyzer(context, "default");
  if (indexAnalyzer.isForSearchOnly) {
    throw mapperError(
      `the analyzer of field [${common.path}] contains filters that are not allowed to run in index time mode.`,
    );
  }
  const declaredForSearch = namedAnalyzer(context, "search_analyzer") ?? declared;
  const searchAnalyzer = declaredForSearch ?? analysis.analyzer("default_search") ?? indexAnalyzer;
  const searchQuoteAnalyzer =
    namedAnalyzer(context, "search_quote_analyzer") ??
    declaredForSearch ??
    analysis.analyzer("default_search_quoted") ??
    searchAnalyzer;
  const gap =
    (definition.position_increment_gap as number | undefined) ??
    indexAnalyzer.positionIncrementGap ??
    DEFAULT_POSITION_GAP;
  const termVector = definition.term_vector as string | undefined;
  return mapperOfText({
    ...common,
    storage: "text",
    searchable: definition.index !== false,
    aggregatable: false,
    fielddata: definition.fielddata === true,
    termVector,
    similarity: similarityName(context),
    hasOffsets: definition.index_options === "offsets" || termVector?.includes("offsets"),
    indexAnalyzer,
    searchAnalyzer,
    searchQuoteAnalyzer,
    positionIncrementGap: gap,
    ...features,
  });
}

export function mapperOfText(type: TextFieldType): FieldMapper {
  const { indexAnalyzer, positionIncrementGap: gap } = type;
  const { isStandard } = indexAnalyzer;
  return {
    type,
    index(value, into) {
      if (isStandard && isAscii(value.text)) {
        into.addStandardText(type, value.text, gap);
      } else {
        let last = -1;
        for (const { tokens, positions } of indexAnalyzer.analyzeInPieces(value.text, into.expectBriefly)) {
          for (const { term, position } of tokens) into.addToken(type, checkTermLength(term, type.path), position);
          last = positions - 1;
        }
        into.endTokens(type, last, gap);
      }
      return true;
    },
    plain: isStandard ? { strings: "text", positionGap: gap } : undefined,
    indexAscii(start, end, into) {
      if (isStandard) into.push(Entry.STANDARD_TEXT, type, start, end, gap);
      return isStandard;
    },
  };
}

export function namedAnalyzer(context: FieldContext, parameter: string): Analyzer | undefined {
  const name = context.definition[parameter] as string | undefined;
  return name === undefined ? undefined : requireAnalyzer(context, name);
}

function requireAnalyzer({ analysis }: FieldContext, name: string): Analyzer {
  const analyzer = analysis.analyzer(name);
  if (!analyzer) throw mapperError(`analyzer [${name}] has not been configured in mappings`);
  return analyzer;
}
