import { deserialize, serialize } from "node:v8";
import type { Partial } from "../../search/aggregations/aggregation.js";
import type { ShardHit, SortValue } from "../../search/sort.js";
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

/** Hits as one list, which V8 serialises faster than objects: each is its address, score and sort values. */
type FlatHits = readonly [sortKeys: number, values: readonly SortValue[]];

function flatten(hits: readonly ShardHit[]): FlatHits {
  const values: SortValue[] = [];
  for (const { segment, doc, score, sortValues } of hits) values.push(segment, doc, score, ...sortValues);
  return [hits.at(0)?.sortValues.length ?? 0, values];
}

function unflatten([sortKeys, values]: FlatHits): ShardHit[] {
  const hits: ShardHit[] = [];
  for (let at = 0; at < values.length; at += 3 + sortKeys) {
    hits.push({
      segment: values[at] as number,
      doc: values[at + 1] as number,
      score: values[at + 2] as number,
      sortValues: values.slice(at + 3, at + 3 + sortKeys),
    });
  }
  return hits;
}

export function sealResult(result: ShardResult): Sealed {
  return serialize({ ...result, hits: flatten(result.hits) });
}

export function unsealResult(sealed: Sealed): ShardResult {
  const result = deserialize(sealed) as Omit<ShardResult, "hits"> & { hits: FlatHits };
  return { ...result, hits: unflatten(result.hits) };
}

export function sealHits(hits: readonly ShardHit[]): Sealed {
  return serialize(flatten(hits));
}

export function unsealHits(sealed: Sealed): ShardHit[] {
  return unflatten(deserialize(sealed) as FlatHits);
}
