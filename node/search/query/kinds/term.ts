import { literal } from "../../../analysis/automata/expression.js";
import { matchesWildcard } from "../../../base/wildcard.js";
import { WINDOW_DOCS, type Column, type ColumnCursor } from "../../../engine/segment/segment.js";
import { countWindow } from "../../../kernels/bitsets.js";
import { scratch, withScratch, type Address } from "../../../kernels/heap.js";
import type { NumberFieldType, Scalar } from "../../../mapping/field-type.js";
import type { Plan } from "../../plan.js";
import { ALL, boosted, constantScore, NONE } from "../combine-plans.js";
import { fieldOptions, finishQuery, scalarOption } from "../parse-options.js";
import type { Planner, QueryField } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { TermQuery } from "../query.js";
import { budgetedAutomaton } from "../terms/budgeted-automaton.js";
import { relatedRanges } from "../terms/intervals.js";
import { indexedText, stringField } from "../terms/string-field.js";
import { termBytes } from "../terms/term-bytes.js";
import { acceptedTerms } from "../terms/term-sets.js";

export const termKind: QueryKind<TermQuery> = {
  parsers: {
    term(body) {
      const [field, options] = fieldOptions(body, "term", "value");
      const value = scalarOption(options, "value") ?? options.missing("value");
      return finishQuery(options, { kind: "term", field, value, caseInsensitive: options.boolean("case_insensitive") });
    },
  },

  plan({ field: name, value, caseInsensitive }, planner) {
    const field = planner.field(name);
    if (!field) return NONE;
    if (!caseInsensitive) return planTerm(planner, field, value);
    // The names of indices are in lower case.
    if (field.storage === "index") return planTerm(planner, field, String(value).toLowerCase());
    const text = indexedText(stringField(field, "case insensitive term"), String(value));
    planner.addClauses(1);
    return acceptedTerms(field.path, budgetedAutomaton(literal(text, true)), planner.context.deadline);
  },
};

/** The documents that hold one value, which is not analyzed. */
export function planTerm(planner: Planner, field: QueryField, value: Scalar): Plan {
  const plan = termLeaf(planner, field, value);
  planner.addClauses(1);
  return plan;
}

export function termLeaf(planner: Planner, field: QueryField, value: Scalar): Plan {
  switch (field.storage) {
    case "id":
      return { kind: "ids", ids: [String(value)] };
    case "index":
      return matchesWildcard(String(value), planner.context.reader.indexName) ? ALL : NONE;
    case "text":
      return { kind: "term", field: field.path, term: termBytes(String(value)) };
    case "keyword": {
      if (field.constant !== undefined) return field.constant === String(value) ? ALL : NONE;
      if (field.interval) {
        const point = field.interval({ from: value, to: value, includeFrom: true, includeTo: true }, planner.context);
        return relatedRanges(field.path, point, "intersects", planner.context.deadline);
      }
      const [from, to] = field.termRange(value) ?? [];
      if (from) return { kind: "term_range", field: field.path, from, to, includeFrom: true, includeTo: true };
      const term: Plan = { kind: "term", field: field.path, term: field.term(value) };
      return field.scoresTerms ? term : constantScore(term);
    }
    case "number": {
      const range = field.range({ from: value, to: value, includeFrom: true, includeTo: true }, planner.context);
      if (!range) return NONE;
      const plan: Plan = { kind: "number_range", field: field.path, min: range[0], max: range[1] };
      return field.family === "boolean" ? boosted(plan, booleanScore(planner, field, Number(range[0]))) : plan;
    }
  }
}

/** Elasticsearch scores a boolean by BM25, to which `[true, true]` is one value. */
function booleanScore(planner: Planner, field: NumberFieldType, value: number): number {
  let [docs, falses, trues] = [0, 0, 0];
  for (const { segment } of planner.context.reader.segments) {
    const column = segment.column(field.path);
    if (!column) continue;
    docs += column.docCount;
    falses += documentsWith(column, 0);
    trues += documentsWith(column, 1);
  }
  if (docs === 0) return 1;
  const frequency = value === 1 ? trues : falses;
  const rarity = Math.log(1 + (docs - frequency + 0.5) / (frequency + 0.5));
  return (rarity * 2.2) / (1 + 1.2 * (0.25 + (0.75 * docs) / (falses + trues)));
}

/** A window's header has the count, unless one of its documents has several values. */
function documentsWith(column: Column, bit: number): number {
  return withScratch(() => {
    let cursor: ColumnCursor | undefined;
    let bitset: Address = 0;
    return column.docCounts.reduce((count, docs, window) => {
      if (docs === column.valueCounts[window]) return count + (bit ? column.sums[window] : docs - column.sums[window]);
      (cursor ??= column.cursor()).matchRange(window, bit, bit, (bitset ||= scratch(WINDOW_DOCS / 8)));
      return count + countWindow(bitset);
    }, 0);
  });
}
