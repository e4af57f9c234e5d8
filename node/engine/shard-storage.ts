import type { Clock } from "../base/clock.js";
import type { Disk } from "../base/disk.js";
import { corruption, isDiskFull } from "../base/errors.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { MIB } from "../base/units.js";
import { ParsedDocument } from "../mapping/parsed-document.js";
import { pointOf, writeCommit, type ClosedLog, type Commit, type CommitPoint } from "./commit.js";
import { CompiledIndex, type IndexSchema } from "./compiled-index.js";
import type { Operation, RequestId } from "./operation.js";
import { OverflowDisk } from "./overflow-disk.js";
import { agreedPoint, recoverCommit, replayLog } from "./recovery.js";
import { RequestTable } from "./request-table.js";
import { SegmentStore } from "./segment-store.js";
import { ShardContents } from "./shard-contents.js";
import { withTerm, type Terms } from "./terms.js";
import { Tombstones } from "./tombstones.js";
import type { LogCursor } from "./translog/log-cursor.js";
import { LogHistory } from "./translog/log-history.js";
import { sealedLog, type Translog } from "./translog/sealed-log.js";
import { splitRecords } from "./translog/translog-format.js";
import { RecordDecoder, type LoggedBatch } from "./translog/translog-reader.js";
import { TranslogWriter } from "./translog/translog-writer.js";
import type { WriterStats } from "./writer-stats.js";

export interface StorageOptions {
  readonly directory: string;
  /** Whether an empty shard may be made if there is none. */
  readonly mayCreate: boolean;
  /** Starts the names of new files. It must differ each time a shard opens, on any node. */
  readonly namePrefix: string;
  /** No other copy exists or is expected back, so nothing is kept for a rollback or for others. */
  readonly isOnlyCopy: boolean;
  /** For a replica, its primary's terms. Operations that the primary lacks are rolled back. */
  readonly agreeWith?: Terms;
}

/** What a copy knows of the others. Both are Infinity if there are none. */
export interface PeerProgress {
  /** Every other in-sync copy has synced the operations up to this one. */
  readonly checkpoint: number;
  /** The first operation that some copy, present or absent, may ask for. */
  readonly wantedFrom: number;
}

const FROM_PRIMARY = "the primary's records";
const parsed = new ParsedDocument();

/** One shard's directory: a commit and the log after it, and what a rollback or another copy needs from before. */
export class ShardStorage {
  readonly directory: string;
  readonly contents: ShardContents;
  readonly requests: RequestTable;
  readonly history: LogHistory;
  /** How many operations opening has replayed. */
  readonly replayedCount: number;
  terms: Terms;
  translog: Translog;
  readonly #overflow: OverflowDisk;
  /** As it is on disk. */
  #commit: Commit | undefined;
  #flushedAt = 0;
  #globalCheckpoint: number;
  #peerCheckpoint: number;
  readonly #fromPrimary = new RecordDecoder(FROM_PRIMARY);
  #loggedIndex: CompiledIndex | undefined;

  /**
   * Recovers what the directory holds and commits it, so that no log is ever appended to after a crash. A rollback takes
   * effect with that commit, in one step. If the disk has no room for the commit, a primary opens for reads alone.
   */
  constructor(
    private readonly disk: Disk,
    private readonly clock: Clock,
    { directory, mayCreate, namePrefix, isOnlyCopy, agreeWith }: StorageOptions,
    /** Today's mapping and settings. */
    public index: CompiledIndex,
    { limitBytes, memory }: { readonly limitBytes: number; readonly memory: MemoryLedger },
  ) {
    const commit = (this.#commit = recoverCommit(disk, directory, mayCreate));
    const start = commit && agreeWith ? agreedPoint(disk, directory, commit, agreeWith) : commit;
    const overflow = (this.#overflow = new OverflowDisk(disk, memory));
    const store = new SegmentStore(overflow, directory, namePrefix);
    const startSeqNo = start?.maxSeqNo ?? -1;
    this.directory = directory;
    this.contents = new ShardContents(
      overflow,
      store,
      new Tombstones(index.settings.tombstoneMillis),
      startSeqNo,
      memory,
    );
    this.requests = new RequestTable(start?.requests);
    this.terms = start?.terms ?? [];
    this.history = new LogHistory(disk, directory, isOnlyCopy ? Infinity : 0);
    this.#peerCheckpoint = isOnlyCopy ? Infinity : -1;
    try {
      let logs: ClosedLog[] = [];
      if (commit && start) {
        store.keep(commit);
        store.load(start);
        logs = replayLog(disk, directory, commit, start, agreeWith, clock.now(), (batch) => {
          this.#apply(batch, directory);
          if (this.contents.bufferBytes > limitBytes) this.contents.writeBuffer(index.settings.segment);
          if (batch.operations.some((each) => each.kind === "index" && each.source.length >= MIB)) memory.relieve();
        });
      }
      Object.assign(this.contents.counts, { index_total: 0, delete_total: 0 });
      this.replayedCount = this.maxSeqNo - startSeqNo;
      this.#globalCheckpoint = Math.min(commit?.globalCheckpoint ?? -1, this.maxSeqNo);
      try {
        this.translog = this.#commitContents(logs, start === commit ? this.#fallback() : start);
      } catch (error) {
        if (!isDiskFull(error) || !commit || agreeWith) throw error;
        const replayed = logs.find(({ generation }) => generation === commit.generation);
        this.history.logs = commit.logs;
        this.translog = sealedLog(this.history.pathOf(commit.generation), replayed);
      }
    } catch (error) {
      this.contents.close();
      throw error;
    }
  }

  get commit(): Commit {
    return this.#commit!;
  }

  get maxSeqNo(): number {
    return this.contents.maxSeqNo;
  }

  /** The last operation that a power cut would leave. */
  get localCheckpoint(): number {
    return this.commit.maxSeqNo + this.translog.syncedOperationCount;
  }

  /** The last operation that every in-sync copy is known to have synced. Nothing up to it is ever rolled back. */
  get globalCheckpoint(): number {
    return Math.max(this.#globalCheckpoint, Math.min(this.localCheckpoint, this.#peerCheckpoint));
  }

  /** It can roll back as far as any new primary may ask. Files from a peer may begin above the global checkpoint. */
  get hasSafeCommit(): boolean {
    return (this.commit.safe ?? this.commit).maxSeqNo <= this.globalCheckpoint;
  }

  /** It takes no operation until a flush has succeeded. */
  get isSealed(): boolean {
    return !(this.translog instanceof TranslogWriter);
  }

  /** Something waits in memory for a flush to find room on the disk. */
  get needsRoom(): boolean {
    return this.isSealed || this.#overflow.hasUnwritten;
  }

  get hasUncommittedChanges(): boolean {
    return this.needsRoom || this.translog.operationCount > 0 || this.contents.store.obsoleteBytes > 0;
  }

  stats(millisSinceWrite: number): Omit<WriterStats, "indexing" | "refresh" | "flush" | "merges"> {
    const { operationCount, sizeBytes } = this.translog;
    const { logs } = this.history;
    const { store, bufferBytes, versionMapBytes } = this.contents;
    const now = this.clock.now();
    const age = logs.length > 0 ? now - logs[0].closedAt : Math.min(millisSinceWrite, now - this.#flushedAt);
    const segmentList = store.publishedStats();
    return {
      docs: {
        count: segmentList.reduce((sum, { num_docs }) => sum + num_docs, 0),
        deleted: segmentList.reduce((sum, { deleted_docs }) => sum + deleted_docs, 0),
      },
      store: { size_in_bytes: store.sizeBytes },
      segments: {
        count: segmentList.length,
        index_writer_memory_in_bytes: bufferBytes,
        version_map_memory_in_bytes: versionMapBytes,
      },
      segmentList,
      translog: {
        operations: logs.reduce((sum, log) => sum + log.lastSeqNo - log.firstSeqNo + 1, operationCount),
        size_in_bytes: logs.reduce((sum, log) => sum + log.sizeBytes, sizeBytes),
        uncommitted_operations: operationCount,
        uncommitted_size_in_bytes: sizeBytes,
        earliest_last_modified_age: Math.max(0, Math.round(age)),
      },
      seq_no: {
        max_seq_no: this.maxSeqNo,
        local_checkpoint: this.localCheckpoint,
        global_checkpoint: this.globalCheckpoint,
      },
      commit: { generation: this.commit.generation },
    };
  }

  /** Logs an operation that this copy has just numbered and applied. */
  log(operation: Operation, id: RequestId | undefined): void {
    this.translog.add(operation, this.index.schema, id);
    if (id) this.requests.record(id, operation);
  }

  /** Applies and logs what a primary's `LogCursor` has read. */
  append({ buffer, byteOffset, length }: Uint8Array): void {
    for (const record of splitRecords(Buffer.from(buffer, byteOffset, length), FROM_PRIMARY)) {
      const batch = this.#fromPrimary.decode(record);
      if (!batch) continue;
      this.#apply(batch, FROM_PRIMARY);
      this.translog.addRecord(record, batch.schema);
    }
  }

  openCursor(seqNo: number): LogCursor | undefined {
    return this.history.openCursor(seqNo, this.commit.maxSeqNo + 1, () => this.translog);
  }

  setPeers({ checkpoint, wantedFrom }: PeerProgress): void {
    this.#globalCheckpoint = this.globalCheckpoint;
    this.#peerCheckpoint = checkpoint;
    this.history.wantedFrom = wantedFrom;
    this.trim();
  }

  /** Lets go of the safe point and the old logs that nobody needs any longer. */
  trim(): void {
    const { commit } = this;
    if (commit.logs.length === 0 && !commit.safe) return;
    this.#globalCheckpoint = this.globalCheckpoint;
    const next = this.#plan(commit, this.history.logs, commit.safe);
    try {
      if (next.logs.length < commit.logs.length || (commit.safe && !next.safe)) this.#replaceCommit(next);
    } catch (error) {
      if (!isDiskFull(error)) throw error;
    }
  }

  /** If it throws `diskFull`, the shard is as it was and may go on. */
  flush(): void {
    const { translog, commit, maxSeqNo: lastSeqNo } = this;
    const { generation } = commit;
    const firstSeqNo = commit.maxSeqNo + 1;
    const closed = { generation, firstSeqNo, lastSeqNo, sizeBytes: translog.sizeBytes, closedAt: this.clock.now() };
    this.history.landmarks.set(closed, translog.landmarks);
    this.#globalCheckpoint = this.globalCheckpoint;
    const logs = translog.operationCount > 0 ? [...this.history.logs, closed] : this.history.logs;
    this.translog = this.#commitContents(logs, this.#fallback());
    translog.close();
  }

  close(): void {
    this.translog.close();
    this.contents.close();
  }

  /** Each batch is indexed with the mapping that first accepted it, which today's might not. */
  #apply({ schema, id, operations }: LoggedBatch, source: string): void {
    const { contents } = this;
    const { mapping } = this.#indexOf(schema);
    const [{ seqNo, primaryTerm }] = operations;
    const now = this.clock.elapsed();
    if (seqNo !== this.maxSeqNo + 1) throw corruption(source, `operation ${seqNo} in place of ${this.maxSeqNo + 1}`);
    this.terms = withTerm(this.terms, primaryTerm, seqNo);
    for (const operation of operations) {
      const replaced = operation.replaces ? contents.find(operation.id) : undefined;
      if (operation.kind === "delete") {
        contents.delete(operation, replaced, now);
      } else {
        const scanned = contents.scan(mapping, operation);
        if (!scanned && mapping.parseDocument(operation, parsed))
          throw corruption(source, "a document outside its mapping");
        contents.index(operation, scanned ?? parsed, replaced);
        parsed.finish();
      }
      if (id) this.requests.record(id, operation);
    }
  }

  #indexOf(schema: IndexSchema): CompiledIndex {
    const isOf = ({ schema: other }: CompiledIndex): boolean =>
      other.mappingVersion === schema.mappingVersion && other.settingsVersion === schema.settingsVersion;
    if (isOf(this.index)) return this.index;
    if (!this.#loggedIndex || !isOf(this.#loggedIndex)) this.#loggedIndex = new CompiledIndex(schema);
    return this.#loggedIndex;
  }

  /** The best point for a rollback to start from, once a newer one has been committed. */
  #fallback(): CommitPoint | undefined {
    const commit = this.#commit;
    return commit && (commit.maxSeqNo > this.#globalCheckpoint && commit.safe ? commit.safe : pointOf(commit));
  }

  #commitContents(logs: readonly ClosedLog[], fallback: CommitPoint | undefined): TranslogWriter {
    const { contents, maxSeqNo, terms } = this;
    const generation = (this.#commit?.generation ?? 0) + 1;
    const checkpointBefore = this.#globalCheckpoint;
    contents.writeBuffer(this.index.settings.segment);
    const translog = new TranslogWriter(this.disk, this.history.pathOf(generation));
    try {
      const segments = contents.store.save(generation);
      this.#globalCheckpoint = Math.max(this.#globalCheckpoint, Math.min(maxSeqNo, this.#peerCheckpoint));
      const next = this.#plan(
        { generation, maxSeqNo, terms, segments, requests: this.requests.save() },
        logs,
        fallback,
      );
      const justClosed = next.logs.find((log) => log.generation === generation - 1);
      if (justClosed) this.disk.syncFile(this.history.pathOf(justClosed.generation));
      this.#replaceCommit(next);
      this.#flushedAt = this.clock.now();
      return translog;
    } catch (error) {
      this.#globalCheckpoint = checkpointBefore;
      translog.close();
      throw error;
    }
  }

  #plan(point: CommitPoint, logs: readonly ClosedLog[], fallback: CommitPoint | undefined): Commit {
    const globalCheckpoint = this.#globalCheckpoint;
    const isSafe = point.maxSeqNo <= Math.max(globalCheckpoint, fallback?.maxSeqNo ?? Infinity);
    const safe = isSafe ? undefined : fallback;
    const needed = this.history.needed(logs, (safe ?? point).maxSeqNo, this.index.settings.history, this.clock.now());
    return { ...pointOf(point), globalCheckpoint, safe, logs: needed };
  }

  #replaceCommit(next: Commit): void {
    const previous = this.#commit;
    writeCommit(this.disk, this.directory, next);
    this.#commit = next;
    this.history.logs = next.logs;
    this.contents.store.keep(next);
    const kept = new Set([next, ...next.logs].map(({ generation }) => generation));
    for (const { generation } of previous ? [previous, ...previous.logs] : []) {
      if (!kept.has(generation)) this.disk.remove(this.history.pathOf(generation));
    }
  }
}
