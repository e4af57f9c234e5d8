import type { Channel } from "../base/channel.js";
import type { Clock } from "../base/clock.js";
import { isDamage, TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { Logger } from "../base/logger.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import type { Settings } from "../base/settings.js";
import type { WorkerPool } from "../base/worker-pool.js";
import {
  EMPTY_STATE,
  isMounted,
  type ClusterState,
  type ClusterView,
  type IndexMetadata,
  type ShardId,
} from "../cluster/cluster-state.js";
import { changedIndices } from "../cluster/index-lookup.js";
import { askMaster, putMapping, shardFailed, shardStarted } from "../cluster/master-actions.js";
import type { Throttle } from "../cluster/throttle.js";
import type { Transport } from "../transport/transport.js";
import { LocalShard, type ShardPlacement } from "./local-shard.js";
import { buffersOf, MergeWorkers } from "./merge-workers.js";
import { PrimaryRoom } from "./primary-room.js";
import type { ReaderLease } from "./reader-lease.js";
import { isOnlyCopy } from "./replication/group-plan.js";
import { recoveryPace } from "./replication/recovery-pace.js";
import { relayFor } from "./replication/relay.js";
import type { ToReplica } from "./replication/replica-actions.js";
import { ReplicaRoom } from "./replication/replica-room.js";
import { Replica } from "./replication/replica.js";
import { serveReplicas } from "./replication/serve-replicas.js";
import * as shardActions from "./shard-actions.js";
import { indexDirectory } from "./shard-directory.js";
import { notPrimary, shardNotOpen } from "./shard-errors.js";
import { rankPaths, workingPaths, type DataDisks } from "./shard-places.js";
import type { ShardSources } from "./shard-source.js";
import * as writerActions from "./writer-actions.js";

const STATE_WAIT_MILLIS = 1000;
const REPORT_RETRY_MILLIS = 1000;

export interface LocalShardsParts {
  readonly disks: DataDisks;
  readonly settings: Settings;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly memory: MemoryLedger;
  readonly newId: () => string;
  readonly cluster: ClusterView;
  readonly transport: Transport;
  readonly searchWorkers: WorkerPool;
  readonly writeWorkers: readonly Channel[];
  /** Called when a merge first needs the thread, and at most twice. */
  readonly startMergeWorker: () => Channel;
  readonly sources?: ShardSources;
}

/** This node's shard copies. It opens, closes and deletes them as the cluster state says, and serves their actions. */
export class LocalShards {
  readonly writeRoom: { readonly primary: PrimaryRoom; readonly replica: ReplicaRoom };
  /** By index UUID, then shard. A copy that has failed stays until the state no longer has it here. */
  readonly #indices = new Map<string, Map<number, LocalShard>>();
  /** By copy id, until they have finished closing. */
  readonly #copies = new Map<number, LocalShard>();
  /** By index UUID: the closing and deleting that anything new in its directory must wait for. */
  readonly #settling = new Map<string, Promise<unknown>>();
  readonly #merges: MergeWorkers;
  readonly #pace: Throttle;
  readonly #replicas = new WeakMap<LocalShard, Replica>();
  readonly #damaged = new WeakSet<LocalShard>();
  #closed = false;

  constructor(private readonly parts: LocalShardsParts) {
    this.writeRoom = { primary: new PrimaryRoom(parts.memory, parts.clock), replica: new ReplicaRoom(parts.memory) };
    this.#pace = recoveryPace(parts);
    this.#merges = new MergeWorkers(parts.startMergeWorker);
    for (const worker of parts.writeWorkers) this.#listenTo(worker);
    this.#serve(parts.transport);
    parts.cluster.onChange((state, previous) => this.#follow(state, previous));
    this.#follow(parts.cluster.state, undefined);
  }

  get running(): LocalShard[] {
    return [...this.#copies.values()].filter(({ state }) => state !== "closed");
  }

  /** A hold on the shard's current snapshot. */
  lease(shardId: ShardId): ReaderLease {
    return this.#readable(shardId).lease();
  }

  /** Throws unless the shard has a copy here that holds every acknowledged write. */
  openCopy(shardId: ShardId): LocalShard {
    return this.#readable(shardId);
  }

  /** A reader has met damage. The copy is rebuilt from another, but the last one goes on serving what it can. */
  failCopy(shardId: ShardId, error: TrawlError): void {
    const shard = this.#find(shardId);
    if (shard?.state !== "open") return;
    if (shard.hasStartedPeer) return this.#fail(shard, error);
    if (!this.#damaged.has(shard))
      this.parts.logger.error(describe(shard, error), "the last copy of a shard is damaged");
    this.#damaged.add(shard);
  }

  /** Fails the copies on disks that have failed, though nothing may have touched them since. */
  leaveFailedDisks(): void {
    for (const shard of this.running) {
      const failure = this.parts.disks.failures.get(shard.dataPath);
      if (failure === undefined) continue;
      this.#fail(shard, new TrawlError(503, "io_exception", `the disk of [${shard.dataPath}] has failed: ${failure}`));
    }
  }

  /** Flushes and closes every shard. The workers must still be running. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const shards of this.#indices.values()) for (const shard of shards.values()) this.#close(shard, false);
    await Promise.all(this.#settling.values());
  }

  #find({ indexUuid, shard }: ShardId): LocalShard | undefined {
    return this.#indices.get(indexUuid)?.get(shard);
  }

  #open(shardId: ShardId): LocalShard {
    const shard = this.#find(shardId);
    if (shard?.state !== "open") throw shardNotOpen(shardId);
    return shard;
  }

  #readable(shardId: ShardId): LocalShard {
    const shard = this.#find(shardId);
    if (!shard?.isReadable) throw shardNotOpen(shardId);
    return shard;
  }

  #replica({ shardId, allocationId }: ToReplica): Replica {
    const shard = this.#find(shardId);
    if (shard?.copy.allocationId !== allocationId) throw shardNotOpen(shardId);
    const replica = this.#replicas.get(shard) ?? new Replica(shard, this.parts, (error) => this.#fail(shard, error));
    this.#replicas.set(shard, replica);
    return replica;
  }

  #serve(transport: Transport): void {
    transport.handle(shardActions.reserveRoom, (request, signal) => this.writeRoom.primary.reserve(request, signal));
    transport.handle(shardActions.writeShard, (request) => this.#write(request));
    transport.handle(shardActions.getDocuments, (request) =>
      this.#readable(request.shardId)
        .get(request, this.parts.searchWorkers)
        .catch((error: unknown) => {
          if (isDamage(error)) this.failCopy(request.shardId, error);
          throw error;
        }),
    );
    transport.handle(shardActions.refreshShard, ({ shardId }) => this.#open(shardId).refresh());
    transport.handle(shardActions.flushShard, ({ shardId }) => this.#open(shardId).flush());
    transport.handle(shardActions.forceMergeShard, ({ shardId, ...options }) =>
      this.#open(shardId).forceMerge(options),
    );
    transport.handle(shardActions.shardStats, ({ shardId }) => this.#open(shardId).stats());
    transport.handle(shardActions.shardRecovery, ({ shardId }) => {
      const shard = this.#find(shardId);
      if (!shard) throw shardNotOpen(shardId);
      return structuredClone(shard.recovery);
    });
    transport.handle(shardActions.storedCopy, ({ shardId, stateVersion }) => this.#inspect(shardId, stateVersion));
    serveReplicas(transport, this.parts.cluster, this.writeRoom.replica, (address) => this.#replica(address));
  }

  /** Under an older state the copy might still be taking writes. */
  async #inspect(shardId: ShardId, stateVersion: number): Promise<shardActions.StoredCopy | undefined> {
    const isCurrent = await this.parts.cluster.waitFor(({ version }) => version >= stateVersion, STATE_WAIT_MILLIS);
    await this.#settling.get(shardId.indexUuid);
    if (!isCurrent || this.#find(shardId))
      throw new TrawlError(503, "illegal_state_exception", "the copy may be in use");
    const paths = workingPaths(this.parts.disks);
    try {
      const last = await this.#leastUsedWorker().call(writerActions.findLastOperation, { paths, shardId });
      return last && { last };
    } catch (error) {
      if (isDamage(error)) return { damage: error.message };
      throw error;
    }
  }

  async #write(request: shardActions.WriteShardRequest): Promise<shardActions.WriteShardResponse> {
    const { cluster } = this.parts;
    const writeOnceKnown = async (): Promise<shardActions.WriteShardResponse> => {
      await cluster.waitFor(({ version }) => version >= request.stateVersion, STATE_WAIT_MILLIS);
      const shard = this.#primaryFor(request);
      if (!shard) throw notPrimary(request.shardId);
      return shard.write(request);
    };
    return this.writeRoom.primary.during(request, () => this.#primaryFor(request)?.write(request) ?? writeOnceKnown());
  }

  #primaryFor({ shardId, primaryTerm, schemaVersion }: shardActions.WriteShardRequest): LocalShard | undefined {
    const shard = this.#find(shardId);
    if (shard?.state !== "open" || this.parts.cluster.state.masterNodeId === undefined) return undefined;
    const { copy, index } = shard;
    const isUpToDate = index.mappingVersion + index.settingsVersion >= schemaVersion;
    const isPrimary = copy.primary && copy.state === "started" && index.primaryTerms[shardId.shard] === primaryTerm;
    return isPrimary && isUpToDate && index.state === "open" ? shard : undefined;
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
    worker.handle(writerActions.compress, (job, transfer) => this.#merges.compress(job, transfer));
    worker.handle(writerActions.mergesAborted, () => this.#merges.dropAborted());
    worker.handle(writerActions.mergeFailed, ({ copyId, error }) => {
      this.parts.logger.warn(describe(this.#copies.get(copyId)!, TrawlError.fromData(error)), "a merge failed");
    });
    worker.handle(writerActions.writerFailed, ({ copyId, error }) => {
      this.#fail(this.#copies.get(copyId)!, TrawlError.fromData(error));
    });
    worker.handle(writerActions.foundDamage, ({ copyId, error }) => {
      this.failCopy(this.#copies.get(copyId)!.shardId, TrawlError.fromData(error));
    });
    relayFor(worker, this.parts, this.#pace);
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
    for (const index of changedIndices(previous ?? EMPTY_STATE, state)) {
      this.#followIndex(index, state);
      this.#deleteSuperseded(index, state, previous);
    }
    if (state.deletedIndices === previous?.deletedIndices) return;
    const handled = new Set(previous?.deletedIndices);
    for (const uuid of state.deletedIndices) if (!handled.has(uuid)) this.#deleteIndex(uuid);
  }

  #followIndex(index: IndexMetadata, state: ClusterState): void {
    const shards = this.#indices.get(index.uuid) ?? new Map<number, LocalShard>();
    state.routing.get(index.uuid)?.forEach((copies, number) => {
      const copy = copies.find(
        ({ state, nodeId }) => state !== "unassigned" && nodeId === this.parts.transport.localNodeId,
      );
      const placement = copy && { stateVersion: state.version, index, copies, copy };
      const current = shards.get(number);
      if (placement && current?.copy.allocationId === copy.allocationId) return current?.follow(placement);
      if (current) this.#close(current, false);
      if (placement) shards.set(number, this.#start(number, placement));
      else shards.delete(number);
    });
    if (shards.size > 0) this.#indices.set(index.uuid, shards);
    else this.#indices.delete(index.uuid);
  }

  /** A replica opens its data only when its primary says how much of it is good. */
  #start(number: number, placement: ShardPlacement): LocalShard {
    const { clock, memory, newId, settings, disks, cluster } = this.parts;
    const defaults: Settings = "index.codec" in settings ? { "index.codec": settings["index.codec"] } : {};
    const { uuid } = placement.index;
    const shardId = { indexUuid: uuid, shard: number };
    const paths = rankPaths(disks, this.running, cluster.state, settings);
    const vacated = this.#settling.get(uuid);
    const shard = new LocalShard(
      { shardId, paths, worker: this.#leastUsedWorker(), clock, memory, newId, defaults, vacated },
      placement,
    );
    const { plan } = shard;
    this.#copies.set(shard.copyId, shard);
    if (!plan) {
      shard.filled = this.#fill(shard)?.catch((error: unknown) => this.#fail(shard, TrawlError.from(error)));
      return shard;
    }
    const started = { shardId, allocationId: plan.allocationId };
    const open = (): Promise<number> =>
      shard.open({ mayCreate: shard.recovery.type === "EMPTY_STORE", isOnlyCopy: isOnlyCopy(plan) });
    (this.#fill(shard)?.then(open) ?? open()).then(
      () => this.#report(shard, () => askMaster(this.parts, shardStarted, started)),
      (error: unknown) => this.#fail(shard, TrawlError.from(error)),
    );
    return shard;
  }

  /** Nothing unless the copy starts from its index's recovery source. */
  #fill(shard: LocalShard): Promise<void> | undefined {
    const type = shard.index.recoverySource?.type;
    const fillsItself = shard.recovery.type === "PEER" && isMounted(shard.index);
    if (type === undefined || (type !== shard.recovery.type && !fillsItself)) return undefined;
    return shard.fill(async (signal) => {
      const source = this.parts.sources?.[type];
      if (!source) throw new TrawlError(500, "illegal_state_exception", `this node cannot recover from [${type}]`);
      await source({
        shard,
        signal,
        neighbour: (shardId) => this.openCopy(shardId),
        merge: (job) => this.#merges.run(job),
      });
    });
  }

  #leastUsedWorker(): Channel {
    const counts = new Map(this.parts.writeWorkers.map((worker) => [worker, 0]));
    for (const { worker, state } of this.#copies.values())
      if (state !== "closed") counts.set(worker, counts.get(worker)! + 1);
    return [...counts].reduce((least, entry) => (entry[1] < least[1] ? entry : least))[0];
  }

  #fail(shard: LocalShard, error: TrawlError): void {
    if (shard.state === "closed" && error.type === "no_shard_available_action_exception") return;
    this.parts.logger.error(describe(shard, error), "a shard failed");
    if (shard.state === "closed") return;
    const { shardId, directory, worker, state } = shard;
    this.#close(shard, false);
    if (state === "open" && isDamage(error)) {
      this.#afterSettling(shardId.indexUuid, () => worker.call(writerActions.markDamaged, directory));
    }
    const failed = { shardId, allocationId: shard.copy.allocationId!, reason: error.message };
    this.#report(shard, () => askMaster(this.parts, shardFailed, failed));
  }

  /** Repeats a report until the master takes it, or the state has moved on from this copy. */
  #report(shard: LocalShard, send: () => Promise<unknown>): void {
    if (this.#closed || this.#find(shard.shardId) !== shard) return;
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

  #deleteSuperseded(index: IndexMetadata, state: ClusterState, previous: ClusterState | undefined): void {
    const { localNodeId } = this.parts.transport;
    for (const shard of index.inSync.keys()) {
      const shardId = { indexUuid: index.uuid, shard };
      const own = this.#find(shardId);
      // A disk that was away may have come back with an older copy beside the one that runs.
      const isDone = (each: ClusterState): boolean =>
        own ? isComplete(each, shardId) : isSuperseded(each, index, shard, localNodeId);
      if (!isDone(state) || (previous && isDone(previous))) continue;
      const paths = workingPaths(this.parts.disks).filter((path) => path !== own?.dataPath);
      if (paths.length === 0) continue;
      this.#afterSettling(index.uuid, () =>
        this.#leastUsedWorker().call(writerActions.removeShard, { paths, shardId }),
      );
    }
  }

  #deleteIndex(uuid: string): void {
    const directories = workingPaths(this.parts.disks).map((path) => indexDirectory(path, uuid));
    this.#afterSettling(uuid, () => this.#leastUsedWorker().call(writerActions.removeDirectories, directories));
  }

  #afterSettling(uuid: string, work: () => Promise<void>): void {
    this.#addSettling(uuid, Promise.resolve(this.#settling.get(uuid)).then(work));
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
}

function isComplete({ routing }: ClusterState, { indexUuid, shard }: ShardId): boolean {
  return routing.get(indexUuid)?.[shard].every(({ state }) => state === "started") ?? false;
}

/** Whether the state says that nobody will ever need this node's data of the shard. */
function isSuperseded(state: ClusterState, { name, uuid }: IndexMetadata, shard: number, nodeId: string): boolean {
  const copies = state.routing.get(uuid)?.[shard];
  if (!copies?.every((copy) => copy.state === "started" && copy.nodeId !== nodeId)) return false;
  return state.indices.get(name)!.inSync[shard].every((entry) => entry.nodeId !== nodeId);
}

function describe({ index, shardId }: LocalShard, error: TrawlError): object {
  return { index: index.name, shard: shardId.shard, err: error };
}
