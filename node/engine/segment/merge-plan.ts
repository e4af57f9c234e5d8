import type { Address } from "../../kernels/heap.js";
import type { SegmentReader } from "./segment-reader.js";

export interface MergeInput {
  readonly segment: SegmentReader;
  /** An i32 per document: its number in the merged segment, or -1 if it is dropped. */
  readonly docMap: Address;
}

/** Where every document of a merge goes. */
export interface MergePlan {
  readonly inputs: readonly MergeInput[];
  readonly docCount: number;
  /** Whether sorting interleaves the inputs, rather than each following the one before. */
  readonly interleaved: boolean;
  readonly seqNoShift?: number;
  /** Called often. It may throw, to abort the merge. */
  readonly checkpoint: () => void;
}
