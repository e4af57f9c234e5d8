import { MIB } from "../../base/units.js";
import type { SegmentOptions } from "../segment/segment-options.js";

/** Plain data for the merge thread. */
export interface MergeJob {
  readonly path: string;
  readonly sources: readonly { readonly path: string; readonly deleted: Uint8Array | undefined }[];
  /** About the size of the result. */
  readonly liveBytes: number;
  readonly options: SegmentOptions & { readonly renewDictionary: boolean; readonly seqNoShift?: number };
  /** A quick merge need not wait behind one that is not. */
  readonly isQuick: boolean;
  /** One number in shared memory. The merge gives up soon after it stops being 0. */
  readonly abort: Int32Array;
}

export interface MergeResult {
  /** By source: each document's number in the merged segment, or -1. */
  readonly docMaps: readonly Int32Array[];
  readonly sizeBytes: number;
}

/** About what a merge holds for each document: maps of numbers and ordinals, lengths, and the ids to sort. */
export const MERGE_BYTES_PER_DOC = 28;

export const QUICK_MERGE_BYTES = 16 * MIB;
