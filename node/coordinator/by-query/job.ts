/** A reindex, an update by query or a delete by query, checked and as plain data. */
import type { JsonObject } from "../../base/json.js";
import type { WriteConditions } from "../../engine/operation.js";
import type { Script } from "../../script/script.js";
import type { WriteOptions } from "../documents/write-shard.js";
import type { Search } from "../search/search.js";
import type { ShardSelection } from "../search/targets.js";
import type { Remote } from "./remote.js";

export interface Destination {
  readonly index: string;
  readonly opType: "index" | "create";
  readonly versionType: WriteConditions["versionType"];
  /** `keep`, `discard`, or `=` and a value. */
  readonly routing: string;
  /** It is a time series, which makes each id from the document. */
  readonly makesIds?: boolean;
}

/** What becomes of each document that is found. */
export type Treatment =
  | { readonly kind: "reindex"; readonly destination: Destination; readonly script: Script | undefined }
  | { readonly kind: "update"; readonly script: Script | undefined }
  | { readonly kind: "delete"; readonly script?: undefined };

export interface Job {
  readonly treatment: Treatment;
  readonly selection: ShardSelection & Pick<Search, "globalStatistics">;
  readonly remote?: Remote;
  /** The body of the search, but for what the treatment needs of each hit. */
  readonly search: JsonObject;
  readonly batchSize: number;
  readonly scrollMillis: number;
  /** Infinite if there is no limit, like `requestsPerSecond`. */
  readonly maxDocs: number;
  readonly requestsPerSecond: number;
  readonly slices: number | "auto";
  readonly abortsOnConflict: boolean;
  readonly pipeline: string | undefined;
  readonly requireAlias: boolean | undefined;
  /** Its `refresh` happens once, at the end. */
  readonly write: WriteOptions;
}

/** The pages of one search, each a whole response as JSON. */
export interface Scroll {
  /** The first call starts the search. The scroll is kept for that long after the call. */
  next(keepAliveMillis: number): Promise<Uint8Array>;
  /** Never fails: a scroll that cannot be released expires. */
  close(): Promise<void>;
}
