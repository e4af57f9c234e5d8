/** `_shard_doc` is `_doc` made unique across a point in time: the shard's position counts in units of 2^32. */
import type { SortKey } from "../../search/sort.js";

const DOCS_PER_SHARD = 2 ** 32;

/** Adds `shards` positions to the values of the `_shard_doc` keys. */
export function shiftShardDoc<Value>(
  sort: readonly SortKey[],
  values: readonly Value[],
  shards: number,
): readonly (Value | number)[] {
  return values.map((value, i) =>
    sort.at(i)?.field === "_shard_doc" ? Number(value) + shards * DOCS_PER_SHARD : value,
  );
}

export function sortsByShardDoc(sort: readonly SortKey[]): boolean {
  return sort.some(({ field }) => field === "_shard_doc");
}
