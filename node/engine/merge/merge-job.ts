import { dirname } from "node:path";
import type { Disk } from "../../base/disk.js";
import { diskFull, TrawlError } from "../../base/errors.js";
import { dataTooLarge, type MemoryLedger } from "../../base/memory-ledger.js";
import { noteProgress } from "../../base/progress.js";
import { SPARE_BYTES } from "../disk-room.js";
import { mergeSegments } from "../segment/segment-merger.js";
import { openSegment } from "../segment/segment-reader.js";
import type { Segment } from "../segment/segment.js";
import { MERGE_BYTES_PER_DOC, type MergeJob, type MergeResult } from "./merge-types.js";

/** Of the ledger's capacity. Only a forced merge is ever planned so large. */
const MAX_SHARE = 0.6;

/** Writes and syncs the merged segment. If it throws, whoever asked for the merge removes the file. */
export function runMerge(
  disk: Disk,
  { path, sources, liveBytes, options, abort }: MergeJob,
  memory: MemoryLedger,
): MergeResult {
  const checkpoint = (): void => {
    noteProgress();
    if (Atomics.load(abort, 0) !== 0) throw new TrawlError(503, "merge_aborted_exception", "the merge was aborted");
  };
  checkpoint();
  // A merge that ran until the disk was full would take the room of every translog on it.
  if (disk.availableBytes(dirname(path)) < liveBytes + SPARE_BYTES) throw diskFull(path);
  const opened: { segment: Segment; deleted?: Uint8Array }[] = [];
  const held = memory.charge("merges", 0);
  try {
    for (const source of sources) opened.push({ segment: openSegment(disk, source.path), deleted: source.deleted });
    const bytes = opened.reduce((sum, { segment }) => sum + MERGE_BYTES_PER_DOC * segment.docCount, 0);
    const limitBytes = Math.floor(MAX_SHARE * memory.capacityBytes);
    if (bytes > limitBytes) throw dataTooLarge("merge", bytes, limitBytes);
    held.resize(bytes);
    const { docMaps, sizeBytes } = mergeSegments(disk, path, opened, { ...options, checkpoint });
    disk.syncFile(path);
    return { docMaps, sizeBytes };
  } finally {
    held.release();
    for (const { segment } of opened) segment.close();
  }
}
