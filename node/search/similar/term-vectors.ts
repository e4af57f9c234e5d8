/** Term vectors are not stored. They are made from the source, and their statistics are the shard's. */
import type { Token } from "../../analysis/analyzer.js";
import { illegalArgument } from "../../base/errors.js";
import { parseJson, type JsonObject } from "../../base/json.js";
import { derived } from "../../engine/segment/derived-cache.js";
import { f64, withScratch } from "../../kernels/heap.js";
import { filterSource } from "../../mapping/source/source-filter.js";
import { shortestFloat } from "../execution/shortest-float.js";
import { FieldTerms } from "../execution/statistics.js";
import { currentBudget } from "../query-budget.js";
import { fieldsMatching } from "../query/field-patterns.js";
import { isStringField, type StringField } from "../query/terms/string-field.js";
import { termBytes } from "../query/terms/term-bytes.js";
import type { ShardContext } from "../shard-context.js";
import { chooseTerms } from "./choose-terms.js";
import { documentTokens, liveDocuments } from "./document-terms.js";
import type { TermVectorsRequest } from "./term-vectors-request.js";

const PARSED_PER_BYTE = 6;
const TERMS_PER_CHECK = 4096;

/** The `term_vectors` of a response. */
export function termVectors(context: ShardContext, request: TermVectorsRequest): JsonObject {
  const { mapping } = context.reader;
  currentBudget().hold(PARSED_PER_BYTE * request.source.length);
  const whole = parseJson(request.source) as JsonObject;
  // What the mapping hides of the source stays hidden, unless it asks for the field's vectors.
  const shown = request.isArtificial
    ? whole
    : mapping.source.enabled && (parseJson(filterSource(request.source, mapping.source)) as JsonObject);
  const isImplied = (field: StringField): boolean => request.isArtificial || vectorOf(field) !== undefined;
  const fields = (request.fields ?? ["*"])
    .flatMap((pattern) => fieldsMatching(mapping, pattern).filter(isStringField))
    .filter((field) => field.nestedPath === undefined && (request.fields !== undefined || isImplied(field)));
  return Object.fromEntries(
    [...new Set(fields)]
      .sort((a, b) => (a.path < b.path ? -1 : 1))
      .flatMap((field) => {
        const name = request.analyzers.get(field.path);
        const analyzer = name === undefined ? undefined : mapping.analysis.analyzer(name);
        if (name !== undefined && !analyzer) throw illegalArgument(`analyzer [${name}] not found`);
        const tokens = documentTokens(field.stored || vectorOf(field) ? whole : shown || {}, field, analyzer);
        return tokens.length > 0 ? [[field.path, describeField(context, field, tokens, request)]] : [];
      }),
  );
}

function vectorOf(field: StringField): string | undefined {
  return field.storage === "text" ? field.termVector : undefined;
}

function describeField(
  context: ShardContext,
  field: StringField,
  tokens: readonly Token[],
  request: TermVectorsRequest,
): JsonObject {
  const byTerm = new Map<string, Token[]>();
  for (const token of tokens) if (!byTerm.get(token.term)?.push(token)) byTerm.set(token.term, [token]);
  const shard = new FieldTerms(context, field.path);
  const kept = request.isArtificial || request.analyzers.has(field.path) ? undefined : vectorOf(field);
  const positions = request.positions && (kept?.includes("positions") ?? true);
  const offsets = request.offsets && (kept?.includes("offsets") ?? true);
  const payloads = request.payloads && (kept?.includes("payloads") ?? true);

  const all = Array.from(byTerm, ([term, own]) => ({ term, frequency: own.length }));
  const chosen: { term: string; frequency: number; score?: number }[] = request.filter
    ? chooseTerms(all, request.filter, liveDocuments(context), ({ term }) => shard.find(termBytes(term)).docFrequency)
    : all;
  const terms = chosen
    .sort((a, b) => (a.term < b.term ? -1 : 1))
    .map(({ term, frequency, score }) => {
      const found = request.termStatistics ? shard.find(termBytes(term)) : undefined;
      const counts = found?.docFrequency
        ? {
            doc_freq: found.docFrequency,
            ttf: Math.max(
              found.docFrequency,
              found.entries.reduce((sum, entry) => sum + (entry?.totalFrequency ?? 0), 0),
            ),
          }
        : {};
      const places = byTerm.get(term)!.map(({ position, start, end, payload }) => ({
        ...(positions && { position }),
        ...(offsets && { start_offset: start, end_offset: end }),
        ...(payloads && { payload }),
      }));
      const shownTokens = positions || offsets || places.some(({ payload }) => payload) ? places : undefined;
      return [
        term,
        { ...counts, term_freq: frequency, tokens: shownTokens, score: score && shortestFloat(score) },
      ] as const;
    });
  const statistics = request.fieldStatistics
    ? {
        sum_doc_freq: sumOfDocFrequencies(context, field.path),
        doc_count: shard.docCount,
        sum_ttf: shard.totalFrequency,
      }
    : undefined;
  return { field_statistics: statistics, terms: Object.fromEntries(terms) };
}

/** No header has it, so each dictionary is read once and the sum cached. */
function sumOfDocFrequencies({ reader, deadline }: ShardContext, field: string): number {
  const sums = reader.segments.map(({ segment }) =>
    withScratch(() => {
      const cached = derived(`sum of frequencies ${segment.path} ${field}`, 8, (address) => {
        let sum = 0;
        for (const cursor = segment.terms(field)?.cursor(); cursor?.next(); sum += cursor.docFrequency) {
          if (cursor.ordinal % TERMS_PER_CHECK === 0) deadline.check();
        }
        f64[address >> 3] = sum;
      });
      return f64[cached >> 3];
    }),
  );
  return sums.reduce((a, b) => a + b, 0);
}
