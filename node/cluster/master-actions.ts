import { defineAction, type Action } from "../base/action.js";
import type { Clock } from "../base/clock.js";
import { TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { Transport } from "../transport/transport.js";
import type {
  AliasMetadata,
  ClusterState,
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

export interface MasterAction<Request> extends Action<Request, Committed> {
  /**
   * A user's change. Making it a second time would fail or undo a later one, so the master recognises a retry. It
   * answers once the other nodes have the change too.
   */
  readonly once?: boolean;
}

/** A change that is harmless to repeat. */
export function masterAction<Request>(name: string): MasterAction<Request> {
  return defineAction(`master/${name}`, "control");
}

export function onceOnlyAction<Request>(name: string): MasterAction<Request> {
  return { ...masterAction<Request>(name), once: true };
}

export const createIndex = onceOnlyAction<CreateIndexRequest>("create-index");
export const deleteIndices = onceOnlyAction<IndicesRequest>("delete-indices");
export const setIndexState = onceOnlyAction<IndicesRequest & { readonly state: "open" | "close" }>("set-index-state");
export const putMapping = masterAction<PutMappingRequest>("put-mapping");
/** The same change when a user asks for it, not a document. */
export const updateMapping = onceOnlyAction<PutMappingRequest>("update-mapping");
export const updateSettings = onceOnlyAction<UpdateSettingsRequest>("update-settings");
export const updateAliases = onceOnlyAction<readonly AliasChange[]>("update-aliases");
export const putTemplate = onceOnlyAction<PutTemplate>("put-template");
export const deleteTemplates = onceOnlyAction<DeleteTemplates>("delete-templates");
export const updateClusterSettings =
  onceOnlyAction<Record<"persistent" | "transient", SettingsUpdate>>("update-cluster-settings");
export const shardStarted = masterAction<ShardReport>("shard-started");
export const shardFailed = masterAction<ShardReport & { readonly reason: string }>("shard-failed");

/** What a primary asks for. It is refused with a `stale_primary_exception` unless the copy is the primary of this term. */
export interface PrimaryRequest extends ShardReport {
  readonly primaryTerm: number;
}

/** Starts a replica that has caught up, and which the primary already waits for. */
export const markInSync = masterAction<PrimaryRequest & { readonly replica: string }>("mark-in-sync");
/** Takes copies out of the in-sync set, and fails those that are assigned. */
export const dropCopies = masterAction<
  PrimaryRequest & { readonly copies: readonly string[]; readonly reason: string }
>("drop-copies");
/** Answers `handOverTo`: no write is in flight, and the primary takes none until the state says otherwise. */
export const primaryDrained = masterAction<PrimaryRequest & { readonly target: string }>("primary-drained");

/** Changes nothing, but takes its turn behind the changes that are already waiting. */
export const waitForTasks = masterAction<undefined>("wait-for-tasks");

/** Carries a once-only action, by name, under an id that stays the same when it is sent again. */
export const changeOnce = masterAction<{ readonly id: string; readonly action: string; readonly request: unknown }>(
  "change-once",
);

export interface PendingTask {
  readonly insertOrder: number;
  readonly source: string;
  readonly waitMillis: number;
  /** It is in the batch that is being committed. */
  readonly executing: boolean;
}

export interface PendingTasks {
  /** Both are of the tasks that are not executing yet. */
  readonly count: number;
  readonly longestWaitMillis: number;
  readonly tasks: readonly PendingTask[];
}

export const pendingTasks = defineAction<undefined, PendingTasks>("master/pending-tasks", "control");

export function notMaster(): TrawlError {
  return new TrawlError(503, "not_master_exception", "this node is not the elected master");
}

export interface MasterClient {
  readonly cluster: ClusterView;
  readonly transport: Transport;
  readonly clock: Clock;
}

export const MASTER_TIMEOUT_MILLIS = 30_000;
const RETRY_MILLIS = 100;
const WORTH_RETRYING = new Set([
  "not_master_exception",
  "node_not_connected_exception",
  "node_disconnected_exception",
  "task_cancelled_exception",
]);

const requestCounts = new WeakMap<Transport, number>();

/**
 * Sends a change to the master, and returns once this node's state holds it. It waits for a master, and goes on to the
 * next one, for `timeoutMillis` (negative: for ever). After a 503 the change may or may not have been made.
 */
export async function askMaster<Request>(
  client: MasterClient,
  action: MasterAction<Request>,
  request: Request,
  timeoutMillis = MASTER_TIMEOUT_MILLIS,
): Promise<Committed> {
  const { cluster, transport } = client;
  let id: string | undefined;
  const committed = await withMaster(client, timeoutMillis, (master, signal) => {
    // A single node never sends a request twice.
    if (!action.once || transport.address === undefined) return transport.send(master, action, request, signal);
    id ??= nextRequestId(client);
    return transport.send(master, changeOnce, { id, action: action.name, request }, signal);
  });
  const isApplied = (state: ClusterState): boolean => state.version >= committed.version;
  await cluster.waitFor((state) => isApplied(state) || cluster.hasLeft === true, MASTER_TIMEOUT_MILLIS);
  if (isApplied(cluster.state)) return committed;
  const reason = `this node has not received version [${committed.version}] of the cluster state`;
  throw new TrawlError(503, "process_cluster_event_timeout_exception", reason);
}

/** Sends any request to the master, with the retries of `askMaster`. It must be harmless to repeat. */
export function queryMaster<Request, Response>(
  client: MasterClient,
  action: Action<Request, Response>,
  request: Request,
  timeoutMillis = MASTER_TIMEOUT_MILLIS,
): Promise<Response> {
  return withMaster(client, timeoutMillis, (master, signal) => client.transport.send(master, action, request, signal));
}

function nextRequestId({ cluster, transport }: MasterClient): string {
  const count = (requestCounts.get(transport) ?? 0) + 1;
  requestCounts.set(transport, count);
  return `${cluster.state.nodes.get(transport.localNodeId)?.incarnation}/${count}`;
}

async function withMaster<Response>(
  { cluster, clock }: MasterClient,
  timeoutMillis: number,
  send: (master: string, signal: AbortSignal) => Promise<Response>,
): Promise<Response> {
  const deadline = timeoutMillis < 0 ? Infinity : clock.elapsed() + timeoutMillis;
  const remaining = (): number => Math.max(0, deadline - clock.elapsed());
  let failure: TrawlError | undefined;
  do {
    await cluster.waitFor((state) => state.masterNodeId !== undefined || cluster.hasLeft === true, remaining());
    if (cluster.hasLeft) throw new TrawlError(503, "node_closed_exception", "the node is stopping");
    const master = cluster.state.masterNodeId;
    if (master === undefined) continue;
    const isReplaced = (state: ClusterState): boolean => state.masterNodeId !== master;
    const attempt = new AbortController();
    const watch = new AbortController();
    // The timeout is for finding a master. One that has the request gets time to commit it.
    void cluster.waitFor(isReplaced, Math.max(remaining(), MASTER_TIMEOUT_MILLIS), watch.signal).then(() => {
      if (!watch.signal.aborted) attempt.abort();
    });
    try {
      return await send(master, attempt.signal);
    } catch (error) {
      if (!(error instanceof TrawlError && WORTH_RETRYING.has(error.type))) throw error;
      failure = error;
    } finally {
      watch.abort();
    }
    await cluster.waitFor(isReplaced, Math.min(RETRY_MILLIS, remaining()));
  } while (remaining() > 0);
  const reason = `no master has answered within [${timeoutMillis}ms]`;
  throw new TrawlError(503, "master_not_discovered_exception", reason, {}, failure);
}
