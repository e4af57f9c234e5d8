import { crc32 } from "node:zlib";
import { TrawlError } from "../../base/errors.js";
import type { FileChunk } from "../../engine/commit-transfer.js";
import { filesOf } from "../../engine/commit.js";
import { corruptBlob } from "../../repository/blob-store.js";
import { readRecord, type StoredFile, type StoredIndex, type StoredShard } from "../../repository/format.js";
import { commitBytes, downloadFile } from "../../repository/shard-files.js";
import { importCommit, type Filling, type ShardSource } from "../../shards/shard-source.js";
import { makeStub } from "../archive/make-stub.js";
import { limitTo } from "../limit.js";
import type { Repositories } from "./repositories.js";
import { snapshotSourceOf } from "./restore-progress.js";

/** What a `partial` restore makes of a shard that the snapshot lacks. */
const EMPTY_COMMIT: StoredShard["commit"] = { generation: 1, maxSeqNo: -1, terms: [], segments: [] };
/** They were another index's, and nobody will repeat them here. */
const NO_REQUESTS = { forgottenBelow: 0, sessions: [] };
/** Each holds a few megabytes. Allocation does not limit how many new primaries a node starts at once. */
const DOWNLOADS_AT_ONCE = 4;

export function restoreFrom(repositories: Repositories): ShardSource {
  const limit = limitTo(DOWNLOADS_AT_ONCE);
  return (filling) => limit(() => restoreShard(repositories, filling));
}

async function restoreShard(repositories: Repositories, filling: Filling): Promise<void> {
  const { shard, signal } = filling;
  signal.throwIfAborted();
  const source = snapshotSourceOf(shard.index)!;
  const repository = await repositories.get(source.repository);
  const transfer = repositories.transfer(source.repository, "restoreBytesPerSecond", signal);
  const stored = (await readRecord<StoredIndex>(repository, source.blob)).shards[shard.shardId.shard];
  const commit = stored?.commit ?? EMPTY_COMMIT;
  const stubs = new Map<string, Buffer>();
  const sizes = filesOf({ ...commit, requests: NO_REQUESTS });
  let file: StoredFile | undefined;
  const chunksOf = (name: string): AsyncIterable<FileChunk> | FileChunk[] => {
    const stub = stubs.get(name);
    if (stub) return [{ file: name, offset: 0, bytes: new Uint8Array(stub), checksum: crc32(stub) }];
    file = stored?.files.find((each) => each.name === name);
    if (!file) throw corruptBlob(repository.name, source.blob, `does not list [${name}]`);
    return downloadFile(repository, file, transfer);
  };
  try {
    for (file of source.mounted ? (stored?.files ?? []) : []) {
      if (file.name.endsWith(".seg")) stubs.set(file.name, await makeStub(repository, file, filling));
    }
    for (const [name, { length }] of stubs) sizes.set(name, length);
    await importCommit(filling, { ...commit, requests: NO_REQUESTS }, chunksOf, sizes);
  } catch (error) {
    const isDamage = error instanceof TrawlError && error.type === "corrupt_index_exception";
    throw isDamage && file ? corruptBlob(repository.name, file.blob, "does not match its checksum") : error;
  }
  // The commit came from the repository as well, and the snapshot's statistics count it too.
  const { files, bytes } = shard.recovery;
  for (const count of ["total", "recovered"] as const) {
    files[count]++;
    bytes[count] += commitBytes(commit);
  }
}
