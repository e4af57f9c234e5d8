import type { FieldType, Scalar } from "../../mapping/field-type.js";
import type { Collector } from "../collector.js";
import type { Plan } from "../plan.js";
import type { ShardHit, SortKey } from "../sort.js";

export interface SearchOptions {
  /** How many hits to find: a request's `from` plus its `size`. */
  readonly size: number;
  /** Empty for the best scores first. */
  readonly sort: readonly SortKey[];
  readonly searchAfter?: readonly (Scalar | null)[];
  /** For a scroll: the last hit of the page before, from the same snapshot. */
  readonly after?: ShardHit;
  /** Counting may stop once there are more matches than this. */
  readonly trackTotalHits: number;
  readonly trackScores: boolean;
  readonly minScore?: number;
  readonly terminateAfter?: number;
  /** Narrows the hits and their total, but not what the collector sees. */
  readonly postFilter?: Plan;
  /** Keeps only the first hit for each value of this field. */
  readonly collapse?: FieldType;
  readonly collector?: Collector;
}

export interface SearchResult {
  readonly hits: ShardHit[];
  /** It may be greater than `trackTotalHits`, and only then may it be a lower bound. */
  readonly total: number;
  readonly totalIsLowerBound: boolean;
  /** NaN if there is no hit, or if hits are sorted by something else and `trackScores` is off. */
  readonly maxScore: number;
  readonly timedOut: boolean;
  readonly terminatedEarly: boolean;
}
