/** Most scored searches come down to a few terms or a phrase, under filters. Those have a ranking of their own. */
import type { TermEntry } from "../../../engine/segment/segment.js";
import type { BoolPlan, PhrasePlan, Plan } from "../../plan.js";
import type { ShardReader } from "../../shard-reader.js";
import type { ScoredField } from "../scorers/term-scorer.js";

export interface WeightedTerm {
  readonly field: ScoredField;
  /** By segment. */
  readonly entries: readonly (TermEntry | undefined)[];
  readonly weight: number;
}

/** A document scores the sum of its best group of terms, plus `tieBreaker` times the other groups' sums. */
export interface TextQuery {
  readonly groups: readonly (readonly WeightedTerm[])[];
  readonly tieBreaker: number;
  /** How many of the terms a document must have. 1 if there are several groups. */
  readonly least: number;
  /** If the terms are its slots, and only its frequency is scored. */
  readonly phrase: PhrasePlan | undefined;
  readonly filter: readonly Plan[];
  readonly mustNot: readonly Plan[];
}

interface Clause {
  readonly text?: TextQuery;
}

const NO_PLANS: readonly Plan[] = [];

export function sumOfTerms(terms: readonly WeightedTerm[], least: number, phrase?: PhrasePlan): TextQuery {
  const groups = [terms];
  return { groups, tieBreaker: 0, least, phrase, filter: NO_PLANS, mustNot: NO_PLANS };
}

export function boolText(plan: BoolPlan, must: readonly Clause[], should: readonly Clause[]): TextQuery | undefined {
  let text: TextQuery | undefined;
  if (should.length === 0) text = must.length === 1 ? must[0].text : someTerms(must, must.length);
  else if (must.length === 0) text = someTerms(should, plan.minimumShouldMatch);
  if (!text || plan.filter.length + plan.mustNot.length === 0) return text;
  const { groups, tieBreaker, least, phrase, filter, mustNot } = text;
  return {
    groups,
    tieBreaker,
    least,
    phrase,
    filter: filter.concat(plan.filter),
    mustNot: mustNot.concat(plan.mustNot),
  };
}

export function disMaxText(clauses: readonly Clause[], tieBreaker: number): TextQuery | undefined {
  const groups = groupsOf(clauses);
  return (
    groups && {
      groups,
      tieBreaker: Math.fround(tieBreaker),
      least: 1,
      phrase: undefined,
      filter: NO_PLANS,
      mustNot: NO_PLANS,
    }
  );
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
    if (!text || text.groups.length !== 1 || text.least > 1 || text.phrase || isFiltered(text)) return undefined;
    groups.push(text.groups[0]);
  }
  return groups;
}

export function isFiltered({ filter, mustNot }: TextQuery): boolean {
  return filter.length + mustNot.length > 0;
}

/** How many matches the dictionaries alone vouch for. */
export function leastMatches({ segments }: ShardReader, text: TextQuery): number {
  if (text.least > 1 || isFiltered(text)) return 0;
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
