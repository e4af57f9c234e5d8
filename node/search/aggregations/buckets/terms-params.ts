import { illegalArgument } from "../../../base/errors.js";
import type { JsonFields } from "../../../base/json-fields.js";
import type { Position } from "../aggregation.js";
import { parseFieldParams, type FieldParams } from "../values/field-values.js";
import type { BucketKey, KeyFormat } from "../values/key-format.js";
import type { BucketList } from "./bucket-list.js";
import { parseOrder, type BucketOrder } from "./bucket-order.js";
import { parseSelectors, type TermSelectors } from "./term-filter.js";

export interface TermsParams extends FieldParams, TermSelectors, Selection {}

/** Which terms are shown. */
export interface Selection {
  readonly size: number;
  readonly shardSize: number;
  readonly minDocCount: number;
  readonly shardMinDocCount: number;
  readonly order: BucketOrder;
  readonly showsErrors: boolean;
  readonly collectMode: "depth_first" | "breadth_first" | undefined;
}

export interface TermsPart extends TopTerms {
  readonly format: KeyFormat;
}

export interface TopTerms {
  readonly buckets: BucketList<BucketKey>;
  /** The documents in the buckets that were left out. */
  readonly otherCount: number;
  /** How many documents a term that no shard sent can have at most, or Infinity if the order does not tell. */
  readonly error: number;
  /** By bucket: the part of `error` that comes from shards which did send the bucket. Nothing means all of it. */
  readonly excused: readonly number[] | undefined;
}

export function parseTermsParams(fields: JsonFields, position: Position): TermsParams {
  return Object.assign(parseSelection(fields, position), parseFieldParams(fields), parseSelectors(fields));
}

/** Reads whole numbers that must be at least 0 or 1. */
export function countReader(fields: JsonFields, { name }: Position): (key: string, least: 0 | 1) => number | undefined {
  return (key, least) => {
    const value = fields.integer(key);
    if (value === undefined || value >= least) return value;
    const bound = least === 0 ? "greater than or equal to 0" : "greater than 0";
    throw illegalArgument(`[${key}] must be ${bound}. Found [${value}] in [${name}]`);
  };
}

export function parseSelection(fields: JsonFields, position: Position): Selection {
  const atLeast = countReader(fields, position);
  const size = atLeast("size", 1) ?? 10;
  const order = parseOrder(fields, [{ by: "_count", descending: true }]);
  const usualShardSize = order[0].by === "_key" ? size : Math.floor(size * 1.5 + 10);
  const minDocCount = atLeast("min_doc_count", 0) ?? 1;
  // It cannot change the answer.
  fields.choice("execution_hint", ["map", "global_ordinals"]);
  return {
    size,
    shardSize: Math.max(size, atLeast("shard_size", 1) ?? usualShardSize),
    minDocCount,
    shardMinDocCount: Math.min(minDocCount, atLeast("shard_min_doc_count", 0) ?? 0),
    order,
    showsErrors: fields.boolean("show_term_doc_count_error") ?? false,
    collectMode: fields.choice("collect_mode", ["depth_first", "breadth_first"]),
  };
}

/** The `error` of one shard's best buckets, of which it was asked for `size`. */
export function shardError([{ by, descending }]: BucketOrder, counts: readonly number[], size: number): number {
  if (counts.length < size || by === "_key") return 0;
  return by === "_count" && descending ? counts.at(-1)! : Infinity;
}
