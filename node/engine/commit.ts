/**
 * Commit and delete files, version 1. Integers are little-endian.
 *
 *   file = magic:4 version:u32 crc32:u32 payload
 *
 * A commit ("TRCM") holds a `Commit` as JSON, and a delete file ("TRDL") a bitset compressed with raw deflate.
 */
import { join } from "node:path";
import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";
import type { Disk } from "../base/disk.js";
import { corruption, decoding } from "../base/errors.js";
import type { Json } from "../base/json-value.js";
import { isCommit } from "./commit-shape.js";
import type { SavedRequests } from "./request-table.js";
import type { Terms } from "./terms.js";

export const COMMIT_FILE = "commit";
const PENDING_COMMIT_FILE = "commit.pending";
const COMMIT_MAGIC = "TRCM";
const DELETES_MAGIC = "TRDL";
const FORMAT_VERSION = 1;
const HEADER_BYTES = 12;
/** A bit for each of the most documents that a segment can have. */
const MAX_DELETES_BYTES = 2 ** 28;

/** A shard as of `maxSeqNo`. The operations after it start the translog of the same generation. */
export interface CommitPoint {
  readonly generation: number;
  readonly maxSeqNo: number;
  readonly terms: Terms;
  /** Oldest first. */
  readonly segments: readonly CommittedSegment[];
  readonly requests: SavedRequests;
}

export interface Commit extends CommitPoint {
  readonly globalCheckpoint: number;
  /** An earlier point, kept while this one holds operations that a new primary might lack. */
  readonly safe?: CommitPoint;
  /** Earlier generations of the translog: those since `safe`, and those that other copies may need. Oldest first. */
  readonly logs: readonly ClosedLog[];
}

export interface ClosedLog {
  readonly generation: number;
  readonly firstSeqNo: number;
  readonly lastSeqNo: number;
  /** Whatever follows in the file was torn, or has been rolled back. */
  readonly sizeBytes: number;
  /** Milliseconds since 1970. */
  readonly closedAt: number;
}

export interface CommittedSegment {
  readonly file: string;
  readonly sizeBytes: number;
  readonly deletes?: CommittedDeletes;
}

export interface CommittedDeletes {
  readonly file: string;
  readonly sizeBytes: number;
  readonly docCount: number;
  readonly rootCount: number;
}

export function pointOf({ generation, maxSeqNo, terms, segments, requests }: CommitPoint): CommitPoint {
  return { generation, maxSeqNo, terms, segments, requests };
}

/** The sizes of a point's segments and delete files, by name. */
export function filesOf({ segments }: CommitPoint): Map<string, number> {
  const files = segments.flatMap((segment) => (segment.deletes ? [segment, segment.deletes] : [segment]));
  return new Map(files.map(({ file, sizeBytes }) => [file, sizeBytes]));
}

/** Replaces the directory's commit in one step. The files that it names must have been synced. */
export function writeCommit(disk: Disk, directory: string, commit: Commit): void {
  const pending = join(directory, PENDING_COMMIT_FILE);
  writeSealed(disk, pending, COMMIT_MAGIC, Buffer.from(JSON.stringify(commit)));
  // A power cut must not keep the rename and lose the directory entries of the files that the commit names.
  disk.syncDirectory(directory);
  disk.rename(pending, join(directory, COMMIT_FILE));
  disk.syncDirectory(directory);
}

export function readCommit(disk: Disk, directory: string): Commit {
  const path = join(directory, COMMIT_FILE);
  const payload = readSealed(disk, path, COMMIT_MAGIC);
  const commit = decoding(path, () => JSON.parse(payload.toString()) as Json);
  if (!isCommit(commit)) throw corruption(path, "a malformed commit");
  return commit as unknown as Commit;
}

/** Writes and syncs a delete file, and returns its size. */
export function writeDeletes(disk: Disk, path: string, bits: Uint8Array): number {
  return writeSealed(disk, path, DELETES_MAGIC, deflateRawSync(bits, { level: 1 }));
}

export function readDeletes(disk: Disk, path: string, maxBytes = MAX_DELETES_BYTES): Uint8Array {
  const payload = readSealed(disk, path, DELETES_MAGIC);
  return decoding(path, () => inflateRawSync(payload, { maxOutputLength: maxBytes }));
}

/** Throws unless `header` starts with `magic` and `version`. */
export function checkFormat(path: string, header: Buffer, magic: string, version: number): void {
  if (header.toString("latin1", 0, 4) !== magic) throw corruption(path, "wrong magic number");
  const found = header.readUInt32LE(4);
  if (found !== version) throw corruption(path, `format version [${found}] where [${version}] is supported`);
}

function writeSealed(disk: Disk, path: string, magic: string, payload: Uint8Array): number {
  const bytes = Buffer.concat([Buffer.alloc(HEADER_BYTES), payload]);
  bytes.write(magic, "latin1");
  bytes.writeUInt32LE(FORMAT_VERSION, 4);
  bytes.writeUInt32LE(crc32(payload), 8);
  const file = disk.create(path);
  try {
    file.writeAt(0, bytes);
    file.sync();
  } finally {
    file.close();
  }
  return bytes.length;
}

function readSealed(disk: Disk, path: string, magic: string): Buffer {
  const file = disk.open(path);
  try {
    const bytes = Buffer.alloc(Math.max(file.size, HEADER_BYTES + 1));
    file.readAt(0, bytes);
    checkFormat(path, bytes, magic, FORMAT_VERSION);
    const payload = bytes.subarray(HEADER_BYTES);
    if (crc32(payload) !== bytes.readUInt32LE(8)) throw corruption(path, "checksum mismatch");
    return payload;
  } finally {
    file.close();
  }
}
