/** Between the main thread, which fetches and caches the blocks of archived segments, and the workers that read them. */
import { basename } from "node:path";
import { defineAction } from "../../base/action.js";
import { KIB } from "../../base/units.js";
import type { IndexSchema } from "../../engine/compiled-index.js";
import type { ArchivedSegment } from "../../engine/segment/stub.js";
import type { BlobRange } from "../../repository/blob-store.js";
import { CHECKED_BYTES } from "../../repository/format.js";

export const BLOCK_BYTES = CHECKED_BYTES;

/** A worker reads without yielding, so it cannot take a message. It waits on shared memory for the answer instead. */
export class Mailbox {
  static readonly EMPTY = 0;
  static readonly BLOCK = 1;
  /** The bytes are the reason. */
  static readonly FAILURE = 2;
  /** The state, and the number of bytes. */
  readonly cells: Int32Array;
  readonly #room: Uint8Array;

  constructor(readonly shared = new SharedArrayBuffer(8 + BLOCK_BYTES)) {
    this.cells = new Int32Array(shared, 0, 2);
    this.#room = new Uint8Array(shared, 8);
  }

  get bytes(): Uint8Array {
    return this.#room.subarray(0, this.cells[1]);
  }

  deliver(answer: Uint8Array | string): void {
    const bytes = typeof answer === "string" ? Buffer.from(answer.slice(0, 4 * KIB)) : answer;
    this.#room.set(bytes);
    this.cells[1] = bytes.length;
    Atomics.store(this.cells, 0, bytes === answer ? Mailbox.BLOCK : Mailbox.FAILURE);
    Atomics.notify(this.cells, 0);
  }
}

/** Of its file in the cache. */
export function blockName({ indexUuid, blob }: ArchivedSegment, block: number): string {
  return `${indexUuid}.${basename(blob)}.${block}`;
}

// To a worker.
export const useCache = defineAction<string, void>("archive/use-cache");
/** Tries to use a stub as a search does that misses its time range, and answers with the first range that it lacks. */
export const nextPin = defineAction<{ stub: Uint8Array; path: string; schema: IndexSchema }, BlobRange | undefined>(
  "archive/next-pin",
);

// From a worker.
export const fetchBlock = defineAction<{ segment: ArchivedSegment; block: number; mailbox: SharedArrayBuffer }, void>(
  "archive/fetch-block",
);
export const blockUsed = defineAction<string, void>("archive/block-used");
