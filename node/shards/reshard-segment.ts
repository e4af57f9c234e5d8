import { dirname } from "node:path";
import type { Disk } from "../base/disk.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { noteProgress } from "../base/progress.js";
import type { IndexMetadata } from "../cluster/cluster-state.js";
import { shardFor } from "../cluster/routing.js";
import { readDeletes } from "../engine/commit.js";
import { Deletes, hasBit } from "../engine/deletes.js";
import { runMerge } from "../engine/merge/merge-job.js";
import type { MergeJob, MergeResult } from "../engine/merge/merge-types.js";
import { openSegment } from "../engine/segment/segment-reader.js";
import { WINDOW_DOCS } from "../engine/segment/segment.js";

/** A merge of one committed segment of another shard. */
export interface ReshardJob extends MergeJob {
  readonly reshard: {
    readonly deletesPath: string | undefined;
    /** Leaves out the documents that belong in any other shard of this index. */
    readonly keeps: { readonly index: IndexMetadata; readonly shard: number } | undefined;
  };
}

/** What is to be left out; nothing if that is everything. Nested documents go with their root. */
function leftOut(disk: Disk, { sources, reshard: { deletesPath, keeps }, abort }: ReshardJob): Deletes | undefined {
  const segment = openSegment(disk, sources[0].path);
  try {
    const deletes = new Deletes(segment);
    if (deletesPath) deletes.restore(readDeletes(disk, deletesPath));
    const roots = segment.roots();
    let kept = 0;
    for (let doc = 0; doc < segment.docCount && Atomics.load(abort, 0) === 0; doc++) {
      if (doc % WINDOW_DOCS === 0) noteProgress();
      if ((roots && !hasBit(roots, doc)) || hasBit(deletes.bits, doc)) continue;
      const stored = keeps && segment.document(doc);
      if (stored && shardFor(keeps.index, stored.id, stored.routing) !== keeps.shard) deletes.add(doc);
      else kept++;
    }
    return kept > 0 ? deletes : undefined;
  } finally {
    segment.close();
  }
}

/** On a merge worker. If no document is left it writes nothing, and the size is 0. */
export function reshardSegment(disk: Disk, job: ReshardJob, memory: MemoryLedger): MergeResult {
  const deletes = leftOut(disk, job);
  if (!deletes) return { docMaps: [], sizeBytes: 0 };
  disk.makeDirectory(dirname(job.path));
  const sources = [{ path: job.sources[0].path, deleted: deletes.bits }];
  return { docMaps: [], sizeBytes: runMerge(disk, { ...job, sources }, memory).sizeBytes };
}
