import type { MemoryLedger, Reservation } from "../base/memory-ledger.js";
import { MIB } from "../base/units.js";

export interface BufferHolder {
  /** With the version map that goes with the buffer. */
  readonly bufferBytes: number;
  /** With the tombstones. */
  readonly versionMapBytes: number;
  readonly tombstoneBytes: number;
  /** Writes the buffer to a segment. It never throws. */
  spill(): void;
  forgetOldestTombstones(): void;
}

type Sizes = Pick<BufferHolder, "bufferBytes" | "versionMapBytes" | "tombstoneBytes">;

const NOTHING: Sizes = { bufferBytes: 0, versionMapBytes: 0, tombstoneBytes: 0 };
const AMPLE_BYTES = 56 * MIB;
/** From this pressure on, buffers are written at a part of their usual size. */
const CROWDED = 0.75;
const CROWDED_SHARE = 0.25;
/** Of the ledger's capacity. Forgetting is the last resort: well before it, pressure slows the deletes down. */
const TOMBSTONE_SHARE = 0.4;

/** Bounds the memory that the buffers and tombstones of one thread's shards take, and charges it to the ledger. */
export class BufferBudget {
  readonly #charged = new Map<BufferHolder, Sizes>();
  readonly #total = { ...NOTHING };
  readonly #buffers: Reservation;
  readonly #versionMaps: Reservation;

  /** `sharedBytes` is for the buffers of `threadCount` threads together. */
  constructor(
    readonly memory: MemoryLedger,
    private readonly sharedBytes: number,
    private readonly threadCount = 1,
  ) {
    this.#buffers = memory.charge("write_buffers", 0);
    this.#versionMaps = memory.charge("version_maps", 0);
  }

  /** What this thread's buffers may take now: its share, and as much again of what the others leave unused. */
  get limitBytes(): number {
    const share = this.sharedBytes / this.threadCount;
    if (this.memory.pressure() >= CROWDED) return CROWDED_SHARE * share;
    const others = this.memory.usedBytes("write_buffers") - this.#buffers.bytes;
    return Math.max(share, Math.min(2 * share, this.sharedBytes - others));
  }

  /** Whether there is room for large buffers, and for another thread to help with them. */
  get isAmple(): boolean {
    return this.limitBytes >= AMPLE_BYTES;
  }

  /** Takes note of a holder's new sizes. */
  update(holder: BufferHolder): void {
    const { bufferBytes, versionMapBytes, tombstoneBytes } = holder;
    const before = this.#charged.get(holder) ?? NOTHING;
    const total = this.#total;
    total.bufferBytes += bufferBytes - before.bufferBytes;
    total.versionMapBytes += versionMapBytes - before.versionMapBytes;
    total.tombstoneBytes += tombstoneBytes - before.tombstoneBytes;
    if (bufferBytes + tombstoneBytes > 0) this.#charged.set(holder, { bufferBytes, versionMapBytes, tombstoneBytes });
    else this.#charged.delete(holder);
    this.#versionMaps.resize(total.versionMapBytes);
    this.#buffers.resize(total.bufferBytes + total.tombstoneBytes - total.versionMapBytes);
  }

  /** Spills the largest buffers until the rest fit. */
  enforce(): void {
    this.#shrink("bufferBytes", this.limitBytes, (holder) => holder.spill());
    const tombstoneLimit = (TOMBSTONE_SHARE * this.memory.capacityBytes) / this.threadCount;
    this.#shrink("tombstoneBytes", tombstoneLimit, (holder) => holder.forgetOldestTombstones());
  }

  #shrink(size: keyof Sizes, limitBytes: number, relieve: (holder: BufferHolder) => void): void {
    while (this.#total[size] > limitBytes) {
      const [largest] = [...this.#charged].reduce((most, entry) => (entry[1][size] > most[1][size] ? entry : most));
      relieve(largest);
      this.update(largest);
    }
  }
}
