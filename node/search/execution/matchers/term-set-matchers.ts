import type { TermCursor } from "../../../engine/segment/segment.js";
import type { TermRangePlan } from "../../plan.js";
import type { SegmentScope } from "../segment-scope.js";
import { BitsetMatcher, emptyBitset } from "./bitset-matcher.js";
import { someOf } from "./boolean-matchers.js";
import { rangeMatcher } from "./column-matchers.js";
import { isDense } from "./dense-postings.js";
import type { Matcher } from "./matcher.js";
import { TermMatcher } from "./term-matcher.js";

const MOST_DENSE_CLAUSES = 32;
const TERMS_PER_DEADLINE_CHECK = 256;
// Visiting a term costs about as much as decoding this many of its documents.
const DOCS_PER_TERM_VISIT = 50;
// A column is read only in the windows that other clauses leave, so postings must be clearly the smaller job.
const COLUMN_ADVANTAGE = 8;

/** Any of the terms that `forEachTerm` visits. The rare ones are gathered in one bitset; dense ones have their own. */
export function termSetMatcher(
  scope: SegmentScope,
  field: string,
  forEachTerm: (cursor: TermCursor, visit: () => void) => void,
): Matcher | undefined {
  const { segment, context } = scope;
  const cursor = segment.terms(field)?.cursor();
  if (!cursor) return undefined;
  const clauses: Matcher[] = [];
  let bitset = 0;
  let cost = 0;
  let visits = 0;
  forEachTerm(cursor, () => {
    if (++visits % TERMS_PER_DEADLINE_CHECK === 0) context.deadline.check();
    if (isDense(segment, cursor.docFrequency) && clauses.length < MOST_DENSE_CLAUSES) {
      clauses.push(new TermMatcher(scope, field, cursor.entry()));
      return;
    }
    bitset ||= emptyBitset(segment);
    cost += cursor.docFrequency;
    cursor.addDocsTo(bitset);
  });
  if (bitset) clauses.push(new BitsetMatcher(segment, bitset, cost));
  return someOf(clauses);
}

/** Reads the postings of a narrow range of terms, and a keyword's column of ordinals for a broad one. */
export function termRangeMatcher(scope: SegmentScope, plan: TermRangePlan): Matcher | undefined {
  const { segment, context } = scope;
  const { field, from, to } = plan;
  const dictionary = segment.terms(field);
  const cursor = scope.cursor(field);
  if (!dictionary || !cursor) return undefined;
  const first = from ? ordinalOf(cursor, from, !plan.includeFrom) : 0;
  const end = to ? ordinalOf(cursor, to, plan.includeTo) : dictionary.termCount;
  if (first >= end) return undefined;

  const postingsCost = (end - first) * (DOCS_PER_TERM_VISIT + dictionary.totalFrequency / dictionary.termCount);
  const hasOrdinals = context.reader.mapping.field(field)?.storage === "keyword";
  if (hasOrdinals && postingsCost * COLUMN_ADVANTAGE > segment.docCount) {
    return rangeMatcher(segment, field, first, end - 1);
  }
  return termSetMatcher(scope, field, (terms, visit) => {
    for (terms.seekOrdinal(first); terms.ordinal < end; terms.next()) visit();
  });
}

/** The ordinal of the first term that is at least `term`, or that is greater if `beyond`. */
function ordinalOf(cursor: TermCursor, term: Uint8Array, beyond: boolean): number {
  const found = cursor.seek(term);
  return cursor.ordinal + Number(found && beyond);
}
