import { expectReply } from "../base/admission/reply-room.js";
import { TrawlError } from "../base/errors.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { formatBytes } from "../base/units.js";
import type { RunningBatch, WriteRequest, WriteResult } from "./operation.js";

/** Of the ledger's capacity, as for one document. */
const MAX_PART = 1 / 16;

const NEEDS_ROOM = "reply_room_exception";

/** The size of the source, if the update was not applied because that is over its `returnableBytes`. */
export function roomWanted(result: WriteResult): number | undefined {
  if (result.result !== "failed" || result.error.type !== NEEDS_ROOM) return undefined;
  return Number(result.error.details?.bytes_wanted);
}

/** Throws unless the batch's results can hold one more source. Call it before the update has changed anything. */
export function expectReturnedSource(
  memory: MemoryLedger,
  batch: RunningBatch,
  { returnableBytes = Infinity }: WriteRequest,
  source: Uint8Array,
): void {
  if (source.length > returnableBytes) {
    throw new TrawlError(429, NEEDS_ROOM, "the coordinator has set too little aside for the [_source]", {
      bytes_wanted: source.length,
    });
  }
  const bytes = (batch.returnedBytes ?? 0) + source.length;
  const limitBytes = MAX_PART * memory.capacityBytes;
  if (batch.returnedBytes && bytes > limitBytes) {
    const reason =
      `the updates of one shard would return more than [${formatBytes(limitBytes)}] of [_source], ` +
      "the limit set by [memory.limit]";
    throw new TrawlError(413, "content_too_long_exception", reason);
  }
  expectReply(memory, bytes);
  batch.returnedBytes = bytes;
}
