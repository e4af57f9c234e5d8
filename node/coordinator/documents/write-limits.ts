import { TrawlError } from "../../base/errors.js";

/** Both follow from the node's memory. */
export interface WriteLimits {
  /** The limit on bytes alone would admit millions of tiny actions, whose reply is ten times their size. */
  readonly maxBulkActions: number;
  /** A document is copied whole several times on its way into a segment. */
  readonly maxDocumentBytes: number;
}

export function tooManyActions({ maxBulkActions }: WriteLimits): TrawlError {
  const reason = `a bulk may have at most [${maxBulkActions}] actions with this node's [memory.limit]`;
  return new TrawlError(413, "content_too_long_exception", reason);
}

export function checkDocumentSize(document: Uint8Array, { maxDocumentBytes }: WriteLimits): void {
  if (document.length <= maxDocumentBytes) return;
  const reason = `the document is larger than [${maxDocumentBytes}] bytes, the limit set by [memory.limit]`;
  throw new TrawlError(413, "content_too_long_exception", reason);
}
