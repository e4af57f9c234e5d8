import { segmentKernels } from "../../kernels/segment.js";
import type { TermCursor } from "./segment.js";

/** Walks several dictionaries as one, in order. */
export class TermUnion {
  /** The indexes of the cursors that stand on the current term, ascending: the first `holderCount` entries. */
  readonly holders: Int32Array;
  holderCount = 0;
  /** A binary heap of the other cursors that have terms left. */
  readonly #queue: Int32Array;
  #queued = 0;

  /** The cursors are fresh. A segment without the field has none. */
  constructor(private readonly cursors: readonly (TermCursor | undefined)[]) {
    this.holders = new Int32Array(cursors.length);
    this.#queue = new Int32Array(cursors.length);
    cursors.forEach((cursor, index) => {
      if (cursor) this.holders[this.holderCount++] = index;
    });
  }

  next(): boolean {
    const { holders } = this;
    for (let i = 0; i < this.holderCount; i++) if (this.cursors[holders[i]]!.next()) this.#push(holders[i]);
    this.holderCount = 0;
    if (this.#queued === 0) return false;
    do holders[this.holderCount++] = this.#pop();
    while (this.#queued > 0 && this.#compare(this.#queue[0], holders[0]) === 0);
    return true;
  }

  #compare(a: number, b: number): number {
    const first = this.cursors[a]!;
    const second = this.cursors[b]!;
    return segmentKernels.bytesCompare(first.termAddress, first.termLength, second.termAddress, second.termLength);
  }

  #precedes(a: number, b: number): boolean {
    return (this.#compare(a, b) || a - b) < 0;
  }

  #push(index: number): void {
    const queue = this.#queue;
    let at = this.#queued++;
    for (; at > 0 && this.#precedes(index, queue[(at - 1) >> 1]); at = (at - 1) >> 1) queue[at] = queue[(at - 1) >> 1];
    queue[at] = index;
  }

  #pop(): number {
    const queue = this.#queue;
    const least = queue[0];
    const moved = queue[--this.#queued];
    let at = 0;
    for (let child = 1; child < this.#queued; child = 2 * at + 1) {
      if (child + 1 < this.#queued && this.#precedes(queue[child + 1], queue[child])) child++;
      if (!this.#precedes(queue[child], moved)) break;
      queue[at] = queue[child];
      at = child;
    }
    queue[at] = moved;
    return least;
  }
}
