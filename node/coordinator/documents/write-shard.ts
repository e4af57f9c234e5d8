import { REJECTED_EXECUTION } from "../../base/admission/overloaded.js";
import { indexNotFound, TrawlError } from "../../base/errors.js";
import { freeBytes } from "../../base/free-bytes.js";
import { KIB } from "../../base/units.js";
import { activeCopies, requiredCopies } from "../../cluster/active-shards.js";
import type { ClusterState, IndexMetadata } from "../../cluster/cluster-state.js";
import { indexClosed } from "../../cluster/index-resolver.js";
import type { RefreshPolicy, RequestId } from "../../engine/operation.js";
import {
  reserveRoom,
  writeShard,
  type WriteShardRequest,
  type WriteShardResponse,
} from "../../shards/shard-actions.js";
import type { NodeServices } from "../node-services.js";
import { requestIdsOf } from "./request-ids.js";

export interface WriteOptions {
  /** The batch is alone in its buffer, and the caller has done with it. */
  readonly freesBatch?: boolean;
  readonly refresh: RefreshPolicy;
  /** A number, `all` or `quorum`. The default is the index's. */
  readonly waitForActiveShards: string | undefined;
  /** How long to wait for a master, a primary and that many copies. */
  readonly timeoutMillis: number;
}

interface ShardWrite {
  readonly node: NodeServices;
  readonly index: IndexMetadata;
  readonly shard: number;
  readonly batch: Uint8Array;
  readonly options: WriteOptions;
  readonly copiesNeeded: number;
  /** Time spent waiting for room puts it off, so that load alone fails no write. */
  deadline: number;
  /** Whether to wait for room on another node before sending the batch there. */
  asksFirst: boolean;
}

const FIRST_RETRY_MILLIS = 10;
const MAX_RETRY_MILLIS = 250;
const WATCH_MILLIS = 1000;
/** A smaller batch is cheaper to send twice, now and then, than to announce each time. */
const MIN_ANNOUNCED_BYTES = 128 * KIB;
/** After one of these, the batch has certainly not been applied. */
const NOT_DELIVERED = new Set(["no_shard_available_action_exception", "node_not_connected_exception"]);
const INTERRUPTED = new Set([
  "node_disconnected_exception",
  "task_cancelled_exception",
  "retry_on_primary_exception",
  "already_closed_exception",
  "engine_exception",
]);

function copiesNeeded(index: IndexMetadata, wanted: string | undefined): number {
  if (wanted !== "quorum") return Math.max(1, requiredCopies(index, wanted));
  // As in the versions of Elasticsearch that had quorums, one copy of two is enough.
  const copies = index.numberOfReplicas + 1;
  return copies > 2 ? Math.floor(copies / 2) + 1 : 1;
}

/** Why the index takes no writes any more, if it was deleted or closed after the write was routed. */
function withdrawal(state: ClusterState, { name, uuid }: IndexMetadata): TrawlError | undefined {
  const index = state.indices.get(name);
  if (index?.uuid !== uuid) return indexNotFound(name);
  return index.state === "close" ? indexClosed(index) : undefined;
}

function remainingMillis({ node, deadline }: ShardWrite): number {
  return Math.max(0, deadline - node.clock.elapsed());
}

function primaryNode(state: ClusterState, { index, shard, copiesNeeded }: ShardWrite): string | undefined {
  const primary = state.routing.get(index.uuid)?.[shard][0];
  if (primary?.state !== "started" || state.masterNodeId === undefined || withdrawal(state, index)) return undefined;
  return activeCopies(state, index, shard) >= copiesNeeded ? primary.nodeId : undefined;
}

/** Why the write has run out of time. `cause` is the end of its last attempt. */
function timedOut(state: ClusterState, write: ShardWrite, cause: TrawlError | undefined): TrawlError {
  const { index, shard, copiesNeeded: needed, options } = write;
  if (state.masterNodeId === undefined) {
    return new TrawlError(503, "cluster_block_exception", "blocked by: [SERVICE_UNAVAILABLE/2/no master];", {}, cause);
  }
  const active = activeCopies(state, index, shard);
  let problem = "the primary shard has not confirmed the write";
  if (active === 0) problem = "primary shard is not active";
  else if (active < needed) {
    problem = `Not enough active copies to meet shard count of [${needed}] (have ${active}, needed ${needed}).`;
  }
  const reason = `[${index.name}][${shard}] ${problem} Timeout: [${options.timeoutMillis}ms]`;
  return new TrawlError(503, "unavailable_shards_exception", reason, {}, cause);
}

async function waitForPrimary(write: ShardWrite, lastFailure: TrawlError | undefined): Promise<string> {
  const { cluster } = write.node;
  const settled = (state: ClusterState): boolean =>
    cluster.hasLeft === true || !!(withdrawal(state, write.index) ?? primaryNode(state, write));
  await cluster.waitFor(settled, remainingMillis(write));
  const nodeId = primaryNode(cluster.state, write);
  if (nodeId !== undefined) return nodeId;
  throw withdrawal(cluster.state, write.index) ?? timedOut(cluster.state, write, lastFailure);
}

/**
 * The timeout does not cut short a write that a healthy primary is working on. An attempt is given up when another
 * primary has taken over, or when the time is up and there is no master who could say so.
 */
async function watch(write: ShardWrite, attempt: AbortController, ended: AbortSignal): Promise<void> {
  const { index, shard } = write;
  const { cluster } = write.node;
  const termIn = (state: ClusterState): number | undefined => state.indices.get(index.name)?.primaryTerms[shard];
  const term = termIn(cluster.state);
  for (let millis = remainingMillis(write); ; millis = WATCH_MILLIS) {
    const replaced = await cluster.waitFor((state) => termIn(state) !== term, millis, ended);
    if (ended.aborted) return;
    if (replaced || cluster.state.masterNodeId === undefined) return attempt.abort();
  }
}

async function waitForRoom(write: ShardWrite, nodeId: string, signal: AbortSignal): Promise<number> {
  const { transport, clock } = write.node;
  const startedAt = clock.elapsed();
  const request = { nodeId: transport.localNodeId, batchBytes: write.batch.length };
  try {
    return await transport.send(nodeId, reserveRoom, request, signal);
  } finally {
    write.deadline += clock.elapsed() - startedAt;
  }
}

async function send(write: ShardWrite, nodeId: string, id: RequestId | undefined): Promise<WriteShardResponse> {
  const { node, index, shard, batch, options } = write;
  const { state } = node.cluster;
  const { mappingVersion, settingsVersion, primaryTerms } = state.indices.get(index.name) ?? index;
  const request: WriteShardRequest = {
    shardId: { indexUuid: index.uuid, shard },
    batch,
    refresh: options.refresh,
    id,
    primaryTerm: primaryTerms[shard],
    stateVersion: state.version,
    schemaVersion: mappingVersion + settingsVersion,
    room: nodeId === node.transport.localNodeId ? "local" : undefined,
  };
  if (!id) return node.transport.send(nodeId, writeShard, request);
  const [attempt, ended] = [new AbortController(), new AbortController()];
  void watch(write, attempt, ended.signal);
  try {
    const room = request.room ?? (write.asksFirst ? await waitForRoom(write, nodeId, attempt.signal) : undefined);
    return await node.transport.send(nodeId, writeShard, { ...request, room }, attempt.signal);
  } finally {
    // A reason spares it making an exception, with a stack trace, for each write.
    ended.abort(null);
  }
}

/** Without an id, a batch is sent again only if it has not left this thread. */
async function sendUntilAnswered(write: ShardWrite, firstId: RequestId | undefined): Promise<WriteShardResponse> {
  const { cluster } = write.node;
  let id = firstId;
  let failure: TrawlError | undefined;
  for (let pause = FIRST_RETRY_MILLIS; ; pause = Math.min(2 * pause, MAX_RETRY_MILLIS)) {
    const nodeId = primaryNode(cluster.state, write) ?? (await waitForPrimary(write, failure));
    const { state } = cluster;
    try {
      const response = await send(write, nodeId, id);
      // After a failure, the attempt that was given up may still be reading it.
      if (write.options.freesBatch && !failure && write.batch.length > 0) freeBytes(new Uint8Array(write.batch.buffer));
      return response;
    } catch (error) {
      failure = TrawlError.from(error);
    }
    const withdrawn = withdrawal(cluster.state, write.index);
    if (withdrawn) throw withdrawn;
    // Other shards may have taken their part of the bulk, so want of room here is waited out and not passed on.
    if (id && failure.type === REJECTED_EXECUTION) {
      write.asksFirst = true;
      await cluster.waitFor((later) => later !== state, pause);
      write.deadline += pause;
      continue;
    }
    // Once the batch may have been applied, a 429 would tell the client that it is safe to send again.
    const isUndecided = INTERRUPTED.has(failure.type) || (id?.retries !== undefined && failure.status === 429);
    if (id && isUndecided) id = { ...id, retries: (id.retries ?? 0) + 1 };
    else if (!NOT_DELIVERED.has(failure.type) || write.batch.length === 0) throw failure;
    await cluster.waitFor((later) => later !== state, Math.min(pause, remainingMillis(write)));
    if (remainingMillis(write) === 0) throw timedOut(cluster.state, write, failure);
  }
}

/** Has a batch applied once, by whichever copy is its shard's primary, when enough copies are active. */
export async function sendToPrimary(
  node: NodeServices,
  index: IndexMetadata,
  shard: number,
  batch: Uint8Array,
  options: WriteOptions,
): Promise<WriteShardResponse> {
  const { timeoutMillis, waitForActiveShards } = options;
  const deadline = timeoutMillis < 0 ? Infinity : node.clock.elapsed() + timeoutMillis;
  const write = {
    node,
    index,
    shard,
    batch,
    options,
    copiesNeeded: copiesNeeded(index, waitForActiveShards),
    deadline,
    asksFirst: batch.length >= MIN_ANNOUNCED_BYTES,
  };
  // On a single node no answer is ever lost, and no other copy could take over.
  if (node.transport.address === undefined) return sendUntilAnswered(write, undefined);
  return requestIdsOf(node).during(`${index.uuid}/${shard}`, (id) => sendUntilAnswered(write, id));
}
