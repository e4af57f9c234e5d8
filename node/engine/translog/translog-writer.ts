import type { Disk, WritableFile } from "../../base/disk.js";
import { stringifyJson } from "../../base/json.js";
import { KIB, MIB } from "../../base/units.js";
import { ByteWriter } from "../byte-cursor.js";
import type { IndexSchema } from "../compiled-index.js";
import type { Operation, RequestId } from "../operation.js";
import {
  COUNT_OFFSET,
  FIRST_SEQ_NO_OFFSET,
  HEADER_BYTES,
  MARK_BYTES,
  MARK_OFFSETS,
  RECORD_HEADER_BYTES,
  RecordKind,
  seal,
  TRANSLOG_MAGIC,
  TRANSLOG_VERSION,
  writeOperation,
  writeRequestId,
} from "./translog-format.js";

const FULL_RECORD_BYTES = 256 * KIB;
const MAX_STAGING_BYTES = 4 * MIB;
const SMALL_RECORD_BYTES = 16 * KIB;
const LANDMARK_BYTES = MIB;
const ZEROS = new Uint8Array(256 * KIB);

// One for the thread: a batch is staged and written without a pause, and a thousand shards need not keep one each.
let staging = new ByteWriter(2 * FULL_RECORD_BYTES);

/** A place from which a reader can start: a batch, and the record of its schema. */
export interface Landmark {
  readonly seqNo: number;
  readonly offset: number;
  readonly schema: Buffer;
}

/** Appends to one generation of the log. Once any call has failed, it must only be closed. */
export class TranslogWriter {
  operationCount = 0;
  syncedOperationCount = 0;
  sizeBytes = HEADER_BYTES;
  readonly landmarks: Landmark[] = [];
  readonly #file: WritableFile;
  readonly #mark = Buffer.alloc(MARK_BYTES);
  #marksWritten = 0;
  #syncedBytes = HEADER_BYTES;
  #zeroedBytes = 0;
  #stagedCount = 0;
  #schema: IndexSchema | undefined;
  #schemaRecord = Buffer.alloc(0);
  #runningSync: Promise<void> | undefined;
  #closed = false;

  constructor(
    disk: Disk,
    readonly path: string,
  ) {
    const header = Buffer.alloc(HEADER_BYTES);
    header.write(TRANSLOG_MAGIC, "latin1");
    header.writeUInt32LE(TRANSLOG_VERSION, 4);
    for (const offset of MARK_OFFSETS) header.set(this.#markOf(HEADER_BYTES), offset);
    this.#file = disk.create(path);
    try {
      this.#file.writeAt(0, header);
      this.#file.sync();
    } catch (error) {
      this.#file.close();
      throw error;
    }
  }

  /** Adds the operation that follows the last. Call `endBatch` before another `id`, or any other work on this thread. */
  add(operation: Operation, schema: IndexSchema, id?: RequestId): void {
    if (schema !== this.#schema) this.#define(schema);
    if (this.#stagedCount++ === 0) {
      startRecord(RecordKind.BATCH);
      staging.f64(operation.primaryTerm);
      staging.f64(operation.seqNo);
      staging.u32(0);
      staging.u32(schema.mappingVersion >>> 0);
      writeRequestId(staging, id);
    }
    writeOperation(staging, operation);
    if (staging.length >= FULL_RECORD_BYTES) this.endBatch();
  }

  endBatch(): void {
    if (this.#stagedCount === 0) return;
    staging.written().writeUInt32LE(this.#stagedCount, COUNT_OFFSET);
    this.#stagedCount = 0;
    this.#writeBatch(finishRecord());
  }

  /** Adds a batch as another copy has logged it. */
  addRecord(record: Buffer, schema: IndexSchema): void {
    if (schema !== this.#schema) this.#define(schema);
    this.#writeBatch(record);
  }

  /** Settles once all that was written is durable. Callers that arrive during one sync share the next. */
  async sync(): Promise<void> {
    const target = this.sizeBytes;
    while (this.#syncedBytes < target && !this.#closed) await (this.#runningSync ??= this.#syncInBackground());
  }

  /** Syncs on this thread, which saves two hand-overs, unless a sync is running already. */
  syncIfIdle(): void {
    if (this.#runningSync || this.#syncedBytes === this.sizeBytes) return;
    this.#file.sync();
    this.#markSynced(this.sizeBytes, this.operationCount);
  }

  /** Ends the waits in `sync`, whatever became of their data: by now it is in a commit, or the shard has failed. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    if (!this.#runningSync) this.#file.close();
  }

  async #syncInBackground(): Promise<void> {
    const { sizeBytes, operationCount } = this;
    try {
      await this.#file.syncInBackground();
      if (!this.#closed) this.#markSynced(sizeBytes, operationCount);
    } finally {
      this.#runningSync = undefined;
      if (this.#closed) this.#file.close();
    }
  }

  /** The mark rides on the next sync rather than costing one of its own. Marks take turns, so one is always whole. */
  #markSynced(bytes: number, operationCount: number): void {
    this.#file.writeAt(MARK_OFFSETS[this.#marksWritten++ % MARK_OFFSETS.length], this.#markOf(bytes));
    this.#syncedBytes = bytes;
    this.syncedOperationCount = operationCount;
  }

  #markOf(syncedBytes: number): Buffer {
    this.#mark.writeDoubleLE(syncedBytes, 4);
    return seal(this.#mark);
  }

  #define(schema: IndexSchema): void {
    this.endBatch();
    this.#schema = schema;
    startRecord(RecordKind.SCHEMA);
    staging.text(stringifyJson({ ...schema }));
    this.#schemaRecord = Buffer.from(finishRecord());
    this.#write(this.#schemaRecord);
  }

  #writeBatch(record: Buffer): void {
    const offset = this.sizeBytes;
    const isTrickle = record.length < SMALL_RECORD_BYTES && offset - this.#syncedBytes < SMALL_RECORD_BYTES;
    if (offset >= (this.landmarks.at(-1)?.offset ?? 0) + LANDMARK_BYTES) {
      this.landmarks.push({ seqNo: record.readDoubleLE(FIRST_SEQ_NO_OFFSET), offset, schema: this.#schemaRecord });
    }
    this.#write(record);
    this.operationCount += record.readUInt32LE(COUNT_OFFSET);
    if (isTrickle && this.sizeBytes >= this.#zeroedBytes) this.#writeZerosAhead();
  }

  #write(record: Buffer): void {
    this.#file.writeAt(this.sizeBytes, record);
    this.sizeBytes += record.length;
  }

  /** A sync that does not lengthen the file needs no commit of the file system's journal, and takes half the time. */
  #writeZerosAhead(): void {
    const length = Math.min(4 * this.sizeBytes, ZEROS.length);
    this.#file.writeAt(this.sizeBytes, ZEROS.subarray(0, length));
    this.#zeroedBytes = this.sizeBytes + length;
  }
}

function startRecord(kind: number): void {
  staging.length = RECORD_HEADER_BYTES;
  staging.u8(kind);
}

/** Valid until the next record starts. */
function finishRecord(): Buffer {
  const record = staging.written();
  record.writeUInt32LE(record.length - RECORD_HEADER_BYTES, 4);
  if (staging.capacity > MAX_STAGING_BYTES) staging = new ByteWriter(2 * FULL_RECORD_BYTES);
  return seal(record);
}
