import type { ClosedLog } from "../commit.js";
import { HEADER_BYTES } from "./translog-format.js";
import type { TranslogWriter } from "./translog-writer.js";

export type Translog = Pick<TranslogWriter, keyof TranslogWriter>;

function refuse(): never {
  throw new Error("a log that was found on opening takes no more operations");
}

/**
 * Stands for the log that a shard has replayed, while the disk has no room for a commit and a new log. None of it counts
 * as synced: an earlier sync may have failed, and another would prove nothing.
 */
export function sealedLog(path: string, replayed: ClosedLog | undefined): Translog {
  return {
    path,
    operationCount: replayed ? replayed.lastSeqNo - replayed.firstSeqNo + 1 : 0,
    syncedOperationCount: 0,
    sizeBytes: replayed?.sizeBytes ?? HEADER_BYTES,
    landmarks: [],
    add: refuse,
    addRecord: refuse,
    endBatch: () => undefined,
    sync: () => Promise.resolve(),
    syncIfIdle: () => undefined,
    close: () => undefined,
  };
}
