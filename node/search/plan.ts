/**
 * A query resolved against one shard: fields are looked up, text is analyzed, values are encoded and fuzzy terms are
 * expanded. The many kinds of the query DSL come down to these few, which are all that scorers know.
 */
import type { Segment, TermCursor } from "../engine/segment/segment.js";
import type { Numeric } from "../mapping/field-type.js";
import type { Matcher } from "./execution/matchers/matcher.js";
import type { Weight } from "./execution/scorers/scorer.js";
import type { SegmentScope } from "./execution/segment-scope.js";
import type { Source } from "./positions/source.js";

export type Plan =
  | { readonly kind: "none" }
  | { readonly kind: "all" }
  | TermPlan
  | PhrasePlan
  | TermSetPlan
  | TermRangePlan
  | NumberRangePlan
  | NumberSetPlan
  | ValueTestPlan
  | ValueScorePlan
  | { readonly kind: "exists"; readonly field: string }
  | { readonly kind: "ids"; readonly ids: readonly string[] }
  | BoolPlan
  | { readonly kind: "dis_max"; readonly plans: readonly Plan[]; readonly tieBreaker: number }
  | { readonly kind: "constant_score"; readonly filter: Plan }
  | { readonly kind: "boost"; readonly plan: Plan; readonly boost: number }
  | ComputedPlan
  | NestedPlan;

/** Scored by BM25, as phrases are. Every other leaf scores 1. */
export interface TermPlan {
  readonly kind: "term";
  readonly field: string;
  readonly term: Uint8Array;
  /** In place of the term's own, so that the variants of a fuzzy term weigh alike. */
  readonly docFrequency?: number;
}

export interface PhrasePlan {
  readonly kind: "phrase";
  readonly field: string;
  /** At least two, by ascending position. Any one of a slot's terms may stand there. */
  readonly slots: readonly { readonly position: number; readonly terms: readonly Uint8Array[] }[];
  readonly slop: number;
}

/** Any of some terms of a keyword or text field: a list, a prefix, a wildcard or a regular expression. */
export interface TermSetPlan {
  readonly kind: "term_set";
  readonly field: string;
  /** Moves a fresh cursor over the matching terms of its dictionary, ascending, and calls `visit` on each. */
  forEachTerm(cursor: TermCursor, visit: () => void): void;
  /** For highlighting. */
  accepts(term: Uint8Array): boolean;
}

export interface TermRangePlan {
  readonly kind: "term_range";
  readonly field: string;
  readonly from: Uint8Array | undefined;
  readonly to: Uint8Array | undefined;
  readonly includeFrom: boolean;
  readonly includeTo: boolean;
}

/** Both ends are included, and may be infinite. */
export interface NumberRangePlan {
  readonly kind: "number_range";
  readonly field: string;
  readonly min: Numeric;
  readonly max: Numeric;
}

export interface NumberSetPlan {
  readonly kind: "number_set";
  readonly field: string;
  /** Ascending and distinct. */
  readonly values: readonly Numeric[];
}

/** The documents with a value that lies in `min..max`, whose values together pass a test. */
export interface ValueTestPlan extends Omit<NumberRangePlan, "kind"> {
  readonly kind: "value_test";
  forSegment(segment: Segment): (values: readonly Numeric[]) => boolean;
}

/** The documents with a value in a column, each scored by its best. For a keyword the values are ordinals. */
export interface ValueScorePlan {
  readonly kind: "value_score";
  readonly field: string;
  forSegment(segment: Segment): { readonly ceiling: number; score(value: Numeric): number };
}

/** Some or all of the matches of `plan`, with scores that a script or a function computes for each. */
export interface ComputedPlan {
  readonly kind: "computed";
  readonly name: string;
  readonly plan: Plan;
  /** For a join: what is matched and scored in the related documents. */
  readonly joined?: Plan;
  /** Where in a document the terms of `plan` must stand, for highlighting. */
  readonly positions?: Source;
  matcher(scope: SegmentScope): Matcher | undefined;
  weigh(boost: number): Weight;
}

/** It has a `must` or `filter` clause, or else a `minimumShouldMatch` of at least 1. */
export interface BoolPlan {
  readonly kind: "bool";
  readonly must: readonly Plan[];
  readonly filter: readonly Plan[];
  readonly should: readonly Plan[];
  readonly mustNot: readonly Plan[];
  readonly minimumShouldMatch: number;
}

/** Matches the parents of the documents at `path` that match `plan`. */
export interface NestedPlan {
  readonly kind: "nested";
  readonly path: string;
  /** The level of the parents: an outer `nested` object, or nothing for roots. */
  readonly parentPath: string | undefined;
  readonly plan: Plan;
  readonly scoreMode: "avg" | "sum" | "min" | "max" | "none";
}
