/** Where a primary gets its first data, if its index has a `recoverySource`. Replicas then copy the primary. */
import { sum, sumBy } from "../base/sum.js";
import type { RecoverySource, ShardId } from "../cluster/cluster-state.js";
import type { FileChunk } from "../engine/commit-transfer.js";
import { filesOf, type CommitPoint } from "../engine/commit.js";
import type { MergeJob, MergeResult } from "../engine/merge/merge-types.js";
import type { LocalShard } from "./local-shard.js";
import type { RecoveryProgress } from "./shard-actions.js";
import * as writerActions from "./writer-actions.js";

export interface Filling {
  /** Its writer is not open, and its directory may hold what an earlier attempt has left. */
  readonly shard: LocalShard;
  /** Aborts when the copy is no longer assigned here. Nothing may touch the directory after that. */
  readonly signal: AbortSignal;
  /** Another copy that is open on this node. It throws if there is none. */
  readonly neighbour: (shardId: ShardId) => LocalShard;
  /** Runs a job in its turn on the merge thread. */
  readonly merge: (job: MergeJob) => Promise<MergeResult>;
}

/**
 * Leaves a commit in the shard's directory, or throws to fail the copy, which is then tried again. No term in that
 * commit may be above the index's `primaryTerms` as they were when it was made.
 */
export type ShardSource = (filling: Filling) => Promise<void>;

export type ShardSources = Readonly<Partial<Record<RecoverySource["type"], ShardSource>>>;

/** Fills the directory with a commit whose files come from `chunksOf`, and keeps the recovery's progress. */
export async function importCommit(
  { shard, signal }: Filling,
  point: CommitPoint,
  chunksOf: (file: string) => AsyncIterable<FileChunk> | Iterable<FileChunk>,
  sizes: ReadonlyMap<string, number> = filesOf(point),
): Promise<void> {
  const { recovery, directory } = shard;
  signal.throwIfAborted();
  const missing = await shard.call(writerActions.beginImport, { directory, point, sizes });
  planCopying(recovery, sizes, missing);
  for (const file of missing) {
    for await (const chunk of chunksOf(file)) {
      await shard.call(writerActions.importChunk, { chunk });
      recovery.bytes.recovered += chunk.bytes.length;
    }
    recovery.files.recovered++;
  }
  await shard.call(writerActions.finishImport, { globalCheckpoint: point.maxSeqNo });
}

/** Notes which of a commit's files have to be copied, and which the directory holds already. */
export function planCopying(
  recovery: RecoveryProgress,
  sizes: ReadonlyMap<string, number>,
  missing: readonly string[],
): void {
  const total = sum([...sizes.values()]);
  recovery.files = { total: sizes.size, reused: sizes.size - missing.length, recovered: 0 };
  recovery.bytes = { total, reused: total - sumBy(missing, (file) => sizes.get(file)!), recovered: 0 };
}
