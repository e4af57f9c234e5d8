import { deserialize, serialize } from "node:v8";
import type { Partial } from "../../search/aggregations/aggregation.js";
import type { ShardHit } from "../../search/sort.js";
import type { Sealed } from "./search-actions.js";

/** What the query phase found on one shard, or what several such results reduce to. */
export interface ShardResult {
  /** The best `from + size`, best first. */
  readonly hits: readonly ShardHit[];
  /** The position of each hit's shard. */
  readonly positions: readonly number[];
  /** The shards that offered only their share of a scroll's page, and may have more. */
  readonly shares: readonly (readonly [position: number, hits: number])[];
  readonly total: number;
  readonly totalIsLowerBound: boolean;
  /** NaN if there is none. */
  readonly maxScore: number;
  readonly timedOut: boolean;
  readonly terminatedEarly: boolean;
  /** Nothing if the request has no aggregations, or no shard came to run them. */
  readonly partials: Partial[] | undefined;
  /** Whether `top_hits` has put sources into the partials. */
  readonly holdsSources: boolean;
}

export const EMPTY_RESULT: ShardResult = {
  hits: [],
  positions: [],
  shares: [],
  total: 0,
  totalIsLowerBound: false,
  maxScore: NaN,
  timedOut: false,
  terminatedEarly: false,
  partials: undefined,
  holdsSources: false,
};

export function seal(value: ShardResult | readonly ShardHit[]): Sealed {
  return serialize(value);
}

export function unsealResult(sealed: Sealed): ShardResult {
  return deserialize(sealed) as ShardResult;
}

export function unsealHits(sealed: Sealed): ShardHit[] {
  return deserialize(sealed) as ShardHit[];
}
