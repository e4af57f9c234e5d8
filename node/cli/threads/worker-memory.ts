/** Keeps a worker's wasm heap, caches and garbage in line with the ledger. */
import type { MemoryLedger, Reservation } from "../../base/memory-ledger.js";
import { MIB } from "../../base/units.js";
import { derivedCache } from "../../engine/segment/derived-cache.js";
import { pageCache } from "../../engine/segment/page-cache.js";
import { onLargeRelease, spareBytes, trim } from "../../kernels/heap.js";
import type { CLibrary } from "./c-library.js";
import type { Housekeeper } from "./housekeeper.js";

/** Pressures from which malloc is trimmed, and from which the caches go. */
const [TRIM_FROM, EMPTY_CACHES_FROM] = [0.45, 0.9];
const TRIM_MILLIS = 300;
const UNHURRIED_TRIM_MILLIS = 3000;
/** However much room there is. Holes that growing buffers leave behind would add up to several times their size. */
const MAX_SPARE_BYTES = 64 * MIB;
const RESTING_SPARE_BYTES = 8 * MIB;
/** Of what is allowed. The next buffer will want it, and a page costs more to get back than to fill. */
const KEPT_SHARE = 0.75;
const NOTABLE_BYTES = 32 * MIB;
const SMALL_CACHE_BYTES = 2 * MIB;

/** Call it before the thread reads a segment. */
export function sizeCaches(pageBytes: number, derivedBytes: number): void {
  pageCache.resize(pageBytes);
  derivedCache.limitBytes = derivedBytes;
  // What the page cache has just left was never touched.
  trim(() => undefined);
}

export class WorkerMemory {
  readonly #caches: Reservation;
  /** The least that the process has held beside its accounts. */
  #leastResident = Infinity;

  constructor(
    private readonly memory: MemoryLedger,
    private readonly keeper: Housekeeper,
    private readonly libc: CLibrary,
  ) {
    this.#caches = memory.charge("caches", 0);
    onLargeRelease(() => this.#limitSpare());
    memory.onShortage = () => {
      keeper.makeRoom();
      this.#limitSpare(MIB);
      libc.trimMalloc(TRIM_MILLIS);
    };
  }

  /** Between two tasks only, as it may empty the caches. */
  tend(): void {
    const { memory, keeper, libc } = this;
    memory.sample();
    const isCrowded = memory.pressure() >= EMPTY_CACHES_FROM && this.#cachedBytes > SMALL_CACHE_BYTES;
    if (isCrowded || (keeper.isResting && pageCache.isMostlyVacant && this.#cachedBytes > 0)) {
      derivedCache.clear();
      // Touched pages of the page cache are given back only if it is worth loading the C library for.
      pageCache.clear(pageCache.usedBytes > SMALL_CACHE_BYTES ? (bytes) => libc.discard(bytes) : undefined);
    }
    this.#caches.resize(this.#cachedBytes);
    keeper.collectGarbage();
    this.#limitSpare(keeper.isResting ? Math.min(keeper.allowanceBytes, RESTING_SPARE_BYTES) : undefined);
    if (memory.pressure() >= TRIM_FROM) libc.trimMalloc(TRIM_MILLIS);
    else this.#trimIfGrown();
  }

  get #cachedBytes(): number {
    return pageCache.usedBytes + derivedCache.usedBytes;
  }

  #limitSpare(allowedBytes = Math.min(this.keeper.allowanceBytes, MAX_SPARE_BYTES)): void {
    if (spareBytes() > allowedBytes) trim((bytes) => this.libc.discard(bytes), KEPT_SHARE * allowedBytes);
  }

  /** Other threads free their garbage in their own time, so it goes on for as long as the process is larger than it was. */
  #trimIfGrown(): void {
    const held = this.memory.residentBytes - this.memory.usedBytes();
    this.#leastResident = Math.min(this.#leastResident, held);
    if (held - this.#leastResident > NOTABLE_BYTES) this.libc.trimMalloc(UNHURRIED_TRIM_MILLIS);
  }
}
