/** The query DSL after parsing: plain data that knows nothing of any index, and that can cross threads and nodes. */
import type { RegexpOperator } from "../../analysis/automata/parse-regexp.js";
import type { Json, JsonObject } from "../../base/json.js";
import type { RangeBounds, Scalar } from "../../mapping/field-type.js";
import type { Geometry } from "../../mapping/geo/geometry.js";
import type { GeoBox, GeoPoint } from "../../mapping/geo/point.js";
import type { Script } from "../../script/script.js";
import type { NestedPlan } from "../plan.js";
import type { IntervalRule, Span } from "../positions/rules.js";
import type { TermChoice } from "../similar/choose-terms.js";
import type { Liked } from "../similar/liked.js";
import type { Fuzziness } from "./fuzziness.js";
import type { ScoreSource } from "./score-source.js";

export type Query =
  | MatchAllQuery
  | MatchNoneQuery
  | MatchQuery
  | MultiMatchQuery
  | CombinedFieldsQuery
  | QueryStringQuery
  | SimpleQueryStringQuery
  | TermQuery
  | TermsQuery
  | IdsQuery
  | RangeQuery
  | ExistsQuery
  | PrefixQuery
  | WildcardQuery
  | RegexpQuery
  | FuzzyQuery
  | IntervalsQuery
  | SpanQuery
  | MoreLikeThisQuery
  | GeoDistanceQuery
  | GeoBoundingBoxQuery
  | GeoShapeQuery
  | DistanceFeatureQuery
  | RankFeatureQuery
  | BoolQuery
  | BoostingQuery
  | ConstantScoreQuery
  | DisMaxQuery
  | ScriptQuery
  | ScriptScoreQuery
  | FunctionScoreQuery
  | TermsSetQuery
  | HasChildQuery
  | HasParentQuery
  | ParentIdQuery
  | NestedQuery;

export interface Labels {
  readonly boost?: number;
  /** `_name`, under which a hit lists the query in `matched_queries`. */
  readonly name?: string;
}

/** How a query that stands for many terms is scored: alike, or by all or the best `size` of its terms. */
export type Rewrite =
  | { readonly method: "constant_score" | "scoring_boolean" }
  | { readonly method: "top_terms" | "top_terms_boost" | "top_terms_blended_freqs"; readonly size: number };

export interface FuzzyOptions {
  readonly fuzziness: Fuzziness;
  readonly prefixLength: number;
  readonly transpositions: boolean;
  readonly rewrite: Rewrite;
}

/** How text is made into a query. */
export interface TextOptions {
  readonly mode: "boolean" | "phrase" | "phrase_prefix" | "bool_prefix";
  readonly analyzer?: string;
  readonly operator: "or" | "and";
  readonly minimumShouldMatch?: string;
  readonly fuzzy?: FuzzyOptions;
  readonly slop: number;
  readonly maxExpansions: number;
  /** Whether a synonym of several words must match as a phrase. It must, unless this is false. */
  readonly synonymPhrases?: boolean;
  /** Whether a value that a field cannot take matches nothing instead of failing. */
  readonly lenient?: boolean;
}

/** A field's name or a pattern of names. */
export interface WeightedField {
  readonly pattern: string;
  readonly boost: number;
}

export type MultiMatchType =
  "best_fields" | "most_fields" | "cross_fields" | "phrase" | "phrase_prefix" | "bool_prefix";

export interface MatchAllQuery extends Labels {
  readonly kind: "match_all";
}

export interface MatchNoneQuery extends Labels {
  readonly kind: "match_none";
}

/** Also `match_phrase`, `match_phrase_prefix` and `match_bool_prefix`, by its options' `mode`. */
export interface MatchQuery extends Labels {
  readonly kind: "match";
  readonly field: string;
  readonly text: Scalar;
  readonly options: TextOptions;
  /** What matches if the text has no tokens. */
  readonly zeroTerms: "none" | "all";
}

export interface MultiMatchQuery extends Labels {
  readonly kind: "multi_match";
  /** Empty for the index's default fields. */
  readonly fields: readonly WeightedField[];
  readonly text: Scalar;
  readonly type: MultiMatchType;
  readonly tieBreaker: number;
  readonly options: TextOptions;
  readonly zeroTerms: "none" | "all";
}

export interface CombinedFieldsQuery extends Labels, Pick<TextOptions, "operator" | "minimumShouldMatch"> {
  readonly kind: "combined_fields";
  readonly fields: readonly WeightedField[];
  readonly text: string;
  readonly zeroTerms: "none" | "all";
}

/** How the terms of a query string are searched for, whichever syntax it has. */
export interface QueryStringOptions extends Labels {
  readonly text: string;
  readonly defaultField?: string;
  readonly fields: readonly WeightedField[];
  readonly type: MultiMatchType;
  readonly tieBreaker: number;
  /** For bare words. Its `slop` is that of a phrase that gives none. */
  readonly options: TextOptions;
  readonly minimumShouldMatch?: string;
  readonly quoteAnalyzer?: string;
  /** Takes the place of `tieBreaker` between the fields of a quoted phrase. */
  readonly phraseTieBreaker?: number;
  readonly quoteFieldSuffix?: string;
  readonly analyzeWildcard: boolean;
  readonly allowLeadingWildcard: boolean;
  readonly fuzzy: FuzzyOptions;
  readonly rewrite: Rewrite;
  readonly maxStates: number;
  readonly timeZone?: string;
}

export interface QueryStringQuery extends QueryStringOptions {
  readonly kind: "query_string";
}

export type SimpleOperator =
  "AND" | "OR" | "NOT" | "PHRASE" | "PRECEDENCE" | "ESCAPE" | "PREFIX" | "WHITESPACE" | "FUZZY" | "NEAR" | "SLOP";

export interface SimpleQueryStringQuery extends QueryStringOptions {
  readonly kind: "simple_query_string";
  /** The signs that have their meaning. The others are text. */
  readonly operators: readonly SimpleOperator[];
}

export interface TermQuery extends Labels {
  readonly kind: "term";
  readonly field: string;
  readonly value: Scalar;
  readonly caseInsensitive?: boolean;
}

/** The values at `path` in another document. */
export interface TermsLookup {
  readonly index: string;
  readonly id: string;
  readonly path: string;
  readonly routing: string | undefined;
}

export interface TermsQuery extends Labels {
  readonly kind: "terms";
  readonly field: string;
  /** The coordinator replaces a lookup with its values before a shard sees the query. */
  values: readonly Scalar[] | TermsLookup;
}

export interface IdsQuery extends Labels {
  readonly kind: "ids";
  readonly ids: readonly string[];
}

export interface RangeQuery extends Labels {
  readonly kind: "range";
  readonly field: string;
  readonly bounds: RangeBounds;
  /** For range fields. Every relation means the same on a field of single values. */
  readonly relation?: "intersects" | "contains" | "within";
  readonly format?: string;
  readonly timeZone?: string;
}

export interface ExistsQuery extends Labels {
  readonly kind: "exists";
  readonly field: string;
}

interface PatternQuery extends Labels {
  readonly field: string;
  readonly value: string;
  readonly caseInsensitive: boolean;
  readonly rewrite: Rewrite;
}

export interface PrefixQuery extends PatternQuery {
  readonly kind: "prefix";
}

export interface WildcardQuery extends PatternQuery {
  readonly kind: "wildcard";
}

export interface RegexpQuery extends PatternQuery {
  readonly kind: "regexp";
  readonly operators: readonly RegexpOperator[];
  readonly maxStates: number;
}

export interface FuzzyQuery extends Labels {
  readonly kind: "fuzzy";
  readonly field: string;
  readonly value: string;
  readonly options: FuzzyOptions;
}

export interface GeoQuery extends Labels {
  readonly field: string;
  readonly ignoreUnmapped?: boolean;
}

export interface GeoDistanceQuery extends GeoQuery {
  readonly kind: "geo_distance";
  readonly center: GeoPoint;
  readonly meters: number;
}

export interface GeoBoundingBoxQuery extends GeoQuery {
  readonly kind: "geo_bounding_box";
  readonly box: GeoBox;
}

/** Also `geo_polygon`. */
export interface GeoShapeQuery extends GeoQuery {
  readonly kind: "geo_shape";
  /** The coordinator replaces a lookup with the shape that it finds. */
  geometry: Geometry | TermsLookup;
  readonly relation: "intersects" | "disjoint" | "within" | "contains";
}

/** Whether `origin` and `pivot` are a place and a distance, or a date and a duration, depends on the field. */
export interface DistanceFeatureQuery extends Labels {
  readonly kind: "distance_feature";
  readonly field: string;
  readonly origin: Exclude<Json, null>;
  readonly pivot: string;
}

export type FeatureFunction =
  | { readonly name: "saturation"; readonly pivot?: number }
  | { readonly name: "log"; readonly scalingFactor: number }
  | { readonly name: "sigmoid"; readonly pivot: number; readonly exponent: number }
  | { readonly name: "linear" };

export interface RankFeatureQuery extends Labels {
  readonly kind: "rank_feature";
  readonly field: string;
  readonly scoring: FeatureFunction;
}

export interface BoolQuery extends Labels {
  readonly kind: "bool";
  readonly must: readonly Query[];
  readonly filter: readonly Query[];
  readonly should: readonly Query[];
  readonly mustNot: readonly Query[];
  readonly minimumShouldMatch?: string;
}

export interface ScriptQuery extends Labels {
  readonly kind: "script";
  readonly script: Script;
}

export interface ScriptScoreQuery extends Labels {
  readonly kind: "script_score";
  readonly query: Query;
  readonly script: Script;
  readonly minScore?: number;
}

export interface FunctionScoreQuery extends Labels {
  readonly kind: "function_score";
  readonly query: Query;
  readonly functions: readonly { readonly filter?: Query; readonly source?: ScoreSource; readonly weight?: number }[];
  readonly scoreMode: "multiply" | "sum" | "avg" | "first" | "max" | "min";
  readonly boostMode: "multiply" | "sum" | "avg" | "replace" | "max" | "min";
  readonly maxBoost: number;
  readonly minScore?: number;
}

/** It has one of the three minimums. */
export interface TermsSetQuery extends Labels {
  readonly kind: "terms_set";
  readonly field: string;
  readonly values: readonly Scalar[];
  readonly minimumField?: string;
  readonly minimumScript?: Script;
  readonly minimumShouldMatch?: string;
}

export interface IntervalsQuery extends Labels {
  readonly kind: "intervals";
  readonly field: string;
  readonly rule: IntervalRule;
}

export interface SpanQuery extends Labels {
  readonly kind: "span";
  readonly span: Span<Query>;
}

export interface MoreLikeThisQuery extends Labels {
  readonly kind: "more_like_this";
  readonly fields: readonly string[] | undefined;
  readonly like: readonly Liked[];
  readonly unlike: readonly Liked[];
  readonly choice: TermChoice;
  readonly stopWords: readonly string[];
  readonly analyzer: string | undefined;
  readonly minimumShouldMatch: string;
  readonly boostTerms: number;
  readonly include: boolean;
  readonly failsOnUnsupported: boolean;
}

export interface BoostingQuery extends Labels {
  readonly kind: "boosting";
  readonly positive: Query;
  readonly negative: Query;
  readonly negativeBoost: number;
}

export interface ConstantScoreQuery extends Labels {
  readonly kind: "constant_score";
  readonly filter: Query;
}

export interface DisMaxQuery extends Labels {
  readonly kind: "dis_max";
  readonly queries: readonly Query[];
  readonly tieBreaker: number;
}

export interface NestedQuery extends Labels {
  readonly kind: "nested";
  readonly path: string;
  readonly query: Query;
  readonly scoreMode: NestedPlan["scoreMode"];
  readonly ignoreUnmapped: boolean;
  /** Fetching reads these options, which hold queries of their own. */
  readonly innerHits?: JsonObject;
}

interface JoinOptions extends Omit<NestedQuery, "kind" | "path"> {
  /** The type of the documents that `query` is for. */
  readonly type: string;
  /** How many of a document's relatives must match. */
  readonly minMatches: number;
  readonly maxMatches: number;
}

export interface HasChildQuery extends JoinOptions {
  readonly kind: "has_child";
}

export interface HasParentQuery extends JoinOptions {
  readonly kind: "has_parent";
}

export type JoinQuery = HasChildQuery | HasParentQuery;
export type JoiningQuery = JoinQuery | NestedQuery;

export interface ParentIdQuery extends Labels {
  readonly kind: "parent_id";
  readonly type: string;
  readonly id: string;
  readonly ignoreUnmapped: boolean;
}
