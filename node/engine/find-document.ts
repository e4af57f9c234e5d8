import { hasBit } from "./deletes.js";
import type { LiveSegment } from "./live-segment.js";
import { hashId } from "./segment/id-index.js";
import { readerOf } from "./segment/segment-reader.js";
import type { Segment, StoredDocument } from "./segment/segment.js";

/** A segment's live document with this id. Deleted versions are never read: a counter may have thousands. */
export function findInSegment(
  segment: Segment,
  deleted: Uint8Array | undefined,
  id: string,
): { doc: number; stored: StoredDocument } | undefined {
  const candidates = readerOf(segment).ids.candidates(hashId(id));
  for (let i = candidates.length - 1; i >= 0; i--) {
    const doc = candidates[i];
    const stored = hasBit(deleted, doc) ? undefined : segment.document(doc);
    if (stored?.id === id) return { doc, stored };
  }
  return undefined;
}

/** The live document with this id in a snapshot. */
export function findDocument(segments: readonly LiveSegment[], id: string): StoredDocument | undefined {
  for (let i = segments.length - 1; i >= 0; i--) {
    const found = findInSegment(segments[i].segment, segments[i].deleted, id);
    if (found) return detached(found.stored);
  }
  return undefined;
}

/** A copy whose source has a buffer of its own, fit to be sent to another thread. */
export function detached({ id, routing, version, seqNo, primaryTerm, source }: StoredDocument): StoredDocument {
  return { id, routing, version, seqNo, primaryTerm, source: new Uint8Array(source) };
}
