/** BM25F: scores each word as if the fields were one, in which a field's boost is how often its text is repeated. */
import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { decodeLength } from "../../../engine/segment/length-norm.js";
import { u8 } from "../../../kernels/heap.js";
import type { TextFieldType } from "../../../mapping/field-type.js";
import { FieldWeigher } from "../../execution/scorers/text-weights.js";
import { SegmentScope } from "../../execution/segment-scope.js";
import { TermFrequencies } from "../../execution/term-frequencies.js";
import type { Plan } from "../../plan.js";
import { computedPlan } from "../../scripts/computed-plan.js";
import { ALL, anyOf, bool, NONE } from "../combine-plans.js";
import { resolveFields } from "../field-patterns.js";
import { parseMinimumShouldMatch } from "../minimum-should-match.js";
import { finishQuery, parseWeightedField, zeroTermsOption } from "../parse-options.js";
import type { Planner } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { CombinedFieldsQuery } from "../query.js";
import { termBytes } from "../terms/term-bytes.js";
import { joinClauses, slotsOf, tokensOf, type Slot } from "../text/analyzed-text.js";
import { isGraph, stretchesOf } from "../text/token-graph.js";

interface Part {
  readonly field: TextFieldType;
  readonly boost: number;
  readonly weigher: FieldWeigher;
}

export const combinedFieldsKind: QueryKind<CombinedFieldsQuery> = {
  parsers: {
    combined_fields(body) {
      const options = new JsonFields(body, "combined_fields");
      const fields = (options.strings("fields") ?? options.missing("fields")).map(parseWeightedField);
      if (fields.some(({ boost }) => boost < 1))
        throw illegalArgument("[combined_fields] requires field boosts to be >= 1.0");
      options.boolean("auto_generate_synonyms_phrase_query");
      return finishQuery(options, {
        kind: "combined_fields",
        fields,
        text: options.string("query") ?? options.missing("query"),
        operator: options.choice("operator", ["or", "and"]) ?? "or",
        minimumShouldMatch: parseMinimumShouldMatch(options),
        zeroTerms: zeroTermsOption(options),
      });
    },
  },

  plan(query, planner) {
    const parts = resolveFields(planner, query.fields).map(({ field, boost }): Part => {
      if (field.storage === "text") return { field, boost, weigher: new FieldWeigher(planner.context, field.path) };
      throw illegalArgument(`Field [${field.path}] of type [${field.type}] does not support [combined_fields] queries`);
    });
    if (parts.length === 0) return NONE;
    const analyzer = parts[0].field.searchAnalyzer;
    if (parts.some(({ field }) => field.searchAnalyzer !== analyzer)) {
      throw illegalArgument("All fields in [combined_fields] query must have the same search analyzer");
    }
    const clause = ({ terms }: Slot): Plan => combinedTerms(planner, parts, terms.map(termBytes));
    const tokens = tokensOf(analyzer, query.text);
    const clauses = isGraph(tokens)
      ? stretchesOf(tokens).map(({ paths }) => anyOf(paths.map((path) => bool({ must: path.map(clause) }))))
      : slotsOf(tokens).map(clause);
    if (clauses.length === 0) return query.zeroTerms === "all" ? ALL : NONE;
    return joinClauses(clauses, query);
  },
};

function combinedTerms(planner: Planner, parts: readonly Part[], terms: readonly Uint8Array[]): Plan {
  const leaves = parts.flatMap((part) => terms.map((term) => ({ ...part, term })));
  planner.addClauses(leaves.length);
  const present = parts.filter(({ weigher }) => weigher.bm25.docCount > 0);
  if (present.length === 0) return NONE;
  const { bm25 } = present.reduce((a, b) => (b.weigher.bm25.docCount > a.weigher.bm25.docCount ? b : a)).weigher;
  const { k1, b, docCount } = bm25;
  const tokens = present.reduce(
    (sum, { boost, weigher }) => sum + boost * weigher.bm25.averageLength * weigher.bm25.docCount,
    0,
  );
  const weight = bm25.weight(1, [Math.max(...leaves.map(({ weigher, term }) => weigher.docFrequency(term)))]);
  // Each scorer has a document of its own, and cursors must not outlive the scorer.
  const opened = new WeakMap<object, { scope: SegmentScope; frequencies: TermFrequencies[] }>();
  return computedPlan(planner, {
    name: "combined_fields",
    plan: anyOf(leaves.map(({ field, term }) => ({ kind: "term", field: field.path, term }))),
    needsScore: false,
    drops: false,
    compute(document, _score, _holds, queryBoost) {
      const { segment, doc } = document.address;
      if (!opened.has(document)) {
        const scope = new SegmentScope(planner.context, segment);
        opened.set(document, {
          scope,
          frequencies: leaves.map(({ field, term }) => new TermFrequencies(scope, field, term)),
        });
      }
      const { scope, frequencies } = opened.get(document)!;
      const frequency = leaves.reduce((sum, { boost }, i) => sum + boost * frequencies[i].of(doc), 0);
      let length = 0;
      for (const { field, boost } of parts) {
        if (scope.segment.terms(field.path))
          length += boost * (field.hasNorms ? decodeLength(u8[scope.norms(field.path) + doc]) : 1);
      }
      return (queryBoost * weight * frequency) / (frequency + k1 * (1 - b + (b * length * docCount) / tokens));
    },
  });
}
