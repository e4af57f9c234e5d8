/** What a node's main thread asks of its search workers. */
import { defineAction } from "../../base/action.js";
import type { JsonObject } from "../../base/json.js";
import type { DocumentLookup } from "../../search/query/document-lookups.js";
import type { SearchOutline, ResolvedQueries, SearchSource } from "../../search/request/search-source.js";
import type { ScoringStatistics } from "../../search/shard-context.js";
import type { ShardHit, SortValue } from "../../search/sort.js";
import type { FetchedHits, Prospect, Sealed, SearchSummary, ShardSearch, WholeSearch } from "./search-actions.js";

/** A scroll's place on one shard: the last hit it gave out, if it has given any. */
export interface ScrollCursor {
  readonly after: ShardHit | undefined;
  /** The most hits to offer, if a whole page is unlikely to be needed. */
  readonly share: number | undefined;
}

export interface ShardTask {
  readonly nodeId: string;
  readonly readerId: number;
  readonly search: ShardSearch;
  readonly position: number;
  readonly aliasFilter?: JsonObject;
  /** When the search began, by `clock.elapsed`. */
  readonly startedAt: number;
  /** The task's place in the `TaskTable`. */
  readonly flag: number;
  /** Set on a scroll's later pages. */
  readonly cursor?: ScrollCursor;
  readonly fetchesUpTo?: number;
  /** For the fetch phase. */
  readonly hits?: Sealed;
}

/** `last` is the last hit fetched, if the search is a scroll. */
export interface Fetching<Response> {
  readonly response: Response;
  readonly last: ShardHit | undefined;
  /** How long fetching took. Nothing if there was no hit to fetch. */
  readonly fetchMillis: number | undefined;
}

export interface ProspectsTask {
  readonly search: ShardSearch;
  readonly flag: number;
  /** A shard that is not open has no reader. */
  readonly shards: readonly { readonly readerId: number | undefined; readonly aliasFilter: JsonObject | undefined }[];
}

export interface SourceTask {
  readonly source: SearchSource;
  readonly flag: number;
}

export interface ReduceTask extends SourceTask {
  readonly results: readonly Sealed[];
  readonly maxBuckets?: number;
}

export interface FinalReduction {
  readonly summary: SearchSummary;
  /** The position of each hit's shard, in the order of the response. */
  readonly order: Int32Array;
  /** What to fetch, by position. */
  readonly hits: ReadonlyMap<number, Sealed>;
  /** Whether a scroll's page used up a shard's share, so that it may lack hits which the shard did not offer. */
  readonly ranDry: boolean;
  readonly expansion: Expansion | undefined;
}

/** What it takes to find the inner hits of collapsed hits. */
export interface Expansion {
  /** Of each hit's group, in the order of the response. */
  readonly values: readonly SortValue[];
  readonly names: readonly string[];
  readonly concurrency: number;
  readonly totalAsInteger: boolean;
}

export const shareTaskTable = defineAction<Int32Array, void>("search/table");
export const prospectsTask = defineAction<ProspectsTask, Prospect[]>("search/prospects");
export const statisticsTask = defineAction<ShardTask, ScoringStatistics>("search/statistics");
export const queryTask = defineAction<ShardTask, { result: Sealed; early?: Fetching<FetchedHits> }>("search/query");
export const fetchTask = defineAction<ShardTask, Fetching<FetchedHits>>("search/fetch");
export const wholeSearchTask = defineAction<ShardTask, Fetching<WholeSearch>>("search/whole");
export const termVectorsTask = defineAction<ShardTask, string>("search/term-vectors");
export const explainTask = defineAction<ShardTask, string>("search/explain");

export const outlineTask = defineAction<SourceTask, SearchOutline>("search/outline");
export const findLookupsTask = defineAction<SourceTask, DocumentLookup[]>("search/find-lookups");
export const applyLookupsTask = defineAction<SourceTask & { documents: (Uint8Array | undefined)[] }, ResolvedQueries>(
  "search/apply-lookups",
);
/** Fails if the request is wrong whatever the shard. */
export const checkRequestTask = defineAction<SourceTask, void>("search/check");
export const sumStatisticsTask = defineAction<ScoringStatistics[], ScoringStatistics>("search/sum");
export const partialReduceTask = defineAction<ReduceTask, Sealed>("search/reduce");
export const finalReduceTask = defineAction<ReduceTask, FinalReduction>("search/finish");
