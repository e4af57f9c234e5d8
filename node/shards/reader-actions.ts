/** Messages from the main thread to the `WorkerReaders` of a search worker. */
import { defineAction } from "../base/action.js";
import type { IndexSchema } from "../engine/compiled-index.js";
import type { StoredDocument } from "../engine/segment/segment.js";
import type { ShardSnapshot } from "../engine/shard-snapshot.js";

export interface OpenReader {
  readonly copyId: number;
  readonly readerId: number;
  readonly shard: number;
  /** Left out if it is the one that this worker was last sent for this copy. */
  readonly schema: IndexSchema | undefined;
  readonly snapshot: ShardSnapshot;
}

export interface CloseReader {
  readonly copyId: number;
  readonly readerId: number;
  /** Segments that no reader has any longer, nor ever will. */
  readonly unusedPaths: readonly string[];
}

export const openReader = defineAction<OpenReader, void>("readers/open");
export const closeReader = defineAction<CloseReader, void>("readers/close");
export const closeCopy = defineAction<number, void>("readers/close-copy");
export const getVisible = defineAction<
  { readonly readerId: number; readonly ids: readonly string[] },
  (StoredDocument | undefined)[]
>("readers/get");
