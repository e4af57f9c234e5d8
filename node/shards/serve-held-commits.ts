import type { Channel } from "../base/channel.js";
import type { Disk } from "../base/disk.js";
import { TrawlError } from "../base/errors.js";
import { readChunks, type FileChunk } from "../engine/commit-transfer.js";
import { filesOf, pointOf } from "../engine/commit.js";
import type { ShardWriter } from "../engine/shard-writer.js";
import { holdCommit, readHeld, releaseCommit } from "./writer-actions.js";

interface Hold {
  readonly writer: ShardWriter;
  readonly sizes: ReadonlyMap<string, number>;
  readonly letGo: () => void;
  reading?: Generator<FileChunk, undefined>;
}

/** On a write worker. */
export function serveHeldCommits(main: Channel, disk: Disk, writerOf: (copyId: number) => ShardWriter): void {
  const holds = new Map<number, Hold>();
  let lastHoldId = 0;
  main.handle(holdCommit, ({ copyId }) => {
    const writer = writerOf(copyId);
    writer.flush();
    const point = pointOf(writer.storage.commit);
    holds.set(++lastHoldId, { writer, sizes: filesOf(point), letGo: writer.storage.contents.store.hold(point) });
    return { holdId: lastHoldId, point };
  });
  main.handle(readHeld, ({ holdId, file, isFirst }, transfer) => {
    const held = holds.get(holdId);
    if (!held || held.writer.isStopped) throw new TrawlError(503, "already_closed_exception", "the shard is closed");
    if (isFirst) {
      held.reading?.return(undefined);
      held.reading = readChunks(disk, held.writer.storage.directory, file, held.sizes.get(file)!);
    }
    const chunk = held.reading?.next().value;
    if (chunk) transfer.push(chunk.bytes.buffer as ArrayBuffer);
    return chunk;
  });
  main.handle(releaseCommit, (holdId) => {
    const held = holds.get(holdId);
    holds.delete(holdId);
    held?.reading?.return(undefined);
    held?.letGo();
    held?.writer.release([]);
  });
}
