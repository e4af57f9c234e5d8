import type { Action } from "../base/action.js";
import { largeBuffers, type Channel } from "../base/channel.js";
import type { Clock } from "../base/clock.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import type { Settings } from "../base/settings.js";
import { RECOVERIES } from "../base/timings.js";
import type { WorkerPool } from "../base/worker-pool.js";
import type { IndexMetadata, ShardCopy, ShardId } from "../cluster/cluster-state.js";
import type { IndexSchema } from "../engine/compiled-index.js";
import type { ForceMergeOptions } from "../engine/operation.js";
import type { StoredDocument } from "../engine/segment/segment.js";
import type { ShardSnapshot } from "../engine/shard-snapshot.js";
import type { StorageOptions } from "../engine/shard-storage.js";
import { getVisible } from "./reader-actions.js";
import type { ReaderLease } from "./reader-lease.js";
import { planGroup, type GroupPlan } from "./replication/group-plan.js";
import type { Append, Appended } from "./replication/replica-actions.js";
import type {
  GetDocumentsRequest,
  GetStats,
  RecoveryProgress,
  ShardStats,
  WriteShardRequest,
  WriteShardResponse,
} from "./shard-actions.js";
import { shardDirectory, stampOf } from "./shard-directory.js";
import { shardNotOpen } from "./shard-errors.js";
import { hasSameSchema, schemaOf, ShardReaders } from "./shard-readers.js";
import * as actions from "./writer-actions.js";

let lastCopyId = 0;

/** What one cluster state says of a shard. */
export interface ShardPlacement {
  readonly stateVersion: number;
  readonly index: IndexMetadata;
  readonly copies: readonly ShardCopy[];
  /** This node's. */
  readonly copy: ShardCopy;
}

export interface LocalShardParts {
  readonly shardId: ShardId;
  /** The data paths that work, the best for a new copy first. */
  readonly paths: readonly string[];
  readonly worker: Channel;
  readonly clock: Clock;
  readonly memory: MemoryLedger;
  readonly newId: () => string;
  /** The node's own defaults for index settings. */
  readonly defaults: Settings;
  /** Settles once earlier copies have let go of the directory. */
  readonly vacated: Promise<unknown> | undefined;
}

/**
 * One copy of a shard for as long as it is assigned here, as the main thread sees it. Its writer lives on `worker`, and
 * is opened anew for a rollback.
 */
export class LocalShard {
  readonly copyId = ++lastCopyId;
  readonly shardId: ShardId;
  /** Until `locate` has settled, only where it is expected to be. */
  dataPath: string;
  readonly worker: Channel;
  readonly recovery: RecoveryProgress;
  state: "opening" | "open" | "closed" = "opening";
  /** Settles when a replica of a mounted index has filled itself, which spares it its primary's files. */
  filled: Promise<void> | undefined;
  #readers: ShardReaders | undefined;
  #located: Promise<string> | undefined;
  /** Settles once no thread has the directory's files open. */
  #isShut: Promise<unknown> | undefined;
  readonly #gets: GetStats = { total: 0, time_in_millis: 0, exists_total: 0, missing_total: 0, current: 0 };
  /** No acknowledged write has a higher one. */
  #acknowledgedSeqNo = -1;
  #filling: AbortController | undefined;

  constructor(
    private readonly parts: LocalShardParts,
    private placement: ShardPlacement,
  ) {
    const { primary, forced } = placement.copy;
    const isNew = forced ? forced === "empty" : placement.index.inSync[parts.shardId.shard].length === 0;
    const source = forced ? undefined : placement.index.recoverySource;
    this.shardId = parts.shardId;
    this.dataPath = parts.paths.at(0) ?? "";
    this.worker = parts.worker;
    this.#isShut = parts.vacated;
    this.recovery = {
      type: primary ? (isNew ? (source?.type ?? "EMPTY_STORE") : "EXISTING_STORE") : "PEER",
      stage: "INIT",
      primary,
      sourceNodeId: primary ? undefined : placement.copies[0].nodeId,
      startedAt: parts.clock.now(),
      stoppedAt: undefined,
      files: { total: 0, reused: 0, recovered: 0 },
      bytes: { total: 0, reused: 0, recovered: 0 },
      operations: { totalOnStart: 0, total: 0, recovered: 0, millis: 0 },
    };
  }

  get index(): IndexMetadata {
    return this.placement.index;
  }

  get copy(): ShardCopy {
    return this.placement.copy;
  }

  get directory(): string {
    return shardDirectory(this.dataPath, this.shardId);
  }

  get sizeBytes(): number {
    return this.#readers?.snapshot?.segments.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0) ?? 0;
  }

  get hasStartedPeer(): boolean {
    return this.placement.copies.some((copy) => copy !== this.copy && copy.state === "started");
  }

  /** A recovering replica serves reads once it has every acknowledged write, as others may hear first that it has started. */
  get isReadable(): boolean {
    const { stage } = this.recovery;
    return this.state === "open" && (stage === "FINALIZE" || stage === "DONE");
  }

  /** Nothing for a replica. */
  get plan(): GroupPlan | undefined {
    const { index, copies, copy, stateVersion } = this.placement;
    return copy.primary ? planGroup(index, this.shardId.shard, copies, stateVersion) : undefined;
  }

  /** Has a source put a commit into the directory, before the writer first opens. */
  async fill(source: (signal: AbortSignal) => Promise<void>): Promise<void> {
    await this.shut(true);
    await this.locate();
    if (this.#isClosed()) throw shardNotOpen(this.shardId);
    this.#filling = new AbortController();
    this.recovery.stage = "INDEX";
    await source(this.#filling.signal).catch((error: unknown) => {
      throw this.#isClosed() ? shardNotOpen(this.shardId) : error;
    });
  }

  /** Finds the copy's directory, or chooses a disk for it. */
  locate(): Promise<string> {
    return (this.#located ??= this.#claim());
  }

  /** Opens the writer, in place of any that is open, and returns its last sequence number. */
  async open(storage: Omit<StorageOptions, "directory" | "namePrefix">): Promise<number> {
    const { copyId, shardId, worker } = this;
    await this.shut(true);
    const directory = await this.locate();
    if (this.copy.forced === "empty" && !this.#isClosed()) await worker.call(actions.removeDirectories, [directory]);
    if (this.#isClosed()) throw shardNotOpen(shardId);
    this.#readers = new ShardReaders(this.parts.memory, copyId, shardId, (paths) =>
      worker.notify(actions.releaseSegments, { copyId, paths }),
    );
    const startedAt = this.parts.clock.elapsed();
    const { maxSeqNo, replayedCount: total } = await this.call(actions.openWriter, {
      shardId,
      allocationId: this.copy.allocationId!,
      options: { ...storage, directory, namePrefix: this.parts.newId() },
      schema: this.#schema,
    });
    if (this.#isClosed()) throw shardNotOpen(shardId);
    this.state = "open";
    this.#acknowledgedSeqNo = -1;
    if (this.recovery.primary && (this.recovery.stage === "INIT" || this.recovery.stage === "INDEX")) {
      this.recovery.stage = "FINALIZE";
      const millis = Math.round(this.parts.clock.elapsed() - startedAt);
      this.recovery.operations = { totalOnStart: total, total, recovered: total, millis };
    }
    worker.notify(actions.setPlan, { copyId, plan: this.plan });
    return maxSeqNo;
  }

  /** A new mapping or new settings reach the writer and new searches at once, without a refresh. */
  follow(placement: ShardPlacement): void {
    const { copyId, recovery, placement: previous } = this;
    const { index, copies, copy } = (this.placement = placement);
    const { shard } = this.shardId;
    if (copy.state === "started" && recovery.stage !== "DONE") {
      recovery.stage = "DONE";
      recovery.stoppedAt = this.parts.clock.now();
      RECOVERIES.record(recovery.type, recovery.stoppedAt - recovery.startedAt);
    }
    if (!hasSameSchema(index, previous.index)) {
      this.worker.notify(actions.defineSchema, { copyId, schema: this.#schema });
      if (this.#readers?.snapshot) this.publish(this.#readers.snapshot);
    }
    const isSameGroup = copies === previous.copies && index.inSync[shard] === previous.index.inSync[shard];
    if (this.state === "open" && !isSameGroup) this.worker.notify(actions.setPlan, { copyId, plan: this.plan });
  }

  publish(snapshot: ShardSnapshot): void {
    this.#readers?.advance(snapshot, this.index);
  }

  lease(): ReaderLease {
    if (!this.#readers) throw shardNotOpen(this.shardId);
    return this.#readers.lease();
  }

  call<Fields, Response>(
    action: Action<actions.ForCopy<Fields>, Response>,
    fields: NoInfer<Fields>,
  ): Promise<Response> {
    return this.worker.call(action, { copyId: this.copyId, ...fields });
  }

  async write({ batch: sent, refresh, id }: WriteShardRequest): Promise<WriteShardResponse> {
    const batch = id ? new Uint8Array(sent) : sent;
    const request = { copyId: this.copyId, batch, refresh, id, isAlone: this.worker.load === 0 };
    const response = await this.worker.call(actions.write, request, [batch.buffer as ArrayBuffer]);
    this.#acknowledgedSeqNo = Math.max(this.#acknowledgedSeqNo, response.maxSeqNo);
    return response;
  }

  async append(request: Append, refresh: boolean): Promise<Appended> {
    const message = { copyId: this.copyId, request, refresh, isAlone: this.worker.load === 0 };
    const appended = await this.worker.call(actions.append, message, largeBuffers([request.records]));
    this.#acknowledgedSeqNo = Math.max(this.#acknowledgedSeqNo, appended.maxSeqNo);
    return appended;
  }

  async get(request: GetDocumentsRequest, searchWorkers: WorkerPool): Promise<(StoredDocument | undefined)[]> {
    const gets = this.#gets;
    const startedAt = this.parts.clock.elapsed();
    gets.current++;
    try {
      if (request.refresh) await this.refresh();
      const documents = await this.#find(request, searchWorkers);
      gets.total += documents.length;
      for (const document of documents) gets[document ? "exists_total" : "missing_total"]++;
      return documents;
    } finally {
      gets.current--;
      gets.time_in_millis += this.parts.clock.elapsed() - startedAt;
    }
  }

  refresh(): Promise<void> {
    return this.worker.call(actions.refresh, { copyId: this.copyId });
  }

  flush(): Promise<void> {
    return this.worker.call(actions.flush, { copyId: this.copyId });
  }

  forceMerge(options: ForceMergeOptions): Promise<void> {
    return this.worker.call(actions.forceMerge, { copyId: this.copyId, options });
  }

  async stats(): Promise<ShardStats> {
    const stats = await this.worker.call(actions.stats, { copyId: this.copyId });
    return { ...stats, get: { ...this.#gets, time_in_millis: Math.round(this.#gets.time_in_millis) } };
  }

  /** Closes the writer, or ends a copying of files, and settles once no thread has the shard's files open. */
  async shut(discard: boolean): Promise<void> {
    const readers = this.#readers;
    this.#readers = undefined;
    if (this.state === "open") this.state = "opening";
    const closeWriter = (): Promise<void> => this.call(actions.closeWriter, { discard });
    await (this.#isShut = Promise.allSettled([this.#isShut, readers?.close()]).then(closeWriter));
  }

  close(discard: boolean): Promise<void> {
    this.state = "closed";
    this.#filling?.abort();
    return this.shut(discard);
  }

  get #schema(): IndexSchema {
    const schema = schemaOf(this.index);
    return { ...schema, settings: { ...this.parts.defaults, ...schema.settings } };
  }

  async #claim(): Promise<string> {
    const { shardId, paths, vacated } = this.parts;
    await vacated;
    if (this.#isClosed()) throw shardNotOpen(shardId);
    const { allocationId } = this.copy;
    const entry = this.index.inSync[shardId.shard].find((each) => each.allocationId === allocationId);
    const claim = { paths, shardId, stamp: entry ? stampOf(entry) : allocationId!, isInSync: entry !== undefined };
    this.dataPath = await this.worker.call(actions.claimPath, claim);
    return this.directory;
  }

  #isClosed(): boolean {
    return this.state === "closed";
  }

  /** The writer may be in the middle of a bulk, so it is asked only if it has something that the snapshot lacks. */
  async #find({ ids, realtime }: GetDocumentsRequest, workers: WorkerPool): Promise<(StoredDocument | undefined)[]> {
    if (realtime && this.#acknowledgedSeqNo > (this.#readers?.snapshot?.maxSeqNo ?? -1)) {
      return this.worker.call(actions.getLatest, { copyId: this.copyId, ids });
    }
    const lease = this.lease();
    try {
      return await workers.run((worker) => worker.call(getVisible, { readerId: lease.openOn(worker), ids }));
    } finally {
      lease.release();
    }
  }
}
