/** The body of an `_analyze` response. */
import { checkpoint } from "../base/checkpoint.js";
import { illegalState, type TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { Analyzer, Token } from "./analyzer.js";
import { longestFiltered } from "./growth.js";
import { Pipeline } from "./pipeline.js";

export interface ReportOptions {
  readonly texts: readonly string[];
  readonly positionGap: number;
  readonly maxTokens: number;
  /** Is told of the bytes that are about to be needed, and may refuse by throwing. */
  readonly expect: (bytes: number) => void;
  /** With `explain`: which further attributes each token shows. Empty for all. */
  readonly attributes: readonly string[];
}

/** A token, its description and its JSON. */
const REPORTED_TOKEN_BYTES = 500;

export function listTokens(analyzer: Analyzer, options: ReportOptions): JsonObject {
  return { tokens: analyzeAll(analyzer, options).map(describe) };
}

/** A custom analyzer shows what each of its stages gives. */
export function explainTokens(analyzer: Analyzer, options: ReportOptions): JsonObject {
  const stage = (name: string, upTo: Analyzer): JsonObject => ({
    name,
    tokens: analyzeAll(upTo, options).map((token) => ({
      ...describe(token),
      ...attributesOf(token, options.attributes),
    })),
  });
  if (!(analyzer instanceof Pipeline && analyzer.isCustom)) {
    const name = analyzer instanceof Pipeline ? analyzer.name : "";
    return { detail: { custom_analyzer: false, analyzer: stage(name, analyzer) } };
  }
  const { stages } = analyzer;
  const withFilters = (count: number): Analyzer => new Pipeline({ ...stages, filters: stages.filters.slice(0, count) });
  let { texts } = options;
  const charfilters = stages.charFilters.map(({ name, component }) => {
    texts = texts.map((text, i) => component.filter(text, longestFiltered(options.texts[i])).text);
    return { name, filtered_text: texts };
  });
  const tokenizer = stage(stages.tokenizer.name, withFilters(0));
  const tokenfilters = stages.filters.map(({ name }, i) => stage(name, withFilters(i + 1)));
  return { detail: { custom_analyzer: true, charfilters, tokenizer, tokenfilters } };
}

/** The texts count as the values of one field. */
function analyzeAll(analyzer: Analyzer, { texts, positionGap, maxTokens, expect }: ReportOptions): Token[] {
  const all: Token[] = [];
  let [position, offset] = [0, 0];
  for (const text of texts) {
    checkpoint();
    let taken = 0;
    for (const { tokens, positions } of analyzer.analyzeInPieces(text, expect)) {
      if (all.length + tokens.length > maxTokens) throw tooManyTokens(maxTokens);
      expect((all.length + tokens.length) * REPORTED_TOKEN_BYTES);
      for (const token of tokens) {
        all.push({
          ...token,
          position: position + token.position,
          start: offset + token.start,
          end: offset + token.end,
        });
      }
      taken = positions;
    }
    position += taken + positionGap;
    offset += text.length + 1;
  }
  return all;
}

function tooManyTokens(maxTokens: number): TrawlError {
  const reason =
    `The number of tokens produced by calling _analyze has exceeded the allowed maximum of [${maxTokens}]. ` +
    "This limit can be set by changing the [index.analyze.max_token_count] index level setting.";
  return illegalState(reason);
}

function describe({ term, start, end, type, position, positionLength = 1 }: Token): JsonObject {
  const length = positionLength > 1 ? positionLength : undefined;
  return { token: term, start_offset: start, end_offset: end, type, position, positionLength: length };
}

function attributesOf(token: Token, wanted: readonly string[]): JsonObject {
  const bytes = `[${Array.from(Buffer.from(token.term), (byte) => byte.toString(16)).join(" ")}]`;
  const all = { bytes, keyword: token.keyword ?? false, positionLength: token.positionLength ?? 1, termFrequency: 1 };
  const names = wanted.map((name) => name.toLowerCase());
  return Object.fromEntries(
    Object.entries(all).filter(([name]) => names.length === 0 || names.includes(name.toLowerCase())),
  );
}
