import type { JsonFields } from "../../base/json-fields.js";
import type { JsonObject } from "../../base/json.js";
import type { Batch } from "./batch.js";
import type { ResponseWriter } from "./response-writer.js";
import type { ShardJob } from "./shard-job.js";

/** One aggregation of a request. Plain data. */
export interface Aggregation {
  readonly name: string;
  readonly typeName: string;
  readonly meta: JsonObject | undefined;
  readonly params: unknown;
  readonly children: readonly Aggregation[];
}

/** What one aggregation found on one or more shards. Plain data that only its own type understands. */
export type Partial = object;

/** An aggregation joined with the code of its type. */
export interface BoundAggregation<Params = unknown> extends Aggregation {
  readonly type: AggregationType<unknown, Partial>;
  readonly params: Params;
  readonly children: readonly BoundAggregation[];
}

/** Where in the tree an aggregation stands. */
export interface Position {
  readonly name: string;
  /** The type of each enclosing aggregation, outermost first. */
  readonly ancestors: readonly string[];
}

/** What an aggregation's parent will hand it. */
export interface Parent {
  /** Its buckets are numbered below this, which may be Infinity. */
  readonly bucketLimit: number;
  /** The `nested` object that its documents belong to, or nothing for roots. */
  readonly nestedPath: string | undefined;
}

export interface Rendering {
  readonly typedKeys: boolean;
  /** `rest_total_hits_as_int`. */
  readonly totalAsInteger: boolean;
  readonly writer: ResponseWriter;
}

/** Declared as a method, so that types with different parts fit one table. */
type Metric<Part> = { read(part: Part): number }["read"];

export interface AggregationType<Params, Part extends Partial> {
  /** How many buckets it makes of each of its parent's. */
  readonly buckets: "none" | "one" | "many";
  parse(fields: JsonFields, position: Position): Params;
  needsScores?(params: Params): boolean;
  /** Whether a shard without any match can still add to the answer. */
  needsEveryShard?(params: Params): boolean;
  aggregator(aggregation: BoundAggregation<Params>, job: ShardJob, parent: Parent): Aggregator<Part>;
  /** Joins two or more partials without changing them. Associative. */
  reduce(aggregation: BoundAggregation<Params>, parts: readonly Part[]): Part;
  render(aggregation: BoundAggregation<Params>, part: Part, rendering: Rendering): JsonObject;
  /** The prefix under `typed_keys`, where it is not the type's name. */
  typedName?(part: Part): string;
  /** Reads the number that `key` names, for ordering buckets. Nothing if there is no such number. */
  metric?(params: Params, key: string | undefined): Metric<Part> | undefined;
}

/** Stands for a bucket without documents. */
export const NO_BUCKET = -1;

/** Computes one aggregation on one shard, for all of its parent's buckets at once. */
export interface Aggregator<Part extends Partial = Partial> {
  /** Moves to a segment, and tells whether it has any use for it. */
  open(segment: number): boolean;
  /** Asked only at the top of the tree, where false spares the search a window. */
  wants?(window: number): boolean;
  collect(batch: Batch): void;
  /** Ends the segment that is open. */
  close?(): void;
  /** One result for each of these buckets of the parent, which are distinct or `NO_BUCKET`. It may be called again. */
  partials(buckets: readonly number[]): Part[];
  /** With one bucket, which has its parent's number: the way down an `order` path. */
  readonly inner?: { readonly children: readonly Aggregator[]; count(bucket: number): number };
}
