import { currentBudget } from "../../query-budget.js";
import type { BoundAggregation } from "../aggregation.js";
import type { StoredPart } from "../packed-part.js";
import { reduceParts } from "../siblings.js";

/** Buckets in a partial, as parallel arrays, which cross threads several times faster than an object for each. */
export interface BucketList<Key> {
  readonly keys: readonly Key[];
  readonly counts: readonly number[];
  /** By sub-aggregation, then by bucket. */
  readonly children: readonly (readonly StoredPart[])[];
}

/** While lists are merged: for each bucket that goes in, and for each that comes out. */
const [MERGED_BYTES, DISTINCT_BYTES] = [12, 72];

/** Cuts one list, which holds the buckets of several parents in turn, into a list for each. */
export function splitBuckets<Key>(all: BucketList<Key>, sizes: readonly number[]): BucketList<Key>[] {
  if (sizes.length === 1) return [all];
  let end = 0;
  return sizes.map((size) => {
    const start = end;
    end += size;
    return {
      keys: all.keys.slice(start, end),
      counts: all.counts.slice(start, end),
      children: all.children.map((parts) => parts.slice(start, end)),
    };
  });
}

export function pickBuckets<Key>(list: BucketList<Key>, indexes: readonly number[]): BucketList<Key> {
  return {
    keys: indexes.map((i) => list.keys[i]),
    counts: indexes.map((i) => list.counts[i]),
    children: list.children.map((parts) => indexes.map((i) => parts[i])),
  };
}

/**
 * Joins the buckets with equal keys, in the order in which they first appear. `places` says where each bucket of each
 * list went. Keys that a Map cannot compare need an `identity` that it can.
 */
export function mergeBuckets<Key>(
  aggregation: BoundAggregation,
  lists: readonly BucketList<Key>[],
  identity: (key: Key) => unknown = (key) => key,
): { buckets: BucketList<Key>; places: number[][] } {
  const budget = currentBudget();
  const total = lists.reduce((sum, list) => sum + list.keys.length, 0);
  budget.build(total * MERGED_BYTES);
  const known = new Map<unknown, number>();
  const keys: Key[] = [];
  const counts: number[] = [];
  const places = lists.map((list) =>
    list.keys.map((key, i) => {
      const id = identity(key);
      let place = known.get(id);
      if (place === undefined) {
        budget.build(DISTINCT_BYTES);
        known.set(id, (place = keys.push(key) - 1));
        counts.push(0);
      }
      counts[place] += list.counts[i];
      return place;
    }),
  );
  const children = aggregation.children.length > 0 ? mergeChildren(aggregation, lists, places, keys.length) : [];
  return { buckets: { keys, counts, children }, places };
}

function mergeChildren(
  { children }: BoundAggregation,
  lists: readonly BucketList<unknown>[],
  places: readonly (readonly number[])[],
  size: number,
): StoredPart[][] {
  // A counting sort by place, because an array for each bucket would take more than its partials do.
  const ends = new Array<number>(size).fill(0);
  for (const own of places) for (const place of own) ends[place]++;
  for (let place = 1; place < size; place++) ends[place] += ends[place - 1];
  return children.map((child, c) => {
    const sorted = new Array<StoredPart>(ends.at(-1) ?? 0);
    const starts = ends.slice();
    for (let l = lists.length - 1; l >= 0; l--) {
      lists[l].children[c].forEach((part, i) => (sorted[--starts[places[l][i]]] = part));
    }
    return ends.map((end, place) => reduceParts(child, sorted.slice(starts[place], end)));
  });
}
