import type { Address } from "./heap.js";
import { kernelExports } from "./loader.js";

/**
 * Lists are i32s and values are f64s. In `indexes`, -1 stands for a document without a value. A list given as 0 is
 * absent: `indexes` then counts from 0, and a single number stands in for `parents` or `keys`.
 */
interface AggregationKernels {
  /** `indexes` is required here. */
  readonly gatherDoubles: (values: Address, indexes: Address, count: number, missing: number, out: Address) => void;
  /** Writes `map[ordinals[index]]` for each index. */
  readonly gatherOrdinals: (
    ordinals: Address,
    indexes: Address,
    count: number,
    map: Address,
    missing: number,
    out: Address,
  ) => void;
  /** Sets the byte of `ordinals[index]` to 1 for each index, none of which may be -1. */
  readonly markOrdinals: (ordinals: Address, indexes: Address, count: number, marks: Address) => void;
  /** Copies the entries whose offset is set in `bitset`, and returns how many there are. */
  readonly selectEntries: (
    bitset: Address,
    offsets: Address,
    buckets: Address,
    count: number,
    keptOffsets: Address,
    keptBuckets: Address,
  ) => number;
  /** `floor((value - origin) / interval) - first`, which must lie in 0..2^31, with `first` within 2^51 of 0. */
  readonly gridKeys: (
    values: Address,
    count: number,
    origin: number,
    interval: number,
    first: number,
    out: Address,
  ) => void;
  /** The index of the last edge that is not above each value. The first edge is not above any, and the last above all. */
  readonly edgeKeys: (values: Address, count: number, edges: Address, edgeCount: number, out: Address) => void;
  /** `parent * width + key + base`, where an absent list adds nothing. */
  readonly denseBuckets: (
    parents: Address,
    width: number,
    keys: Address,
    base: number,
    count: number,
    out: Address,
  ) => void;
  /** Joins each key and its parent into a 64-bit word, the key first. */
  readonly pairKeys: (
    parents: Address,
    parent: number,
    keys: Address,
    key: number,
    count: number,
    out: Address,
  ) => void;
  /** Looks up words in a hash table that holds `size` and has room for all. Returns its new size. */
  readonly numberWords: (
    slots: Address,
    slotBits: number,
    known: Address,
    size: number,
    words: Address,
    count: number,
    out: Address,
  ) => number;
  /** Adds one to the i32 of each listed bucket. All are below `limit`. */
  readonly countBuckets: (buckets: Address, count: number, limit: number, counts: Address) => void;
  readonly addToBuckets: (buckets: Address, amounts: Address, count: number, counts: Address) => void;
  /** Lists the buckets in `from..end` whose count is not 0, and returns how many there are. */
  readonly listCounted: (counts: Address, from: number, end: number, out: Address) => number;
}

export const {
  gatherDoubles,
  gatherOrdinals,
  markOrdinals,
  selectEntries,
  gridKeys,
  edgeKeys,
  denseBuckets,
  pairKeys,
  numberWords,
  countBuckets,
  addToBuckets,
  listCounted,
} = kernelExports as AggregationKernels;
