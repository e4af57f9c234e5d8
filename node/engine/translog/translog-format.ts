/**
 * Translog, version 1. Numbers are little-endian; `text` and `bytes` are a u32 length and that many bytes.
 *
 *   file       = "TRLG" version:u32 mark mark record* zero*
 *   mark       = crc32:u32 syncedBytes:f64
 *   record     = crc32:u32 length:u32 (schema | batch)
 *   schema     = 1:u8 json:text
 *   batch      = 2:u8 primaryTerm:f64 firstSeqNo:f64 mappingVersion:u32 operation*
 *   operation  = flags:u8 version:f64 id:text routing:text? source:bytes?
 *
 * A checksum covers the rest of its mark or record. A schema is the mapping and settings with which the batches
 * after it were indexed. Damage past the greater mark is a torn write and ends the log; damage before it has lost
 * acknowledged data.
 */
import { crc32 } from "node:zlib";
import type { ByteReader, ByteWriter } from "../byte-cursor.js";
import type { Operation } from "../operation.js";

export const TRANSLOG_MAGIC = "TRLG";
export const TRANSLOG_VERSION = 1;
export const MARK_OFFSETS = [8, 20];
export const MARK_BYTES = 12;
export const HEADER_BYTES = 32;
export const RECORD_HEADER_BYTES = 8;
export const RecordKind = { SCHEMA: 1, BATCH: 2 } as const;

const IS_DELETE = 1;
const HAS_ROUTING = 2;
const REPLACES = 4;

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

export function writeOperation(writer: ByteWriter, operation: Operation): void {
  const isDelete = operation.kind === "delete";
  const routing = isDelete ? undefined : operation.routing;
  writer.u8(isDelete ? IS_DELETE : (routing === undefined ? 0 : HAS_ROUTING) | (operation.replaces ? REPLACES : 0));
  writer.f64(operation.version);
  writer.text(operation.id);
  if (routing !== undefined) writer.text(routing);
  if (!isDelete) writer.bytes(operation.source);
}

export function readOperation(reader: ByteReader, seqNo: number, primaryTerm: number): Operation {
  const flags = reader.u8();
  const version = reader.f64();
  const id = reader.text();
  if (flags & IS_DELETE) return { kind: "delete", id, version, seqNo, primaryTerm };
  const routing = flags & HAS_ROUTING ? reader.text() : undefined;
  const replaces = (flags & REPLACES) !== 0;
  return { kind: "index", id, routing, version, seqNo, primaryTerm, source: reader.bytes(), replaces };
}
