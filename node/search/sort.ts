import type { Numeric, Scalar } from "../mapping/field-type.js";
import type { GeoPoint } from "../mapping/geo/point.js";
import type { Script } from "../script/script.js";
import type { Query } from "./query/query.js";
import type { DocAddress } from "./shard-reader.js";

/** One key of a request's `sort`. Plain data. */
export interface SortKey {
  /** A field, `_score`, `_doc` or `_shard_doc`. */
  readonly field: string;
  readonly descending: boolean;
  readonly mode?: "min" | "max" | "sum" | "avg" | "median";
  /** `_first`, `_last` (the default) or a value. */
  readonly missing?: Scalar;
  readonly unmappedType?: string;
  /** What the values are cast to, so that indices which map the field differently sort together. */
  readonly numericType?: "long" | "double" | "date" | "date_nanos";
  readonly format?: string;
  /** For `_geo_distance`, whose `field` holds the points. */
  readonly distance?: DistanceSort;
  /** For `_script`. */
  readonly script?: ScriptSort;
  readonly nested?: NestedSort;
}

export interface ScriptSort {
  readonly script: Script;
  readonly type: "number" | "string";
}

export interface DistanceSort {
  readonly origins: readonly GeoPoint[];
  readonly metersPerUnit: number;
  readonly onPlane: boolean;
  readonly ignoreUnmapped: boolean;
}

/** Which of a root's nested documents lend it their values. */
export interface NestedSort {
  readonly path: string;
  readonly filter?: Query;
  /** Only this many of them, the first that have a value. */
  readonly maxChildren?: number;
  /** The level further in, where the field is. */
  readonly nested?: NestedSort;
}

/** As stored: a number, or a keyword's bytes. A missing keyword is null; a missing number is its type's extreme. */
export type SortValue = Numeric | Uint8Array | null;

export interface ShardHit extends DocAddress {
  /** NaN where scores were not needed. */
  readonly score: number;
  /** One per sort key, of which there are none for the best score first. Collapsing and rescoring add theirs. */
  readonly sortValues: readonly SortValue[];
}

/** A class, because an object literal turns slow once its `score` has been both a whole number and a fraction. */
export class FoundHit implements ShardHit {
  constructor(
    readonly segment: number,
    readonly doc: number,
    readonly score: number,
    readonly sortValues: readonly SortValue[] = NO_VALUES,
  ) {}
}

const NO_VALUES: readonly SortValue[] = [];

/** About what a kept hit takes on the JavaScript heap. */
export function hitBytes(sort: readonly SortKey[]): number {
  return 200 + 64 * sort.length;
}

export function readsScore({ field, script }: SortKey): boolean {
  return field === "_score" || (script?.script.source.includes("_score") ?? false);
}
