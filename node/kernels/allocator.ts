import { TrawlError } from "../base/errors.js";

const ALIGNMENT = 16;
// Kernels load and store whole vectors, so they may touch this much past the end of what they were given.
const SLACK = 16;

/** Memory goes back to the system in blocks of this size, which no system's page exceeds. */
export const BLOCK_BYTES = 65_536;

export function paddedSize(bytes: number): number {
  return Math.ceil((bytes + SLACK) / ALIGNMENT) * ALIGNMENT;
}

/** Hands out ranges of addresses, lowest first, so that the pages ever touched stay close to the most ever needed. */
export class Allocator {
  /** Starts and ends of the free ranges, ascending. */
  readonly #free: number[];
  readonly #sizes = new Map<number, number>();
  /** Per block: 1 if it has been used and is now wholly free. */
  readonly #spare: Uint8Array;
  #spareCount = 0;
  usedBytes = 0;

  constructor(start: number, end: number) {
    this.#free = [start, end];
    this.#spare = new Uint8Array(Math.ceil(end / BLOCK_BYTES));
  }

  /** What `trim` would hand over. */
  get spareBytes(): number {
    return this.#spareCount * BLOCK_BYTES;
  }

  allocate(bytes: number): number {
    const size = paddedSize(bytes);
    const free = this.#free;
    for (let i = 0; i < free.length; i += 2) {
      const address = free[i];
      if (free[i + 1] - address < size) continue;
      free[i] += size;
      if (free[i] === free[i + 1]) free.splice(i, 2);
      this.#sizes.set(address, size);
      this.usedBytes += size;
      this.#mark(Math.floor(address / BLOCK_BYTES), Math.ceil((address + size) / BLOCK_BYTES), 0);
      return address;
    }
    throw new TrawlError(429, "circuit_breaking_exception", `this thread has no room for another [${bytes}] bytes`);
  }

  /** Returns the size that it had. */
  release(address: number): number {
    const size = this.#sizes.get(address);
    if (size === undefined) throw new Error(`address ${address} is not allocated`);
    this.#sizes.delete(address);
    this.usedBytes -= size;
    const free = this.#free;
    let next = 0;
    while (next < free.length && free[next] < address) next += 2;
    const joinsPrevious = next > 0 && free[next - 1] === address;
    const joinsNext = next < free.length && free[next] === address + size;
    const start = joinsPrevious ? free[next - 2] : address;
    const end = joinsNext ? free[next + 1] : address + size;
    this.#mark(
      Math.max(Math.ceil(start / BLOCK_BYTES), Math.floor(address / BLOCK_BYTES)),
      Math.min(Math.floor(end / BLOCK_BYTES), Math.ceil((address + size) / BLOCK_BYTES)),
      1,
    );
    if (joinsPrevious && joinsNext) free.splice(next - 1, 2);
    else if (joinsPrevious) free[next - 1] += size;
    else if (joinsNext) free[next] = address;
    else free.splice(next, 0, address, address + size);
    return size;
  }

  /** Hands over each run of blocks that have been used and are now free, once. The lowest, which are used first, may stay. */
  trim(discard: (start: number, end: number) => void, keptBytes = 0): void {
    const spare = this.#spare;
    let first = spare.indexOf(1);
    for (let kept = BLOCK_BYTES; kept <= keptBytes && first >= 0; kept += BLOCK_BYTES)
      first = spare.indexOf(1, first + 1);
    for (let end = 0; first >= 0; first = spare.indexOf(1, end)) {
      for (end = first; spare[end] === 1;) end++;
      this.#mark(first, end, 0);
      discard(first * BLOCK_BYTES, end * BLOCK_BYTES);
    }
  }

  #mark(first: number, end: number, isSpare: 0 | 1): void {
    for (let block = first; block < end; block++) {
      this.#spareCount += isSpare - this.#spare[block];
      this.#spare[block] = isSpare;
    }
  }
}
