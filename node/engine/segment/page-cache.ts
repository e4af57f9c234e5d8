import { MIB } from "../../base/units.js";
import { allocate, release, type Address } from "../../kernels/heap.js";
import { PAGE_BYTES } from "./paged-writer.js";

/**
 * A fixed number of pages in this thread's heap, replaced by the CLOCK rule. It can be small, because behind it is the
 * operating system's cache, which all threads share and from which a page comes in about 3 µs.
 */
export class PageCache {
  #base: Address = 0;
  #slotCount = 0;
  #hand = 0;
  #referenced = new Uint8Array(0);
  #pages = new Uint32Array(0);
  /** Per slot, the page table that points to it. */
  #tables: (Uint32Array | undefined)[] = [];

  constructor(sizeBytes: number) {
    this.resize(sizeBytes);
  }

  /** Also empties it. */
  resize(sizeBytes: number): void {
    for (let slot = 0; slot < this.#slotCount; slot++) this.#evict(slot);
    if (this.#base) release(this.#base);
    this.#slotCount = Math.floor(sizeBytes / PAGE_BYTES);
    this.#base = allocate(this.#slotCount * PAGE_BYTES);
    this.#hand = 0;
    this.#referenced = new Uint8Array(this.#slotCount);
    this.#pages = new Uint32Array(this.#slotCount);
    this.#tables = new Array<undefined>(this.#slotCount).fill(undefined);
  }

  touch(address: Address): void {
    this.#referenced[((address - this.#base) / PAGE_BYTES) | 0] = 1;
  }

  /** Room for a page. Once it is filled the caller puts its address in `table[page]`, which eviction resets to 0. */
  claim(table: Uint32Array, page: number): Address {
    for (;;) {
      const slot = this.#hand;
      this.#hand = (slot + 1) % this.#slotCount;
      if (this.#referenced[slot]) {
        this.#referenced[slot] = 0;
        continue;
      }
      this.#evict(slot);
      this.#tables[slot] = table;
      this.#pages[slot] = page;
      return this.#base + slot * PAGE_BYTES;
    }
  }

  #evict(slot: number): void {
    const table = this.#tables[slot];
    if (table) table[this.#pages[slot]] = 0;
  }
}

export const pageCache = new PageCache(32 * MIB);
