import { diskFull, isDamage, isDiskFull, TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { KIB, MIB } from "../base/units.js";
import { Alarm } from "./alarm.js";
import type { BufferHolder } from "./buffer-budget.js";
import type { CompiledIndex } from "./compiled-index.js";
import { DiskRoom } from "./disk-room.js";
import { detached } from "./find-document.js";
import { Fuse } from "./fuse.js";
import { MergeScheduler } from "./merge/merge-scheduler.js";
import type {
  ForceMergeOptions,
  RefreshPolicy,
  RequestId,
  RunningBatch,
  WriteRequest,
  WriteRequests,
  WriteResult,
} from "./operation.js";
import { Primary } from "./primary.js";
import { Refresher } from "./refresher.js";
import type { StoredDocument } from "./segment/segment.js";
import type { ShardContents } from "./shard-contents.js";
import { ShardStorage, type PeerProgress, type StorageOptions } from "./shard-storage.js";
import { withTerm } from "./terms.js";
import { WriteQueue } from "./write-queue.js";
import type { WriterHost } from "./writer-host.js";
import type { WriterStats } from "./writer-stats.js";

/** After this long without writes, a shard is flushed and tidied. */
export const IDLE_MILLIS = 5 * 60_000;
/** Under load, segments that only the last commit needs may take this much before a flush lets them go. */
const MAX_OBSOLETE_BYTES = 256 * MIB;
const MERGE_MEMORY_SHARE = 0.3;
const MAX_EARLY_REFRESH_MILLIS = 1000;
const LEAST_PRUNE_MILLIS = 1000;
const ROOM_RETRY_MILLIS = 1000;
const BUDGET_CHECK_BYTES = MIB;
const LEAST_UPDATE_BYTES = BUDGET_CHECK_BYTES / 256;
const MAX_REQUESTS_TO_SYNC_INLINE = 16;
const MAX_BYTES_TO_SYNC_INLINE = 16 * KIB;

export interface WriterOptions extends StorageOptions {
  readonly shard: number;
}

/** What a write needs on a shard that can have other copies. */
export interface Replication {
  readonly id: RequestId | undefined;
  /** Called once the batch is in the log, before it is synced. The write waits for what this returns. */
  replicate(): Promise<void> | undefined;
}

export interface WriteOutcome {
  readonly results: WriteResult[];
  readonly forcedRefresh: boolean;
}

/**
 * The only writer of one copy, which is a replica until it is told to lead. An error from storage stops it, as what is in
 * memory may then differ from the disk; but a refresh, flush or merge that finds no room only makes it refuse writes.
 */
export class ShardWriter implements BufferHolder {
  /** For others to read only. */
  readonly storage: ShardStorage;
  readonly #contents: ShardContents;
  readonly #primary: Primary;
  readonly #queue: WriteQueue;
  readonly #refresher: Refresher;
  readonly #merges: MergeScheduler;
  readonly #alarms: Record<"refresh" | "sync" | "idle" | "prune" | "room", Alarm>;
  readonly #room: DiskRoom;
  readonly #flushes = { total: 0, periodic: 0, total_time_in_millis: 0 };
  #indexingMillis = 0;
  #lastWriteAt: number;
  readonly #fuse = new Fuse((reason, cause) => this.#stop(reason, cause));
  #mergesEnded: Promise<void> | undefined;

  /** Recovers the shard and publishes its first snapshot. */
  constructor(
    private readonly host: WriterHost,
    options: WriterOptions,
    index: CompiledIndex,
  ) {
    const { disk, clock, budget } = host;
    this.#lastWriteAt = clock.elapsed();
    this.storage = new ShardStorage(disk, clock, options, index, budget);
    this.#room = new DiskRoom(disk, clock, options.directory);
    this.#contents = this.storage.contents;
    this.#primary = new Primary(this.storage, options.shard, budget.memory, host);
    this.#queue = new WriteQueue(clock, {
      index: () => this.#index,
      execute: (batch) => this.#fuse.guard(() => this.#execute(batch)),
      addFields: (addition) => host.addFields(addition),
      isThrottled: () => this.#merges.isBehind,
      refusal: (requests) => this.#fuse.guard(() => this.#refusal(requests)),
    });
    this.#refresher = new Refresher(clock, this.#contents, (snapshot) => host.publish(snapshot));
    this.#merges = new MergeScheduler(disk, clock, this.#contents.store, {
      memoryBytes: MERGE_MEMORY_SHARE * budget.memory.capacityBytes,
      settings: () => this.#index.settings,
      merge: (job) => (this.storage.needsRoom ? Promise.reject(diskFull(job.path)) : host.merge(job)),
      mergeEnded: (error) => this.#mergeEnded(error),
      fail: (error) => this.#fuse.fail(error),
    });
    this.#alarms = {
      refresh: new Alarm(clock, () => this.#fuse.unattended(() => this.refresh())),
      sync: new Alarm(clock, () => void this.storage.translog.sync().catch((error: unknown) => this.#fuse.fail(error))),
      idle: new Alarm(clock, () => this.#fuse.unattended(() => this.#checkIdle())),
      prune: new Alarm(clock, () => this.#pruneTombstones()),
      room: new Alarm(clock, () => this.#fuse.unattended(() => this.#checkRoom())),
    };
    this.refresh();
    this.#schedulePruning();
    if (this.#merges.needsTidying || this.storage.history.logs.length > 0) this.#alarms.idle.set(IDLE_MILLIS);
  }

  get maxSeqNo(): number {
    return this.#contents.maxSeqNo;
  }

  /** Nothing on a replica. */
  get primaryTerm(): number | undefined {
    return this.#primary.term;
  }

  get isStopped(): boolean {
    return this.#fuse.reason !== undefined;
  }

  get #index(): CompiledIndex {
    return this.storage.index;
  }

  get bufferBytes(): number {
    return this.#contents.bufferBytes;
  }

  get versionMapBytes(): number {
    return this.#contents.versionMapBytes;
  }

  get tombstoneBytes(): number {
    return this.#contents.tombstones.sizeBytes;
  }

  forgetOldestTombstones(): void {
    this.#contents.tombstones.forgetOldest();
  }

  /** Takes up a new mapping or new settings. */
  define(index: CompiledIndex): void {
    this.#fuse.unattended(() => {
      if (index.settings.refreshMillis !== this.#index.settings.refreshMillis) this.#alarms.refresh.clear();
      this.storage.index = index;
      this.#contents.tombstones.keepMillis = index.settings.tombstoneMillis;
      this.#scheduleRefresh();
    });
  }

  lead(term: number): void {
    this.#primary.term = term;
    this.storage.terms = withTerm(this.storage.terms, term, this.maxSeqNo + 1);
  }

  /** Becomes a replica. The batches that wait fail with `reason`. */
  follow(reason: TrawlError): void {
    this.#primary.term = undefined;
    this.#queue.clear(reason);
    this.setPeers({ checkpoint: -1, wantedFrom: this.storage.history.wantedFrom });
  }

  setPeers(peers: PeerProgress): void {
    this.#fuse.unattended(() => this.storage.setPeers(peers));
  }

  /** On a primary. Settles once the batch is durable. `isAlone` says that nothing else waits for this thread. */
  async write(
    requests: WriteRequests,
    refresh: RefreshPolicy,
    isAlone = false,
    replication?: Replication,
  ): Promise<WriteOutcome> {
    this.#fuse.check();
    const results = await this.#queue.add(requests, replication?.id, isAlone);
    const [, , forcedRefresh] = await Promise.all([
      replication?.replicate(),
      this.#makeDurable(isAlone && results.length <= MAX_REQUESTS_TO_SYNC_INLINE),
      refresh !== "false" && this.show(refresh, this.maxSeqNo),
    ]);
    return { results, forcedRefresh };
  }

  /** On a replica: takes the primary's next records, and settles once all that it holds is durable. */
  async append(records: Uint8Array, isAlone = false): Promise<void> {
    this.#fuse.guard(() => {
      if (this.storage.isSealed) this.storage.flush();
      if (records.length === 0) return;
      this.#lastWriteAt = this.host.clock.elapsed();
      this.storage.append(records);
      this.#chargeBuffer();
      this.#written();
    });
    await this.#makeDurable(isAlone && records.length <= MAX_BYTES_TO_SYNC_INLINE);
  }

  /** Settles once searches see that operation, and tells whether it had to refresh. */
  async show(policy: RefreshPolicy, seqNo: number): Promise<boolean> {
    if (policy === "wait_for" && this.#refresher.shows(seqNo)) return false;
    const mayWait = !this.isStopped && this.#refresher.stats.listeners < this.#index.settings.maxRefreshListeners;
    const mustRefresh = policy === "true" || !mayWait;
    if (mustRefresh) this.refresh();
    else await this.#refresher.nextRefresh();
    return mustRefresh;
  }

  /** The latest version of a document, refreshed or not. */
  get(id: string): StoredDocument | undefined {
    this.#fuse.check();
    const live = this.#contents.find(id);
    return live && detached(this.#contents.read(live));
  }

  refresh(): void {
    this.#fuse.guard(() => {
      this.#alarms.refresh.clear();
      this.#refresher.refresh(this.#index.settings.segment);
      this.#segmentsWritten();
    });
  }

  /** Commits everything and starts an empty translog. It does not change what searches see. */
  flush(): void {
    if (!this.tryFlush()) throw diskFull(this.storage.directory);
  }

  /** The same, but it only tells whether the disk had room. */
  tryFlush(): boolean {
    return this.#fuse.guard(() => {
      if (!this.storage.hasUncommittedChanges) return true;
      const startedAt = this.host.clock.elapsed();
      const isFlushed = this.#commit();
      if (isFlushed) this.#flushes.total++;
      this.#flushes.total_time_in_millis += Math.round(this.host.clock.elapsed() - startedAt);
      this.#segmentsWritten();
      return isFlushed;
    });
  }

  /** For when a cursor could not read the log. Other copies are then sent files in its place. */
  disownHistory(): void {
    this.#fuse.unattended(() => this.tryFlush());
    this.storage.history.readableFrom = this.maxSeqNo + 1;
  }

  spill(): void {
    this.#fuse.unattended(() => {
      // A refresh that is about to come would otherwise follow each full segment with a small one.
      const { refreshMillis } = this.#index.settings;
      if (this.#alarms.refresh.isSet && refreshMillis <= MAX_EARLY_REFRESH_MILLIS) return this.refresh();
      this.#contents.writeBuffer(this.#index.settings.segment);
      this.#segmentsWritten();
    });
  }

  async forceMerge(options: ForceMergeOptions): Promise<void> {
    this.refresh();
    const merged = this.#merges.force(options);
    this.#fuse.unattended(() => this.#merges.consider());
    await merged;
    if (options.flush ?? true) this.flush();
    this.refresh();
  }

  /** Nobody reads these published segments any longer. */
  release(paths: readonly string[]): void {
    this.#fuse.unattended(() => this.#contents.store.release(paths));
  }

  stats(): WriterStats {
    this.#fuse.check();
    return {
      ...this.storage.stats(this.host.clock.elapsed() - this.#lastWriteAt),
      indexing: {
        ...this.#contents.counts,
        ...this.#primary.counts,
        ...this.#queue.throttleStats,
        index_time_in_millis: Math.round(this.#indexingMillis),
      },
      refresh: this.#refresher.stats,
      flush: { ...this.#flushes },
      merges: { ...this.#merges.stats },
    };
  }

  /** Nobody may be reading its snapshots. With `discard` it is not flushed: it is about to be deleted or rolled back. */
  async close(discard = false): Promise<void> {
    if (!discard) {
      this.#fuse.unattended(() => {
        this.#contents.store.release();
        if (this.storage.hasUncommittedChanges) this.#commit();
      });
    }
    this.#fuse.blow(new TrawlError(503, "already_closed_exception", "the shard is closed"), discard);
    await this.#mergesEnded;
  }

  #commit(): boolean {
    try {
      this.storage.flush();
      return true;
    } catch (error) {
      if (isDiskFull(error)) return false;
      throw error;
    }
  }

  /** A batch needs room in the log and again in a segment. An empty one, which drains a primary, needs none. */
  #refusal(requests: readonly WriteRequest[]): TrawlError | undefined {
    if (requests.length === 0) return undefined;
    const bytes = requests.reduce((sum, { body }) => sum + body.length, 0);
    if (this.#room.has(2 * bytes) && (!this.storage.needsRoom || this.tryFlush())) return undefined;
    const reason = `index [${this.#index.schema.name}] blocked by: [TOO_MANY_REQUESTS/12/the disk is full];`;
    return new TrawlError(429, "cluster_block_exception", reason);
  }

  #checkRoom(): void {
    if (this.storage.needsRoom && this.#room.has(0)) this.tryFlush();
    if (this.storage.needsRoom) this.#alarms.room.set(ROOM_RETRY_MILLIS);
  }

  #execute(batch: RunningBatch): JsonObject | undefined {
    const { requests, results } = batch;
    const now = (this.#lastWriteAt = this.host.clock.elapsed());
    let addition: JsonObject | undefined;
    this.#primary.recall(batch);
    // The budget is checked between slices, so that one huge bulk cannot overrun it.
    while (!addition && results.length < requests.length) {
      for (let bytes = 0; bytes < BUDGET_CHECK_BYTES && !addition && results.length < requests.length;) {
        const { kind, body } = requests[results.length];
        const loggedBytes = this.storage.translog.sizeBytes;
        addition = this.#primary.executeNext(batch, now);
        // A small update may write a large document.
        bytes += kind === "update" ? LEAST_UPDATE_BYTES + this.storage.translog.sizeBytes - loggedBytes : body.length;
      }
      this.storage.translog.endBatch();
      this.#chargeBuffer();
    }
    this.#written();
    return addition;
  }

  #chargeBuffer(): void {
    this.#merges.isTidying = false;
    const { budget, compress } = this.host;
    if (compress && budget.isAmple) this.#contents.compressEarly(this.#index.settings.segment, compress);
    budget.update(this);
    budget.enforce();
    this.#fuse.check();
  }

  #written(): void {
    this.#indexingMillis += this.host.clock.elapsed() - this.#lastWriteAt;
    if (this.storage.translog.sizeBytes > this.#index.settings.flushThresholdBytes) {
      if (this.tryFlush()) this.#flushes.periodic++;
    }
    const { asyncSyncMillis } = this.#index.settings;
    if (asyncSyncMillis !== undefined) this.#alarms.sync.set(asyncSyncMillis);
    this.#alarms.idle.set(IDLE_MILLIS);
    this.#scheduleRefresh();
    this.#schedulePruning();
  }

  /** A batch that wrote nothing waits too: its conflicts and no-ops vouch for the writes before it. */
  async #makeDurable(inline: boolean): Promise<void> {
    const { translog } = this.storage;
    try {
      if (this.#index.settings.asyncSyncMillis === undefined) {
        if (inline && !this.isStopped) translog.syncIfIdle();
        await translog.sync();
      }
    } catch (error) {
      throw this.#fuse.fail(error);
    }
    if (this.#fuse.isFailure) this.#fuse.check();
  }

  #scheduleRefresh(): void {
    const { refreshMillis } = this.#index.settings;
    if (refreshMillis > 0 && this.#refresher.hasHiddenWrites) this.#alarms.refresh.set(refreshMillis);
  }

  #schedulePruning(): void {
    if (this.tombstoneBytes === 0) return;
    this.#alarms.prune.set(Math.max(LEAST_PRUNE_MILLIS, this.#index.settings.tombstoneMillis / 4));
  }

  #pruneTombstones(): void {
    this.#contents.tombstones.prune(this.host.clock.elapsed());
    this.host.budget.update(this);
    this.#schedulePruning();
  }

  #segmentsWritten(): void {
    if (this.storage.needsRoom) this.#alarms.room.set(ROOM_RETRY_MILLIS);
    this.host.budget.update(this);
    this.#merges.consider();
    this.#queue.wake();
  }

  #mergeEnded(error: TrawlError | undefined): void {
    if (isDamage(error)) this.host.foundDamage(error);
    else if (error) this.host.mergeFailed(error);
    else this.#refresher.segmentsChanged();
    const { obsoleteBytes } = this.#contents.store;
    if (this.storage.translog.operationCount === 0 || obsoleteBytes > MAX_OBSOLETE_BYTES) this.tryFlush();
    this.#segmentsWritten();
  }

  #checkIdle(): void {
    const now = this.host.clock.elapsed();
    const remaining = this.#lastWriteAt + IDLE_MILLIS - now;
    if (remaining > 0) return this.#alarms.idle.set(remaining);
    this.#merges.isTidying = true;
    this.#contents.idFilter.clear();
    this.tryFlush();
    this.#merges.consider();
    this.storage.trim();
    if (this.storage.history.logs.length > 0) this.#alarms.idle.set(IDLE_MILLIS);
  }

  #stop(reason: TrawlError, cause: TrawlError | undefined): void {
    this.#mergesEnded = this.#merges.close(reason);
    for (const alarm of Object.values(this.#alarms)) alarm.clear();
    this.#queue.clear(reason);
    this.#refresher.close(reason);
    this.storage.close();
    this.#contents.tombstones.clear();
    this.host.budget.update(this);
    if (cause) this.host.failed(cause);
  }
}
