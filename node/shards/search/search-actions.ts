/** What a coordinator asks of the nodes that hold shards. */
import { defineAction, defineRead } from "../../base/action.js";
import type { JsonObject } from "../../base/json.js";
import type { ShardId } from "../../cluster/cluster-state.js";
import type { SearchSource } from "../../search/request/search-source.js";
import type { ScoringStatistics } from "../../search/shard-context.js";
import type { TermVectorsRequest } from "../../search/similar/term-vectors-request.js";

/** Why snapshots are kept from one request to the next: for one search's phases, or until a client is done. */
export type HoldKind = "search" | "scroll" | "point_in_time";

/** A structured value in V8's serialisation. Only workers open it; main threads pass it on unread. */
export type Sealed = Uint8Array;

/** Which snapshot of which shard a request is about. */
export interface SnapshotRequest {
  /** The shard's place among those of the search, by index name and then number. It breaks ties. */
  readonly position: number;
  /** Takes the shard's current snapshot. Without this, the one that `hold` keeps is used. */
  readonly open?: { readonly shardId: ShardId; readonly aliasFilter: JsonObject | undefined };
  /** The coordinator chooses the id, so it can release what a request of unknown outcome may have kept. */
  readonly hold?: { readonly id: string; readonly kind: HoldKind; readonly keepAliveMillis: number | undefined };
  /** The coordinator's task, and its client's `X-Opaque-Id`. */
  readonly parentId?: string;
  readonly opaqueId?: string;
}

export interface ShardSearch {
  readonly source: SearchSource;
  readonly now: number;
  readonly boost?: number;
  readonly statistics?: ScoringStatistics;
  readonly maxBuckets?: number;
  readonly termVectors?: TermVectorsRequest;
  readonly refusesExpensive?: boolean;
}

export interface PhaseRequest extends SnapshotRequest {
  /** Absent on a scroll's later pages, which repeat the search that the shard has kept. */
  readonly search: ShardSearch | undefined;
  /** How much of the `timeout` is gone. */
  readonly spentMillis: number;
  /** On a scroll's later pages: asks for a whole page of hits, not just the shard's likely share of one. */
  readonly fullPage?: boolean;
  /** In the query phase: a shard that finds no more hits than this may fetch them at once. */
  readonly fetchesUpTo?: number;
}

/** All of a response that depends on the matches, but for the hits. */
export interface SearchSummary {
  /** Nothing if the request asked for no total. */
  readonly total: number | undefined;
  readonly totalIsLowerBound: boolean;
  /** NaN if there is none. */
  readonly maxScore: number;
  readonly timedOut: boolean;
  /** Nothing unless the request has `terminate_after`. */
  readonly terminatedEarly: boolean | undefined;
  /** As JSON. */
  readonly aggregations: Uint8Array | undefined;
  readonly suggest?: string;
  /** With `profile: true`, each shard's entry as JSON that lacks its closing brace. */
  readonly profiles?: readonly (readonly [position: number, json: string])[];
}

/** Hits as JSON, each preceded by a comma. */
export interface FetchedHits {
  readonly json: Uint8Array;
  /** Where each hit ends in `json`. */
  readonly ends: Int32Array;
  /** With `profile: true`, the member to add to the shard's entry. */
  readonly profile?: string;
}

export interface Queried {
  readonly result: Sealed;
  /** The kept one, if the request had none. */
  readonly source?: SearchSource;
  /** All of the result's hits. The shard has then let go of its snapshot. */
  readonly fetched?: FetchedHits;
}

/** The summary and hits of a search of one shard. */
export interface WholeSearch {
  readonly summary: SearchSummary;
  readonly hits: Uint8Array;
}

export interface Served<Response> {
  readonly response: Response;
  /** How long a worker had the request. Time in the node's queue is not included. */
  readonly serviceMillis: number;
}

/** Whether a shard can match. `out_of_range` follows from its documents, `never` from the query and its mapping. */
export type Prospect = "possible" | "out_of_range" | "never" | "unknown";

export interface ProspectsRequest {
  readonly search: ShardSearch;
  readonly shards: readonly NonNullable<SnapshotRequest["open"]>[];
}

/** A scroll's later pages move it on, so their hits must not be dropped. */
const isRepeatable = ({ search }: PhaseRequest): boolean => search !== undefined;

/** For all of a search's shards on one node at once. */
export const matchProspects = defineAction<ProspectsRequest, Prospect[]>("search/prospects");
export const holdShard = defineAction<SnapshotRequest, Served<void>>("search/hold");
export const collectShardStatistics = defineAction<PhaseRequest, Served<ScoringStatistics>>("search/statistics");
export const queryShard = defineRead<PhaseRequest, Served<Queried>>("search/query", {
  spentBy: ({ response }) => [response.result, response.fetched?.json],
});
export const fetchShard = defineRead<PhaseRequest & { hits: Sealed }, Served<FetchedHits>>("search/fetch", {
  isRead: isRepeatable,
  spentBy: ({ response }) => [response.json],
});
/** Query, reduce and fetch in one request, for a search that has no other shard. */
export const searchOnlyShard = defineRead<PhaseRequest, Served<WholeSearch>>("search/whole", {
  isRead: isRepeatable,
  spentBy: ({ response }) => [response.hits, response.summary.aggregations],
});
/** Answers with the query as the shard would run it. */
export const explainOnShard = defineAction<PhaseRequest, Served<string>>("search/explain");
/** Answers with JSON. */
export const termVectorsOnShard = defineAction<PhaseRequest, Served<string>>("search/term-vectors");
/** Without ids, releases every hold of the kind. Answers with the number of snapshots released. */
export const releaseHolds = defineAction<{ kind: HoldKind; ids?: readonly string[] }, number>("search/release");
