import type { Disk, ReadableFile } from "../../base/disk.js";
import { corruption } from "../../base/errors.js";
import { parseJson } from "../../base/json.js";
import { ByteReader } from "../byte-cursor.js";
import { checkFormat } from "../commit.js";
import type { IndexSchema } from "../compiled-index.js";
import type { Operation } from "../operation.js";
import {
  HEADER_BYTES,
  isIntact,
  MARK_BYTES,
  MARK_OFFSETS,
  readOperation,
  RECORD_HEADER_BYTES,
  RecordKind,
  TRANSLOG_MAGIC,
  TRANSLOG_VERSION,
} from "./translog-format.js";

export interface LoggedBatch {
  /** The same object for as long as the schema stays the same. */
  readonly schema: IndexSchema;
  /** Of one term, with consecutive sequence numbers. */
  readonly operations: readonly Operation[];
}

/** A log's batches in order, up to its end or its torn tail. Throws on damage to what had been synced. */
export function* readTranslog(disk: Disk, path: string): Generator<LoggedBatch> {
  const file = disk.open(path);
  try {
    const syncedBytes = readSyncedBytes(file, path);
    let schema: IndexSchema | undefined;
    let offset = HEADER_BYTES;
    for (let record; (record = readRecord(file, offset)); offset += record.length) {
      const reader = new ByteReader(record.subarray(RECORD_HEADER_BYTES));
      if (reader.u8() === RecordKind.SCHEMA) {
        schema = parseJson(reader.bytes()) as unknown as IndexSchema;
        continue;
      }
      const primaryTerm = reader.f64();
      const firstSeqNo = reader.f64();
      if (reader.u32() !== schema?.mappingVersion) throw corruption(path, "a batch without its mapping");
      const operations: Operation[] = [];
      while (!reader.done) operations.push(readOperation(reader, firstSeqNo + operations.length, primaryTerm));
      yield { schema, operations };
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
