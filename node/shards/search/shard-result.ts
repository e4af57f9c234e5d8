import { deserialize, serialize } from "node:v8";
import type { Partial } from "../../search/aggregations/aggregation.js";
import { currentBudget, weigh } from "../../search/query-budget.js";
import type { ShardHit, SortValue } from "../../search/sort.js";
import type { Suggested } from "../../search/suggest/suggestions.js";
import type { Sealed, SearchSummary } from "./search-actions.js";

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
  readonly suggested?: Suggested;
  readonly profiles?: SearchSummary["profiles"];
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

/** A sealed result begins with a double: about how much memory it takes once it is opened. */
const HEAD_BYTES = 8;
const HIT_BYTES = 160;

/** The bytes have a buffer of their own. */
export function sealResult(result: ShardResult): Sealed {
  const hits = flatten(result.hits);
  const expansion =
    weigh(hits) +
    HIT_BYTES * result.hits.length +
    weigh(result.partials) +
    weigh(result.suggested) +
    weigh(result.profiles);
  // Serialised it takes under half of that, but it is copied once.
  currentBudget().expect(expansion / 2);
  const body = serialize({ ...result, hits });
  const sealed = Buffer.allocUnsafeSlow(HEAD_BYTES + body.length);
  body.copy(sealed, sealed.writeDoubleLE(expansion));
  return sealed;
}

/** What a sealed result will take when it is opened. It reads only the head. */
export function expansionOf(sealed: Sealed): number {
  return new DataView(sealed.buffer, sealed.byteOffset, HEAD_BYTES).getFloat64(0, true);
}

export function unsealResult(sealed: Sealed): ShardResult {
  currentBudget().build(expansionOf(sealed));
  const result = deserialize(sealed.subarray(HEAD_BYTES)) as Omit<ShardResult, "hits"> & { hits: FlatHits };
  return { ...result, hits: unflatten(result.hits) };
}

export function sealHits(hits: readonly ShardHit[]): Sealed {
  return serialize(flatten(hits));
}

export function unsealHits(sealed: Sealed): ShardHit[] {
  return unflatten(deserialize(sealed) as FlatHits);
}
