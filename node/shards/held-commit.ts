/** A commit of an open copy, whose files stay on disk while the main thread reads them through the writer's thread. */
import type { FileChunk } from "../engine/commit-transfer.js";
import type { CommitPoint } from "../engine/commit.js";
import type { LocalShard } from "./local-shard.js";
import { holdCommit, readHeld, releaseCommit } from "./writer-actions.js";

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
  const { holdId, point } = await shard.call(holdCommit, {});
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
    worker.notify(releaseCommit, holdId);
  }
}
