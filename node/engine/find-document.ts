import { hasBit } from "./deletes.js";
import type { LiveSegment } from "./live-segment.js";
import type { StoredDocument } from "./segment/segment.js";

/** The live document with this id in a snapshot. */
export function findDocument(segments: readonly LiveSegment[], id: string): StoredDocument | undefined {
  for (let i = segments.length - 1; i >= 0; i--) {
    const { segment, deleted } = segments[i];
    const doc = segment.findId(id).findLast((candidate) => !hasBit(deleted, candidate));
    if (doc !== undefined) return detached(segment.document(doc));
  }
  return undefined;
}

/** A copy whose source has a buffer of its own, fit to be sent to another thread. */
export function detached({ id, routing, version, seqNo, primaryTerm, source }: StoredDocument): StoredDocument {
  return { id, routing, version, seqNo, primaryTerm, source: new Uint8Array(source) };
}
