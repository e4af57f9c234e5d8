/** Most scored searches come down to a few terms or a phrase, under filters. Those have a ranking of their own. */
import type { TermEntry } from "../../../engine/segment/segment.js";
import type { ShardReader } from "../../shard-reader.js";
import type { Matcher } from "../matchers/matcher.js";
import type { ScoredField } from "../scorers/bm25.js";
import type { SegmentScope } from "../segment-scope.js";

export interface WeightedTerm {
  readonly field: ScoredField;
  /** By segment. */
  readonly entries: readonly (TermEntry | undefined)[];
  readonly weight: number;
}

export interface PhraseShape {
  readonly slots: readonly { readonly position: number }[];
  readonly slop: number;
}

/** What every hit must match. Nothing means that no document of the segment can. */
export type Filters = (scope: SegmentScope) => Matcher[] | undefined;

/** A document scores the sum of its best group of terms, plus `tieBreaker` times the other groups' sums. */
export interface TextQuery {
  readonly groups: readonly (readonly WeightedTerm[])[];
  readonly tieBreaker: number;
  /** How many of the terms a document must have. 1 if there are several groups. */
  readonly least: number;
  /** If the terms are its slots, and only its frequency is scored. */
  readonly phrase: PhraseShape | undefined;
  readonly filters: Filters | undefined;
}

interface Clause {
  readonly text?: TextQuery;
}

/** All are made here, so that they have one shape. */
function textQuery(
  groups: TextQuery["groups"],
  tieBreaker: number,
  least: number,
  phrase?: PhraseShape,
  filters?: Filters,
): TextQuery {
  return { groups, tieBreaker, least, phrase, filters };
}

export function sumOfTerms(terms: readonly WeightedTerm[], least: number, phrase?: PhraseShape): TextQuery {
  return textQuery([terms], 0, least, phrase);
}

export function boolText(
  must: readonly Clause[],
  should: readonly Clause[],
  minimumShouldMatch: number,
  filters: Filters | undefined,
): TextQuery | undefined {
  let text: TextQuery | undefined;
  if (should.length === 0) text = must.length === 1 ? must[0].text : someTerms(must, must.length);
  else if (must.length === 0) text = someTerms(should, minimumShouldMatch);
  if (!text || !filters) return text;
  return text.filters ? undefined : textQuery(text.groups, text.tieBreaker, text.least, text.phrase, filters);
}

export function disMaxText(clauses: readonly Clause[], tieBreaker: number): TextQuery | undefined {
  const groups = groupsOf(clauses);
  return groups && textQuery(groups, Math.fround(tieBreaker), 1);
}

function someTerms(clauses: readonly Clause[], least: number): TextQuery | undefined {
  const groups = least > 0 ? groupsOf(clauses) : undefined;
  if (!groups) return undefined;
  const terms: WeightedTerm[] = [];
  for (const group of groups) {
    if (group.length > 1) return undefined;
    if (group.length === 1) terms.push(group[0]);
  }
  return sumOfTerms(terms, least);
}

/** The terms of each clause, if every clause is a plain sum of any of them. */
function groupsOf(clauses: readonly Clause[]): TextQuery["groups"] | undefined {
  const groups: (readonly WeightedTerm[])[] = [];
  for (const { text } of clauses) {
    if (!text || text.groups.length !== 1 || text.least > 1 || text.phrase || text.filters) return undefined;
    groups.push(text.groups[0]);
  }
  return groups;
}

/** How many matches the dictionaries alone vouch for. */
export function leastMatches({ segments }: ShardReader, text: TextQuery): number {
  if (text.least > 1 || text.filters) return 0;
  let total = 0;
  for (let index = 0; index < segments.length; index++) {
    const { segment, deletedRoots } = segments[index];
    let most = 0;
    for (const group of text.groups) {
      for (const { entries } of group) most = Math.max(most, entries[index]?.docFrequency ?? 0);
    }
    total += Math.max(0, most - deletedRoots - (segment.docCount - segment.rootCount));
  }
  return total;
}
