/**
 * The repository, version 1. See docs/snapshots.md for why two writers cannot damage it.
 *
 *   catalog/GENERATION    a `Catalog`; the highest number is the present one
 *   blobs/CLAIM/NAME      all that was written under one claim: shards' files as they are, and the records below
 *   probes/NAME           written and deleted again when the repository is verified
 *
 *   record = "TRSN" version:u32 crc32:u32 payload      little-endian; the payload is JSON in raw deflate
 *
 * No blob is ever given other contents. The property names are part of the format.
 */
import { promisify } from "node:util";
import { crc32, deflateRaw, inflateRaw } from "node:zlib";
import { parseJson, stringifyJson, type Json, type JsonObject } from "../base/json.js";
import type { Settings } from "../base/settings.js";
import { MIB } from "../base/units.js";
import type { CommitPoint } from "../engine/commit.js";
import { corruptBlob, repositoryError } from "./blob-store.js";
import type { Repository } from "./repository.js";

export const BLOBS = "blobs";
/** How much of a file each of its checksums covers. */
export const CHECKED_BYTES = MIB;
const MAGIC = "TRSN";
const FORMAT_VERSION = 1;
const HEADER_BYTES = 12;
const MAX_RECORD_BYTES = 256 * MIB;

export interface Catalog {
  /** In the order in which they were finished. */
  readonly snapshots: readonly SnapshotInfo[];
  readonly claims: readonly Claim[];
}

/** A snapshot that is being made. While it is listed, nothing that it has written or borrowed is deleted. */
export interface Claim {
  readonly id: string;
  readonly snapshotUuid: string;
  readonly clusterUuid: string;
  /** Milliseconds since 1970, like every time here. */
  readonly madeAt: number;
  /** The `contents` of the snapshots whose blobs it may use. */
  readonly borrows: readonly string[];
}

export interface SnapshotInfo {
  readonly name: string;
  readonly uuid: string;
  readonly startedAt: number;
  readonly endedAt: number;
  readonly indices: readonly string[];
  readonly dataStreams: readonly string[];
  readonly includeGlobalState: boolean;
  readonly metadata?: JsonObject;
  readonly shardCount: number;
  readonly failures: readonly ShardFailure[];
  /** The blob of its `SnapshotContents`. */
  readonly contents: string;
  /** The clusters that search an index in it. No other may delete it. */
  readonly mountedBy?: readonly ClusterName[];
}

export interface ClusterName {
  readonly uuid: string;
  readonly name: string;
}

export interface ShardFailure {
  readonly index: string;
  readonly indexUuid: string;
  readonly shard: number;
  readonly nodeId?: string;
  readonly reason: string;
}

export interface SnapshotContents {
  /** Each name with the blob of its `StoredIndex`. */
  readonly indices: readonly (readonly [name: string, blob: string])[];
  readonly dataStreams: readonly (readonly [name: string, stream: { readonly indices: readonly string[] }])[];
  /** The blob of the global state, whose form is the cluster's affair. */
  readonly global?: string;
  /** Every other blob that the snapshot needs, so that a clean-up reads one record for it. */
  readonly blobs: readonly string[];
}

export interface StoredIndex {
  readonly name: string;
  readonly uuid: string;
  readonly routingShards: number;
  readonly settings: Settings;
  readonly mapping: JsonObject;
  /** As `GET _alias` shows them. */
  readonly aliases: JsonObject;
  /** The aliases are then the stream's. */
  readonly dataStream?: string;
  readonly rolledOverAt?: number;
  /** A restore then mounts it again, as it may not fit on the disks. */
  readonly isMounted?: boolean;
  /** Null for one that failed. */
  readonly shards: readonly (StoredShard | null)[];
}

export interface StoredShard {
  readonly commit: Omit<CommitPoint, "requests">;
  readonly files: readonly StoredFile[];
  readonly stats: ShardSnapshotStats;
}

export interface StoredFile {
  readonly name: string;
  readonly blob: string;
  readonly sizeBytes: number;
  /** CRC-32, one for each `CHECKED_BYTES`. */
  readonly checksums: readonly number[];
}

export interface Amount {
  files: number;
  bytes: number;
}

/** The commit counts as a file. */
export interface ShardSnapshotStats {
  startedAt: number;
  millis: number;
  total: Amount;
  /** What the repository did not have yet. */
  incremental: Amount;
  processed: Amount;
}

export async function encodeRecord(record: object): Promise<Buffer> {
  const payload = await promisify(deflateRaw)(stringifyJson(record as Json));
  const bytes = Buffer.concat([Buffer.alloc(HEADER_BYTES), payload]);
  bytes.write(MAGIC, "latin1");
  bytes.writeUInt32LE(FORMAT_VERSION, 4);
  bytes.writeUInt32LE(crc32(payload), 8);
  return bytes;
}

export async function decodeRecord<Record>({ name }: Repository, blob: string, bytes: Buffer): Promise<Record> {
  if (bytes.length <= HEADER_BYTES || bytes.toString("latin1", 0, 4) !== MAGIC) {
    throw corruptBlob(name, blob, "is not a record of a repository");
  }
  const version = bytes.readUInt32LE(4);
  if (version !== FORMAT_VERSION) {
    throw repositoryError(
      name,
      `blob [${blob}] has format version [${version}] where [${FORMAT_VERSION}] is supported`,
    );
  }
  const payload = bytes.subarray(HEADER_BYTES);
  if (crc32(payload) !== bytes.readUInt32LE(8)) throw corruptBlob(name, blob, "does not match its checksum");
  return parseJson(await promisify(inflateRaw)(payload, { maxOutputLength: MAX_RECORD_BYTES })) as Record;
}

export async function readRecord<Record>(repository: Repository, blob: string): Promise<Record> {
  const bytes = await repository.store.read(blob);
  if (!bytes) throw corruptBlob(repository.name, blob, "is missing");
  return decodeRecord(repository, blob, bytes);
}

/** Returns the blob's name. It is new each time, so that two attempts at one step never meet. */
export async function writeRecord(
  repository: Repository,
  claimId: string,
  kind: string,
  record: object,
): Promise<string> {
  const blob = `${BLOBS}/${claimId}/${kind}-${repository.newId()}`;
  const bytes = await encodeRecord(record);
  await repository.store.write(blob, bytes.length, [bytes]);
  return blob;
}
