import { noteProgress } from "../../base/progress.js";
import { MIB } from "../../base/units.js";
import { allocate, discardWithin, release, type Address, type Discard } from "../../kernels/heap.js";
import { PAGE_BYTES } from "./paged-writer.js";

/**
 * A fixed number of pages in this thread's heap, replaced by the CLOCK rule. It can be small, because behind it is the
 * operating system's cache, which all threads share and from which a page comes in about 3 µs.
 */
class PageCache {
  #base: Address = 0;
  #slotCount = 0;
  /** The slots past these have never been written, and so cost nothing. */
  #touchedCount = 0;
  /** Those that closed files have left. */
  #vacant: number[] = [];
  #hand = 0;
  #referenced = new Uint8Array(0);
  #pages = new Uint32Array(0);
  /** Per slot, the page table that points to it. */
  #tables: (Uint32Array | undefined)[] = [];

  constructor(sizeBytes: number) {
    this.resize(sizeBytes);
  }

  get usedBytes(): number {
    return this.#touchedCount * PAGE_BYTES;
  }

  /** Whether most of its pages were those of files that have been closed. */
  get isMostlyVacant(): boolean {
    return 2 * this.#vacant.length >= this.#touchedCount;
  }

  /** Also empties it. */
  resize(sizeBytes: number): void {
    this.clear();
    if (this.#base) release(this.#base);
    this.#slotCount = Math.floor(sizeBytes / PAGE_BYTES);
    this.#base = allocate(this.#slotCount * PAGE_BYTES);
    this.#referenced = new Uint8Array(this.#slotCount);
    this.#pages = new Uint32Array(this.#slotCount);
    this.#tables = new Array<undefined>(this.#slotCount).fill(undefined);
  }

  clear(discard?: Discard): void {
    for (let slot = 0; slot < this.#touchedCount; slot++) this.#evict(slot);
    if (discard) discardWithin(this.#base, this.usedBytes, discard);
    this.#touchedCount = this.#hand = 0;
    this.#vacant = [];
  }

  touch(address: Address): void {
    this.#referenced[((address - this.#base) / PAGE_BYTES) | 0] = 1;
  }

  /** Room for a page. Once it is filled the caller puts its address in `table[page]`, which eviction resets to 0. */
  claim(table: Uint32Array, page: number): Address {
    noteProgress();
    const slot = this.#vacant.pop() ?? (this.#touchedCount < this.#slotCount ? this.#touchedCount++ : this.#victim());
    this.#evict(slot);
    this.#tables[slot] = table;
    this.#pages[slot] = page;
    return this.#base + slot * PAGE_BYTES;
  }

  /** Frees the pages of a file that is closing. */
  forget(table: Uint32Array): void {
    for (let slot = 0; slot < this.#touchedCount; slot++) {
      if (this.#tables[slot] !== table) continue;
      this.#evict(slot);
      this.#vacant.push(slot);
    }
  }

  #victim(): number {
    for (;;) {
      const slot = this.#hand;
      this.#hand = (slot + 1) % this.#slotCount;
      if (!this.#referenced[slot]) return slot;
      this.#referenced[slot] = 0;
    }
  }

  #evict(slot: number): void {
    const table = this.#tables[slot];
    if (table) table[this.#pages[slot]] = 0;
    this.#tables[slot] = undefined;
    this.#referenced[slot] = 0;
  }
}

export const pageCache = new PageCache(32 * MIB);
