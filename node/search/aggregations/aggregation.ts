import type { JsonFields } from "../../base/json-fields.js";
import type { Json, JsonObject } from "../../base/json.js";
import type { RoundingOptions } from "../../mapping/dates/rounding.js";
import type { Query } from "../query/query.js";
import type { Batch } from "./batch.js";
import type { ResponseWriter } from "./response-writer.js";
import type { ShardJob } from "./shard-job.js";

/** One aggregation of a request. Plain data. In a list, pipelines come last and in the order in which they run. */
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
  readonly pipelines: readonly BoundPipeline[];
}

/** The sub-aggregations of one aggregation, or those at the top of a request. */
export type Level = Pick<BoundAggregation, "children" | "pipelines">;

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
  /** Whether its partials will be joined with no others, so that the shard's best buckets are the best of all. */
  readonly isFinal: boolean;
}

export interface Rendering {
  readonly typedKeys: boolean;
  /** `rest_total_hits_as_int`. */
  readonly totalAsInteger: boolean;
  readonly writer: ResponseWriter;
  /** The innermost bucket of a date histogram that encloses what is rendered. */
  readonly period?: Period;
}

export interface Period {
  readonly interval: RoundingOptions;
  readonly start: number;
}

export type BucketJson = Record<string, Json | undefined>;

/** The buckets that an aggregation answers with, before any pipeline. A row is an index into `buckets`. */
export interface Layout {
  readonly buckets: {
    readonly counts: readonly number[];
    /** By sub-aggregation, then by row. They may be packed. */
    readonly children: readonly (readonly (Partial | string)[])[];
  };
  /** In the order in which they are shown. */
  readonly rows: readonly number[];
  /** A new object: the bucket without its sub-aggregations. */
  head(row: number): BucketJson;
  /** The list of these rows' heads as JSON, if there is a quick way to write it. */
  headsJson?(rows: readonly number[]): Uint8Array | undefined;
  /** The key as text. */
  label(row: number): string;
  /** Whether the response lists the buckets by their labels. */
  readonly keyed?: boolean;
  /** What stands beside the buckets. */
  readonly summary?: JsonObject;
  period?(row: number): Period;
  /** Adds an empty bucket after the one in `row`, and returns its row. */
  append?(row: number): number;
}

/** Declared as a method, so that types with different parts fit one table. */
type Metric<Part> = { read(part: Part, period?: Period): number }["read"];

export type AggregationType<Params, Part extends Partial> = MetricType<Params, Part> | BucketType<Params, Part>;

export interface MetricType<Params, Part extends Partial> extends CommonType<Params, Part> {
  readonly buckets: "none";
  render(aggregation: BoundAggregation<Params>, part: Part, rendering: Rendering): JsonObject;
}

export interface BucketType<Params, Part extends Partial> extends CommonType<Params, Part> {
  /** How many buckets it makes of each of its parent's. */
  readonly buckets: "one" | "many";
  layout(aggregation: BoundAggregation<Params>, part: Part, rendering: Rendering): Layout;
}

interface CommonType<Params, Part extends Partial> {
  parse(fields: JsonFields, position: Position): Params;
  /** The queries among its parameters. */
  queries?(params: Params): readonly Query[];
  /** Without this, scores are needed if `params.script` reads them. */
  needsScores?(params: Params): boolean;
  /** Whether a shard without any match can still add to the answer. */
  needsEveryShard?(params: Params): boolean;
  aggregator(aggregation: BoundAggregation<Params>, job: ShardJob, parent: Parent): Aggregator<Part>;
  /** Joins two or more partials without changing them. Associative. */
  reduce(aggregation: BoundAggregation<Params>, parts: readonly Part[]): Part;
  /** The prefix under `typed_keys`, where it is not the type's name. */
  typedName?(part: Part, params: Params): string;
  /** Reads the number that `key` names, for orders and pipelines. Nothing if there is no such number. */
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

/** An aggregation that works on the answers of others, once the shards' partials have been joined. */
export interface PipelineType<Params> {
  /** What must enclose it. A `gapless` histogram is one that shows its empty buckets. */
  readonly parent: "anything" | "buckets" | "histogram" | "gapless";
  /** The prefix under `typed_keys`, where it is not the type's name. */
  readonly typedName?: string;
  parse(fields: JsonFields, position: Position): Params;
  paths(params: Params): readonly string[];
  run(params: Params, shown: ShownBuckets): PipelineOutput;
}

export interface BoundPipeline extends Aggregation {
  readonly type: PipelineType<unknown>;
}

export interface PipelineOutput {
  /** By row. A bucket may have none. */
  readonly answers?: ReadonlyMap<number, PipelineAnswer>;
  /** The buckets to show from now on. */
  readonly rows?: readonly number[];
}

export interface PipelineAnswer {
  json(): JsonObject;
  /** The number that `key` names, if there is one. */
  read(key: string | undefined): number | undefined;
}

/** A layout as the pipelines that have run so far left it. Children and pipelines are known by their indexes. */
export interface ShownBuckets {
  readonly level: Level;
  readonly layout: Layout;
  readonly rows: readonly number[];
  part(child: number, row: number): Partial;
  /** The buckets of a child that has some. */
  inner(child: number, row: number): ShownBuckets;
  answer(pipeline: number, row: number): PipelineAnswer | undefined;
  period(row: number): Period | undefined;
}
