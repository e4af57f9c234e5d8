import { join } from "node:path";
import { encodeStub, type Pin } from "../../engine/segment/stub.js";
import { corruptBlob } from "../../repository/blob-store.js";
import type { StoredFile } from "../../repository/format.js";
import type { Repository } from "../../repository/repository.js";
import { nextPin } from "../../shards/archive/archive-actions.js";
import { schemaOf } from "../../shards/shard-readers.js";
import type { Filling } from "../../shards/shard-source.js";

/** Pages of 16 KiB, but for the segment's tail. Whatever is beyond this comes through the cache. */
const MAX_PINS = 64;

/** The worker knows what opening a segment reads, and this thread can wait for it without holding up any write. */
export async function makeStub(repository: Repository, file: StoredFile, { shard, signal }: Filling): Promise<Buffer> {
  const { blob, sizeBytes, checksums } = file;
  const segment = { indexUuid: shard.index.uuid, repository: repository.name, blob, sizeBytes, checksums };
  const request = { path: join(shard.directory, file.name), schema: schemaOf(shard.index) };
  for (const pins: Pin[] = []; ;) {
    signal.throwIfAborted();
    const stub = encodeStub(segment, pins);
    const range = await shard.worker.call(nextPin, { ...request, stub: new Uint8Array(stub) });
    if (!range || pins.length === MAX_PINS) return stub;
    const bytes = await repository.store.read(blob, range, signal);
    if (bytes?.length !== range.length) throw corruptBlob(repository.name, blob, bytes ? "is too short" : "is missing");
    pins.push({ offset: range.offset, bytes });
  }
}
