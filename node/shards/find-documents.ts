import { expectOrFree } from "../base/admission/reply-room.js";
import { largeBuffers } from "../base/channel.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { MIB } from "../base/units.js";
import type { StoredDocument } from "../engine/segment/segment.js";

const ANSWER_BYTES = MIB;

/**
 * Looks up the first ids, at least one, until their sources fill an answer. The coordinator asks again for the rest.
 * `find` must return copies, as large ones are added to `transfer`.
 */
export function findDocuments(
  memory: MemoryLedger,
  ids: readonly string[],
  transfer: ArrayBuffer[],
  find: (id: string) => StoredDocument | undefined,
): (StoredDocument | undefined)[] {
  const documents: (StoredDocument | undefined)[] = [];
  let bytes = 0;
  while (documents.length < ids.length && bytes < ANSWER_BYTES) {
    const document = find(ids[documents.length]);
    documents.push(document);
    bytes += document?.source.length ?? 0;
  }
  const sources = documents.map((document) => document?.source);
  if (bytes >= ANSWER_BYTES) memory.relieve();
  expectOrFree(memory, sources);
  transfer.push(...largeBuffers(sources));
  return documents;
}
