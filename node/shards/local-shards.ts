import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { Channel } from "../base/channel.js";
import type { Clock } from "../base/clock.js";
import { TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { Logger } from "../base/logger.js";
import { formatBytes, MIB } from "../base/units.js";
import type { WorkerPool } from "../base/worker-pool.js";
import type { ClusterState, ClusterView, IndexMetadata, ShardId } from "../cluster/cluster-state.js";
import { askMaster, putMapping, shardFailed, shardStarted } from "../cluster/master-actions.js";
import type { Transport } from "../transport/transport.js";
import { LocalShard } from "./local-shard.js";
import { buffersOf, MergeWorkers } from "./merge-workers.js";
import type { ReaderLease } from "./reader-lease.js";
import * as shardActions from "./shard-actions.js";
import { shardNotOpen } from "./shard-errors.js";
import * as writerActions from "./writer-actions.js";

const MAX_PENDING_WRITE_BYTES = 256 * MIB;
const REPORT_RETRY_MILLIS = 1000;

export interface LocalShardsParts {
  readonly dataPath: string;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly cluster: ClusterView;
  readonly transport: Transport;
  readonly searchWorkers: WorkerPool;
  readonly writeWorkers: readonly Channel[];
  /** Called when a merge first needs the thread, and at most twice. */
  readonly startMergeWorker: () => Channel;
}

/** This node's shard copies. It opens, closes and deletes them as the cluster state says, and serves their actions. */
export class LocalShards {
  /** By index UUID, then shard. A copy that has failed stays until the state no longer has it here. */
  readonly #indices = new Map<string, Map<number, LocalShard>>();
  /** By copy id, until they have finished closing. */
  readonly #copies = new Map<number, LocalShard>();
  /** By index UUID: the closing and deleting that anything new in its directory must wait for. */
  readonly #settling = new Map<string, Promise<unknown>>();
  readonly #merges: MergeWorkers;
  #pendingWriteBytes = 0;
  #closed = false;

  constructor(private readonly parts: LocalShardsParts) {
    this.#merges = new MergeWorkers(parts.startMergeWorker);
    for (const worker of parts.writeWorkers) this.#listenTo(worker);
    this.#serve(parts.transport);
    parts.cluster.onChange((state, previous) => this.#follow(state, previous));
    this.#follow(parts.cluster.state, undefined);
  }

  /** A hold on the shard's current snapshot. */
  lease(shardId: ShardId): ReaderLease {
    return this.#open(shardId).lease();
  }

  /** Flushes and closes every shard. The workers must still be running. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const shards of this.#indices.values()) for (const shard of shards.values()) this.#close(shard, false);
    await Promise.all(this.#settling.values());
  }

  #open(shardId: ShardId): LocalShard {
    const shard = this.#indices.get(shardId.indexUuid)?.get(shardId.shard);
    if (shard?.state !== "open") throw shardNotOpen(shardId);
    return shard;
  }

  #serve(transport: Transport): void {
    transport.handle(shardActions.writeShard, (request) => this.#write(request));
    transport.handle(shardActions.getDocuments, (request) =>
      this.#open(request.shardId).get(request, this.parts.searchWorkers),
    );
    transport.handle(shardActions.refreshShard, ({ shardId }) => this.#open(shardId).refresh());
    transport.handle(shardActions.flushShard, ({ shardId }) => this.#open(shardId).flush());
    transport.handle(shardActions.forceMergeShard, ({ shardId, ...options }) =>
      this.#open(shardId).forceMerge(options),
    );
    transport.handle(shardActions.shardStats, ({ shardId }) => this.#open(shardId).stats());
  }

  async #write({ shardId, batch, refresh }: shardActions.WriteShardRequest): Promise<shardActions.WriteShardResponse> {
    const bytes = batch.length;
    if (this.#pendingWriteBytes > 0 && this.#pendingWriteBytes + bytes > MAX_PENDING_WRITE_BYTES) {
      const reason = `rejected execution: [${formatBytes(this.#pendingWriteBytes)}] of writes are waiting already`;
      throw new TrawlError(429, "es_rejected_execution_exception", reason);
    }
    this.#pendingWriteBytes += bytes;
    try {
      return await this.#open(shardId).write(batch, refresh);
    } finally {
      this.#pendingWriteBytes -= bytes;
    }
  }

  #listenTo(worker: Channel): void {
    worker.handle(writerActions.published, ({ copyId, snapshot }) => this.#copies.get(copyId)?.publish(snapshot));
    worker.handle(writerActions.addFields, ({ copyId, addition }) =>
      this.#addFields(this.#copies.get(copyId)!, addition),
    );
    worker.handle(writerActions.merge, async (job, transfer) => {
      const result = await this.#merges.run(job);
      transfer.push(...buffersOf(result));
      return result;
    });
    worker.handle(writerActions.mergesAborted, () => this.#merges.dropAborted());
    worker.handle(writerActions.mergeFailed, ({ copyId, error }) => {
      this.parts.logger.warn(describe(this.#copies.get(copyId)!, TrawlError.fromData(error)), "a merge failed");
    });
    worker.handle(writerActions.writerFailed, ({ copyId, error }) => {
      this.#fail(this.#copies.get(copyId)!, TrawlError.fromData(error));
    });
  }

  async #addFields({ shardId }: LocalShard, mapping: JsonObject): Promise<void> {
    const indexUuids = [shardId.indexUuid];
    try {
      await askMaster(this.parts, putMapping, { indexUuids, mapping });
    } catch (error) {
      // The conflict may be with a change that has not reached this node. An empty change waits for it.
      await askMaster(this.parts, putMapping, { indexUuids, mapping: {} });
      throw error;
    }
  }

  #follow(state: ClusterState, previous: ClusterState | undefined): void {
    if (this.#closed) return;
    for (const [uuid, shards] of this.#indices) {
      if (state.routing.has(uuid)) continue;
      for (const shard of shards.values()) this.#close(shard, state.deletedIndices.includes(uuid));
      this.#indices.delete(uuid);
    }
    for (const index of state.indices.values()) {
      const isUnchanged =
        index === previous?.indices.get(index.name) &&
        state.routing.get(index.uuid) === previous.routing.get(index.uuid);
      if (!isUnchanged) this.#followIndex(index, state);
    }
    if (state.deletedIndices === previous?.deletedIndices) return;
    const handled = new Set(previous?.deletedIndices);
    for (const uuid of state.deletedIndices) if (!handled.has(uuid)) this.#deleteIndex(uuid);
  }

  #followIndex(index: IndexMetadata, state: ClusterState): void {
    const shards = this.#indices.get(index.uuid) ?? new Map<number, LocalShard>();
    state.routing.get(index.uuid)?.forEach((copies, number) => {
      const wanted = copies.find(
        (copy) => copy.state !== "unassigned" && copy.nodeId === this.parts.transport.localNodeId,
      );
      const current = shards.get(number);
      if (current && current.allocationId === wanted?.allocationId) return current.setIndex(index);
      if (current) this.#close(current, false);
      if (wanted?.allocationId) shards.set(number, this.#start(index, number, wanted.allocationId));
      else shards.delete(number);
    });
    if (shards.size > 0) this.#indices.set(index.uuid, shards);
    else this.#indices.delete(index.uuid);
  }

  #start(index: IndexMetadata, number: number, allocationId: string): LocalShard {
    const shardId = { indexUuid: index.uuid, shard: number };
    const shard = new LocalShard(shardId, allocationId, index, this.#leastUsedWorker(), this.parts.clock);
    this.#copies.set(shard.copyId, shard);
    const open = async (): Promise<void> => {
      await this.#settling.get(index.uuid);
      if (shard.state === "closed") return;
      await shard.open({
        directory: join(this.#directoryOf(index.uuid), String(number)),
        mayCreate: index.inSyncAllocationIds[number].length === 0,
        namePrefix: randomBytes(6).toString("hex"),
      });
      if (shard.state === "open")
        this.#report(shard, () => askMaster(this.parts, shardStarted, { shardId, allocationId }));
    };
    open().catch((error: unknown) => this.#fail(shard, TrawlError.from(error)));
    return shard;
  }

  #leastUsedWorker(): Channel {
    const counts = new Map(this.parts.writeWorkers.map((worker) => [worker, 0]));
    for (const { worker, state } of this.#copies.values())
      if (state !== "closed") counts.set(worker, counts.get(worker)! + 1);
    return [...counts].reduce((least, entry) => (entry[1] < least[1] ? entry : least))[0];
  }

  #fail(shard: LocalShard, error: TrawlError): void {
    this.parts.logger.error(describe(shard, error), "a shard failed");
    if (shard.state === "closed") return;
    this.#close(shard, false);
    const { shardId, allocationId } = shard;
    this.#report(shard, () => askMaster(this.parts, shardFailed, { shardId, allocationId, reason: error.message }));
  }

  /** Repeats a report until the master takes it, or the state has moved on from this copy. */
  #report(shard: LocalShard, send: () => Promise<unknown>): void {
    const { indexUuid, shard: number } = shard.shardId;
    if (this.#closed || this.#indices.get(indexUuid)?.get(number) !== shard) return;
    send().catch((error: unknown) => {
      this.parts.logger.warn(describe(shard, TrawlError.from(error)), "the master did not take a shard's report");
      this.parts.clock.after(REPORT_RETRY_MILLIS, () => this.#report(shard, send));
    });
  }

  #close(shard: LocalShard, discard: boolean): void {
    if (shard.state === "closed") return;
    const closing = shard.close(discard).finally(() => this.#copies.delete(shard.copyId));
    this.#addSettling(shard.shardId.indexUuid, closing);
  }

  #deleteIndex(uuid: string): void {
    const remove = (): Promise<void> =>
      this.#leastUsedWorker().call(writerActions.removeDirectory, this.#directoryOf(uuid));
    this.#addSettling(uuid, Promise.resolve(this.#settling.get(uuid)).then(remove));
  }

  #addSettling(uuid: string, work: Promise<void>): void {
    const logged = work.catch((error: unknown) => {
      this.parts.logger.error({ index_uuid: uuid, err: error }, "could not close or delete a shard");
    });
    const all = Promise.all([this.#settling.get(uuid), logged]).then(() => {
      if (this.#settling.get(uuid) === all) this.#settling.delete(uuid);
    });
    this.#settling.set(uuid, all);
  }

  #directoryOf(indexUuid: string): string {
    return join(this.parts.dataPath, "indices", indexUuid);
  }
}

function describe({ index, shardId }: LocalShard, error: TrawlError): object {
  return { index: index.name, shard: shardId.shard, err: error };
}
