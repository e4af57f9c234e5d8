/**
 * Translog, version 1. Numbers are little-endian; `text` and `bytes` are a u32 length and that many bytes.
 *
 *   file       = "TRLG" version:u32 mark mark record* zero*
 *   mark       = crc32:u32 syncedBytes:f64
 *   record     = crc32:u32 length:u32 (schema | batch)
 *   schema     = 1:u8 json:text
 *   batch      = 2:u8 primaryTerm:f64 firstSeqNo:f64 count:u32 mappingVersion:u32 request operation*
 *   request    = session:text (number:f64 settledBelow:f64)?        the numbers only if the session is not empty
 *   operation  = flags:u8 skipped:text? version:f64 id:text routing:text? source:bytes?
 *
 * A checksum covers the rest of its mark or record. A schema is the mapping and settings with which the batches
 * after it were indexed; a batch has the low 32 bits of its mapping's version. Damage past the greater mark is a torn
 * write and ends the log; damage before it has lost acknowledged data. Replicas are sent these same records, so a
 * batch has the same bounds on every copy.
 */
import { crc32 } from "node:zlib";
import { corruption } from "../../base/errors.js";
import type { ByteReader, ByteWriter } from "../byte-cursor.js";
import type { Operation, RequestId } from "../operation.js";

export const TRANSLOG_MAGIC = "TRLG";
export const TRANSLOG_VERSION = 1;
export const MARK_OFFSETS = [8, 20];
export const MARK_BYTES = 12;
export const HEADER_BYTES = 32;
export const RECORD_HEADER_BYTES = 8;
export const RecordKind = { SCHEMA: 1, BATCH: 2 } as const;
/** From the start of a batch's record. */
export const TERM_OFFSET = 9;
export const FIRST_SEQ_NO_OFFSET = 17;
export const COUNT_OFFSET = 25;

const IS_DELETE = 1;
const HAS_ROUTING = 2;
const REPLACES = 4;
const HAS_SKIPPED = 8;

export function translogFile(generation: number): string {
  return `translog-${generation}`;
}

/** Fills in the checksum with which a mark or record starts. */
export function seal(bytes: Buffer): Buffer {
  bytes.writeUInt32LE(crc32(bytes.subarray(4)));
  return bytes;
}

export function isIntact(bytes: Buffer): boolean {
  return bytes.readUInt32LE() === crc32(bytes.subarray(4));
}

export function recordLength(bytes: Buffer, offset: number): number {
  return RECORD_HEADER_BYTES + bytes.readUInt32LE(offset + 4);
}

/** The whole records with which `bytes` starts. Throws if one of them is damaged. */
export function splitRecords(bytes: Buffer, source: string): Buffer[] {
  const records: Buffer[] = [];
  for (let at = 0, end; at + RECORD_HEADER_BYTES < bytes.length; at = end) {
    end = at + recordLength(bytes, at);
    if (end > bytes.length) break;
    const record = bytes.subarray(at, end);
    if (!isIntact(record)) throw corruption(source, "a damaged record");
    records.push(record);
  }
  return records;
}

export function writeRequestId(writer: ByteWriter, id: RequestId | undefined): void {
  writer.text(id?.session ?? "");
  if (!id) return;
  writer.f64(id.number);
  writer.f64(id.settledBelow);
}

export function readRequestId(reader: ByteReader): RequestId | undefined {
  const session = reader.text();
  return session === "" ? undefined : { session, number: reader.f64(), settledBelow: reader.f64() };
}

export function writeOperation(writer: ByteWriter, operation: Operation): void {
  const { skipped } = operation;
  const isDelete = operation.kind === "delete";
  const routing = isDelete ? undefined : operation.routing;
  writer.u8(
    (isDelete ? IS_DELETE : 0) |
      (routing === undefined ? 0 : HAS_ROUTING) |
      (operation.replaces ? REPLACES : 0) |
      (skipped === undefined ? 0 : HAS_SKIPPED),
  );
  if (skipped !== undefined) writer.text(skipped);
  writer.f64(operation.version);
  writer.text(operation.id);
  if (routing !== undefined) writer.text(routing);
  if (!isDelete) writer.bytes(operation.source);
}

export function readOperation(reader: ByteReader, seqNo: number, primaryTerm: number): Operation {
  const flags = reader.u8();
  const skipped = flags & HAS_SKIPPED ? reader.text() : undefined;
  const version = reader.f64();
  const id = reader.text();
  const replaces = (flags & REPLACES) !== 0;
  if (flags & IS_DELETE) return { kind: "delete", id, version, seqNo, primaryTerm, replaces, skipped };
  const routing = flags & HAS_ROUTING ? reader.text() : undefined;
  return { kind: "index", id, routing, version, seqNo, primaryTerm, source: reader.bytes(), replaces, skipped };
}
