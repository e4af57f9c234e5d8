import { TrawlError } from "../base/errors.js";

const ALIGNMENT = 16;
// Kernels load and store whole vectors, so they may touch this much past the end of what they were given.
const SLACK = 16;

export function paddedSize(bytes: number): number {
  return Math.ceil((bytes + SLACK) / ALIGNMENT) * ALIGNMENT;
}

/** Hands out ranges of addresses, lowest first, so that the pages ever touched stay close to the most ever needed. */
export class Allocator {
  /** Starts and ends of the free ranges, ascending. */
  readonly #free: number[];
  readonly #sizes = new Map<number, number>();
  usedBytes = 0;

  constructor(start: number, end: number) {
    this.#free = [start, end];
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
      return address;
    }
    throw new TrawlError(429, "circuit_breaking_exception", `this thread has no room for another [${bytes}] bytes`);
  }

  release(address: number): void {
    const size = this.#sizes.get(address);
    if (size === undefined) throw new Error(`address ${address} is not allocated`);
    this.#sizes.delete(address);
    this.usedBytes -= size;
    const free = this.#free;
    let next = 0;
    while (next < free.length && free[next] < address) next += 2;
    const joinsPrevious = next > 0 && free[next - 1] === address;
    const joinsNext = next < free.length && free[next] === address + size;
    if (joinsPrevious && joinsNext) free.splice(next - 1, 2);
    else if (joinsPrevious) free[next - 1] += size;
    else if (joinsNext) free[next] = address;
    else free.splice(next, 0, address, address + size);
  }
}
