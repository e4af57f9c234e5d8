/** A shard's files on their way to a repository and back. Each is one blob, so any range of it can be read directly. */
import { MIB } from "../base/units.js";
import type { FileChunk } from "../engine/commit-transfer.js";
import { filesOf, type CommitPoint } from "../engine/commit.js";
import { corruptBlob } from "./blob-store.js";
import { BLOBS, CHECKED_BYTES, readRecord, writeRecord } from "./format.js";
import type { Amount, ShardSnapshotStats, StoredFile, StoredIndex, StoredShard } from "./format.js";
import type { Repository } from "./repository.js";
import { ignoreDamage } from "./write-snapshot.js";

const READ_BYTES = 4 * CHECKED_BYTES;
/** From this size on it pays to ask whether an interrupted attempt has left the file. */
const RESUMABLE_BYTES = 16 * MIB;

export interface Transfer {
  readonly signal: AbortSignal;
  /** Waits until this many more bytes may move. */
  readonly pace: (bytes: number) => Promise<void>;
}

export interface ShardUpload extends Transfer {
  readonly claimId: string;
  readonly indexUuid: string;
  readonly shard: number;
  /** A `StoredIndex` that the claim has borrowed. */
  readonly base: string | undefined;
  readonly point: CommitPoint;
  /** In chunks of `CHECKED_BYTES`. */
  readonly chunksOf: (file: string) => AsyncIterable<FileChunk>;
  /** Kept up to date, for others to watch. */
  readonly stats: ShardSnapshotStats;
}

export function emptyStats(startedAt: number): ShardSnapshotStats {
  const none = (): Amount => ({ files: 0, bytes: 0 });
  return { startedAt, millis: 0, total: none(), incremental: none(), processed: none() };
}

export function commitBytes(commit: StoredShard["commit"]): number {
  return Buffer.byteLength(JSON.stringify(commit));
}

function count(amount: Amount, bytes: number): void {
  amount.files++;
  amount.bytes += bytes;
}

/** Writes the files that the base lacks, and returns the blob of the `StoredShard`. */
export async function uploadShard(repository: Repository, upload: ShardUpload): Promise<string> {
  const { claimId, base, point, stats } = upload;
  const { generation, maxSeqNo, terms, segments } = point;
  const commit = { generation, maxSeqNo, terms, segments };
  const earlier = base === undefined ? base : await readRecord<StoredIndex>(repository, base).catch(ignoreDamage);
  // A file's name is never used twice, so it stands for its contents.
  const known = new Map(earlier?.shards.at(upload.shard)?.files.map((file) => [file.name, file]));
  const files: StoredFile[] = [];
  const wanted = [];
  for (const [name, sizeBytes] of filesOf(point)) {
    const file = known.get(name);
    count(stats.total, sizeBytes);
    if (file?.sizeBytes === sizeBytes) files.push(file);
    else wanted.push({ name, sizeBytes });
  }
  for (const { sizeBytes } of wanted) count(stats.incremental, sizeBytes);
  for (const amount of [stats.total, stats.incremental]) count(amount, commitBytes(commit));
  for (const { name, sizeBytes } of wanted) files.push(await uploadFile(repository, upload, name, sizeBytes));
  count(stats.processed, commitBytes(commit));
  stats.millis = Math.max(0, repository.clock.now() - stats.startedAt);
  return writeRecord(repository, claimId, "shard", { commit, files, stats } satisfies StoredShard);
}

async function uploadFile(
  { store }: Repository,
  upload: ShardUpload,
  name: string,
  sizeBytes: number,
): Promise<StoredFile> {
  const { claimId, indexUuid, shard, signal, stats } = upload;
  const blob = `${BLOBS}/${claimId}/${indexUuid}-${shard}-${name}`;
  const lastByte =
    sizeBytes < RESUMABLE_BYTES ? undefined : await store.read(blob, { offset: sizeBytes - 1, length: 1 });
  const isThere = lastByte?.length === 1;
  const checksums: number[] = [];
  async function* read(): AsyncGenerator<Uint8Array> {
    for await (const { offset, bytes, checksum } of upload.chunksOf(name)) {
      if (offset !== checksums.length * CHECKED_BYTES) throw new Error(`a chunk of [${name}] starts at ${offset}`);
      await upload.pace(isThere ? 0 : bytes.length);
      signal.throwIfAborted();
      checksums.push(checksum);
      if (!isThere) yield bytes;
      stats.processed.bytes += bytes.length;
    }
  }
  await (isThere ? read().next() : store.write(blob, sizeBytes, read(), signal));
  stats.processed.files++;
  return { name, blob, sizeBytes, checksums };
}

/** Each chunk comes with the checksum that it had when it was written. Whoever takes it must compare the two. */
export async function* downloadFile(
  repository: Repository,
  { name: file, blob, sizeBytes, checksums }: StoredFile,
  { signal, pace }: Transfer,
): AsyncGenerator<FileChunk> {
  for (let start = 0; start < sizeBytes; start += READ_BYTES) {
    const length = Math.min(READ_BYTES, sizeBytes - start);
    await pace(length);
    signal.throwIfAborted();
    const range = await repository.store.read(blob, { offset: start, length }, signal);
    if (range?.length !== length) throw corruptBlob(repository.name, blob, range ? "is too short" : "is missing");
    for (let at = 0; at < length; at += CHECKED_BYTES) {
      const offset = start + at;
      // A copy, since a view would take its whole buffer along to another thread.
      const bytes = new Uint8Array(range.subarray(at, at + CHECKED_BYTES));
      yield { file, offset, bytes, checksum: checksums[offset / CHECKED_BYTES] };
    }
  }
}
