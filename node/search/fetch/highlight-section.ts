import type { Token } from "../../analysis/analyzer.js";
import { illegalArgument } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import type { KeywordFieldType, TextFieldType } from "../../mapping/field-type.js";
import type { HighlightOptions } from "../highlight/highlight-options.js";
import { highlightValues } from "../highlight/highlight-values.js";
import { MatchFinder } from "../highlight/match-finder.js";
import type { MatchedValue } from "../highlight/passages.js";
import type { Plan } from "../plan.js";
import { currentBudget, weigh } from "../query-budget.js";
import { planQuery } from "../query/plan-query.js";
import type { Query } from "../query/query.js";
import { analyzeWithinBudget } from "../query/text/analyzed-text.js";
import type { ShardContext } from "../shard-context.js";
import type { FetchedDocument } from "./fetched-document.js";
import { expandFields } from "./field-names.js";
import { fieldValues } from "./source-values.js";

const LIMIT_SETTING = "index.highlight.max_analyzed_offset";
const DEFAULT_LIMIT = 1_000_000;
/** Analysis goes this far past its limit, so that the word across the limit is not taken for a shorter one. */
const LONGEST_WORD = 256;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Highlights one field by analysing its source again. */
class FieldHighlighter {
  readonly #finder: MatchFinder;
  /** The `matched_fields`, which analyse the same text in their own ways. */
  readonly #others: { readonly field: TextFieldType; readonly finder: MatchFinder }[];
  /** `fvh` looks only at the `matched_fields`, if there are any. */
  readonly #heedsOwn: boolean;

  constructor(
    private readonly context: ShardContext,
    private readonly field: TextFieldType | KeywordFieldType,
    private readonly options: HighlightOptions,
    plan: Plan,
  ) {
    this.#finder = new MatchFinder(plan, options.requireFieldMatch ? field.path : undefined, context.deadline);
    const names = new Set(options.type === "plain" ? [] : options.matchedFields);
    if (names.size > 0 && options.type === "unified" && !options.requireFieldMatch) {
      throw illegalArgument("Matched fields are not supported when [require_field_match] is set to [false]");
    }
    this.#heedsOwn = options.type !== "fvh" || names.size === 0 || names.has(field.path);
    this.#others = [...names].flatMap((name) => {
      const other = context.reader.mapping.field(name);
      if (other?.storage !== "text" || other === field) return [];
      const finder = new MatchFinder(plan, options.requireFieldMatch ? other.path : undefined, context.deadline);
      return finder.findsNothing ? [] : { field: other, finder };
    });
  }

  snippets(document: FetchedDocument): string[] {
    const { field, options } = this;
    if (this.#finder.findsNothing && this.#others.length === 0 && options.noMatchSize === 0) return [];
    const values = fieldValues(field.stored ? document.whole : document.parsed, field, document.nestedPath);
    const matched =
      field.storage === "text" ? this.#matchText(field, values, document) : this.#matchKeywords(field, values);
    return highlightValues(matched, options, field.storage === "keyword");
  }

  #matchText(field: TextFieldType, values: readonly Json[], document: FetchedDocument): MatchedValue[] {
    const texts = values.filter((value) => typeof value !== "object").map(String);
    let budget = this.#analyzedLength(field, texts, document);
    return texts.map((text) => {
      const limit = budget;
      budget -= text.length + 1;
      const analyze = ({ indexAnalyzer }: TextFieldType): Token[] =>
        limit > 0 ? analyzeWithinBudget(indexAnalyzer, text.slice(0, limit + LONGEST_WORD)) : [];
      const tokens = analyze(field);
      let matches = this.#heedsOwn ? this.#finder.find(tokens) : [];
      if (this.#others.length > 0)
        matches = this.#others.flatMap((other) => other.finder.find(analyze(other.field))).concat(matches);
      if (matches.some((match, i) => i > 0 && match.start < matches[i - 1].start))
        matches.sort((a, b) => a.start - b.start);
      if (this.options.type !== "plain")
        return { text, tokens: [], matches: matches.filter(({ start }) => start <= limit) };
      // This highlighter shows nothing of what it has not analysed.
      const isWithin = ({ end }: Token): boolean => end <= limit;
      return {
        text: text.slice(0, Math.max(0, limit)),
        tokens: tokens.filter(isWithin),
        matches: matches.filter(isWithin),
      };
    });
  }

  #matchKeywords(field: KeywordFieldType, values: readonly Json[]): MatchedValue[] {
    return values.flatMap((value) => {
      const term = field.fromSource(value);
      if (!term) return [];
      const text = typeof value === "object" ? decoder.decode(term) : String(value);
      const token: Token = { term: decoder.decode(term), position: 0, start: 0, end: text.length, type: "word" };
      return { text, tokens: [token], matches: this.#finder.find([token]) };
    });
  }

  /** How much to analyse. Text beyond the index's limit is an error, unless the request has settled for less. */
  #analyzedLength(field: TextFieldType, texts: readonly string[], { address }: FetchedDocument): number {
    const { indexName, settings } = this.context.reader;
    const limit = Number(settings[LIMIT_SETTING] ?? DEFAULT_LIMIT);
    const asked = this.options.maxAnalyzedOffset === -1 ? limit : (this.options.maxAnalyzedOffset ?? Infinity);
    const length = texts.reduce((sum, text) => sum + text.length + 1, -1);
    if (Math.min(length, asked) <= limit || (field.hasOffsets && this.options.type !== "plain")) return asked;
    throw illegalArgument(
      `The length [${length}] of field [${this.field.path}] in doc[${address.doc}]/index[${indexName}] exceeds the ` +
        `[${LIMIT_SETTING}] limit [${limit}]. To avoid this error, set the query parameter [max_analyzed_offset] to a ` +
        "value less than index setting; this will tolerate long field values by truncating them.",
    );
  }
}

/** Gives a hit's `highlight`. Where several entries name a field, the last one decides. */
export function highlightSection(
  context: ShardContext,
  entries: readonly HighlightOptions[],
  searchQuery: Query,
): (document: FetchedDocument) => Json | undefined {
  const { mapping } = context.reader;
  const plans = new Map<Query, Plan>();
  const highlighters = new Map<string, FieldHighlighter>();
  for (const options of entries) {
    const query = options.query ?? searchQuery;
    const plan = plans.get(query) ?? planQuery(query, context);
    plans.set(query, plan);
    for (const [name, field] of expandFields(mapping, options.field)) {
      const isText = field.storage === "text" || (field.storage === "keyword" && field.family === "string");
      if (!isText || !(mapping.source.enabled || field.stored)) continue;
      if (options.type === "fvh" && !(field.storage === "text" && field.termVector?.includes("positions_offsets"))) {
        if (options.field.includes("*")) continue;
        throw illegalArgument(
          `the field [${name}] should be indexed with term vector with position offsets to be used with fast vector highlighter`,
        );
      }
      highlighters.set(name, new FieldHighlighter(context, field, options, plan));
    }
  }
  return (document) => {
    const found: [string, string[]][] = [];
    for (const [name, highlighter] of highlighters) {
      const snippets = highlighter.snippets(document);
      currentBudget().build(weigh(snippets));
      if (snippets.length > 0) found.push([name, snippets]);
    }
    return found.length > 0 ? Object.fromEntries(found) : undefined;
  };
}
