import type { JsonObject } from "../base/json.js";
import type { Settings } from "../base/settings.js";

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
  readonly state: "open" | "close";
  readonly numberOfShards: number;
  readonly numberOfReplicas: number;
  readonly routingShards: number;
  readonly settings: Settings;
  readonly settingsVersion: number;
  /** As `GET _mapping` shows it. */
  readonly mapping: JsonObject;
  readonly mappingVersion: number;
  readonly aliases: ReadonlyMap<string, AliasMetadata>;
  /** By shard. Each start of a primary raises its term. */
  readonly primaryTerms: readonly number[];
  /** By shard: the copies that hold every acknowledged write. Empty until the shard has first started. */
  readonly inSyncAllocationIds: readonly (readonly string[])[];
}

export interface ShardId {
  readonly indexUuid: string;
  readonly shard: number;
}

export interface ShardCopy {
  readonly primary: boolean;
  readonly state: "unassigned" | "initializing" | "started";
  readonly nodeId?: string;
  readonly allocationId?: string;
  /** Why the copy last failed, while it is unassigned. */
  readonly failure?: string;
}

export interface NodeInfo {
  readonly id: string;
  readonly name: string;
  readonly host: string;
  readonly httpAddress: string | undefined;
  readonly roles: readonly string[];
  readonly attributes: Readonly<Record<string, string>>;
}

/** An immutable value. What a change leaves alone keeps its identity, so `===` finds what it touched. */
export interface ClusterState {
  readonly clusterName: string;
  readonly clusterUuid: string;
  readonly epoch: number;
  readonly version: number;
  readonly masterNodeId: string | undefined;
  readonly nodes: ReadonlyMap<string, NodeInfo>;
  /** By name. */
  readonly indices: ReadonlyMap<string, IndexMetadata>;
  /** By index UUID, then shard; the primary comes first. */
  readonly routing: ReadonlyMap<string, readonly (readonly ShardCopy[])[]>;
  /** UUIDs of deleted indices. A node removes data only when it is named here, never because it goes unmentioned. */
  readonly deletedIndices: readonly string[];
}

/** This node's view of the cluster. */
export interface ClusterView {
  readonly state: ClusterState;
  /** Listeners run in order, synchronously, after `state` has changed. */
  onChange(listener: (state: ClusterState, previous: ClusterState) => void): void;
  /** The first state, the current one included, that satisfies `condition`; nothing if the time runs out first. */
  waitFor(condition: (state: ClusterState) => boolean, timeoutMillis: number): Promise<ClusterState | undefined>;
}
