import type { Disk, ReadableFile } from "../../base/disk.js";
import { corruption, decoding } from "../../base/errors.js";
import { parseJson } from "../../base/json.js";
import { ByteReader } from "../byte-cursor.js";
import { checkFormat } from "../commit.js";
import type { IndexSchema } from "../compiled-index.js";
import type { Operation, RequestId } from "../operation.js";
import {
  HEADER_BYTES,
  isIntact,
  MARK_BYTES,
  MARK_OFFSETS,
  readOperation,
  readRequestId,
  RECORD_HEADER_BYTES,
  RecordKind,
  TRANSLOG_MAGIC,
  TRANSLOG_VERSION,
} from "./translog-format.js";

export interface LoggedBatch {
  /** The same object for as long as the schema stays the same. */
  readonly schema: IndexSchema;
  readonly id: RequestId | undefined;
  /** At least one. They are of one term, with consecutive sequence numbers. */
  readonly operations: readonly Operation[];
}

/** Decodes the intact records of one log, in order. */
export class RecordDecoder {
  #schema: IndexSchema | undefined;

  constructor(private readonly source: string) {}

  /** Nothing for a schema, which it remembers. */
  decode(record: Buffer): LoggedBatch | undefined {
    return decoding(this.source, () => this.#decode(record));
  }

  #decode(record: Buffer): LoggedBatch | undefined {
    const reader = new ByteReader(record.subarray(RECORD_HEADER_BYTES));
    if (reader.u8() === RecordKind.SCHEMA) {
      this.#schema = parseJson(reader.bytes()) as unknown as IndexSchema;
      return undefined;
    }
    const schema = this.#schema;
    const primaryTerm = reader.f64();
    const firstSeqNo = reader.f64();
    const count = reader.u32();
    if (!schema || reader.u32() !== schema.mappingVersion >>> 0)
      throw corruption(this.source, "a batch without its mapping");
    const id = readRequestId(reader);
    const operations: Operation[] = [];
    for (let i = 0; i < count; i++) operations.push(readOperation(reader, firstSeqNo + i, primaryTerm));
    if (count === 0 || !reader.isAtEnd) throw corruption(this.source, "a malformed batch");
    return { schema, id, operations };
  }
}

/**
 * A log's batches in order, each with the offset of its end. It reads `sizeBytes` if they are known, and otherwise up
 * to the log's end or its torn tail. Throws on damage to what had been synced.
 */
export function* readTranslog(disk: Disk, path: string, sizeBytes?: number): Generator<LoggedBatch & { end: number }> {
  const file = disk.open(path);
  try {
    const markedBytes = readSyncedBytes(file, path);
    const syncedBytes = sizeBytes ?? markedBytes;
    const decoder = new RecordDecoder(path);
    let offset = HEADER_BYTES;
    for (let record; offset < (sizeBytes ?? Infinity) && (record = readRecord(file, offset));) {
      const batch = decoder.decode(record);
      offset += record.length;
      if (batch) yield { ...batch, end: offset };
    }
    if (offset < syncedBytes) throw corruption(path, `damage at byte ${offset} of the ${syncedBytes} that were synced`);
  } finally {
    file.close();
  }
}

function readSyncedBytes(file: ReadableFile, path: string): number {
  const header = Buffer.alloc(HEADER_BYTES);
  file.readAt(0, header);
  checkFormat(path, header, TRANSLOG_MAGIC, TRANSLOG_VERSION);
  const marks = MARK_OFFSETS.map((offset) => header.subarray(offset, offset + MARK_BYTES)).filter(isIntact);
  if (marks.length === 0) throw corruption(path, "damaged header");
  return Math.max(...marks.map((mark) => mark.readDoubleLE(4)));
}

function readRecord(file: ReadableFile, offset: number): Buffer | undefined {
  const room = file.size - offset - RECORD_HEADER_BYTES;
  if (room <= 0) return undefined;
  const header = Buffer.alloc(RECORD_HEADER_BYTES);
  file.readAt(offset, header);
  const length = header.readUInt32LE(4);
  if (length === 0 || length > room) return undefined;
  const record = Buffer.allocUnsafe(RECORD_HEADER_BYTES + length);
  file.readAt(offset, record);
  return isIntact(record) ? record : undefined;
}
