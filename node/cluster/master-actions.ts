import { defineAction, type Action } from "../base/action.js";
import { TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { Transport } from "../transport/transport.js";
import type {
  AliasMetadata,
  ClusterView,
  ComponentTemplate,
  IndexDefinition,
  IndexTemplate,
  LegacyTemplate,
  ShardId,
} from "./cluster-state.js";
import type { SettingsUpdate } from "./settings/flat-settings.js";

export interface Committed {
  /** A version of the cluster state that holds the change. */
  readonly version: number;
}

export interface CreateIndexRequest extends IndexDefinition {
  /** With any date math resolved. */
  readonly name: string;
  readonly providedName?: string;
  /** For a first write: obeys `action.auto_create_index`, and succeeds if the name exists already. */
  readonly auto?: boolean;
}

/** Indices are addressed by UUID, so that a request never lands on a later index of the same name. */
export interface IndicesRequest {
  readonly indexUuids: readonly string[];
}

export interface PutMappingRequest extends IndicesRequest {
  /** Merged into the mapping of each index: into all of them, or none. */
  readonly mapping: JsonObject;
}

export interface UpdateSettingsRequest extends IndicesRequest {
  readonly settings: SettingsUpdate;
  readonly preserveExisting?: boolean;
  /** Restarts the shards of an open index if a static setting changes. */
  readonly reopen?: boolean;
}

export type AliasChange = IndicesRequest &
  (
    | { readonly kind: "add"; readonly names: readonly string[]; readonly alias: AliasMetadata }
    | { readonly kind: "remove"; readonly patterns: readonly string[]; readonly mustExist?: boolean }
    | { readonly kind: "remove_index" }
  );

export type PutTemplate = { readonly name: string; readonly createOnly: boolean } & (
  | { readonly kind: "legacyTemplates"; readonly template: LegacyTemplate }
  | { readonly kind: "componentTemplates"; readonly template: ComponentTemplate }
  | { readonly kind: "indexTemplates"; readonly template: IndexTemplate }
);

export type TemplateKind = PutTemplate["kind"];

export interface DeleteTemplates {
  readonly kind: TemplateKind;
  readonly patterns: readonly string[];
}

export interface ShardReport {
  readonly shardId: ShardId;
  readonly allocationId: string;
}

function masterAction<Request>(name: string): Action<Request, Committed> {
  return defineAction(`master/${name}`, "control");
}

export const createIndex = masterAction<CreateIndexRequest>("create-index");
export const deleteIndices = masterAction<IndicesRequest>("delete-indices");
export const setIndexState = masterAction<IndicesRequest & { readonly state: "open" | "close" }>("set-index-state");
export const putMapping = masterAction<PutMappingRequest>("put-mapping");
export const updateSettings = masterAction<UpdateSettingsRequest>("update-settings");
export const updateAliases = masterAction<readonly AliasChange[]>("update-aliases");
export const putTemplate = masterAction<PutTemplate>("put-template");
export const deleteTemplates = masterAction<DeleteTemplates>("delete-templates");
export const updateClusterSettings =
  masterAction<Record<"persistent" | "transient", SettingsUpdate>>("update-cluster-settings");
export const shardStarted = masterAction<ShardReport>("shard-started");
export const shardFailed = masterAction<ShardReport & { readonly reason: string }>("shard-failed");

/** What a primary asks for. It is refused with a `stale_primary_exception` unless the copy is the primary of this term. */
export interface PrimaryRequest extends ShardReport {
  readonly primaryTerm: number;
}

/** Starts a replica that has caught up, and which the primary already waits for. */
export const markInSync = masterAction<PrimaryRequest & { readonly replica: string }>("mark-in-sync");
/** Takes copies out of the in-sync set, and fails those that are assigned. */
export const dropCopies = masterAction<PrimaryRequest & { readonly copies: readonly string[]; readonly reason: string }>("drop-copies");
/** Answers `handOverTo`: no write is in flight, and the primary takes none until the state says otherwise. */
export const primaryDrained = masterAction<PrimaryRequest & { readonly target: string }>("primary-drained");

/** Changes nothing, but takes its turn behind the changes that are already waiting. */
export const waitForTasks = masterAction<undefined>("wait-for-tasks");

export interface PendingTasks {
  readonly count: number;
  readonly longestWaitMillis: number;
}

export const pendingTasks = defineAction<undefined, PendingTasks>("master/pending-tasks");

const STATE_TIMEOUT_MILLIS = 30_000;

/** Sends a change to the master, and returns once this node's state holds it. */
export async function askMaster<Request>(
  { cluster, transport }: { readonly cluster: ClusterView; readonly transport: Transport },
  action: Action<Request, Committed>,
  request: Request,
): Promise<Committed> {
  const master = cluster.state.masterNodeId;
  if (master === undefined) throw new TrawlError(503, "master_not_discovered_exception", "no master is known");
  const committed = await transport.send(master, action, request);
  if (await cluster.waitFor((state) => state.version >= committed.version, STATE_TIMEOUT_MILLIS)) return committed;
  const reason = `this node has not received version [${committed.version}] of the cluster state`;
  throw new TrawlError(503, "process_cluster_event_timeout_exception", reason);
}
