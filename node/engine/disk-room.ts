import type { Clock } from "../base/clock.js";
import type { Disk } from "../base/disk.js";
import { MIB } from "../base/units.js";

/** Left free for commits, and for the writes of other shards that were admitted at the same moment. */
export const SPARE_BYTES = 4 * MIB;
/** No disk loses this much room in so short a time, so a roomy one is not asked before each write. */
const AMPLE_BYTES = 1024 * MIB;
const AMPLE_MILLIS = 100;

/** Tells a writer whether its disk has room, sooner than the master's watermarks can. */
export class DiskRoom {
  #ampleUntil = -Infinity;

  constructor(
    private readonly disk: Disk,
    private readonly clock: Clock,
    private readonly directory: string,
  ) {}

  has(bytes: number): boolean {
    const now = this.clock.elapsed();
    if (now < this.#ampleUntil) return true;
    const left = this.disk.availableBytes(this.directory) - bytes;
    if (left >= AMPLE_BYTES) this.#ampleUntil = now + AMPLE_MILLIS;
    return left >= SPARE_BYTES;
  }
}
