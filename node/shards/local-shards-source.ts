/** Fills a shard of a shrunk, split or cloned index from copies of its source on the same node. */
import { join } from "node:path";
import { corruption } from "../base/errors.js";
import type { LocalShardsSource } from "../cluster/cluster-state.js";
import { sourceShards } from "../cluster/routing.js";
import type { CommitPoint, CommittedSegment } from "../engine/commit.js";
import { readWriterSettings } from "../engine/writer-settings.js";
import { withHeldCommit } from "./held-commit.js";
import type { ReshardJob } from "./reshard-segment.js";
import { importCommit, type Filling, type ShardSource } from "./shard-source.js";

/** The source's terms and retries mean nothing in another index, so its history counts as one term. */
function pointOf(segments: readonly CommittedSegment[], maxSeqNo: number, { term }: LocalShardsSource): CommitPoint {
  const terms = maxSeqNo < 0 ? [] : [[term, 0] as const];
  return { generation: 1, maxSeqNo, terms, segments, requests: { forgottenBelow: 0, sessions: [] } };
}

/**
 * Writes each segment anew. A split leaves out the documents of other shards. A shrink numbers each source's
 * operations on from the one before, since paging relies on sequence numbers that are unique and rise along a shard.
 */
async function rewrite(filling: Filling, source: LocalShardsSource): Promise<CommitPoint> {
  const { shard: target, signal, neighbour, merge } = filling;
  const { index, shardId } = target;
  const abort = new Int32Array(new SharedArrayBuffer(4));
  signal.addEventListener("abort", () => Atomics.store(abort, 0, 1));
  const options = { ...readWriterSettings(index.settings).segment, renewDictionary: true };
  const keeps =
    index.numberOfShards > source.shards ? { index: { ...index, mapping: {} }, shard: shardId.shard } : undefined;
  const segments: CommittedSegment[] = [];
  let seqNoShift = 0;
  for (const shard of sourceShards(source.shards, index.numberOfShards, shardId.shard)) {
    const copy = neighbour({ indexUuid: source.indexUuid, shard });
    await withHeldCommit(copy, async ({ point }) => {
      for (const { file: sourceFile, sizeBytes: liveBytes, deletes } of point.segments) {
        signal.throwIfAborted();
        const file = `${target.copy.allocationId}-resized-${segments.length}.seg`;
        const job: ReshardJob = {
          path: join(target.directory, file),
          sources: [{ path: join(copy.directory, sourceFile), deleted: undefined }],
          options: { ...options, seqNoShift },
          isQuick: false,
          liveBytes,
          abort,
          reshard: { deletesPath: deletes && join(copy.directory, deletes.file), keeps },
        };
        const { sizeBytes } = await merge(job);
        if (sizeBytes > 0) segments.push({ file, sizeBytes });
      }
      seqNoShift += point.maxSeqNo + 1;
    });
  }
  return pointOf(segments, seqNoShift - 1, source);
}

export const fillFromLocalShards: ShardSource = async (filling) => {
  const { index, shardId } = filling.shard;
  const source = index.recoverySource as LocalShardsSource;
  if (source.shards === index.numberOfShards) {
    return withHeldCommit(filling.neighbour({ ...shardId, indexUuid: source.indexUuid }), ({ point, chunksOf }) =>
      importCommit(filling, pointOf(point.segments, point.maxSeqNo, source), chunksOf),
    );
  }
  // The import finds every file in place, and asks only for one that fails its checksums.
  return importCommit(filling, await rewrite(filling, source), (file) => {
    throw corruption(join(filling.shard.directory, file), "a segment was damaged as it was written");
  });
};
