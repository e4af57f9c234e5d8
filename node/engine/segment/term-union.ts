import { i32, scratch, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import type { TermCursor } from "./segment.js";

const ENTRY_BYTES = 16;

/** Walks several dictionaries as one, in order. It lives in scratch memory. */
export class TermUnion {
  /** The indexes of the cursors that stand on the current term, ascending: the first `holderCount` entries. */
  readonly holders: Int32Array;
  holderCount = 0;
  readonly #holders: Address;
  /** The other cursors that have terms left. */
  readonly #queue: Address;
  #queued = 0;

  /** The cursors are fresh. A segment without the field has none. */
  constructor(private readonly cursors: readonly (TermCursor | undefined)[]) {
    this.#queue = scratch(ENTRY_BYTES * cursors.length);
    this.#holders = scratch(4 * cursors.length);
    this.holders = i32.subarray(this.#holders >> 2, (this.#holders >> 2) + cursors.length);
    cursors.forEach((cursor, index) => {
      if (cursor) this.holders[this.holderCount++] = index;
    });
  }

  next(): boolean {
    const { holders } = this;
    for (let i = 0; i < this.holderCount; i++) {
      const cursor = this.cursors[holders[i]]!;
      if (!cursor.next()) continue;
      segmentKernels.unionPush(this.#queue, this.#queued++, cursor.termAddress, cursor.termLength, holders[i]);
    }
    this.holderCount = this.#queued && segmentKernels.unionPop(this.#queue, this.#queued, this.#holders);
    this.#queued -= this.holderCount;
    return this.holderCount > 0;
  }
}
