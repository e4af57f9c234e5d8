import type { Segment } from "./segment/segment.js";

/** A segment as one snapshot of a shard sees it. */
export interface LiveSegment {
  readonly segment: Segment;
  /** A bitset of deleted documents, nested ones too, in whole windows; nothing if there are none. It never changes. */
  readonly deleted: Uint8Array | undefined;
  readonly deletedRoots: number;
}
