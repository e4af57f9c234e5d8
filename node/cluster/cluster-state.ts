import type { JsonObject } from "../base/json.js";
import type { Settings } from "../base/settings.js";
import type { Following, FollowerLease } from "./following.js";
import { edited } from "./layered-map.js";

export interface AliasMetadata {
  readonly filter?: JsonObject;
  readonly indexRouting?: string;
  readonly searchRouting?: string;
  readonly isWriteIndex?: boolean;
  readonly isHidden?: boolean;
}

export interface IndexMetadata {
  readonly name: string;
  readonly uuid: string;
  /** The copies of a closed index run too, so that they move and recover. Clients cannot reach them. */
  readonly state: "open" | "close";
  readonly numberOfShards: number;
  readonly numberOfReplicas: number;
  readonly routingShards: number;
  /** Includes `index.uuid`, `index.creation_date` and the numbers of shards and replicas, but no other default. */
  readonly settings: Settings;
  readonly settingsVersion: number;
  /** As `GET _mapping` shows it. */
  readonly mapping: JsonObject;
  readonly mappingVersion: number;
  readonly aliases: ReadonlyMap<string, AliasMetadata>;
  /** By shard. Each start of a primary raises its term. */
  readonly primaryTerms: readonly number[];
  /** By shard: the copies that hold every acknowledged write. Empty until the shard has first started. */
  readonly inSync: readonly (readonly InSyncCopy[])[];
  /** A disk that holds one of its copies is nearly full, so it takes no writes. */
  readonly flooded?: boolean;
  /** The stream that it backs; `withStream` keeps this in step with the stream's row. */
  readonly dataStream?: string;
  /** When it stopped being the write index of its alias or stream. */
  readonly rolledOverAt?: number;
  /** It is being made to take the place of the index with this UUID, by this run of a lifecycle action. */
  readonly succeeds?: { readonly uuid: string; readonly runId: string };
  /** The UUIDs of the closed indices that it is being restored over. They are kept until all its shards have started. */
  readonly supersedes?: readonly string[];
  /** What fills a primary whose shard has never started, in place of nothing. */
  readonly recoverySource?: RecoverySource;
  /** It takes its operations from an index of another cluster, and none from clients. */
  readonly following?: Following;
  /** The indices of other clusters that follow this one. Never empty; `settingsVersion` rises as it comes and goes. */
  readonly followers?: readonly FollowerLease[];
}

/** `type` is the name that `_recovery` shows, and picks the `ShardSource` that reads the rest. */
export type RecoverySource = SnapshotSource | LocalShardsSource | { readonly type: "REMOTE" };

/** The index that this one is shrunk, split or cloned from. */
export interface LocalShardsSource {
  readonly type: "LOCAL_SHARDS";
  readonly index: string;
  readonly indexUuid: string;
  /** How many shards it has, and the highest of their primary terms. */
  readonly shards: number;
  readonly term: number;
}

export interface SnapshotSource {
  readonly type: "SNAPSHOT";
  readonly repository: string;
  readonly snapshot: string;
  readonly snapshotUuid: string;
  /** The index's name in the snapshot, and the blob that describes it. */
  readonly index: string;
  readonly blob: string;
  /** Shared by the indices of one request. */
  readonly restoreUuid: string;
  /** The segments stay in the repository, and the index takes no writes. `owner`: the snapshot was taken only for it. */
  readonly mounted?: "guest" | "owner";
}

export function isMounted({ recoverySource }: IndexMetadata): boolean {
  return recoverySource?.type === "SNAPSHOT" && recoverySource.mounted !== undefined;
}

/** It may be unassigned now: its node then still has the data, and can become the primary again. */
export interface InSyncCopy {
  readonly allocationId: string;
  readonly nodeId: string;
  /** The allocation id with which it joined the set, if it has been reopened since. Its directory is stamped with that. */
  readonly joinedAs?: string;
}

/** Stands for an in-sync set that a restore of etcd has lost. It is on no node, so only a user can choose a primary. */
export const UNKNOWN_COPIES: readonly InSyncCopy[] = [{ allocationId: "_unknown", nodeId: "_unknown" }];

export function isUnknown(inSync: readonly InSyncCopy[]): boolean {
  return inSync.at(0)?.nodeId === UNKNOWN_COPIES[0].nodeId;
}

/** What a template, or a request to create an index, gives the index. */
export interface IndexDefinition {
  readonly settings?: Settings;
  readonly mappings?: JsonObject;
  /** By alias name, as `GET _alias` shows them. */
  readonly aliases?: JsonObject;
}

export interface LegacyTemplate {
  readonly patterns: readonly string[];
  readonly order: number;
  readonly version?: number;
  readonly definition: IndexDefinition;
}

export interface ComponentTemplate {
  readonly definition: IndexDefinition;
  readonly version?: number;
  readonly meta?: JsonObject;
  readonly deprecated?: boolean;
}

export interface IndexTemplate {
  readonly patterns: readonly string[];
  readonly priority?: number;
  readonly composedOf: readonly string[];
  readonly optionalComponents?: readonly string[];
  readonly definition?: IndexDefinition;
  readonly allowAutoCreate?: boolean;
  /** Set if the names that it matches are data streams. */
  readonly dataStream?: { readonly hidden: boolean; readonly allowCustomRouting: boolean };
  readonly version?: number;
  readonly meta?: JsonObject;
  readonly deprecated?: boolean;
}

export interface ShardId {
  readonly indexUuid: string;
  readonly shard: number;
}

/** Under Elasticsearch's names. */
export type UnassignedReason =
  | "INDEX_CREATED"
  | "INDEX_REOPENED"
  | "CLUSTER_RECOVERED"
  | "REPLICA_ADDED"
  | "NODE_LEFT"
  | "ALLOCATION_FAILED"
  | "PRIMARY_FAILED"
  | "REROUTE_CANCELLED";

export interface ShardCopy {
  readonly primary: boolean;
  readonly state: "unassigned" | "initializing" | "started";
  readonly nodeId?: string;
  /** New each time the copy is assigned, so that a late report about an earlier start is harmless. */
  readonly allocationId?: string;
  /** Why the copy last failed, while it is unassigned. */
  readonly failure?: string;
  /** Failures since it last started, and the time before which it is not tried again. */
  readonly failedAttempts?: number;
  readonly retryAt?: number;
  /** Where it failed, the latest last. On a started copy, these three are about attempts to move it. */
  readonly failedNodes?: readonly string[];
  /** Where an unassigned copy was, and when it was lost. It waits a while for that node to return. */
  readonly lastNodeId?: string;
  readonly unassignedAt?: number;
  readonly unassignedReason?: UnassignedReason;
  /** It is still waiting for that node. */
  readonly delayed?: boolean;
  /** An initializing primary that a user has forced: it opens stale data, or discards what it finds and starts empty. */
  readonly forced?: "stale" | "empty";
  /** A relocation's target: an extra replica, which takes the place of the copy with this allocation id. */
  readonly replaces?: string;
  /** Asks a primary to drain its writes, so that the replica with this allocation id can be promoted. */
  readonly handOverTo?: string;
}

export interface NodeInfo {
  readonly id: string;
  readonly name: string;
  readonly host: string;
  /** New each time the node's process starts. */
  readonly incarnation: string;
  /** `host:port`. A single node has none. */
  readonly transportAddress: string | undefined;
  readonly httpAddress: string | undefined;
  /** Elasticsearch's: `master`, `data`, `data_hot`, `data_warm`, `data_content`... A coordinator has none. */
  readonly roles: readonly string[];
  /** It is about to stop: it gives up its primaries, and gets no new copies. */
  readonly stopping?: boolean;
  readonly attributes: Readonly<Record<string, string>>;
}

/** Which index and alias names a request may use. */
export interface IndexGuard {
  allows(name: string): boolean;
  /** Throws a 403 unless it is allowed. */
  require(name: string): void;
}

/** An immutable value. What a change leaves alone keeps its identity, so `===` finds what it touched. */
export interface ClusterState {
  readonly clusterName: string;
  readonly clusterUuid: string;
  /** 1, or the time at which a master last found etcd restored from a backup. */
  readonly epoch: number;
  readonly version: number;
  /** In a node's own view, also nothing while it does not hear from that master. */
  readonly masterNodeId: string | undefined;
  readonly nodes: ReadonlyMap<string, NodeInfo>;
  /** By name. This and `routing` are changed through `layered-map.ts`, which does not copy them whole. */
  readonly indices: ReadonlyMap<string, IndexMetadata>;
  /** By index UUID, then shard; the primary comes first. */
  readonly routing: ReadonlyMap<string, readonly (readonly ShardCopy[])[]>;
  /** UUIDs of deleted indices. A node removes data only when it is named here, never because it goes unmentioned. */
  readonly deletedIndices: readonly string[];
  readonly legacyTemplates: ReadonlyMap<string, LegacyTemplate>;
  readonly componentTemplates: ReadonlyMap<string, ComponentTemplate>;
  readonly indexTemplates: ReadonlyMap<string, IndexTemplate>;
  /** Rows by table name and id, read and changed through `tables.ts`. */
  readonly tables: ReadonlyMap<string, ReadonlyMap<string, object>>;
  readonly persistentSettings: Settings;
  readonly transientSettings: Settings;
  /** Names by id of the nodes that are to give up all their copies. An entry outlasts its node's restarts. */
  readonly drainingNodes: ReadonlyMap<string, string>;
  /** The ids of the latest once-only requests, oldest first, and when each was applied. */
  readonly appliedRequests: ReadonlyMap<string, number>;
  /** Only in the view of a caller who may not use every index. Whatever resolves a name obeys it. */
  readonly guard?: IndexGuard;
}

export const EMPTY_STATE: ClusterState = {
  clusterName: "",
  clusterUuid: "",
  epoch: 0,
  version: 0,
  masterNodeId: undefined,
  nodes: new Map(),
  indices: new Map(),
  routing: new Map(),
  deletedIndices: [],
  legacyTemplates: new Map(),
  componentTemplates: new Map(),
  indexTemplates: new Map(),
  tables: new Map(),
  persistentSettings: {},
  transientSettings: {},
  drainingNodes: new Map(),
  appliedRequests: new Map(),
};

/** The state with these indices added or replaced; the state itself if it holds them all already. */
export function withIndices(state: ClusterState, changed: readonly IndexMetadata[]): ClusterState {
  if (changed.every((index) => state.indices.get(index.name) === index)) return state;
  const edits = changed.map((index) => [index.name, index] as const);
  return { ...state, indices: edited(state.indices, edits) };
}

/** This node's view of the cluster. */
export interface ClusterView {
  readonly state: ClusterState;
  /** The node has left the cluster in order to stop, so no master will be found again. */
  readonly hasLeft?: boolean;
  /** How many publications this node has been sent. An incompatible diff is one from a state that it did not have. */
  readonly received?: Readonly<Record<"fullStates" | "compatibleDiffs" | "incompatibleDiffs", number>>;
  /** Listeners run in order, synchronously, after `state` has changed. */
  onChange(listener: (state: ClusterState, previous: ClusterState) => void): void;
  /** The first state, the current one included, that satisfies `condition`; nothing after a timeout or an abort. */
  waitFor(
    condition: (state: ClusterState) => boolean,
    timeoutMillis: number,
    signal?: AbortSignal,
  ): Promise<ClusterState | undefined>;
}
