/** A commit of an open copy, whose files stay on disk while the main thread reads them through the writer's thread. */
import { defineAction } from "../base/action.js";
import type { Channel } from "../base/channel.js";
import type { Disk } from "../base/disk.js";
import { TrawlError } from "../base/errors.js";
import { readChunks, type FileChunk } from "../engine/commit-transfer.js";
import { filesOf, pointOf, type CommitPoint } from "../engine/commit.js";
import type { ShardWriter } from "../engine/shard-writer.js";
import type { LocalShard } from "./local-shard.js";
import type { ForCopy } from "./writer-actions.js";

const hold = defineAction<ForCopy, { readonly holdId: number; readonly point: CommitPoint }>("hold-commit");
const readHeld = defineAction<{ holdId: number; file: string; isFirst: boolean }, FileChunk | undefined>("read-held");
const release = defineAction<number, void>("release-commit");

export interface HeldCommit {
  /** It has every operation that the copy had when it was asked for. */
  readonly point: CommitPoint;
  /** One file at a time. Each chunk has passed the file's own checksums. */
  readonly chunksOf: (file: string) => AsyncIterable<FileChunk>;
}

/** Flushes the copy, and keeps that commit until `use` has settled. */
export async function withHeldCommit<Result>(
  shard: LocalShard,
  use: (commit: HeldCommit) => Promise<Result>,
): Promise<Result> {
  const { worker } = shard;
  const { holdId, point } = await shard.call(hold, {});
  async function* chunksOf(file: string): AsyncGenerator<FileChunk> {
    for (let isFirst = true; ; isFirst = false) {
      const chunk = await worker.call(readHeld, { holdId, file, isFirst });
      if (!chunk) return;
      yield chunk;
    }
  }
  try {
    return await use({ point, chunksOf });
  } finally {
    worker.notify(release, holdId);
  }
}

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
  main.handle(hold, ({ copyId }) => {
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
  main.handle(release, (holdId) => {
    const held = holds.get(holdId);
    holds.delete(holdId);
    held?.reading?.return(undefined);
    held?.letGo();
    held?.writer.release([]);
  });
}
