import { illegalArgument } from "../../base/errors.js";
import type { Planner } from "../query/planner.js";
import type { Query } from "../query/query.js";
import { termBytes } from "../query/terms/term-bytes.js";
import { expandedTerms, positionalField } from "./expanded-terms.js";
import type { Span } from "./rules.js";
import { withMaxGaps, type Source } from "./source.js";

/** `field` is the one that the span claims to be of, which a mask may change. */
export function resolveSpan(span: Span<Query>, planner: Planner): { readonly field: string; readonly source: Source } {
  const pathOf = (name: string): string => planner.mapping.field(name)?.path ?? name;
  function together(spans: readonly Span<Query>[]): [field: string, sources: Source[]] {
    const all = spans.map((each) => resolveSpan(each, planner));
    if (all.some(({ field }) => field !== all[0].field)) throw illegalArgument("Clauses must have same field.");
    return [all[0].field, all.map(({ source }) => source)];
  }
  switch (span.span) {
    case "term":
    case "multi": {
      const type = positionalField(planner, span.field, "span");
      const field = pathOf(span.field);
      planner.addClauses(1);
      if (!type) return { field, source: { kind: "terms", field, terms: [] } };
      if (span.span === "multi") return { field, source: expandedTerms(planner, type, planner.plan(span.query)) };
      return { field, source: { kind: "terms", field, terms: [termBytes(span.value)] } };
    }
    case "gap":
      throw illegalArgument("[span_gap] can only be a clause of a [span_near] that is in order and has other clauses");
    case "masking":
      return { field: pathOf(span.field), source: resolveSpan(span.inner, planner).source };
    case "or": {
      const [field, sources] = together(span.clauses);
      return { field, source: { kind: "merged", sources } };
    }
    case "near": {
      const words = span.clauses.filter((clause) => clause.span !== "gap");
      const [field, found] = together(span.ordered && words.length > 0 ? words : span.clauses);
      const sources = withGaps(span.clauses, found);
      if (sources.length === 1) return { field, source: sources[0] };
      return {
        field,
        source: withMaxGaps({ kind: span.ordered ? "near_ordered" : "near_unordered", sources }, span.slop),
      };
    }
    case "first": {
      const { field, source } = resolveSpan(span.inner, planner);
      return {
        field,
        source: { kind: "tested", source, name: `first/${span.end}`, test: ({ end }) => end < span.end },
      };
    }
    case "not": {
      const [field, [source, excluded]] = together([span.inner, span.exclude]);
      const reference: Source = { kind: "widened", source: excluded, before: span.post, after: span.pre };
      return { field, source: { kind: "related", source, relation: "not_overlapping", reference } };
    }
    case "containing": {
      const [field, [source, reference]] = together([span.big, span.little]);
      return { field, source: { kind: "related", source, relation: "containing", reference } };
    }
    case "within": {
      const [field, [source, reference]] = together([span.little, span.big]);
      return { field, source: { kind: "related", source, relation: "contained_by", reference } };
    }
  }
}

/** A gap widens the clause before it, or else the first one. `words` are the sources of the other clauses. */
function withGaps(clauses: readonly Span<Query>[], words: readonly Source[]): Source[] {
  const sources = [...words];
  let passed = 0;
  for (const clause of clauses) {
    if (clause.span !== "gap") passed++;
    else if (passed === 0) sources[0] = { kind: "widened", source: sources[0], before: clause.width, after: 0 };
    else sources[passed - 1] = { kind: "widened", source: sources[passed - 1], before: 0, after: clause.width };
  }
  return sources;
}
