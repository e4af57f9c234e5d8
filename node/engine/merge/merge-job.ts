import type { Disk } from "../../base/disk.js";
import { TrawlError } from "../../base/errors.js";
import { mergeSegments } from "../segment/segment-merger.js";
import { openSegment } from "../segment/segment-reader.js";
import type { Segment } from "../segment/segment.js";
import type { MergeJob, MergeResult } from "./merge-types.js";

/** Writes and syncs the merged segment. If it throws, whoever asked for the merge removes the file. */
export function runMerge(disk: Disk, { path, sources, options, abort }: MergeJob): MergeResult {
  const checkpoint = (): void => {
    if (Atomics.load(abort, 0) !== 0) throw new TrawlError(503, "merge_aborted_exception", "the merge was aborted");
  };
  checkpoint();
  const opened: { segment: Segment; deleted?: Uint8Array }[] = [];
  try {
    for (const source of sources) opened.push({ segment: openSegment(disk, source.path), deleted: source.deleted });
    const { docMaps } = mergeSegments(disk, path, opened, { ...options, checkpoint });
    disk.syncFile(path);
    return { docMaps };
  } finally {
    for (const { segment } of opened) segment.close();
  }
}
